from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from nemo_sklearn import FilterSelector, Step, tune_thresholds
from nemo_sklearn import filters as f
from nemo_sklearn.language import LanguageFilter
from nemo_sklearn.modifiers import Slicer

LENGTHS = np.arange(1, 41)
BY_LENGTH = ["the " * words for words in LENGTHS]


class NoSevens(f.DocumentFilter):
    def __init__(self, calls):
        self.count = calls.append

    def score_document(self, text):
        self.count(text)
        return len(text.split())

    def keep_document(self, score):
        return score != 7


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("start", [(1, 1000), (15, 16), (50, 100_000)])
def test_both_ends_of_a_rule_are_found(invert, start):
    labels = ((LENGTHS >= 10) & (LENGTHS <= 20)) != invert
    selector = FilterSelector([Step(f.WordCountFilter(*start), invert=invert)])
    tuned = tune_thresholds(selector, BY_LENGTH, labels)
    assert repr(tuned.steps_[0].operator) == repr(f.WordCountFilter(10, 20))
    assert tuned.mask(BY_LENGTH).tolist() == labels.tolist()
    assert selector.filters[0].operator == f.WordCountFilter(*start)


def test_common_words_are_counted_past_the_old_threshold():
    tuned = tune_thresholds(FilterSelector([f.CommonEnglishWordsFilter()]), BY_LENGTH, LENGTHS >= 9)
    assert tuned.steps_[0].operator == f.CommonEnglishWordsFilter(9, stop_at_false=True)


def test_a_threshold_that_is_a_minimum_despite_its_name_is_tuned_as_one():
    texts = ["a\nb\nc\nd", "a\na\nb\nc", "a\na\nb\nb", "a\na\na\na"]
    tuned = tune_thresholds(FilterSelector([f.RepeatedLinesFilter()]), texts, [1, 1, 1, 0])
    assert tuned.steps_[0].operator.max_repeated_line_fraction == (0.5 + 0.25) / 2


def test_a_users_filter_scores_once_and_stays_and_modifiers_come_first():
    calls = []
    selector = FilterSelector([NoSevens(calls), Slicer(left=8), f.WordCountFilter()])
    labels = (LENGTHS >= 5) & (LENGTHS != 7)
    tuned = tune_thresholds(selector, BY_LENGTH, labels)
    assert calls == BY_LENGTH
    assert tuned.get_params()["word_count__min_words"] == 3
    assert tuned.mask(BY_LENGTH).tolist() == labels.tolist()


F2 = partial(metrics.fbeta_score, beta=2)


@pytest.mark.parametrize(
    ("metric", "function"),
    [
        ("f1", metrics.f1_score),
        ("accuracy", metrics.accuracy_score),
        ("balanced_accuracy", metrics.balanced_accuracy_score),
        ("matthews_corrcoef", metrics.matthews_corrcoef),
        (F2, F2),
    ],
)
def test_one_threshold_does_as_well_as_any_on_the_chosen_metric(metric, function):
    random = np.random.default_rng(0)
    labels, weights = LENGTHS + random.normal(0, 10, 40) > 24, random.uniform(0.5, 2, 40)
    selector = FilterSelector([f.CommonEnglishWordsFilter()])
    tuned = tune_thresholds(selector, BY_LENGTH, labels, metric=metric, sample_weight=weights)
    best = max(function(labels, least <= LENGTHS, sample_weight=weights) for least in LENGTHS)
    assert function(labels, tuned.mask(BY_LENGTH), sample_weight=weights) == pytest.approx(best)


def test_a_tuned_preset_does_better_on_new_documents_and_its_file_keeps_the_same(
    make_corpus, tmp_path
):
    texts, labels = make_corpus(200)
    tuned = tune_thresholds(FilterSelector(), [*texts, "", None], [*labels, 0, 1])
    texts, labels = make_corpus(200, seed=1)
    assert metrics.f1_score(labels, FilterSelector().mask(texts)) < 0.1
    assert metrics.f1_score(labels, tuned.mask(texts)) > 0.9
    tuned.to_yaml(path := tmp_path / "tuned.yaml")
    assert FilterSelector(path).reasons(texts).tolist() == tuned.reasons(texts).tolist()


@pytest.mark.parametrize("rate", [0.05, 0.3, 0.7, 0.95, 1])
def test_a_keep_rate_is_met(make_corpus, rate):
    texts, _ = make_corpus(400)
    tuned = tune_thresholds(FilterSelector(), texts, keep_rate=rate)
    assert tuned.mask(texts).mean() == pytest.approx(rate, abs=0.005)


def test_a_keep_rate_spares_the_end_that_rejected_nothing():
    tuned = tune_thresholds(FilterSelector([f.WordCountFilter(21)]), BY_LENGTH, keep_rate=0.25)
    assert LENGTHS[tuned.mask(BY_LENGTH)].tolist() == list(range(31, 41))


def test_a_keep_rate_out_of_reach_is_reported():
    with pytest.warns(UserWarning, match="keep 90.0%; these keep 50.0%"):
        tune_thresholds(FilterSelector(), BY_LENGTH + [None] * 40, keep_rate=0.9)


@pytest.mark.parametrize(("text", "kept"), [("", False), (None, False), ("same", True)])
def test_blank_documents_and_constant_scores_are_no_error(text, kept):
    tuned = tune_thresholds(FilterSelector(), [text] * 4, [0, 1, 0, 1])
    assert tuned.mask([text]).tolist() == [kept]


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([], {"y": []}, "X is empty"),
        ([], {"keep_rate": 0.5}, "X is empty"),
        (["a", "b"], {"y": [1, 1]}, "only one class"),
        (["a", "b"], {"y": [0, 1, 1]}, "each of the 2 documents, but its length is 3"),
        (["a", "b"], {"y": ["good", "bad"]}, "1 to keep and 0 to reject"),
        (["a", "b"], {}, "either labels y or a keep_rate"),
        (["a", "b"], {"y": [0, 1], "keep_rate": 0.5}, "either labels y or a keep_rate"),
        (["a", "b"], {"keep_rate": 50}, "at most 1"),
        (["a", "b"], {"y": [0, 1], "metric": "auc"}, "not 'auc'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(X, options, message):
    with pytest.raises(ValueError, match=message):
        tune_thresholds(FilterSelector(), X, **options)


def test_a_selector_with_no_threshold_is_refused():
    with pytest.raises(ValueError, match="has a threshold"):
        tune_thresholds(FilterSelector([f.SubstringFilter("a", "any")]), ["a", "b"], [0, 1])


def test_a_language_filter_stays_as_it_is_while_the_others_are_tuned(lid_path):
    language = LanguageFilter("en", lid_path, min_probability=0.4, use_lingua_fallback=False)
    selector = FilterSelector([language, f.WordCountFilter(min_words=1)])
    texts = [*BY_LENGTH, "Das ist ein ganz gewöhnlicher deutscher Satz. " * 5]
    labels = [*(LENGTHS >= 10), False]
    tuned = tune_thresholds(selector, texts, labels)
    assert tuned.mask(texts).tolist() == labels
    assert tuned.get_params()["language__min_probability"] == 0.4
