"""A user's own filters in the executor, and what it counts."""

import numpy as np
import pytest

from nemo_sklearn import FilterSelector, Step, filters, modifiers
from nemo_sklearn._native import Texts
from nemo_sklearn.pipelines import steps_of
from nemo_sklearn.plan.batch import OneField
from nemo_sklearn.plan.layout import with_scores
from nemo_sklearn.plan.run import Plan


class Lookup(filters.DocumentFilter):
    def __init__(self, scores):
        self.scores = scores

    def score_document(self, text):
        return self.scores[text]

    def keep_document(self, score):
        return True


def run(steps, texts, **options):
    return Plan(steps_of(steps), **options).run(OneField(Texts(texts)))


@pytest.mark.parametrize(
    ("scores", "stored"),
    [
        ([True, False], [True, False]),
        ([1, 2], [1, 2]),
        ([1, 2.5], [1.0, 2.5]),
        ([2**70, 1], [2**70, 1]),
        ([10**400, 1], [10**400, 1]),
        (["a", None], ["a", None]),
        (list(np.array(["good", "bad"])), ["good", "bad"]),
        ([[1, 2], [3, 4]], [[1, 2], [3, 4]]),
        ([float("nan"), 0.5], [None, 0.5]),
    ],
)
def test_a_users_score_is_stored_with_its_own_type(scores, stored):
    step = Step(Lookup(dict(zip("ab", scores, strict=True))), output_field="score")
    assert repr(run(step, ["a", "b", None]).added["score"].tolist()) == repr([*stored, None])


def test_a_users_filter_may_count_on_the_filters_before_it_when_rejects_are_scored():
    steps = with_scores(steps_of([filters.WordCountFilter(2), Lookup({"a b": 1})]))
    outcome = run(steps, ["a b", "short"], score_rejected=True)
    assert outcome.added["lookup"].tolist() == [1, None]
    with pytest.raises(KeyError, match="row 1"):
        run(steps, ["a b", "c d"], score_rejected=True)


@pytest.mark.parametrize("score_rejected", [False, True])
def test_each_modifier_counts_the_documents_that_it_changed_itself(score_rejected):
    steps = [
        modifiers.UrlRemover(),
        filters.WordCountFilter(2),
        modifiers.MarkdownRemover(),
        modifiers.UnicodeReformatter(),
        modifiers.Slicer(),
    ]
    texts = ["é b http://a.b", "**a** b", "**a**", "schÃ¶n **b**", None, "a b"]
    assert list(run(steps, texts, score_rejected=score_rejected).changed.values()) == [1, 2, 1, 1]


def test_an_estimator_refuses_a_filter_that_reads_no_text():
    with pytest.raises(ValueError, match=r"'stars' as a value\. filter_files"):
        FilterSelector(Step(filters.RangeFilter(3), field="stars")).fit()
