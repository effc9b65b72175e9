"""A remote store: an S3 server on loopback."""

import gzip
import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import s3fs
from botocore.exceptions import EndpointConnectionError
from moto.server import ThreadedMotoServer

from nemo_sklearn import UsageError
from nemo_sklearn.corpus.locks import locked
from nemo_sklearn.corpus.state import Shard
from nemo_sklearn.corpus.storage import locate
from nemo_sklearn.corpus.storage.remote import Remote
from tests.corpus.files import counts, jsonl, numbered, put, tree
from tests.network import LOOPBACK_ONLY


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


def test_a_mistyped_bucket_is_a_usage_error_and_is_not_made(command, s3):
    put("a.jsonl", jsonl(*numbered(3)))
    assert command("filter s3://dta/in -o out").status == 2
    assert command("filter a.jsonl -o s3://dta/out").status == 2
    assert not s3.exists("dta")


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl.gz"])
@pytest.mark.parametrize("error", [PermissionError("ExpiredToken"), RuntimeError("ExpiredToken")])
def test_a_stores_failure_part_way_is_not_damage(command, s3, monkeypatch, name, error):
    pages = [page | {"noise": os.urandom(99).hex()} for page in numbered(900)]
    pq.write_table(pa.Table.from_pylist(pages), parquet := io.BytesIO(), row_group_size=300)
    data = parquet.getvalue() if "parquet" in name else gzip.compress(jsonl(*pages))
    s3.pipe({f"data/in/{name}": data, "data/in/b.jsonl": jsonl(*numbered(3))})
    read = s3fs.S3File.read

    def expiring(file, size=-1):
        if file.path.endswith(name) and len(data) // 4 < file.tell() < len(data) * 3 // 4:
            raise error
        return read(file, min(size, 8192) if size >= 0 else size)

    with monkeypatch.context() as patch:
        patch.setattr(s3fs.S3File, "read", expiring)
        ended = command("filter s3://data/in -o out")
    assert (ended.status, "ExpiredToken" in ended.err, list(tree("out"))) == (3, True, ["b.jsonl"])
    assert (command("filter s3://data/in -o out").status, counts()[0]) == (0, 903)


def test_a_store_that_goes_down_ends_the_job_with_one_line(command, s3, monkeypatch):
    def refuse(*arguments):
        raise EndpointConnectionError(endpoint_url="https://store/a?Signature=secret")

    put("a.jsonl", jsonl(*numbered(3)))
    with monkeypatch.context() as patch:
        patch.setattr(s3fs.S3File, "commit", refuse)
        status, _, err = command("filter a.jsonl -o s3://data/out")
    assert (status, err.count("\n"), "Could not connect" in err) == (3, 1, True)
    assert "secret" not in err
    assert command("filter a.jsonl -o s3://data/out").status == 0
    assert not s3.transaction.files


def test_only_one_of_two_machines_takes_over_a_lapsed_lease(s3, monkeypatch):
    folder, put_file = locate("s3://data/out"), Remote.put
    lease = {"format_version": 1, "holder": ["elsewhere", ""], "until": 0}
    s3.pipe_file("data/out/.nemo-sklearn/lease-0-of-1-job-1", json.dumps(lease).encode())

    def overtaken(location, data, exclusive):
        put_file(location, json.dumps(lease | {"until": time.time() + 99}).encode(), exclusive=True)
        put_file(location, data, exclusive=exclusive)

    monkeypatch.setattr(Remote, "put", overtaken)
    with pytest.raises(UsageError, match="in use"), locked(folder, Shard(), "job"):
        pass
    assert b"elsewhere" in s3.cat_file("data/out/.nemo-sklearn/lease-0-of-1-job-2")


def test_a_run_whose_lease_has_lapsed_stops(command, monkeypatch):
    put("a.jsonl", jsonl(*numbered(3)))
    monkeypatch.setattr("nemo_sklearn.corpus.locks.LEASE_SECONDS", 0)
    ended = command(f"filter a.jsonl -o local://{Path.cwd()}/out")
    assert (ended.status, "could not be renewed" in ended.err) == (3, True)


def test_a_store_that_shows_files_as_they_are_written_gets_them_by_a_move(command):
    put("in/deep/a.jsonl", jsonl(*numbered(30)))
    put("in/wrong.jsonl", jsonl({"body": "no text"}))
    for shard in ("0/2", "1/2"):
        command(f"filter in -o local://{Path.cwd()}/stored --shard {shard}")
    command("filter in -o out")
    assert tree("stored", hidden=True) == tree("out", hidden=True)


def test_a_store_that_cannot_be_used_is_named_in_one_line(tmp_path):
    put(tmp_path / "a.jsonl", jsonl(*numbered(3)))
    script = """
from nemo_sklearn.cli import main
for url in ("s3://data/out", "hdfs://127.0.0.1:1/out", "hf://datasets/me/data/out"):
    print(main(["filter", "a.jsonl", "-o", url]))
"""
    environment = {name: value for name, value in os.environ.items() if "AWS_" not in name}
    environment |= {
        "HOME": str(tmp_path),
        "AWS_EC2_METADATA_DISABLED": "true",
        "HF_HUB_OFFLINE": "1",
    }
    command = [*LOOPBACK_ONLY, sys.executable, "-c", script]
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ended.stdout.split() == ["2"] * 3
    credentials, hdfs, hub = ended.stderr.splitlines()
    assert ("credentials" in credentials, "hdfs://" in hdfs, "hf upload" in hub) == (True,) * 3
