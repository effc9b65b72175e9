import gzip

import pytest

from parity.corpus import read_corpus
from parity.outcomes import CannotCompare

RECORDS = '\ufeff{"text": "a\u2028b"}\r\n\r\n{"text": null}\n{"text": "\\ud83d"}'.encode()


@pytest.mark.parametrize(("name", "encode"), [("a.jsonl", bytes), ("A.JSONL.GZ", gzip.compress)])
def test_files_are_read_as_people_save_them(tmp_path, name, encode):
    (tmp_path / name).write_bytes(encode(RECORDS))
    assert read_corpus(tmp_path / name) == ["a\u2028b", "\ud83d"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"text": "a"}\n{', "line 2 is not JSON"),
        ("a.jsonl", b'["a"]', "line 1 is not a JSON object"),
        ("a.jsonl", b'{"content": "a"}', "no record has"),
        ("a.jsonl.gz", gzip.compress(RECORDS, mtime=0)[:-9], "ended before"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CannotCompare, match=f"{name}: .*{message}"):
        read_corpus(tmp_path / name)
