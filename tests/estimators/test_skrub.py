import pandas as pd
import polars as pl
import pytest
from skrub import ApplyToCols

from nemo_sklearn import FilterSelector, ScoreTransformer
from nemo_sklearn.filters import NumbersFilter, WordCountFilter


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_two_columns_each_get_their_own_scores(frame):
    pages = frame({"id": [1, 2], "title": ["a", "b 1"], "text": ["c d e", None]})
    scorer = ScoreTransformer([WordCountFilter(), NumbersFilter()])
    step = ApplyToCols(scorer, cols=["title", "text"])
    for scores in (step.fit_transform(pages), step.transform(pages)):
        assert {name: list(scores[name])[:1] for name in scores.columns} == {
            "id": [1],
            "title_word_count": [1],
            "title_numbers": [0],
            "text_word_count": [3],
            "text_numbers": [0],
        }


def test_kept_text_is_not_put_beside_other_rows():
    pages = pd.DataFrame({"id": [1, 2], "text": ["one", "two words"]})
    with pytest.raises(ValueError, match="drops rows"):
        ApplyToCols(FilterSelector(WordCountFilter(min_words=2)), cols="text").fit_transform(pages)
