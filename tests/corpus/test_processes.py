"""Steps that hold the GIL, in worker processes."""

import os
import subprocess
import threading
import time
from pathlib import Path

import psutil
import pytest
import yaml

from nemo_sklearn import Unfinished, filter_files
from nemo_sklearn.modifiers import PiiModifier
from tests.corpus.files import COMMAND, GOOD, jsonl, put, records, tree
from tests.pipelines.nodes import stage


class Waiting:
    """Slow in the first process until a worker has left its mark, so that both get some work."""

    def __init__(self, in_worker=lambda: None):
        self.first = os.getpid()
        self.in_worker = in_worker

    def load_model(self):
        self.model = threading.Lock()  # it does not pickle

    def score_document(self, text):
        if os.getpid() != self.first:
            Path("worked").touch()
            self.in_worker()
        elif Path("wait").exists() and not Path("worked").exists():
            time.sleep(0.05)
        return len(text) % 3 or None

    def keep_document(self, score):
        return score == 1


@pytest.fixture(autouse=True)
def pages(command):
    put("in/a.jsonl", jsonl(*({"text": f"{'é' * n} ada{n}@example.org"} for n in range(900))))


def test_workers_share_one_small_file_and_write_the_same_bytes():
    hashing = PiiModifier("en", ["EMAIL_ADDRESS"], "hash", hash_key="sesame")
    steps, options = [Waiting(), hashing], {"scores": True}
    alone = filter_files(steps, "in", "one/out", rejects="one/rejects", threads=1, **options)
    put("wait", b"")
    shared = filter_files(steps, "in", "two/out", rejects="two/rejects", threads=2, **options)
    assert Path("worked").exists()
    assert shared == alone
    for folder in ("out", "rejects"):
        assert tree(f"two/{folder}") == tree(f"one/{folder}")
    assert {record["waiting"] for record in records("two/rejects/a.jsonl")} == {2, None}
    assert not [name for name, data in tree("two", hidden=True).items() if b"sesame" in data]


@pytest.mark.parametrize(
    ("act", "cause"),
    [(lambda: os._exit(1), "a worker process died"), (lambda: 1 / 0, r"line \d+: ZeroDivision")],
)
def test_a_workers_failure_leaves_the_job_unfinished(act, cause):
    put("wait", b"")
    with pytest.raises(Unfinished, match=cause):
        filter_files([Waiting(act)], "in", "out", threads=2)
    assert tree("out") == {}


def test_a_step_that_does_not_pickle_runs_here_and_is_named(capsys):
    (step := Waiting()).load_model()
    assert filter_files([step], "in", "out", threads=2)["kept"] > 0
    assert "the step waiting (Waiting) cannot be sent to a worker" in capsys.readouterr().err


def test_an_imported_class_runs_in_workers_which_end_with_a_killed_command():
    source = """
import os, pathlib, time
class Sleepy:
    def modify_document(self, text):
        pathlib.Path(f"pid-{os.getpid()}").touch()
        time.sleep(0.05)
        return text
"""
    put("own/my_steps.py", source.encode())
    put(
        "p.yaml",
        yaml.safe_dump({"stages": [stage("Modify", {"_target_": "my_steps.Sleepy"})]}).encode(),
    )
    put("in/a.jsonl", jsonl(*[{"text": GOOD}] * 900))
    line = "filter in -o out --config p.yaml --import own/my_steps.py --threads 2"
    with subprocess.Popen([*COMMAND, *line.split()], stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and len(marks := list(Path().glob("pid-*"))) < 2:
            time.sleep(0.05)
        (worker,) = (psutil.Process(pid) for m in marks if (pid := int(m.name[4:])) != run.pid)
        run.kill()
    deadline = time.monotonic() + 30
    with pytest.raises(psutil.NoSuchProcess):  # noqa: PT012
        while time.monotonic() < deadline:
            if worker.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(worker.pid)
            time.sleep(0.05)
