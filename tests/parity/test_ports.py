import re

import numpy as np
import pytest
from nemo_curator.stages.text.filters.heuristic import BulletsFilter

from nemo_sklearn import filters, modifiers
from parity import assert_same


class Filter:
    def __init__(self, score, keep=lambda score: True):
        self.score_document, self.keep_document = score, keep


class Questions:
    limit = 0.37

    def score_document(self, text):
        return text.count("?") / len(text)

    def keep_document(self, score):
        return score <= self.limit


class StrictQuestions(Questions):
    def keep_document(self, score):
        return score < self.limit


class Redactor:
    def modify_document(self, text):
        return text.replace("TOP SECRET", "")


class SloppyRedactor:
    def modify_document(self, text):
        return text.replace("TOP SECRET", "", 1)


def test_a_faithful_port_of_one_of_nemos_filters_passes():
    assert_same(BulletsFilter(), filters.BulletsFilter(), ["• one\ntwo"])


def test_a_sweep_finds_the_one_character_on_which_a_port_differs():
    reference = Filter(lambda text: sum(map(str.isdecimal, text)))
    candidate = Filter(lambda text: len(re.findall(r"\d", text)) - text.count(chr(0x1E950)))
    with pytest.raises(AssertionError, match=f"differ on '{chr(0x1E950)}'\n.*: 1\n.*: 0"):
        assert_same(reference, candidate)


def test_strings_in_the_code_become_documents():
    with pytest.raises(AssertionError, match="on 'TOP SECRETTOP SECRET'"):
        assert_same(Redactor(), SloppyRedactor())


def test_a_given_text_is_shrunk():
    candidate = Filter(lambda text: len(text) + ("жз" in text))
    with pytest.raises(AssertionError, match="on 'жз'"):
        assert_same(Filter(len), candidate, iter(["filler " * 500 + "жз tail"]))


def test_a_threshold_that_no_document_hits_is_tried():
    with pytest.raises(AssertionError, match=r"score is 0\.37\n.*True\n.*False"):
        assert_same(Questions(), StrictQuestions())


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (Filter(len), Filter(lambda text: float(len(text)))),
        (Filter(len), Filter(len, lambda score: score > 0)),
        (Filter(lambda text: [len(text)]), Filter(lambda text: np.array([len(text.strip())]))),
        (Filter(lambda text: 1 / len(text)), Filter(lambda text: 1 / max(len(text), 1))),
    ],
    ids=["type", "decision", "inside a list", "error"],
)
def test_each_kind_of_result_is_compared(reference, candidate):
    with pytest.raises(AssertionError, match="differ on"):
        assert_same(reference, candidate)


def test_two_filters_that_only_raise_do_not_pass():
    broken = Filter(lambda text: text.absent)
    with pytest.raises(AssertionError, match="both raise an error on every document"):
        assert_same(broken, broken)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((Questions, Questions()), r"write Questions\(\)"),
        ((Questions(), modifiers.UrlRemover()), "not one of each"),
        ((len, len), "expected a filter"),
        ((Questions(), Questions(), "text"), "not one string"),
        ((Questions(), Questions(), ["a", None]), r"texts\[1\] is None"),
    ],
)
def test_a_usage_error_is_a_type_error(args, message):
    with pytest.raises(TypeError, match=message):
        assert_same(*args)
