"""Several runs that share one job and one folder."""

import os
import random
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from nemo_sklearn import filter_files
from tests.corpus.files import COMMAND, counts, jsonl, numbered, put, summary, tree

JOB = "filter in -o out --rejects rejects"

# Runs three shards at once, kills each at a random moment, and starts it again until all are done.
KILLING = """
import os, random, signal, sys, time
from nemo_sklearn.cli import main
import nemo_sklearn.cli.commands

random.seed(0)
left, kills, patience = {0, 1, 2}, 0, 0.01
while left:
    children = {}
    for shard in left:
        if not (child := os.fork()):
            os._exit(main([*sys.argv[1:], "--shard", f"{shard}/3"]))
        children[child] = shard
    for child in children:
        time.sleep(random.uniform(0, patience))
        os.kill(child, signal.SIGKILL)
    for child, shard in children.items():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 1, -9), status
        kills += status < 0
        left -= {shard} if status >= 0 else set()
    patience *= 1.15
print("kills", kills)
"""


@pytest.fixture(autouse=True)
def corpus(command):
    for number in range(5):
        put(f"in/{number}.jsonl", jsonl(*numbered(3 + number)))
    put("in/wrong.jsonl", b"[{}]")


def assert_as_one_run(command):
    command("filter in -o whole/out --rejects whole/rejects")
    assert (tree("out"), tree("rejects")) == (tree("whole/out"), tree("whole/rejects"))
    assert summary() == summary("whole/out")


@contextmanager
def held_open(*options):
    """A run of shard 0 that waits on a pipe, which comes first by its name."""
    os.mkfifo("+pipe")
    line = [*COMMAND, *JOB.split(), "+pipe", *options]
    # Opening the pipe returns once the run has begun to read.
    with subprocess.Popen(line) as run, Path("+pipe").open("wb"):
        yield run
        run.send_signal(signal.SIGTERM)
        run.wait()


def test_the_summary_appears_with_the_last_shard_and_covers_all(command):
    shares = []
    for index in (2, 0, 1):
        assert not Path("out/.nemo-sklearn/summary").exists()
        shares.append(filter_files("english", "in", "out", rejects="rejects", shard=(index, 3)))
    assert [(share["shard"], share["files"]) for share in shares] == [
        ([n, 3], 2) for n in (2, 0, 1)
    ]
    assert sum(share["documents"] for share in shares) == counts()[0]
    assert_as_one_run(command)


def test_the_number_of_shards_may_change_and_may_exceed_the_files(command):
    command(f"{JOB} --shard 0/2")
    assert [command(f"{JOB} --shard {index}/8").status for index in range(8)].count(0) == 7
    assert "5 of 6 files are done already" in command(JOB).err
    assert_as_one_run(command)


def test_overwrite_replaces_an_earlier_job_but_never_another_shards_output(command):
    put("in/gone.jsonl", jsonl(*numbered(3)))
    command(f"{JOB} --scores")
    Path("in/gone.jsonl").unlink()
    assert command(f"{JOB} --shard 0/2").status == 2
    command(f"{JOB} --shard 0/2 --overwrite")
    assert not Path("out/.nemo-sklearn/summary").exists()
    command(f"{JOB} --shard 1/2 --overwrite")
    assert_as_one_run(command)


def test_a_shard_of_another_job_is_refused(command):
    command(f"{JOB} --shard 0/2")
    assert "differs in: hash_seed" in command(f"{JOB} --shard 1/2 --hash-seed 1").err


def test_only_another_shard_of_the_same_job_may_run_at_once_and_sigterm_frees_the_folder(command):
    with held_open("--shard", "0/2") as run:
        for options in ("", "--shard 0/2", "--shard 1/3", "--shard 1/2 --scores --overwrite"):
            assert "is in use by another run" in command(f"{JOB} +pipe {options}").err
        assert command(f"{JOB} +pipe --shard 1/2").status == 0
    assert run.returncode == 130
    assert not [path for path in Path().glob("*/.nemo-sklearn/*") if path.match("[ld][or][ca]*")]


def test_shards_that_are_killed_at_random_end_with_the_same_bytes(command):
    sizes = random.Random(0)
    for number in range(5, 30):
        put(f"in/{number}.jsonl", jsonl(*numbered(sizes.randrange(1, 400))))
    ended = subprocess.run([sys.executable, "-c", KILLING, *JOB.split()], capture_output=True)
    assert ended.returncode == 0, ended.stderr[-2000:]
    assert int(ended.stdout.split()[-1]) > 3
    assert_as_one_run(command)
