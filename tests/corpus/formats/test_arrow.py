import io
from pathlib import Path

import datasets
import polars as pl
import pyarrow as pa
import pytest

from nemo_sklearn.corpus.failures import Damaged
from tests.corpus.files import GOOD, SHORT, counts, numbered
from tests.corpus.formats.samples import arrow_bytes, convert, texts


def test_a_saved_dataset_is_read_once_and_datasets_reads_the_output(command):
    pages = datasets.Dataset.from_list([page | {"label": 1} for page in numbered(6)])
    pages = pages.cast_column("label", label := datasets.ClassLabel(names=["bad", "good"]))
    datasets.DatasetDict(train=pages).save_to_disk("in", num_shards={"train": 2})
    datasets.load_from_disk("in").map(lambda page: {"copy": 1})
    assert list(Path("in/train").glob("cache-*.arrow"))
    assert (command("filter in -o out --scores").status, counts()) == (0, (6, 4, 2, 0))
    kept = datasets.load_dataset("arrow", data_dir="out", cache_dir="cache", split="train")
    assert (list(kept["id"]), kept.features["label"]) == ([1, 2, 4, 5], label)
    one = datasets.Dataset.from_file("out/train/data-00000-of-00002.arrow")
    assert list(one["word_count"]) == [len(GOOD.split()) + 2] * 2


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, "enum"], ids=str)
def test_polars_reads_back_its_file_which_holds_none_of_the_rejected_text(command, kind):
    frame = pl.DataFrame(numbered(90)).with_columns(tags=pl.concat_list("text"))
    kind = pl.Enum(frame["text"].unique()) if kind == "enum" else kind
    frame.cast({"text": kind}).write_ipc("a.feather")
    assert command("filter a.feather -o out").status == 0
    assert SHORT.encode() not in Path("out/a.feather").read_bytes()
    assert pl.read_ipc("out/a.feather").rows() == frame.filter(pl.col("id") % 3 > 0).rows()


def test_a_stream_that_ends_between_two_batches_is_reported():
    with pytest.raises(Damaged, match=r"truncated.*the first 6 rows were read"):
        texts("a.arrow", io.BytesIO(arrow_bytes(pa.Table.from_pylist(numbered(6)), rows=3)[:-8]))


def test_types_that_only_arrow_has_are_kept():
    numbers = pa.array([1, 2, 3])
    table = pa.table(
        {
            "text": ["a", "b", "c"],
            "runs": pa.RunEndEncodedArray.from_arrays([2, 3], ["x", "y"]),
            "either": pa.UnionArray.from_sparse(pa.array([0, 1, 0], pa.int8()), [numbers, numbers]),
            "coded": numbers.dictionary_encode(),
            "view": pa.array([[1], None, [2, 3]], pa.list_view(pa.int64())),
            "age": pa.array([(1, 2, 3)] * 3, pa.month_day_nano_interval()),
            "empty": [{}, {}, None],
        }
    )
    written = pa.ipc.open_stream(convert("a.arrow", arrow_bytes(table), keep="b".__ne__)).read_all()
    assert (written.schema, written.to_pylist()) == (table.schema, table.to_pylist()[::2])
