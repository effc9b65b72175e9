"""How formats are recognised, and how outputs are named."""

import gzip
import io
import json
import tarfile
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

from nemo_sklearn.corpus.formats import Conversion, FileFormat
from tests.corpus.files import GOOD, jsonl, numbered, put
from tests.corpus.formats.samples import parquet_bytes, warc_record


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("a.JSON.GZ", "a.JSON.GZ"),
        ("a.jsonl.gzip", "a.jsonl.gz"),
        ("a.snappy.parquet", "a.snappy.parquet"),
        ("a.parquet.gzip", "a.parquet"),
        ("a.PARQUET.snappy", "a.PARQUET"),
        ("day=1.x/000000_0", "day=1.x/000000_0.parquet"),
        ("part-0.c000", "part-0.c000.parquet"),
        ("a.WARC.WET.GZ", "a.jsonl.GZ"),
        ("a.wet", "a.jsonl"),
        ("a.feather", "a.feather"),
    ],
)
def test_an_output_is_named_so_that_other_tools_recognise_it(name, output):
    format = FileFormat.of(name, first_bytes=lambda count: b"PAR1")
    assert Conversion().apply(name, format)[0] == output


def test_a_file_whose_name_says_that_it_is_something_else_is_not_opened():
    assert FileFormat.of("photo.png", first_bytes=pytest.fail) is None


@pytest.mark.parametrize("inputs", ["in", "in/000000_0 in/b.parquet.gzip", "'in/*'"])
def test_parquet_is_read_whatever_its_name(command, inputs):
    for name in ("000000_0", "b.parquet.gzip"):
        put(f"in/{name}", parquet_bytes(pa.Table.from_pylist(numbered(3)), compression="gzip"))
    assert command(f"filter {inputs} -o out").status == 0
    assert [pq.read_metadata(path).num_rows for path in Path("out").glob("*.parquet")] == [2, 2]


def tar_of(data):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("a.jsonl")).size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def orc_of(pages):
    pyarrow.orc.write_table(pa.Table.from_pylist(pages), file := io.BytesIO())
    return file.getvalue()


OTHERS = {
    "a.csv": (f'id,text\n1,"{GOOD}\n{{x}}"\n'.encode() + b"2,b\n" * 200, "is CSV"),
    "excel.csv": (b"\xef\xbb\xbfid;text\r\n" + b"1;a, b\r\n" * 200, "is CSV"),
    "a.tsv.gz": (gzip.compress(b"id\ttext\n" + b"1\ta, b\n" * 200), "is TSV"),
    "a.txt": (b"First, a line.\nThen another.\n" * 100, "is plain text"),
    "a.warc.gz": (gzip.compress(warc_record(json.dumps({"a": 1}).encode(), "response")), "is WARC"),
    "a.tar.gz": (gzip.compress(tar_of(jsonl(*numbered(50)))), "is a tar archive"),
    "a.orc": (orc_of(numbered(50)), "is ORC"),
}


@pytest.mark.parametrize("name", OTHERS)
@pytest.mark.parametrize("is_named", [True, False])
def test_a_format_that_is_not_read_gets_one_message_that_names_it(command, name, is_named):
    data, cause = OTHERS[name]
    put(f"in/{name}", data)
    put("in/good.jsonl", jsonl(*numbered(3)))
    ended = command(f"filter {f'in/{name} in/good.jsonl' if is_named else 'in'} -o out")
    (message,) = ended.err.splitlines()
    assert (ended.status, name in message, cause in message) == (is_named, True, True)
