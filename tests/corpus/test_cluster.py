"""The command on Ray. One cluster of two nodes serves every test."""

import gzip
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from tests.corpus.files import COMMAND, PAGES, jsonl, numbered, put, records, summary, tree
from tests.network import LOOPBACK_ONLY
from tests.pipelines.nodes import fasttext, heuristic, stage

JOB = ["filter", "in", "--config", "job.yaml", "--hash-seed", "3"]
# An older Ray may attach the driver to the node that these tests kill.
WITH_NEMOS_RAY = pytest.mark.needs_nemo


def on_two_nodes():
    """Run as a script. Writes what it did, and how each run ended, to ``events.json``."""
    import time

    import psutil
    import ray
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    store = {"object_store_memory": 100 << 20}
    cluster.add_node(num_cpus=1, include_dashboard=False, **store)
    second = cluster.add_node(num_cpus=1, **store)
    command = [*COMMAND, *JOB, "--ray", cluster.address]
    events = {}

    def writer_of_the_large_file(run, but=None):
        while run.poll() is None:
            for process in psutil.Process().children(recursive=True):
                try:
                    if process != but and process.name().startswith("ray::_file_task"):
                        paths = [file.path for file in process.open_files()]
                        if any("large" in p for p in paths) and any("drafts-" in p for p in paths):
                            return process
                except psutil.Error:
                    continue
            time.sleep(0.05)
        raise AssertionError("the run ended too soon")

    try:
        with subprocess.Popen([*command, "-o", "ray/out", "--rejects", "ray/rejects"]) as run:
            (first := writer_of_the_large_file(run)).kill()
            (retry := writer_of_the_large_file(run, but=first)).suspend()
            events["was midway"] = not Path("ray/out/large.jsonl.gz").exists()
            cluster.remove_node(second, allow_graceful=False)
            with suppress(psutil.NoSuchProcess):
                retry.resume()
        events["killed"] = run.returncode
        # Only this driver sees what is mounted here, as with a disk that the nodes do not share.
        own = 'mount -t tmpfs none own && "$@" -o own/out; status=$?; cp -r own seen; exit $status'
        command[command.index("in")] = "in/small"
        events["own disk"] = subprocess.call(["unshare", "-m", "sh", "-c", own, "sh", *command])
        events |= own_steps(cluster.address)
    finally:
        ray.shutdown()
        cluster.shutdown()
    Path("events.json").write_text(json.dumps(events))


def own_steps(address):
    """A whole recipe with a fitted model, and a user's own classes, here and on the cluster."""
    import threading

    import ray

    from nemo_sklearn import QualityClassifier, UsageError, filter_files
    from nemo_sklearn.cli import main
    from nemo_sklearn.filters import FastTextLangId, TokenCountFilter
    from nemo_sklearn.modifiers import PiiModifier, UnicodeReformatter

    class Shouter:
        def modify_document(self, text):
            return text.upper()

    class Words:
        def encode(self, text):
            return text.split()

    texts = [page["text"] for page in PAGES]
    model = QualityClassifier().fit(texts, [len(text) > 300 for text in texts])
    put("recipe/a.jsonl", jsonl(*({"text": f"{text} Mail ada@example.org."} for text in texts)))
    os.environ["NEMO_SKLEARN_HASH_KEY"] = "sesame"  # the nodes have started without it
    steps = [UnicodeReformatter(), FastTextLangId("model.ftz"), "english", model]
    steps += [PiiModifier("en", ["EMAIL_ADDRESS"], "hash"), TokenCountFilter(Words()), Shouter()]
    ray.init(address)
    for place, options in {"here": {}, "on ray": {"ray": True}}.items():
        filter_files(
            steps, "recipe", f"{place}/out", rejects=f"{place}/rejects", scores=True, **options
        )
    put("code/my_steps.py", b"class Cut:\n    def modify_document(self, text): return text[:4]")
    put(
        "own.yaml",
        yaml.safe_dump({"stages": [stage("Modify", {"_target_": "my_steps.Cut"})]}).encode(),
    )
    line = "filter recipe -o imported --import code/my_steps.py --config own.yaml --ray"
    events = {"imported": main(line.split())}
    (locking := Shouter()).lock = threading.Lock()
    try:
        filter_files([locking], "recipe", "refused", ray=True)
    except UsageError as error:
        events["refused"] = str(error)
    return events


def isolated(command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}
    paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.run(
        [*LOOPBACK_ONLY, *command],
        cwd=folder,
        env=environment | {"RAY_USAGE_STATS_ENABLED": "0", "PYTHONPATH": os.pathsep.join(paths)},
        capture_output=True,
        text=True,
        timeout=600,
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory, lid_path):
    """A corpus, a job with a random filter and ties in it, and the result without Ray."""
    folder = tmp_path_factory.mktemp("cluster")
    put(folder / "in/large.jsonl.gz", gzip.compress(jsonl(*numbered(100_000)), 1))
    put(folder / "in/small/a.jsonl", jsonl(*numbered(50)) + b"bad\n")
    put(folder / "in/small/array.json", b"[{}]")
    pq.write_table(pa.Table.from_pylist(numbered(50)), folder / "in/small/b.parquet")
    (folder / "model.ftz").symlink_to(lid_path)
    (folder / "own").mkdir()
    top = heuristic("repetition.RepeatingTopNGramsFilter", n=2)
    draw = fasttext("FastTextQualityFilter", model_path="model.ftz", label="__label__de", alpha=1)
    stages = [stage("ScoreFilter", top, score_field="top"), stage("ScoreFilter", draw)]
    (folder / "job.yaml").write_text(yaml.safe_dump({"stages": stages}))
    subprocess.run([*COMMAND, *JOB, "-o", "local/out", "--rejects", "local/rejects"], cwd=folder)
    return folder


@pytest.fixture(scope="module")
def events(folder):
    ended = isolated([sys.executable, "-m", "tests.corpus.test_cluster"], folder)
    assert ended.returncode == 0, ended.stderr[-5000:]
    return json.loads((folder / "events.json").read_text())


@WITH_NEMOS_RAY
def test_a_cluster_that_loses_a_worker_and_a_node_writes_a_local_runs_bytes(folder, events):
    assert (events["was midway"], events["killed"]) == (True, 1)
    assert 10_000 < summary(folder / "local/out")["kept"] < 60_000
    for name in ("out", "rejects"):
        assert tree(folder / "ray" / name) == tree(folder / "local" / name)
    assert not list((folder / "ray").rglob("drafts-*"))


@WITH_NEMOS_RAY
def test_a_disk_that_only_the_driver_sees_still_gets_all_the_output(folder, events):
    assert events["own disk"] == 1
    assert tree(folder / "seen/out") == tree(folder / "local/out/small") != {}
    assert not list((folder / "own").iterdir())


@WITH_NEMOS_RAY
def test_a_whole_recipe_with_a_users_own_steps_gives_the_same_bytes_on_ray(folder, events):
    for name in ("out", "rejects"):
        assert tree(folder / "on ray" / name) == tree(folder / "here" / name)
    assert summary(folder / "on ray/out") == summary(folder / "here/out")
    assert 0 < summary(folder / "on ray/out")["kept"] < len(PAGES)
    assert (events["imported"], records(folder / "imported/a.jsonl")[0]) == (
        0,
        {"text": PAGES[0]["text"][:4]},
    )


@WITH_NEMOS_RAY
def test_a_step_that_cannot_be_sent_to_ray_is_a_usage_error(folder, events):
    assert "the step shouter (Shouter) cannot be sent to a worker" in events["refused"]
    assert not (folder / "refused").exists()


def test_without_an_address_a_local_cluster_is_started(folder):
    job = [*COMMAND, *JOB, "-o", "started", "--threads", "1", "--ray"]
    job[job.index("in")] = "in/small"
    ended = isolated(job, folder)
    assert (ended.returncode, "array.json: is a JSON array" in ended.stderr) == (1, True)
    assert tree(folder / "started") == tree(folder / "local/out/small")


if __name__ == "__main__":
    on_two_nodes()
