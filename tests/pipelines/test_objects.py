import pytest
from nemo_curator.stages.text.filters import ScoreFilter, heuristic
from nemo_curator.stages.text.modifiers import Modify, UrlRemover

from nemo_sklearn import FilterSelector, Step, filters, modifiers
from nemo_sklearn.pipelines import steps_of


def test_nemos_stages_become_steps_in_their_place():
    pair = [heuristic.WordCountFilter(7), heuristic.NumbersFilter()]
    items = [Modify(UrlRemover()), filters.BulletsFilter(), ScoreFilter(pair, invert=[True, False])]
    assert steps_of(items) == [
        Step(modifiers.UrlRemover(), "remove_urls"),
        Step(filters.BulletsFilter(), "bullets"),
        Step(filters.WordCountFilter(7), "word_count", invert=True),
        Step(filters.NumbersFilter(), "numbers"),
    ]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (Modify(UrlRemover(), "title"), "read 'text' and 'title'"),
        (Modify(UrlRemover(), output_fields="clean"), "writes to 'clean'"),
        (Modify(str.lower), "must be a modifier"),
    ],
)
def test_a_stage_that_one_column_cannot_express_is_refused(second, message):
    with pytest.raises((TypeError, ValueError), match=message):
        FilterSelector([Modify(UrlRemover()), second]).fit()
