"""Runs that break, and runs into a folder that has been used."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from nemo_sklearn.corpus.monitor import Monitor
from tests.corpus.files import COMMAND, GOOD, counts, jsonl, numbered, put, records, summary, tree

JOB = "filter in -o out --rejects rejects"

# Dies just before its nth change to the file system.
KILLED = """
import itertools, os, shutil, signal, sys
from nemo_sklearn.cli import main

for n in itertools.count():
    shutil.copytree("start", "work")
    if not (child := os.fork()):
        os.chdir("work")
        changes = itertools.count()
        def die(event, arguments):
            if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and next(changes) == n:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(die)
        os._exit(main(sys.argv[1:]))
    was_killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
    os.rename("work", f"killed-{n}")
    if not was_killed:
        break
"""


@pytest.fixture(autouse=True)
def corpus(command):
    put("in/a.jsonl", jsonl(*numbered(6)))
    put("in/deep/b.jsonl", jsonl(*numbered(3)) + b"bad\n")


def results(root="."):
    return tree(Path(root, "out")), tree(Path(root, "rejects"))


@pytest.mark.parametrize("earlier", [None, "--set word_count.min_words=1"])
def test_after_a_kill_at_any_point_the_same_command_gives_an_unbroken_runs_result(
    command, tmp_path, monkeypatch, earlier
):
    job = f"filter {tmp_path / 'in'} -o out --rejects rejects --threads 1"
    for folder in ("start", "work"):
        Path(folder).mkdir()

    def run_in(folder, line):
        Path(folder).replace("work")  # the path of the rejects is part of a job
        with monkeypatch.context() as patch:
            patch.chdir("work")
            status = command(line).status
        Path("work").replace(folder)
        return status

    Path("unbroken").mkdir()
    run_in("unbroken", job)
    if earlier:
        run_in("start", f"{job} {earlier}")
        job += " --overwrite"
    subprocess.run([sys.executable, "-c", KILLED, *job.split()], check=True, capture_output=True)
    killed = sorted(Path().glob("killed-*"))
    assert len(killed) > 15
    whole = {*tree("unbroken").items(), *tree("start").items()}
    for folder in killed:
        assert {item for item in tree(folder).items() if "/." not in item[0]} <= whole
        assert run_in(folder, job) == 1
        assert tree(folder, hidden=True) == tree("unbroken", hidden=True)


def test_after_a_failed_write_the_same_command_finishes(command):
    put("in/large.jsonl", jsonl(*numbered(9000)))
    limited = ["sh", "-c", 'ulimit -f 1000 && exec "$@"', "sh", *COMMAND, *JOB.split()]
    ended = subprocess.run(limited, capture_output=True, text=True)
    assert ended.returncode == 3
    assert "cannot write out/large.jsonl: File too large" in ended.stderr
    assert not {"large.jsonl", ".nemo-sklearn/summary"} & set(tree("out", hidden=True))
    assert sum(map(len, tree("out", hidden=True).values())) < 10_000
    command(JOB)
    command("filter in -o unbroken/out --rejects unbroken/rejects")
    assert results() == results("unbroken")


def test_a_folder_in_use_is_refused_and_ctrl_c_frees_it(command):
    os.mkfifo("pipe")
    with subprocess.Popen([*COMMAND, "filter", "pipe", "-o", "out"]) as first:
        with Path("pipe").open("wb") as pipe:  # returns once the first run has begun to read
            for line in ("filter in -o out --overwrite", "filter in -o other --rejects out"):
                ended = command(line)
                assert (ended.status, "out is in use" in ended.err) == (2, True)
            assert not Path("other").exists()
            pipe.write(jsonl({"text": GOOD}))
            pipe.flush()
            first.send_signal(signal.SIGINT)
            first.wait()
        assert (first.returncode, tree("out")) == (130, {})
    assert command("filter in/a.jsonl -o out").status == 0


def test_a_file_system_without_locks_is_held_by_a_lease(command, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", refuse)
    assert [command("filter in/a.jsonl -o out").status for _ in range(2)] == [0, 0]
    lease = {"format_version": 1, "holder": ["node-2", "lock"], "until": time.time() + 60}
    put("out/.nemo-sklearn/.lock-lease", json.dumps(lease).encode())
    ended = command("filter in/a.jsonl -o out")
    assert (ended.status, "in use by a run on node-2" in ended.err) == (2, True)


def test_the_same_job_again_does_nothing_and_says_the_same(command):
    first, before = command(JOB), results()
    inode = Path("out/a.jsonl").stat().st_ino, Path("out/a.jsonl").stat().st_mtime_ns
    again = command(f"{JOB} --threads 3")
    assert (again.status, results()) == (1, before)
    assert again.err.startswith(first.err)
    assert (Path("out/a.jsonl").stat().st_ino, Path("out/a.jsonl").stat().st_mtime_ns) == inode


def test_new_and_changed_inputs_and_lost_outputs_are_done(command):
    command(JOB)
    times = Path("in/a.jsonl").stat()
    put("in/a.jsonl", jsonl(*numbered(6)).replace(b'"id": 1', b'"id": 7'))
    os.utime("in/a.jsonl", ns=(times.st_atime_ns, times.st_mtime_ns))
    put("in/c.jsonl", jsonl(*numbered(3)))
    Path("rejects/deep/b.jsonl").unlink()
    assert "in/a.jsonl has changed" in command(JOB).err
    command("filter in -o fresh/out --rejects fresh/rejects")
    assert results() == results("fresh")
    assert records("out/a.jsonl")[0]["id"] == 7


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (f"{JOB} --set word_count.min_words=2", "differs in: step word_count"),
        (f"{JOB} --hash-seed 1", "differs in: hash_seed"),
        (f"{JOB} --scores", "differs in: added fields"),
        (f"{JOB} --config non_english", "differs in: steps"),
        ("filter in -o out", "differs in: rejects"),
        ("filter in/a.jsonl -o out --rejects rejects", "deep/b.jsonl"),
        ("filter copy -o out --rejects rejects", "which read"),
    ],
)
def test_a_different_job_needs_overwrite(command, other, cause):
    shutil.copytree("in", "copy")
    command(JOB)
    before = tree(".", hidden=True)
    ended = command(other)
    assert (ended.status, cause in ended.err, "--overwrite" in ended.err) == (2, True, True)
    assert tree(".", hidden=True) == before
    command(f"{other} --overwrite")
    command(other.replace("-o out", "-o fresh").replace("rejects rejects", "rejects more"))
    assert tree("out") == tree("fresh")


def test_overwrite_deletes_only_what_was_written(command):
    command(JOB)
    put("out/notes.txt", b"mine")
    put("out/deep/b.jsonl", b"mine too, now")
    put("c.jsonl", jsonl(*numbered(3)))
    command("filter c.jsonl -o out --overwrite")
    assert set(tree("out")) == {"notes.txt", "deep/b.jsonl", "c.jsonl"}
    assert set(tree("rejects")) == {"a.jsonl", "deep/b.jsonl"}


@pytest.mark.parametrize("name", ["out/a.jsonl", "rejects/a.jsonl"])
def test_someone_elses_file_is_replaced_only_with_overwrite(command, name):
    put(name, b"mine")
    ended = command(JOB)
    assert (ended.status, f"{name} is there already" in ended.err) == (2, True)
    assert list(tree(Path(name).parent, hidden=True).values()) == [b"mine"]
    assert command(f"{JOB} --overwrite").status == 1
    assert Path(name).read_bytes() != b"mine"


def test_an_output_that_someone_has_edited_is_replaced_only_with_overwrite(command):
    command(JOB)
    before = results()
    put("out/a.jsonl", b"edited\n")
    ended = command(JOB)
    assert (ended.status, "out/a.jsonl is there already" in ended.err) == (2, True)
    assert Path("out/a.jsonl").read_bytes() == b"edited\n"
    assert "1 of 2 files are done already" in command(f"{JOB} --overwrite").err
    assert results() == before


def test_a_job_that_wrote_nothing_does_not_stand_in_the_way(command):
    assert command("filter in/a.jsonl -o out --text-field body").status == 1
    assert command("filter in/a.jsonl -o out").status == 0
    assert counts() == (6, 4, 2, 0)


def test_a_later_releases_state_is_not_guessed_at(command):
    command(JOB)
    assert summary()["format_version"] == 1
    for path in Path("out/.nemo-sklearn").glob("[jd]o*"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    ended = command(JOB)
    assert (ended.status, "this release cannot read" in ended.err) == (2, True)
    assert command(f"{JOB} --overwrite").status == 1


@pytest.mark.parametrize("options", ["", "--overwrite"])
@pytest.mark.parametrize("fault", ["dangling", "repointed", "garbage"])
def test_an_output_stays_until_its_replacement_exists(command, fault, options):
    Path("in/a.jsonl").rename("real.jsonl")
    Path("in/a.jsonl").symlink_to("../real.jsonl")
    command(JOB)
    before, counted = results(), counts()
    Path("real.jsonl").rename("away.jsonl")
    if fault == "garbage":
        put("real.jsonl", b"[{}]")
    elif fault == "repointed":
        Path("in/a.jsonl").unlink()
        Path("in/a.jsonl").symlink_to("nowhere")
    for _ in range(2):
        ended = command(f"{JOB} {options}")
        assert (ended.status, "its earlier output is kept" in ended.err) == (1, True)
        assert (results(), counts()) == (before, counted)
    put("real.jsonl", jsonl(*numbered(9)))
    Path("in/a.jsonl").unlink()
    Path("in/a.jsonl").symlink_to("../real.jsonl")
    command(JOB)
    assert len(records("out/a.jsonl")) == 6


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("change", ["truncated", "replaced", "appended", "deleted"])
def test_an_input_that_changes_during_the_run_is_left_unfinished(command, monkeypatch, change):
    put("in/a.jsonl", data := jsonl(*numbered(300)))
    put("new.jsonl", data)
    act = {
        "truncated": lambda: os.truncate("in/a.jsonl", data.index(b"\n", 50_000) + 1),
        "replaced": lambda: Path("new.jsonl").replace("in/a.jsonl"),
        "appended": lambda: put("in/a.jsonl", data * 2),
        "deleted": Path("in/a.jsonl").unlink,
    }[change]
    acts = iter([act])
    with monkeypatch.context() as patch:
        patch.setattr(Monitor, "advance", lambda *_: next(acts, lambda: None)())
        ended = command(f"{JOB} --threads 1")
    assert (ended.status, "in/a.jsonl: changed during the run" in ended.err) == (3, True)
    assert list(tree("out")) == ["deep/b.jsonl"]
    assert not Path("out/.nemo-sklearn/summary").exists()
    assert command(JOB).status == 1


def test_an_input_that_keeps_nothing_gives_no_file_unless_it_is_the_only_one(command):
    command(JOB)
    put("in/a.jsonl", jsonl(*numbered(1)))
    command(JOB)
    assert list(tree("out")) == ["deep/b.jsonl"]
    assert "2 of 2 files are done already" in command(JOB).err
    command("filter in/a.jsonl -o alone")
    assert tree("alone") == {"a.jsonl": b""}
