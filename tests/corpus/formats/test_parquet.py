import datetime
import decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from tests.corpus.files import GOOD, SHORT, counts, numbered, summary, tree
from tests.pipelines.nodes import modifier, stage

STRINGS = [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())]


@pytest.mark.parametrize("codec", ["zstd", "snappy", "none", "lz4"])
def test_schema_metadata_and_codec_are_kept(command, codec):
    table = pa.table(
        {
            "id": pa.array([2**63 + 1, None, 3], pa.uint64()),
            "text": [GOOD, SHORT, None],
            "seen": pa.array([datetime.datetime(2024, 3, 5)] * 3, pa.timestamp("ns", "Asia/Tokyo")),
            "price": [decimal.Decimal("1.50")] * 3,
            "tags": [[{"name": "a"}], [], None],
            "site": pa.array(["a", "b", "a"]).dictionary_encode(),
        },
        metadata={"origin": "crawl"},
    )
    with pq.ParquetWriter("a.parquet", table.schema, compression=codec) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"late": "note"})
    assert command("filter a.parquet -o out --rejects rejects").status == 0
    before, after = pq.ParquetFile("a.parquet"), pq.ParquetFile("out/a.parquet")
    assert after.schema_arrow.equals(before.schema_arrow, check_metadata=True)
    assert after.metadata.metadata[b"late"] == b"note"
    codecs = {each.metadata.row_group(0).column(1).compression for each in (before, after)}
    assert len(codecs) == 1
    assert after.read().to_pylist() == table.to_pylist()[:1]
    rejects = pq.read_table("rejects/a.parquet")
    assert rejects["rejected_by"].to_pylist() == ["word_count", "missing_text"]


@pytest.mark.usefixtures("small_chunks")
def test_many_row_groups_keep_their_order_with_any_threads(command):
    pq.write_table(pa.Table.from_pylist(numbered(3000)), "a.parquet", row_group_size=1100)
    for threads in (1, 4):
        command(f"filter a.parquet -o out{threads} --threads {threads}")
    assert tree("out1") == tree("out4")
    assert pq.read_table("out1/a.parquet")["id"].to_pylist() == [n for n in range(3000) if n % 3]


def test_scores_are_typed_columns_even_with_no_rows(command):
    pq.write_table(pa.table({"text": ["one two", None]}), "a.parquet")
    pq.write_table(pa.table({"text": pa.array([], pa.string())}), "empty.parquet")
    assert (
        command("score a.parquet -o out").status
        == command("score empty.parquet -o none").status
        == 0
    )
    scored, empty = pq.read_table("out/a.parquet"), pq.read_table("none/empty.parquet")
    assert scored["word_count"].to_pylist() == [2, None]
    assert (scored["word_count"].type, scored["numbers"].type) == (pa.int64(), pa.float64())
    assert (len(empty), empty.schema) == (0, scored.schema)


@pytest.mark.parametrize("kind", STRINGS, ids=str)
@pytest.mark.parametrize("field", ["text", "page.text"])
def test_modified_text_keeps_its_type_and_place(command, kind, field):
    text = pa.array(["**bold**", "plain", None]).cast(kind)
    page = pa.StructArray.from_arrays([pa.array([1, 2, 3]), text], ["id", "text"])
    pq.write_table(pa.table({"text": text, "page": page}), "a.parquet")
    Path("c.yaml").write_text(yaml.dump({"stages": [stage("Modify", modifier("MarkdownRemover"))]}))
    ended = command(f"filter a.parquet -o out --config c.yaml --text-field {field}")
    assert ended.status == 0, ended.err
    before, after = pq.read_table("a.parquet"), pq.read_table("out/a.parquet")
    expected = before.to_pylist()
    (expected[0]["page"] if "." in field else expected[0])["text"] = "bold"
    assert (after.to_pylist(), after.schema) == (expected, before.schema)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"id": [1], "body": [GOOD]}, 'they have "id", "body". Use --text-field body'),
        ({"text": [1]}, 'the field "text" holds int64, not strings'),
        ({"text": pa.array([b"a", b"\xe9"]).view(pa.string())}, "row 2: the field"),
        ({"text": [GOOD], "urls": [1]}, 'already has the field "urls"'),
    ],
)
def test_a_table_that_does_not_fit_is_named_with_the_cause(command, columns, cause):
    pq.write_table(pa.table(columns), "a.parquet")
    ended = command("score a.parquet -o out")
    assert (ended.status, cause in ended.err) == (1, True), ended.err
    assert set(tree("out")) == set()


def test_a_truncated_file_is_named_and_a_damaged_one_gives_up_the_rows_before(command):
    pq.write_table(pa.Table.from_pylist(numbered(60)), "damaged.parquet", row_group_size=30)
    data = bytearray(Path("damaged.parquet").read_bytes())
    Path("cut.parquet").write_bytes(data[:-20])
    start = pq.read_metadata("damaged.parquet").row_group(1).column(1).dictionary_page_offset
    data[start : start + 40] = b"\xff" * 40
    Path("damaged.parquet").write_bytes(data)
    assert command("filter cut.parquet damaged.parquet -o out").status == 1
    cut, damaged = (each["problem"] for each in summary()["problems"])
    assert cut.startswith("is not Parquet, or is truncated")
    assert damaged.endswith("the first 30 rows were read")
    assert counts() == (30, 20, 10, 0)


def write_as_spark_does(**columns):
    table = pa.table({"text": [GOOD, GOOD], **columns})
    pq.write_table(table, "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)


FAR = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999999), datetime.datetime(1, 1, 1)]
FINE = pa.array([1, None], pa.timestamp("ns"))


@pytest.mark.parametrize(
    ("times", "unit"), [(FAR, "us"), ([None, [{"until": FAR[0]}, None]], "us"), (FINE, "ns")]
)
def test_int96_times_keep_their_range_and_their_precision(command, times, unit):
    write_as_spark_does(times=times)
    assert command("filter a.parquet -o out").status == 0
    written = pq.read_table("out/a.parquet", coerce_int96_timestamp_unit=unit)
    assert written["times"].combine_chunks().equals(pa.array(times))


def test_int96_times_that_no_unit_holds_are_refused(command):
    write_as_spark_does(far=FAR, fine=FINE)
    ended = command("filter a.parquet -o out")
    assert (ended.status, "INT96" in ended.err, set(tree("out"))) == (1, True, set())


def test_a_page_that_fails_its_checksum_is_not_written(command):
    pq.write_table(
        pa.table({"text": [GOOD], "id": ["first"]}),
        "a.parquet",
        compression="none",
        write_page_checksum=True,
    )
    Path("a.parquet").write_bytes(Path("a.parquet").read_bytes().replace(b"first", b"other"))
    ended = command("filter a.parquet -o out")
    assert (ended.status, "is damaged" in ended.err, counts()) == (1, True, (0, 0, 0, 0))
