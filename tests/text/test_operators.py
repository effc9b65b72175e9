import pickle

import pytest
from sklearn.base import clone

from nemo_sklearn.filters import (
    CommonEnglishWordsFilter,
    DocumentFilter,
    RepeatingTopNGramsFilter,
    WordCountFilter,
)
from nemo_sklearn.presets import english


class HTMLTagFilter(DocumentFilter):
    """Written as for NeMo: the parameter is kept under another name."""

    def __init__(self, limit):
        super().__init__()
        self._cutoff = limit

    def score_document(self, text):
        return text.count("<")

    def keep_document(self, score):
        return score <= self._cutoff


@pytest.mark.parametrize("copy", [clone, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_filter_that_has_scored_is_copied_with_its_parameters(copy):
    for each in english():
        score = each.score_document("to be or not to be")
        assert copy(each) == each
        assert copy(each).score_document("to be or not to be") == score


def test_a_changed_parameter_takes_effect_at_once():
    common = CommonEnglishWordsFilter()
    assert (common.score_document("to be of"), common.keep_document(2)) == (2, True)
    common.min_num_common_words = 3
    assert (common.score_document("to be of"), common.keep_document(2)) == (3, False)


def test_an_unknown_parameter_is_named_with_the_known_ones():
    with pytest.raises(ValueError, match="no parameter 'minimum'; it has min_words, max_words"):
        WordCountFilter().set_params(minimum=3)


def test_a_users_filter_in_nemos_style_is_named_and_cloned():
    assert HTMLTagFilter(1).name == "html_tag"
    assert clone(HTMLTagFilter(1)).keep_document(2) is False


def test_an_ngram_filter_is_named_by_its_n():
    assert RepeatingTopNGramsFilter(n=7).name == "repeating_top_7grams"
