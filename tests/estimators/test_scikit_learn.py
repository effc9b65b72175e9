"""scikit-learn's own checks, their equivalents for text, and life inside its meta-estimators."""

import copy
import pickle

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skops.io
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.utils import estimator_checks, estimator_html_repr

from nemo_sklearn import _native
from nemo_sklearn.estimators import (
    FilteredEstimator,
    FilterSampler,
    FilterSelector,
    Modifier,
    QualityClassifier,
    ScoreTransformer,
)
from nemo_sklearn.filters import DocumentFilter, NumbersFilter, WordCountFilter
from nemo_sklearn.modifiers import Slicer


def bayes():
    return make_pipeline(CountVectorizer(), MultinomialNB())


def at_least(words):
    return FilterSelector([WordCountFilter(min_words=words)])


ESTIMATORS = [
    ScoreTransformer(),
    at_least(12),
    Modifier([Slicer(left=2)]),
    FilteredEstimator(at_least(12), make_pipeline(ScoreTransformer(), GaussianNB()), rejected=0),
    QualityClassifier(),
    FilterSampler(at_least(12)),
]
DATA_FREE_CHECKS = [
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_get_params_invariance",
    "check_mixin_order",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_set_params",
    "check_valid_tag_types",
]


def name_of(estimator):
    return type(estimator).__name__


def fit(estimator, X, y):
    return estimator.fit(X, None if isinstance(estimator, FilterSelector) else y)


def output(estimator, X):
    if isinstance(estimator, FilterSampler):
        return np.isin(np.arange(len(X)), copy.copy(estimator).fit(X).sample_indices_)
    method = next(m for m in ("predict_proba", "mask", "transform") if hasattr(estimator, m))
    return np.asarray(getattr(estimator, method)(X))


@pytest.fixture(scope="module", params=ESTIMATORS, ids=name_of)
def fitted(request, corpus):
    return fit(clone(request.param), *corpus)


@pytest.mark.parametrize("check", DATA_FREE_CHECKS)
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=name_of)
def test_scikit_learns_checks_that_need_no_data_pass(estimator, check):
    getattr(estimator_checks, check)(name_of(estimator), clone(estimator))


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=name_of)
def test_fit_returns_self_and_adds_only_fitted_attributes(estimator, corpus):
    estimator = clone(estimator)
    before, digest = dict(vars(estimator)), joblib.hash(estimator.get_params(deep=False))
    assert fit(estimator, *corpus) is estimator
    added = vars(estimator).keys() - before.keys()
    assert any(name.endswith("_") for name in added)
    assert all(name.endswith("_") or name.startswith("_") for name in added)
    assert all(getattr(estimator, name) is value for name, value in before.items())
    assert joblib.hash(estimator.get_params(deep=False)) == digest


def test_use_changes_no_attribute(fitted, corpus):
    before = dict(vars(fitted))
    output(fitted, corpus[0])
    assert vars(fitted).keys() == before.keys()
    assert all(getattr(fitted, name) is value for name, value in before.items())


def test_a_rows_result_depends_on_neither_its_batch_nor_its_place(fitted, corpus):
    texts = corpus[0][:9]
    whole = output(fitted, texts)
    np.testing.assert_array_equal(np.concatenate([output(fitted, [t]) for t in texts]), whole)
    np.testing.assert_array_equal(output(fitted, texts[::-1])[::-1], whole)


def test_fitting_again_forgets_the_earlier_fit(fitted, corpus, make_corpus):
    texts, labels = make_corpus(12, seed=1)
    again = fit(clone(fitted), pd.DataFrame({"id": labels, "body": texts}), labels)
    if not isinstance(again, FilterSampler):
        assert (again.n_features_in_, again.feature_names_in_.tolist()) == (2, ["id", "body"])
    fit(again, *corpus)
    assert not hasattr(again, "feature_names_in_")
    np.testing.assert_array_equal(output(again, texts), output(fitted, texts))


@pytest.mark.parametrize("estimator", ESTIMATORS[3:5], ids=name_of)
def test_a_predictor_that_is_not_fitted_says_so(estimator):
    for method in ("predict", "predict_proba"):
        with pytest.raises(NotFittedError):
            getattr(estimator, method)(["text"])


def test_the_html_repr_names_the_estimator(fitted):
    assert name_of(fitted) in estimator_html_repr(make_pipeline(fitted))


@pytest.mark.parametrize("library", ["joblib", "skops"])
def test_a_saved_estimator_gives_the_same_results(fitted, corpus, library, tmp_path):
    path = tmp_path / "saved"
    if library == "joblib":
        joblib.dump(fitted, path)
        opened = joblib.load(path, mmap_mode="r")
    else:
        skops.io.dump(fitted, path)
        unknown = skops.io.get_untrusted_types(file=path)
        assert all(name.startswith("nemo_sklearn.") and "._" not in name for name in unknown)
        opened = skops.io.load(path, trusted=unknown)
    np.testing.assert_array_equal(output(opened, corpus[0]), output(fitted, corpus[0]))


def test_pickles_give_the_same_results_in_a_process_with_another_seed(corpus, in_child, tmp_path):
    texts = corpus[0]
    scorer = ScoreTransformer(hash_seed="process").fit(texts)
    classifier = QualityClassifier().fit(*corpus)
    (tmp_path / "saved").write_bytes(pickle.dumps((scorer, classifier, texts)))
    code = """
import json, pickle, sys
scorer, classifier, texts = pickle.load(open(sys.argv[1], "rb"))
print(json.dumps([scorer.transform(texts).tolist(), classifier.predict_proba(texts).tolist()]))
"""
    scores, probabilities = in_child(code, tmp_path / "saved", hash_seed=4242)
    assert scores == scorer.transform(texts).tolist()
    assert scores != ScoreTransformer(hash_seed=4242).transform(texts).tolist()
    assert probabilities == classifier.predict_proba(texts).tolist()


def test_a_file_from_a_later_release_is_refused(fitted):
    state = fitted.__getstate__()
    state["format_version"] += 1
    with pytest.raises(ValueError, match="Upgrade nemo-sklearn"):
        clone(fitted).__setstate__(state)


@pytest.mark.parametrize("library", [pd, pl], ids=lambda library: library.__name__)
def test_scores_come_as_named_columns_beside_other_features(library):
    X = library.DataFrame({"title": ["a b", "1"], "body": ["c", "d e f"]})
    scorer = ScoreTransformer([WordCountFilter(), NumbersFilter()])
    columns = ColumnTransformer(
        [("t", scorer, "title"), ("b", scorer, ["body"]), ("m", Modifier([Slicer(1)]), ["body"])]
    )
    table = columns.set_output(transform=library.__name__).fit_transform(X)
    assert isinstance(table, library.DataFrame)
    names = ["t__word_count", "t__numbers", "b__word_count", "b__numbers", "m__body"]
    assert list(table.columns) == names == columns.get_feature_names_out().tolist()
    assert table.to_numpy().tolist() == [[2, 0, 1, 0, ""], [1, 1, 3, 0, "e f"]]


def test_scores_join_a_vectorizer_in_a_union():
    union = FeatureUnion([("s", ScoreTransformer([WordCountFilter()])), ("w", CountVectorizer())])
    assert union.fit_transform(["tea tea", "milk"]).toarray().tolist() == [[2, 0, 2], [1, 1, 0]]
    assert union.get_feature_names_out().tolist() == ["s__word_count", "w__milk", "w__tea"]


@pytest.mark.parametrize("globally", [False, True])
def test_a_pipelines_choice_of_output_leaves_a_column_of_text_a_column(globally):
    X = pd.Series(["x short", "x long enough"], index=[5, 6])
    pipeline = make_pipeline(Modifier([Slicer(2)]), at_least(2), ScoreTransformer())
    with config_context(transform_output="pandas" if globally else "default"):
        pipeline.set_output(transform=None if globally else "pandas")
        assert pipeline.fit_transform(X)["word_count"].to_dict() == {6: 2}
        assert pipeline[:2].transform(X).equals(pd.Series(["long enough"], index=[6]))


CALLS = []


class Counted(DocumentFilter):
    def score_document(self, text):
        CALLS.append(text)
        return len(text)

    def keep_document(self, score):
        return True


def test_a_pipelines_memory_spares_the_second_scoring_until_a_parameter_changes(corpus, tmp_path):
    CALLS.clear()
    scorer = ScoreTransformer([Counted(), WordCountFilter()])
    pipeline = make_pipeline(scorer, MultinomialNB(), memory=str(tmp_path))
    for _ in range(2):
        clone(pipeline).fit(*corpus)
    assert corpus[0] == CALLS
    pipeline.set_params(scoretransformer__word_count__min_words=1).fit(*corpus)
    assert corpus[0] * 2 == CALLS


def test_a_selector_refuses_labels_and_names_the_way_out(corpus):
    with pytest.raises(ValueError, match=r"FilteredEstimator\(selector, estimator\)"):
        make_pipeline(FilterSelector(), bayes()).fit(*corpus)


def test_workers_search_a_presets_parameter_and_share_the_cores(pages):
    texts = [text for text in pages if FilterSelector().mask([text])[0]] * 4
    counts = ScoreTransformer([WordCountFilter()]).transform(texts).ravel()
    cut = int(counts.max())
    model = FilteredEstimator(FilterSelector(), DummyClassifier(), rejected=False)
    grid = {"selector__word_count__min_words": [1, cut]}
    search = GridSearchCV(model, grid, cv=2, n_jobs=2, error_score="raise")
    search.fit(texts, counts >= cut)
    assert (search.best_params_, search.best_score_) == ({next(iter(grid)): cut}, 1)

    def threads(*_):
        from nemo_sklearn._native import default_threads

        return default_threads()

    shares = cross_val_score(model, texts, counts >= cut, scoring=threads, cv=2, n_jobs=2)
    assert shares.max() <= max(1, _native.default_threads() // 2)


def test_a_classifier_takes_routed_weights_in_cross_validation(corpus):
    texts, labels = corpus
    with config_context(enable_metadata_routing=True):
        model = QualityClassifier().set_fit_request(sample_weight=True)
        model.set_score_request(sample_weight=False)
        with pytest.raises(ValueError, match="class 0 has 0"):
            cross_validate(model, *corpus, params={"sample_weight": labels}, error_score="raise")
        weights = {"sample_weight": np.ones(len(texts))}
        assert cross_validate(model, *corpus, cv=2, params=weights)["test_score"].min() == 1


def test_a_sampler_drops_rows_and_labels_at_fit_only():
    texts, labels = ["green tea", "black coffee", "tea", "tea"], pd.Series(list("tccc"))
    pipeline = make_sampling_pipeline(
        FilterSampler(at_least(2)), CountVectorizer(), MultinomialNB()
    )
    assert pipeline.fit(texts, labels).predict(texts).tolist() == list("tctt")
    assert pipeline[0].sample_indices_.tolist() == [0, 1]
    with pytest.raises(ValueError, match="each of the 4 documents, but its length is 3"):
        pipeline.fit(texts, labels[:3])
