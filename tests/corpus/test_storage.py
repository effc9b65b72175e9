"""A remote store: an S3 server on loopback."""

import gzip
import io
import json
import os
import time

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer

from tests.corpus.files import jsonl, numbered, put, tree


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def s3(endpoint, monkeypatch):
    """The store, with an empty bucket ``data``. No real credential or address is within reach."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    store = fsspec.filesystem("s3", use_listings_cache=False)
    store.mkdir("data")
    yield store
    store.rm("data", recursive=True)


def stored(s3, folder):
    paths = [path for path in s3.find(folder) if "/." not in path]
    return {path.removeprefix(f"{folder}/"): s3.cat_file(path) for path in paths}


def test_a_store_gives_the_bytes_that_local_folders_give(command, s3):
    pq.write_table(pa.Table.from_pylist(numbered(30)), parquet := io.BytesIO())
    for name, data in {
        "a.jsonl": jsonl(*numbered(5000)),
        "deep/b.json.gz": gzip.compress(jsonl(*numbered(30))),
        "c.parquet": parquet.getvalue(),
        "empty.jsonl": b"",
    }.items():
        put(f"in/{name}", data)
        s3.pipe_file(f"data/in/{name}", data)
    assert command("filter in -o out --rejects rejects").status == 0
    ended = command("filter s3://data/in -o s3://data/out --rejects s3://data/rejects/")
    assert ended.status == 0, ended.err
    assert (stored(s3, "data/out"), stored(s3, "data/rejects")) == (tree("out"), tree("rejects"))
    assert command("filter s3://data/in/*/*.gz -o globbed").status == 0
    assert tree("globbed")["deep/b.json.gz"] == tree("out")["deep/b.json.gz"]


def test_a_job_in_a_store_resumes_and_notices_changes(command, s3):
    job = "filter s3://data/in -o s3://data/out"
    for name in "ab":
        s3.pipe_file(f"data/in/{name}.jsonl", jsonl(*numbered(3)))
    command(job)
    changed = jsonl(*numbered(3)).replace(b'"id": 1', b'"id": 7')
    s3.pipe_file("data/in/b.jsonl", changed)
    assert "1 of 2 files are done already" in command(job).err
    assert b'"id": 7' in s3.cat_file("data/out/b.jsonl")
    assert command(f"{job} --scores").status == 2


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_file_that_fails_leaves_no_object_and_no_upload(command, s3):
    put("a.jsonl", jsonl({"body": "no text"}))
    assert command("filter a.jsonl -o s3://data/out --rejects s3://data/rejects").status == 1
    assert not stored(s3, "data")
    assert not s3.list_multipart_uploads("data")


@pytest.mark.parametrize(("seconds", "status"), [(100, 2), (-1, 0)])
def test_another_machines_lease_holds_until_it_lapses(command, s3, seconds, status):
    put("a.jsonl", jsonl(*numbered(3)))
    lease = {"format_version": 1, "holder": ["elsewhere", ""], "until": time.time() + seconds}
    s3.pipe_file("data/out/.nemo-sklearn/.lock", json.dumps(lease).encode())
    assert command("filter a.jsonl -o s3://data/out").status == status
    assert s3.exists("data/out/a.jsonl") == (status == 0)


def test_a_mistyped_bucket_is_a_wrong_call_and_is_not_made(command, s3):
    put("a.jsonl", jsonl(*numbered(3)))
    assert command("filter s3://dta/in -o out").status == 2
    assert command("filter a.jsonl -o s3://dta/out").status == 2
    assert not s3.exists("dta")
