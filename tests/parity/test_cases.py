import importlib
import inspect
import pkgutil
import sys
from dataclasses import replace

import pytest

from parity.cases import CASES, LISTED, UNCERTIFIED, cases_of, select
from parity.certify import certify
from parity.divergences import DIVERGENCES
from parity.examination import Effort
from parity.interfaces import our_class
from parity.outcomes import CannotCompare
from parity.reference import Reference, child
from parity.sweeps import IN_A_ROW, LINE_START


def walk_installed_nemo():
    from nemo_curator.stages.text import filters, modifiers

    bases = (filters.DocumentFilter, modifiers.DocumentModifier)
    return {
        name
        for package in (filters, modifiers)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for name, kind in inspect.getmembers(importlib.import_module(module.name), inspect.isclass)
        if issubclass(kind, bases) and kind not in bases
    }


def test_each_of_nemos_44_classes_has_a_twin():
    theirs = walk_installed_nemo()
    assert len(theirs) == 44
    assert theirs <= set(LISTED)


def test_reading_nemos_source_finds_the_classes_that_importing_it_does():
    with Reference(0, sys.path) as reference:
        assert set(reference.call(child.installation).modules) == walk_installed_nemo()


def test_just_the_classes_that_declare_a_nemo_path_have_cases():
    with_nemo = {case.kind for case in CASES if not case.library}
    assert with_nemo == {kind for kind in LISTED if our_class(kind).nemo_path}
    others = {*UNCERTIFIED, *(case.kind for case in CASES if case.library)}
    assert others == set(LISTED) - walk_installed_nemo()


def test_a_class_with_no_case_of_its_own_gets_one_that_can_fail(nemo, monkeypatch):
    monkeypatch.setattr("parity.cases._WRITTEN", [])
    (case,) = cases_of([our_class("BulletsFilter"), our_class("PiiModifier")])
    assert (case.name, case.function) == ("bullets", "bullets")
    case = replace(case, sweeps=())
    path, effort = [str(nemo.folder), *sys.path], Effort(examples=1, hash_seeds=1)
    assert certify([case], path, effort, nemo.folder).verdict == "pass"
    nemo.change("constants.py", '"⦿",', '"⦿", "➤",')
    assert certify([case], path, effort, nemo.folder).verdict == "fail"


def test_each_name_has_a_unicode_sweep():
    assert {case.name for case in CASES if case.sweeps} == {case.name for case in CASES}


def test_a_case_goes_by_the_name_of_its_filter():
    for case in CASES:
        ours = object.__new__(our_class(case.kind))
        if "grams" in case.name:
            ours.n = case.settings[0]["n"]
        assert ours.name == case.name


def test_the_example_of_each_divergence_belongs_to_a_case():
    assert {each.example.case for each in DIVERGENCES if each.example} <= {
        case.label for case in CASES
    }


def test_a_sweep_holds_each_code_point_once_in_its_position():
    assert sorted(map(ord, "".join(IN_A_ROW.documents()))) == list(range(sys.maxunicode + 1))
    assert "•a\n" in "".join(LINE_START.documents())


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("long_word", ["long_word", "long_word (zh)", "long_word (ja)"]),
        ("token_count", ["token_count"]),
        ("gpt2", ["token_count (gpt2)"]),
        ("UrlRemover", ["remove_urls"]),
        ("repeating_top_7grams", ["repeating_top_7grams"]),
    ],
)
def test_cases_are_selected_by_name_or_class(name, labels):
    assert [case.label for case in select([name])] == labels


@pytest.mark.parametrize(
    ("name", "message"),
    [("word_cuont", "Did you mean word_count"), ("PiiModifier", "NeMo has no such class")],
)
def test_a_name_with_no_case_is_refused(name, message):
    with pytest.raises(CannotCompare, match=message):
        select([name])
