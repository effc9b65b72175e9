"""Folders that release 0.1.0 wrote. It wrote `format1` in ``/tmp/corpus``, with these commands:

    filter in -o finished/out --rejects finished/rejects
    filter in -o killed/out --rejects killed/rejects      (killed while publishing deep/b.jsonl)
    score in -o scored --set word_count.min_words=3
    run pipeline.yaml

``digests.json`` has the digest that it gave each class, with the parameters that the class needs.
"""

import json
import shutil
from pathlib import Path

import pytest

from nemo_sklearn.corpus.identity import step_digest
from nemo_sklearn.corpus.storage import locate
from nemo_sklearn.plan.classes import class_named
from nemo_sklearn.plan.steps import Step
from tests.corpus.files import counts, put, summary, tree

FORMAT_1 = Path(__file__).with_name("format1")


@pytest.fixture(autouse=True)
def released(command):
    """The folders, with the paths and file times of their new place."""
    shutil.copytree(FORMAT_1, ".", dirs_exist_ok=True)
    for path in Path().rglob(".*.json"):
        stored = json.loads(path.read_text().replace("/tmp/corpus", Path.cwd().as_posix()))
        if "stamp" in stored:
            stored["stamp"] = locate(stored["input"]).entry().stamp
        path.write_text(json.dumps(stored))


def inodes(folder):
    return {name: Path(folder, name).stat().st_ino for name in tree(folder) if name.endswith("l")}


@pytest.mark.parametrize(
    ("line", "out"),
    [
        ("filter in -o finished/out --rejects finished/rejects", "finished/out"),
        ("score in -o scored --set word_count.min_words=3", "scored"),
        ("run pipeline.yaml", "ran"),
    ],
)
def test_a_finished_folder_is_migrated_with_no_work(command, line, out):
    old = json.loads(Path(out, "_summary.json").read_text())
    before = {name: n for name, n in inodes(out).items() if Path(out, name).stat().st_size}
    for _ in range(2):
        assert "3 of 3 files are done already" in command(line).err
        assert inodes(out) == before
        assert {key: summary(out)[key] for key in old} | {"version": old["version"]} == old
        assert summary(out)["text_bytes_read"] is None
    assert not [name for name in tree(out, hidden=True) if name.endswith(".json")]


@pytest.mark.parametrize("shards", [[""], ["--shard 1/2", "--shard 0/2"]])
def test_a_killed_job_goes_on_to_an_unbroken_runs_bytes(command, shards):
    done = inodes("killed/out")["a.jsonl"]
    for shard in shards:
        assert command(f"filter in -o killed/out --rejects killed/rejects {shard}").status < 2
    command("filter in -o fresh/out --rejects fresh/rejects")
    assert (inodes("killed/out")["a.jsonl"], counts("killed/out")) == (done, counts("fresh/out"))
    for folder in ("out", "rejects"):
        assert tree(f"killed/{folder}") == tree(f"fresh/{folder}")
        assert tree(f"killed/{folder}", True).keys() == tree(f"fresh/{folder}", True).keys()


def test_another_job_is_still_refused_and_overwrite_clears_the_old_one(command):
    before = tree("scored")
    put("other.jsonl", Path("in/a.jsonl").read_bytes())
    assert "a different job" in command("filter other.jsonl -o scored").err
    assert tree("scored") == before
    command("filter other.jsonl -o scored --overwrite")
    assert list(tree("scored")) == ["other.jsonl"]


def test_old_outputs_are_input_but_old_rejects_are_not(command):
    ended = command("filter finished -o out")
    assert (ended.status, counts()[0]) == (0, 2)
    assert "finished/rejects: not read, as it holds an earlier job's rejects" in ended.err


def test_every_released_class_keeps_its_digest():
    stored = json.loads(Path("digests.json").read_text())
    now = {
        name: step_digest(Step(class_named(name)(**given))) for name, (given, _) in stored.items()
    }
    assert now == {name: digest for name, (_, digest) in stored.items()}
