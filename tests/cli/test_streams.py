"""The command in a pipe, and with standard streams that fail."""

import gzip
import json
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from nemo_sklearn import UsageError
from nemo_sklearn.cli.files import SingleFile
from tests.corpus.files import COMMAND, counts, jsonl, numbered, put, records, summary, tree
from tests.pipelines.nodes import stage

PRINTING = b"""
print("imported")
class Loud:
    def modify_document(self, text):
        print("modifying", flush=True)
        return text
"""


@pytest.fixture(autouse=True)
def corpus(command):
    put("in/a.jsonl", jsonl(*numbered(3)) + b"bad\n")
    put("loud.py", PRINTING)
    put("p.yaml", yaml.safe_dump({"stages": [stage("Modify", {"_target_": "loud.Loud"})]}).encode())


def shell(line):
    command = ["bash", "-o", "pipefail", "-c", f'"$@" {line}', "bash", *COMMAND]
    return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)


def test_standard_output_gets_the_kept_records_in_order_and_nothing_else():
    pages = numbered(9000)
    put("in/b.jsonl.gz", gzip.compress(jsonl(*pages[3:-3]), 1))
    pq.write_table(pa.Table.from_pylist(pages[-3:]), "in/c.parquet")
    steps = "--import loud.py --config english --config p.yaml"
    ended = shell(f"filter in -o - {steps} --rejects rejects --summary s.json")
    kept = [page for page in pages if page["id"] % 3]
    assert (ended.returncode, list(map(json.loads, ended.stdout.splitlines()))) == (1, kept)
    assert b"The output is in standard output" in ended.stderr
    assert (json.loads(Path("s.json").read_text())["kept"], len(records("rejects/a.jsonl"))) == (
        6000,
        2,
    )
    assert not Path("-").exists()


@pytest.mark.parametrize("redirection", [">/dev/full 2>/dev/full", "<&- >&- 2>&-", "2>&1 | true"])
def test_a_job_finishes_whatever_becomes_of_its_messages(command, redirection):
    put("in/a.jsonl", jsonl(*numbered(3)))
    put("in/notes.txt", b"")
    assert shell(f"filter in -o out --import loud.py --config p.yaml {redirection}").returncode == 0
    assert (counts()[1], tree("out")) == (3, {"a.jsonl": jsonl(*numbered(3))})


@pytest.mark.parametrize(("redirection", "status"), [(">/dev/full", 3), (">&-", 2)])
def test_data_that_cannot_be_written_is_an_error(redirection, status):
    ended = shell(f"filter in -o - {redirection}")
    assert (ended.returncode, ended.stderr.count(b"\n")) == (status, 1), ended.stderr
    assert b"standard output" in ended.stderr
    assert b"resumes" not in ended.stderr


@pytest.mark.parametrize("error", [BaseException("a panic"), SystemExit(1), MemoryError()])
def test_a_crash_is_never_status_1(command, monkeypatch, error):
    def crash(*arguments):
        raise error

    monkeypatch.setattr("nemo_sklearn.corpus.tally.Tally.of_faults", crash)
    assert command("filter in -o out").status == 3


def test_a_summary_replaces_only_an_earlier_summary(command):
    assert [command("filter in -o out --summary s.json").status for _ in range(2)] == [1, 1]
    assert command("filter in -o out --summary loud.py").status == 2
    assert command("filter in -o out --summary in/a.jsonl --overwrite").status == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "filter in -o out --summary out/a.jsonl",
        "filter in -o out --summary out",
        "filter in -o out --rejects rejects --summary rejects/a.jsonl",
        "report in -o out --summary out",
    ],
)
def test_a_summary_never_takes_the_place_of_an_output(command, arguments):
    assert (command(arguments).status, Path("out").exists()) == (2, False)


def test_a_summary_is_written_through_a_link(command):
    Path("latest").symlink_to("first.json")
    command("filter in -o out --summary latest")
    assert Path("latest").is_symlink()
    assert json.loads(Path("first.json").read_text()) == summary()


@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/stderr"])
def test_a_standard_stream_is_no_file_even_if_a_file_stands_behind_it(path):
    with pytest.raises(UsageError, match="is not a file"):
        SingleFile(path, "summary", overwrite=True)
