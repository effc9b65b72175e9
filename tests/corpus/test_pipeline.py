"""`run` against NeMo's own reader and writer, and other tools reading our output."""

import gzip
import json
from pathlib import Path

import datasets
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
import yaml
from nemo_curator.stages.text.io import reader, writer
from nemo_curator.tasks import DocumentBatch, EmptyTask

from tests.corpus.files import jsonl, numbered, put, tree
from tests.pipelines.nodes import TEXT

NAMES = ["a.jsonl", "a.json", "B.JSONL", "c.ndjson", "_d.jsonl", ".e.jsonl", "f.txt", "gjson"]
NAMES += ["sub/h.jsonl", "sub/deep/i.jsonl", "_tmp/j.jsonl"]


def nemo_reads(kind, **parameters):
    partition, read = getattr(reader, f"{kind}Reader")(**parameters).decompose()
    tasks = partition.process(EmptyTask())
    return sorted(id for task in tasks for id in read.process(task).to_pandas()["id"])


def save(reading, **writing):
    first = {"_target_": f"{TEXT}.io.reader.JsonlReader", **reading}
    last = {"_target_": f"{TEXT}.io.writer.JsonlWriter", "path": "out", **writing}
    Path("p.yaml").write_text(yaml.safe_dump({"stages": [first, last]}))


@pytest.mark.parametrize(
    "reading",
    [
        {"file_paths": "in"},
        {"file_paths": ["in"]},
        {"file_paths": ["in/s*", "in/_d.jsonl", "in/c.ndjson"]},
        {"file_paths": "in/*"},
        {"file_paths": "in/**/*.jsonl"},
        {"file_paths": "in", "file_extensions": ["json"]},
        {"file_paths": "in", "file_extensions": [".NDJSON", "txt"]},
    ],
)
def test_run_reads_the_files_that_nemo_reads_and_nemo_reads_its_output(command, reading):
    for name in NAMES:
        put(f"in/{name}", jsonl({"id": name}))
    save(reading)
    assert command("run p.yaml").status == 0
    assert nemo_reads("Jsonl", file_paths="out") == nemo_reads("Jsonl", **reading) != []


@pytest.mark.parametrize("writing", [{}, *({"file_extension": e} for e in ("json", "jsonl.gz"))])
@pytest.mark.parametrize("suffix", [".json", ".jsonl.gz"])
def test_the_writer_alone_sets_the_extension_and_compression(command, writing, suffix):
    data = jsonl({"id": 1})
    put(f"in/a{suffix}", gzip.compress(data) if "gz" in suffix else data)
    save({"file_paths": "in"}, **writing)
    assert command("run p.yaml").status == 0
    batch = DocumentBatch(dataset_name="a", data=pd.DataFrame({"id": [1]}))
    writer.JsonlWriter("nemo", **writing).process(batch)

    def written(folder):
        ((name, data),) = tree(folder).items()
        text = gzip.decompress(data) if name.endswith(".gz") else data
        return name.partition(".")[2], json.loads(text)

    assert written("out") == written("nemo")


@pytest.mark.parametrize("kind", ["Jsonl", "Parquet"])
def test_other_tools_find_exactly_the_kept_records(command, kind, monkeypatch):
    pages, extension = numbered(12), kind.lower()
    for name, part in {"a": pages[:1], "b": pages[1:6], "deep/c": pages[6:]}.items():
        put(path := f"in/{name}.{extension}", jsonl(*part))
        if kind == "Parquet":
            pq.write_table(pa.Table.from_pylist(part), path)
    for shard in ("0/2", "1/2"):
        assert command(f"filter in -o out --shard {shard}").status == 0
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    format, glob = extension.removesuffix("l"), f"out/**/*.{extension}"
    found = {
        "NeMo": nemo_reads(kind, file_paths="out"),
        "datasets": datasets.load_dataset(format, data_dir="out", cache_dir="cache")["train"]["id"],
        "pyarrow": pyarrow.dataset.dataset("out", format=format).to_table()["id"].to_pylist(),
        "Polars": (pl.read_parquet if kind == "Parquet" else pl.read_ndjson)(glob)["id"],
        "DuckDB": [id for (id,) in duckdb.sql(f"select id from '{glob}'").fetchall()],
    }
    kept = [id for id in range(12) if id % 3]
    assert {tool: sorted(ids) for tool, ids in found.items()} == dict.fromkeys(found, kept)
