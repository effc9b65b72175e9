import gzip

import pyarrow
import pyarrow.parquet
import pytest

from parity.corpus import Request, read_corpus
from parity.outcomes import CannotCompare

RECORDS = '\ufeff{"text": "a\u2028b"}\r\n\r\n{"text": null}\n{"text": "\\ud83d", "id": 7}'.encode()


@pytest.mark.parametrize(("name", "encode"), [("a.jsonl", bytes), ("A.JSONL.GZ", gzip.compress)])
def test_files_are_read_as_people_save_them(tmp_path, name, encode):
    (file := tmp_path / name).write_bytes(encode(RECORDS))
    corpus = read_corpus(Request([str(file)]))
    assert corpus.texts("text") == ["a\u2028b", "\ud83d"]
    assert [document.id for document in corpus.documents] == [f"{file}:1", f"{file}:3", 7]


def test_a_folder_of_several_formats_is_read_by_a_nested_field(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"page": {"body": "one"}}\n{\n')
    table = pyarrow.table({"page": [{"body": "two"}]})
    pyarrow.parquet.write_table(table, tmp_path / "b.parquet")
    corpus = read_corpus(Request([str(tmp_path)], ["page.body"]))
    assert corpus.texts("page.body") == ["one", "two"]
    (note,) = corpus.notes
    assert "a.jsonl: 1. The first is line 2" in note


def test_a_sample_is_seeded_in_order_and_drawn_from_the_whole_corpus(tmp_path):
    (file := tmp_path / "a.jsonl").write_text('{"text": "a"}\n' * 1000)

    def lines(seed):
        corpus = read_corpus(Request([str(file)], sample=100, seed=seed))
        return [document.line for document in corpus.documents]

    assert lines(1) == lines(1) == sorted(set(lines(1))) != lines(2)
    assert len(lines(1)) == 100
    assert 30 < sum(line > 500 for line in lines(1)) < 70


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b"", "no valid record"),
        ("a.jsonl", b'["a"]', "a.jsonl"),
        ("a.jsonl", b'{"text": null}', "no record of the corpus has a string"),
        ("a.jsonl", b'{"content": "a"}', "a.jsonl: .*Use --text-field content"),
        ("a.jsonl.gz", gzip.compress(RECORDS, mtime=0)[:-9], "a.jsonl.gz: "),
    ],
)
def test_a_corpus_that_cannot_be_compared_is_refused_with_the_cause(
    tmp_path, name, content, message
):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CannotCompare, match=message):
        read_corpus(Request([str(tmp_path / name)]))
