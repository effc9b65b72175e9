import gzip
import io
import json
from pathlib import Path

import pytest

from nemo_sklearn.corpus.failures import Damaged, Unreadable
from tests.corpus.files import GOOD, SHORT, counts, put
from tests.corpus.formats.samples import batches, texts, warc_record

TEXT = f'{GOOD}\n"Café" 🍵\x85\r\n\r\nWARC/1.0\r\n'
HEADERS = {
    "Record_ID": "<urn:uuid:1>",
    "Target_URI": "http://é.org/",
    "Date": "2024-03-05T10:00:00Z",
}
INFO = warc_record(b"software: crawler", "warcinfo")
PAGE = warc_record(TEXT.encode(), **HEADERS)


def test_pages_become_jsonl_under_a_name_that_says_so(command):
    members = [INFO, PAGE, warc_record(SHORT.encode()), warc_record(b"caf\xe9"), PAGE]
    put("in/CC-00000.warc.wet.gz", b"".join(map(gzip.compress, members)))
    ended = command("filter in -o out --rejects rejects --set word_count.min_words=5")
    assert "CC-00000.warc.wet.gz:3: not UTF-8" in ended.err
    assert counts() == (4, 2, 1, 1)
    kept, (short, invalid) = (
        list(
            map(
                json.loads,
                gzip.decompress(Path(each, "CC-00000.jsonl.gz").read_bytes()).splitlines(),
            )
        )
        for each in ("out", "rejects")
    )
    assert (
        kept
        == [dict(zip(["id", "url", "date", "text"], [*HEADERS.values(), TEXT], strict=True))] * 2
    )
    assert short == {
        "id": None,
        "url": None,
        "date": None,
        "text": SHORT,
        "rejected_by": "word_count",
    }
    assert invalid["rejected_by"] == "invalid"


def test_a_page_that_is_cut_anywhere_is_reported_and_not_read():
    for end in range(1, len(PAGE) - 4, 7):
        found = []
        with pytest.raises(Damaged, match="the first 1 pages were read"):
            found.extend(batches("a.wet", io.BytesIO(INFO + PAGE + PAGE[:end])))
        assert sum(map(len, found)) == 1


def test_a_page_over_the_limit_is_invalid(monkeypatch):
    monkeypatch.setattr("nemo_sklearn.corpus.formats.wet.MAX_RECORD_BYTES", 100)
    file = io.BytesIO(warc_record(b"a") + PAGE + warc_record(b"b"))
    assert texts("a.wet", file) == ["a", None, "b"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(INFO + warc_record(b"HTTP/1.1 200 OK", "response"), "is WARC"), (b"{}\n", "is not WET")],
)
def test_another_format_under_a_wet_name_is_refused(data, cause):
    with pytest.raises(Unreadable, match=cause):
        texts("a.wet", io.BytesIO(data))
