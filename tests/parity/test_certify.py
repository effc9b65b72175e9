import sys
from dataclasses import replace

import pytest

from nemo_sklearn import INSTRUCTION_SET, instruction_sets
from parity.cases import CASES, select
from parity.certify import certify, hash_seeds
from parity.examination import Effort

pytestmark = pytest.mark.filterwarnings("ignore")


def test_every_filter_and_modifier_agrees_with_nemo(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    cases = [replace(case, sweeps=()) for case in CASES]  # the command runs those, in CI
    certificate = certify(cases, sys.path, Effort(examples=10, hash_seeds=2), tmp_path)
    assert [example for case in certificate.cases for example in case.examples] == []
    assert {case.status for case in certificate.cases} == {"pass"}
    assert certificate.not_covered == []
    assert {"PiiModifier", "RangeFilter"} <= set(certificate.only_ours)


@pytest.mark.parametrize("name", [name for name in instruction_sets() if name != INSTRUCTION_SET])
def test_each_other_instruction_set_agrees_with_nemo(name, command):
    only = ("non_alpha_numeric", "repeated_lines_by_char", "repeating_top_3grams")
    done = command("--examples", 10, "--only", *only, NEMO_SKLEARN_SIMD=name)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"instruction set {name}" in done.stdout


def test_hash_seeds_are_distinct_and_include_a_random_one():
    seeds = hash_seeds(6, seed=0)
    assert len(set(seeds)) == 6
    assert {0, "random", 2**32 - 1} < set(seeds)


def test_a_case_whose_library_is_missing_is_not_compared(tmp_path):
    case = replace(select(["numbers"])[0], needs=["no_such_library"])
    certificate = certify([case], sys.path, Effort(hash_seeds=1), tmp_path)
    assert certificate.cases[0].status == "not compared"
    assert certificate.cases[0].not_compared == ["no_such_library is not installed"]
    assert certificate.verdict == "fail"


def test_a_class_that_we_lack_is_not_covered(nemo):
    nemo.change("slicer.py", "class Slicer(", "class New(DocumentModifier): ...\nclass Slicer(")
    assert nemo.certify("slice_text", examples=1).not_covered == ["New"]
