"""Columns of every kind, checked with the tools that write and read them."""

import inspect
import io
import json
from pathlib import Path

import datasets
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nemo_sklearn.corpus.failures import Unreadable
from nemo_sklearn.corpus.formats import CHUNK_BYTES, Changes, FileFormat, read_chunks
from tests.corpus.files import GOOD, SHORT, counts, jsonl, numbered, put, records
from tests.corpus.formats.samples import arrow_bytes, batches, convert, parquet_bytes

NEEDS_TIME_ZONES = pytest.mark.skipif(
    "write_time_adjusted_to_utc" not in inspect.signature(pq.ParquetWriter).parameters,
    reason="this pyarrow cannot write a TIME with a zone",
)
SECRET = "write to jo@example.org"


@pytest.fixture
def sql():
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with duckdb.connect(config=offline) as connection:
        yield lambda query: connection.execute(query).fetchall()


@pytest.fixture
def small_row_groups(monkeypatch, small_chunks):
    monkeypatch.setattr("nemo_sklearn.corpus.formats.table_sink.ROW_GROUP_BYTES", 4096)


def read(name, data):
    file = pa.BufferReader(data)
    return pq.read_table(file) if name == "a.parquet" else pa.ipc.open_stream(file).read_all()


def stored(name, table):
    return parquet_bytes(table, compression="none") if name == "a.parquet" else arrow_bytes(table)


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
@pytest.mark.parametrize("ordered", [False, True])
def test_no_dictionary_keeps_the_entries_of_rejected_rows(name, ordered):
    coded = pa.DictionaryArray.from_arrays(
        [1, 0, None], [SECRET, "kept", "unused"], ordered=ordered
    )
    offsets, keys = [0, 1, 2, 3], pa.array(["k"] * 3)
    struct = pa.StructArray.from_arrays([coded], ["inner"])
    table = pa.table(
        {
            "text": coded,
            "struct": struct,
            "list": pa.ListArray.from_arrays(offsets, struct),
            "large": pa.LargeListArray.from_arrays(offsets, coded),
            "map": pa.MapArray.from_arrays(offsets, keys, coded),
        }
    )
    written = convert(name, data := stored(name, table), keep=lambda text: text != SECRET)
    assert (SECRET.encode() in written, b"unused" in written) == (False, False)
    assert read(name, written).to_pylist() == table.to_pylist()[::2]
    assert read(name, written).schema == read(name, data).schema


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
@pytest.mark.parametrize(
    "kind",
    [pa.string(), pa.binary(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())],
    ids=str,
)
def test_modified_text_is_left_in_no_dictionary_buffer_or_statistics(name, kind):
    def cleaned(batch):
        return Changes(modified={"text": batch.texts("text").replace(["clean"] * len(batch))})

    data = stored(name, pa.table({"text": pa.array([SECRET] * 2).cast(kind)}))
    written = convert(name, data, changes=cleaned)
    assert (SECRET.encode() in data, SECRET.encode() in written) == (True, False)
    assert read(name, written)["text"].cast(pa.string()).to_pylist() == ["clean"] * 2
    assert read(name, written).schema == read(name, data).schema


@pytest.mark.usefixtures("small_row_groups")
def test_an_ordered_categorical_keeps_its_order_across_row_groups(command):
    frame = pd.DataFrame(numbered(90))
    grades = ["unused" if id % 3 == 0 else ["high", "low", "mid"][id // 30] for id in frame["id"]]
    frame["grade"] = pd.Categorical(grades, ["low", "unused", "mid", "high"], ordered=True)
    frame.to_parquet("a.parquet")
    assert command("filter a.parquet -o out").status == 0
    assert pq.read_metadata("out/a.parquet").num_row_groups > 3
    kept = pd.read_parquet("out/a.parquet")["grade"]
    assert (kept.cat.ordered, list(kept.cat.categories)) == (True, ["low", "mid", "high"])
    assert list(kept) == [grade for grade in grades if grade != "unused"]


@pytest.mark.usefixtures("small_row_groups")
def test_a_categorical_text_column_does_not_grow(command):
    frame = pd.DataFrame(numbered(600)).astype({"text": "category"})
    frame.to_parquet("a.parquet", compression=None)
    assert command("filter a.parquet -o out").status == 0
    assert Path("out/a.parquet").stat().st_size < 2 * Path("a.parquet").stat().st_size
    assert list(pd.read_parquet("out/a.parquet")["text"]) == list(
        frame["text"][frame["id"] % 3 > 0]
    )


@pytest.mark.parametrize("shape", ["plain", "categorical", "nested", "after nulls"])
def test_one_repeated_text_is_decoded_a_little_at_a_time(shape):
    first = None if shape == "after nulls" else 0
    indices = pa.array([first] * 3000 + [1] * 1500, pa.int32())
    column = pa.DictionaryArray.from_arrays(indices, ["short", "a b " * 75_000])
    if shape == "nested":
        column = pa.ListArray.from_arrays(range(len(column) + 1), column)
    data = parquet_bytes(pa.table({"x": column}), store_schema=shape == "categorical")
    before, rows = pa.total_allocated_bytes(), 0
    for chunk in read_chunks(io.BytesIO(data), FileFormat.of("a.parquet")):
        assert pa.total_allocated_bytes() - before < 300 << 20
        assert (
            max(0, min(len(chunk.batch), rows + len(chunk.batch) - 3000)) * 300_000
            <= 2 * CHUNK_BYTES
        )
        rows += len(chunk.batch)
    assert rows == 4500


@pytest.mark.parametrize("kind", [pa.binary(), pa.large_binary(), pa.binary_view()], ids=str)
def test_text_in_a_binary_column_is_read_as_utf8(command, kind):
    table = pa.table({"text": pa.array([GOOD.encode(), b"caf\xe9", SHORT.encode(), None], kind)})
    put("a.arrow", data := arrow_bytes(table))
    ended = command("filter a.arrow -o out --rejects rejects")
    assert ("a.arrow:2: " in ended.err, counts()) == (True, (4, 1, 2, 1))
    assert read("", Path("out/a.arrow").read_bytes()) == table[:1]
    assert read("", Path("rejects/a.arrow").read_bytes()).select(["text"]) == table[1:]
    assert json.loads(convert("a.arrow", data, "jsonl").splitlines()[0]) == {"text": GOOD}


def test_an_invalid_row_can_be_hidden():
    *_, batch = batches("a.arrow", io.BytesIO(arrow_bytes(pa.table({"text": [b"\xff", b"a"]}))))
    part = batch.part(np.ones(2, bool), Changes(hide_invalid=True), FileFormat.of("a.jsonl"))
    assert part == b'{"text":"a"}\n'


@pytest.mark.parametrize(
    "column",
    [
        pa.array([2**31 - 1], pa.date32()),
        pa.array([-(2**62)], pa.timestamp("us")),
        pa.array([[2**62]], pa.list_(pa.timestamp("ms", "UTC"))),
        pa.array([2**62], pa.duration("s")),
    ],
    ids=lambda column: str(column.type),
)
def test_a_date_beyond_pythons_range_is_named_by_its_column(column):
    data = parquet_bytes(table := pa.table({"text": ["a"], "until": column}))
    with pytest.raises(Unreadable, match='the column "until"'):
        convert("a.parquet", data, "jsonl")
    assert read("a.parquet", convert("a.parquet", data)).equals(table)


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(101, 131, name="doc_id"),
        pd.RangeIndex(30, name="id"),
        pd.RangeIndex(90, 30, -2),
        pd.Index([f"d{n}" for n in range(30)], name="key"),
    ],
    ids=["named", "named as a column", "unnamed", "stored"],
)
@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_pandas_reads_back_its_index(command, index, kind):
    frame = pd.DataFrame(numbered(30), index)
    getattr(frame, f"to_{kind}")(f"a.{kind}")
    assert command(f"filter a.{kind} -o out --rejects rejects --scores").status == 0
    for folder, rows in (("out", frame["id"] % 3 > 0), ("rejects", frame["id"] % 3 == 0)):
        written = getattr(pd, f"read_{kind}")(f"{folder}/a.{kind}")
        pd.testing.assert_frame_equal(written[["id", "text"]], frame[rows])
        assert "word_count" in written


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_a_range_index_that_no_longer_fits_its_table_gives_no_ids(name):
    table = pa.Table.from_pandas(pd.DataFrame(numbered(3), pd.RangeIndex(7, 10, name="key")))
    assert read(name, convert(name, stored(name, table[1:]))).column_names == ["id", "text"]


def test_pandas_default_index_adds_no_column(command):
    pd.DataFrame(numbered(3)).to_parquet("a.parquet")
    command("filter a.parquet -o out")
    assert pq.read_schema("out/a.parquet").names == ["id", "text"]


@pytest.mark.parametrize("in_schema", [True, False])
def test_sparks_schema_lists_the_added_columns(command, in_schema):
    key = b"org.apache.spark.sql.parquet.row.metadata"
    text = {"name": "text", "type": "string", "nullable": True, "metadata": {"comment": "page"}}
    footer = {key: json.dumps({"type": "struct", "fields": [text]}), b"parquet.avro.schema": "{}"}
    table = pa.table({"text": [GOOD, SHORT]})
    with pq.ParquetWriter("a.parquet", table.schema, store_schema=not in_schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(footer)
    command("filter a.parquet -o out --rejects rejects --scores")
    written = pq.ParquetFile("rejects/a.parquet")
    fields = json.loads(written.metadata.metadata[key])["fields"]
    types = {field["name"]: field["type"] for field in fields}
    assert (fields[0], list(types)) == (text, written.schema_arrow.names)
    assert [types[n] for n in ("word_count", "numbers", "rejected_by")] == [
        "long",
        "double",
        "string",
    ]
    assert b"parquet.avro.schema" not in written.metadata.metadata


def test_hugging_faces_features_list_the_added_columns(command):
    datasets.Dataset.from_list(numbered(3)).to_parquet("a.parquet")
    command("score a.parquet -o out")
    schema = pq.read_schema("out/a.parquet")
    features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
    assert datasets.Features.from_dict(features).arrow_schema.equals(schema)


def save_with_duckdb(sql, value, options=""):
    sql(f"copy (select repeat('a word. ', 3) as text, {value} as v) to 'a.parquet' {options}")


@pytest.mark.parametrize(
    ("value", "options"),
    [
        ("'POINT(1 2)'::geometry", ""),
        ("'POINT(1 2)'::geometry", "(geoparquet_version 'V2')"),
        ("{'at': 'POINT(1 2)'::geometry('OGC:CRS83')}", "(geoparquet_version 'NONE')"),
        ("{'id': uuid(), 'json': '[1]'::json, 'price': 1.5, 'small': 1::utinyint}", ""),
        ("[map {'a': 'infinity'::date}]", ""),
        pytest.param("timetz '10:00:00+02'", "", marks=NEEDS_TIME_ZONES),
        ("{'time': time '10:00:00', 'moment': timestamptz '2024-03-05 10:00:00+00'}", ""),
    ],
)
def test_duckdb_reads_back_its_types(command, sql, value, options):
    save_with_duckdb(sql, value, options)
    assert command("score a.parquet -o out").status == 0
    query = "select typeof(v), v::varchar from '{}a.parquet'"
    assert sql(query.format("out/")) == sql(query.format(""))


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("interval 1 month", "INTERVAL"),
        ("{'a': 1, 'b': [interval 1 day]}", "INTERVAL"),
        ("{'a': 1}::variant", "VARIANT"),
        ("{'a': time '10:00:00', 'b': timetz '10:00:00+02'}", "TIME"),
    ],
)
def test_a_type_that_would_be_lost_is_refused_by_name_unless_it_is_left_out(
    command, sql, value, kind
):
    save_with_duckdb(sql, value)
    ended = command("score a.parquet -o out")
    assert (ended.status, f'the column "v" has the type {kind}' in ended.err) == (1, True)
    assert not Path("out/a.parquet").exists()
    only_text = convert(
        "a.parquet", Path("a.parquet").read_bytes(), changes=lambda _: Changes(only=["text"])
    )
    assert read("a.parquet", only_text).shape == (1, 1)


def test_an_enum_column_stays_text(command, sql):
    # With no writer of ENUM at hand, the footer of a string column is edited: UTF8 and STRING go.
    data = parquet_bytes(pa.table({"text": ["a"], "kind": ["news"]}), store_schema=False)
    put("a.parquet", data.replace(b"kind%\x00L\x1c", b"kind%\x08LL"))
    assert pq.ParquetFile("a.parquet").schema.column(1).logical_type.type == "ENUM"
    command("score a.parquet -o out")
    assert (
        sql("select kind from 'out/a.parquet'")
        == sql("select kind from 'a.parquet'")
        == [("news",)]
    )


@pytest.mark.usefixtures("small_chunks")
def test_an_empty_object_can_be_written_to_parquet():
    pages = [
        page | {"metadata": {}, "deep": [{"a": {}, "b": 1}], "late": {}} for page in numbered(30)
    ]
    pages[-1]["late"] = {"a": 1}
    written = pl.read_parquet(convert("a.jsonl", jsonl(*pages), "parquet"))
    assert written.row(0)[2:] == (None, [{"a": None, "b": 1}], {"a": None})
    assert (len(written), written["late"][-1]) == (30, {"a": 1})


@pytest.mark.parametrize(("pages", "names"), [(numbered(3), ["id", "text"]), ([], ["text"])])
def test_parquet_with_no_kept_records_still_has_columns(command, sql, pages, names):
    put("a.parquet", convert("a.jsonl", jsonl(*pages), "parquet", lambda text: False))
    assert [column[0] for column in sql("describe from 'a.parquet'")] == names


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_a_rejects_folder_can_be_filtered_again(command, name):
    pages = [{"text": " ".join(GOOD.split()[:20]) + "."}, {"text": SHORT}]
    put(name, jsonl(*pages) if name == "a.jsonl" else parquet_bytes(pa.Table.from_pylist(pages)))
    command(f"filter {name} -o out --rejects rejects")
    looser = "--set word_count.min_words=1 --set common_english_words.min_num_common_words=1"
    assert command(f"filter rejects -o saved --rejects again {looser}").status == 0
    again = Path("again", name)
    assert (records(again) if name == "a.jsonl" else pq.read_table(again).to_pylist()) == [
        {"text": SHORT, "rejected_by": "common_english_words"}
    ]
    assert name != "a.jsonl" or again.read_text().count("rejected_by") == 1


def scored(name, to, pieces):
    """The output when each record in turn gets its own column of scores, as each batch does."""
    pages = [{"text": "a" * 9000}] * len(pieces)
    data = jsonl(*pages) if name == "a.jsonl" else arrow_bytes(pa.Table.from_pylist(pages), rows=1)
    pieces = iter(pieces)
    return convert(
        name,
        data,
        to,
        changes=lambda batch: Changes({"s": next(pieces) if len(batch) else NO_SCORE[:0]}),
    )


NO_SCORE = np.ma.array([0.0], mask=True)
A_DICT = np.ma.array([{"a": [np.int64(1), "é"]}])


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("name", ["a.jsonl", "a.arrow"])
def test_a_users_own_scores_keep_their_type_in_jsonl(name):
    lines = scored(name, "jsonl", [np.ma.array([True]), NO_SCORE, A_DICT]).splitlines()
    first, second, third = (json.loads(line)["s"] for line in lines)
    assert (first is True, second) == (True, None)
    assert (third if name == "a.jsonl" else json.loads(third)) == {"a": [1, "é"]}


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([NO_SCORE, np.ma.array([True])], pa.array([None, True])),
        ([np.ma.array([1]), NO_SCORE], pa.array([1, None])),
        ([np.ma.array([1]), np.ma.array([0.5])], pa.array([1.0, 0.5])),
        ([np.ma.array([1]), A_DICT], pa.array(["1", '{"a":[1,"é"]}'])),
    ],
)
def test_scores_whose_type_varies_by_batch_make_one_column(pieces, expected):
    assert (
        read("a.parquet", scored("a.arrow", "parquet", pieces))["s"]
        .combine_chunks()
        .equals(expected)
    )


@pytest.mark.usefixtures("small_row_groups")
def test_a_score_that_does_not_fit_the_first_row_groups_type_is_not_rounded():
    with pytest.raises(Unreadable, match='the score "s" is int64 at first and double later'):
        scored("a.arrow", "parquet", [np.ma.array([1]), np.ma.array([0.5])])
