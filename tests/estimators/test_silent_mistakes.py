"""Uses of scikit-learn that could give a wrong result with no error."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from nemo_sklearn import FilterSelector, InputError, Modifier, ScoreTransformer
from nemo_sklearn import filters as f
from nemo_sklearn.modifiers import PiiModifier, UrlRemover

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]
TWO_WORDS = f.WordCountFilter(min_words=2)
PAGES = {"id": ["a", "b", "c"], "text": ["one", "two words", "three more words"]}


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("null", [None, np.nan])
def test_a_column_named_text_is_the_default_even_if_it_is_all_null(frame, null):
    pages = frame({"url": ["a b", "c d"], "text": [null, null]})
    assert FilterSelector(TWO_WORDS).fit(pages).reasons(pages).tolist() == ["missing_text"] * 2


@pytest.mark.parametrize("frame", FRAMES)
def test_a_column_named_text_settles_a_frame_with_several_columns_of_strings(frame):
    assert FilterSelector(TWO_WORDS).mask(frame(PAGES)).tolist() == [False, True, True]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("null", [None, np.nan])
def test_another_column_is_not_taken_for_one_that_is_all_null(frame, null):
    with pytest.raises(InputError, match="text_column"):
        FilterSelector(TWO_WORDS).mask(frame({"url": ["a b", "c d"], "body": [null, null]}))


def in_columns(step, **options):
    return ColumnTransformer([("kept", step, ["text"])], remainder="passthrough", **options)


def in_union(step, **options):
    return FeatureUnion([("kept", step), ("all", FunctionTransformer())], **options)


@pytest.mark.parametrize("beside", [in_columns, in_union])
@pytest.mark.parametrize("nest", [clone, lambda step: make_pipeline(clone(step), "passthrough")])
def test_a_selector_is_refused_beside_other_columns(beside, nest):
    selector, pages = FilterSelector(TWO_WORDS), pl.DataFrame(PAGES)
    with pytest.raises(ValueError, match="beside the columns of other rows"):
        beside(nest(selector), n_jobs=2).set_output(transform="polars").fit_transform(pages)
    with (
        config_context(transform_output="polars"),
        pytest.raises(ValueError, match="beside the columns of other rows"),
    ):
        beside(nest(selector)).fit_transform(pages)


def test_a_selector_may_come_before_columns_that_are_joined():
    columns = in_columns(ScoreTransformer(TWO_WORDS))
    pipeline = make_pipeline(FilterSelector(TWO_WORDS), columns).set_output(transform="polars")
    assert clone(pipeline).fit_transform(pl.DataFrame(PAGES)).rows() == [(2, "b"), (3, "c")]


@pytest.mark.parametrize("spec", [str, lambda path: [UrlRemover(), path]], ids=["alone", "listed"])
def test_a_cached_pipeline_sees_that_its_file_was_edited(spec, tmp_path):
    path = tmp_path / "filters.yaml"
    steps = [("select", FilterSelector(spec(path))), ("modify", Modifier(UrlRemover()))]
    fitted = []
    for words in (2, 3):
        FilterSelector(f.WordCountFilter(words)).to_yaml(path)
        fitted.append(Pipeline(list(steps), memory=str(tmp_path)).fit(PAGES["text"]))
    path.unlink()
    assert [len(pipeline.transform(PAGES["text"])) for pipeline in fitted] == [2, 1]


def test_a_name_follows_the_parameter_that_it_states():
    scorer = ScoreTransformer().fit().set_params(repeating_top_2grams__n=5)
    names = scorer.get_feature_names_out().tolist()
    assert names[18:21] == ["repeating_top_5grams", "repeating_top_3grams", "repeating_top_4grams"]
    assert scorer.get_params()["repeating_top_5grams__n"] == 5
    scorer.set_params(repeating_top_5grams__n=3)
    assert scorer.get_feature_names_out()[18] == "repeating_top_3grams_2"
    own = ScoreTransformer([("mine", f.RepeatingTopNGramsFilter())]).set_params(mine__n=5)
    assert own.get_feature_names_out().tolist() == ["mine"]


def test_a_step_is_dropped_and_replaced_as_in_a_pipeline():
    selector = FilterSelector([TWO_WORDS, f.NumbersFilter()]).set_params(word_count="drop")
    assert selector.get_params()["word_count"] == "drop"
    assert clone(selector).fit().reasons(["one", "1 2"]).tolist() == [None, "numbers"]
    selector.set_params(word_count=f.WordCountFilter(3))
    assert selector.reasons(["one", "1 2"]).tolist() == ["word_count"] * 2
    with pytest.raises(ValueError, match="leave it out with word_count=drop"):
        selector.set_params(word_count="off")


def test_a_search_can_drop_a_step(corpus):
    model = make_pipeline(
        ScoreTransformer([TWO_WORDS, f.PunctuationFilter()]), LogisticRegression()
    )
    grid = {
        "scoretransformer__punctuation": ["drop", f.PunctuationFilter()],
        "scoretransformer__punctuation__max_num_sentences_without_endmark_ratio": [0.5],
    }
    search = GridSearchCV(model, grid, cv=2).fit(*corpus)
    dropped, used = search.cv_results_["mean_test_score"]
    assert dropped < used


def test_a_selector_that_was_fitted_beforehand_is_not_put_beside_other_rows():
    pages = pl.DataFrame(PAGES)
    selector = FilterSelector(TWO_WORDS).fit(pages)
    with config_context(transform_output="polars"):
        with pytest.raises(ValueError, match="drops rows"):
            in_union(selector).transform(pages)
        with pytest.raises(ValueError, match="drops rows"):
            in_columns(FrozenEstimator(selector)).fit_transform(pages)


def test_a_cached_pipeline_hashes_with_the_key_that_it_was_given(tmp_path):
    numbers = ["536-41-7208"]
    for key in ("first", "second", "first"):
        pii = PiiModifier(supported_entities=["US_SSN"], anonymize_action="hash", hash_key=key)
        pipeline = make_pipeline(Modifier([pii]), FunctionTransformer(), memory=str(tmp_path))
        expected = pii.modify_document(numbers)
        assert pipeline.fit_transform(numbers) == pipeline.transform(numbers) == expected
