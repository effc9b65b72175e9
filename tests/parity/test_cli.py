import json
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from parity import cli
from parity.cases import select

REPORTS = ("--json", "p.json", "--junit", "out/p.xml", "--markdown", "p.md")


def test_agreement_exits_0_and_each_report_records_the_run(command, tmp_path):
    (tmp_path / "c.jsonl").write_text('{"text": "R2D2"}\n{"text": ""}\n')
    done = command("--only", "numbers", "--corpus", "c.jsonl", "--seed", 7, *REPORTS)
    assert done.returncode == 0, done.stderr

    report = json.loads((tmp_path / "p.json").read_text())
    (case,), (release,) = report["cases"], report["releases"]
    assert (report["format_version"], report["verdict"]) == (1, "pass")
    assert (case["name"], case["mismatches"], case["corpus_documents"]) == ("numbers", 0, 2)
    assert (release["hash_seeds"], release["seed"]) == ([0], 7)
    libraries = {"nemo-curator", "python", "regex", "ftfy", "fasttext", "nemo-sklearn"}
    assert libraries <= set(release["versions"])

    released = json.loads((Path(__file__).parent / "certificate-0.1.0.json").read_text())
    assert released.keys() <= report.keys()
    for new, old in ((case, released["cases"][0]), (release, released["releases"][0])):
        assert {key: type(new[key]) for key in old} == {key: type(old[key]) for key in old}

    suite = ElementTree.parse(tmp_path / "out/p.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "0")
    assert suite.find("properties/property[@name='nemo-curator']").get("value") == "1.4.0"
    assert f"| `numbers` | pass ({case['compared']:,}) |" in (tmp_path / "p.md").read_text()


def test_a_mismatch_exits_1_with_a_snippet_in_each_report(command, nemo, tmp_path):
    nemo.change("constants.py", '"\\b", " "]', '"\\b", " ", "\\x1b", "\\ud800"]')
    done = command("--only", "white_space", *REPORTS, first=[nemo.folder])
    assert done.returncode == 1
    assert json.loads((tmp_path / "p.json").read_text())["verdict"] == "fail"
    failure = ElementTree.parse(tmp_path / "out/p.xml").find(".//failure").text
    for report in (done.stdout, failure, (tmp_path / "p.md").read_text()):
        assert "theirs = nemo.WhiteSpaceFilter()" in report
        assert "\x1b" not in report


def test_no_nemo_exits_2_and_leaves_no_earlier_verdict(command, nemo, tmp_path):
    (nemo.package / "__init__.py").write_text("raise ImportError('absent')")
    (tmp_path / "p.json").write_text('{"verdict": "pass"}')
    done = command("--json", "p.json", first=[nemo.folder])
    assert done.returncode == 2
    assert "NeMo Curator cannot be imported (absent)" in done.stderr
    assert not (tmp_path / "p.json").exists()


def test_a_child_that_dies_exits_2(command, nemo):
    nemo.change("string.py", "nchar = len(text)", "__import__('os').abort()")
    done = command("--only", "numbers", first=[nemo.folder])
    assert done.returncode == 2
    assert "NeMo's process ended with signal 6" in done.stderr


def test_asking_for_a_case_that_cannot_be_compared_exits_2(command, nemo):
    nemo.change("code.py", "import csv", "raise ModuleNotFoundError(name='bs4')")
    done = command("--only", "alpha", first=[nemo.folder])
    assert done.returncode == 2
    assert "alpha: bs4 is not installed" in done.stderr


def test_importing_another_release_than_the_one_asked_for_exits_2(run, monkeypatch):
    monkeypatch.setattr("parity.reference.releases.import_path", lambda *_: sys.path)
    done = run("certify", "--nemo", "1.3.0", "--only", "xml_header")
    assert done.status == 2
    assert "NeMo 1.3.0 was asked for, but 1.4.0 was imported" in done.err


def test_require_all_exits_2_if_a_library_is_missing(run, monkeypatch):
    present, other = select(["xml_header", "alpha"])
    monkeypatch.setattr(
        cli, "CASES", [replace(present, sweeps=()), replace(other, needs=["absent"])]
    )
    assert run("certify").status == 0
    done = run("certify", "--require-all")
    assert done.status == 2
    assert "alpha: absent is not installed" in done.err


def test_a_case_in_which_both_sides_only_raise_exits_2(run, monkeypatch):
    (case,) = select(["fasttext_quality"])
    monkeypatch.setattr(cli, "CASES", [replace(case, settings=[{}], drawn={}, sweeps=())])
    monkeypatch.setattr("parity.examination.DIVERGENCES", [])
    done = run("certify")
    assert done.status == 2
    assert "NeMo raised an error on every document" in done.err


def test_a_function_that_has_gone_exits_2(run, monkeypatch):
    monkeypatch.delattr("nemo_sklearn.functional.numbers")
    done = run("certify", "--only", "numbers")
    assert done.status == 2
    assert "has no attribute 'numbers'" in done.err


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--only", "nonsense"], "no filter or modifier is named 'nonsense'"),
        (["--nemo", "0.8.0"], "too old"),
        (["--nemo", "1.4.77"], "could not fetch"),
        (["--corpus", "absent.jsonl"], "absent.jsonl"),
        (["--config", "absent.yaml"], "absent.yaml"),
        (["--config", "english", "--only", "urls"], "do not go together"),
        (["--config", "english", "--set", "word_cuont.min_words=3"], "word_count"),
        (["--set", "lang=de"], "Add --config"),
        (["--sample", "3"], "Add --corpus"),
    ],
)
def test_a_usage_error_exits_2_with_the_cause(run, args, cause):
    done = run("certify", *args)
    assert (done.status, done.json) == (2, None)
    assert cause in done.err


@pytest.mark.parametrize("named", ["report.json", ".", "*.json", "**/*"])
def test_a_report_never_replaces_part_of_the_corpus(run, tmp_path, named):
    (tmp_path / "report.json").write_text('{"text": "a"}')
    done = run("certify", "--corpus", named)
    assert (done.status, done.json) == (2, {"text": "a"})
    assert "is part of the input" in done.err
