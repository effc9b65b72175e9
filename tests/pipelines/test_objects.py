import pytest
from nemo_curator.stages.text.filters import Score, ScoreFilter, heuristic
from nemo_curator.stages.text.modifiers import Modify, UrlRemover

from nemo_sklearn import Step, filters, modifiers
from nemo_sklearn.pipelines import expand_stages
from nemo_sklearn.plan.steps import resolve_steps


def test_nemos_stages_become_steps_in_their_place():
    pair = [heuristic.WordCountFilter(7), heuristic.NumbersFilter()]
    items = [Modify(UrlRemover()), filters.BulletsFilter(), ScoreFilter(pair, invert=[True, False])]
    assert resolve_steps(expand_stages(items)) == [
        Step(modifiers.UrlRemover(), "remove_urls"),
        Step(filters.BulletsFilter(), "bullets"),
        Step(filters.WordCountFilter(7), "word_count", invert=True),
        Step(filters.NumbersFilter(), "numbers"),
    ]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (Modify(UrlRemover(), "title"), "reads 'title'"),
        (Score(heuristic.NumbersFilter(), "digits"), "make it a ScoreFilter"),
        (Modify(str.lower), "must be a modifier"),
    ],
)
def test_a_stage_that_one_column_cannot_express_is_refused(second, message):
    with pytest.raises((TypeError, ValueError), match=message):
        expand_stages([Modify(UrlRemover()), second])
