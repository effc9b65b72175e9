import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier, is_clusterer, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_score
from sklearn.pipeline import make_pipeline

from nemo_sklearn import FilteredEstimator, FilterSelector, ScoreTransformer
from nemo_sklearn.filters import MeanWordLengthFilter, NumbersFilter, WordCountFilter
from nemo_sklearn.modifiers import Slicer

SELECTOR = FilterSelector([WordCountFilter(min_words=2)])
TEXTS = ["green tea", "tea", "black coffee", None, "more black coffee and then more", "iced tea"]
KEPT = np.array([True, False, True, False, True, True])
LABELS = np.array([1, 0, 0, 1, 0, 1])
FILLED = [text or "" for text in TEXTS]


def on_words(model):
    return make_pipeline(CountVectorizer(), model)


def on_length(model):
    return make_pipeline(ScoreTransformer([WordCountFilter()]), model)


def on_ratio(model):
    return make_pipeline(ScoreTransformer([NumbersFilter(), MeanWordLengthFilter()]), model)


class Recorder(BaseEstimator):
    def fit(self, X, y=None, sample_weight=None, groups=None, note=None):
        self.seen_ = {
            "X": X,
            "y": y,
            "sample_weight": sample_weight,
            "groups": groups,
            "note": note,
        }
        return self

    def predict(self, X):
        return np.array(X, dtype=object)


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series])
def test_rows_labels_weights_and_other_values_a_row_are_subset_together(column):
    rows = list(range(6))
    model = FilteredEstimator(SELECTOR, Recorder())
    model.fit(TEXTS, column(rows), column(rows), groups=range(6), note="sixsix")
    seen = model.estimator_.seen_
    assert seen["X"] == [TEXTS[row] for row in (0, 2, 4, 5)]
    assert list(seen["y"]) == list(seen["sample_weight"]) == list(seen["groups"]) == [0, 2, 4, 5]
    assert seen["note"] == "sixsix"


def test_a_pipelines_last_step_gets_the_weights():
    model = FilteredEstimator(SELECTOR, make_pipeline("passthrough", make_pipeline(Recorder())))
    model.fit(TEXTS, sample_weight=range(6))
    assert list(model.estimator_[-1][-1].seen_["sample_weight"]) == [0, 2, 4, 5]


def test_metadata_is_routed_by_request_and_subset():
    with config_context(enable_metadata_routing=True):
        asks = Recorder().set_fit_request(sample_weight="trust")
        pipeline = make_pipeline(FilteredEstimator(SELECTOR, make_pipeline(asks)))
        seen = pipeline.fit(TEXTS, trust=np.arange(6))[0].estimator_[0].seen_
        assert seen["sample_weight"].tolist() == [0, 2, 4, 5]
        with pytest.raises(UnsetMetadataPassedError):
            FilteredEstimator(SELECTOR, Recorder()).fit(TEXTS, sample_weight=np.ones(6))


@pytest.mark.parametrize("rejected", [None, 0])
def test_routed_weights_reach_the_score(rejected):
    with config_context(enable_metadata_routing=True):
        inner = LogisticRegression().set_score_request(sample_weight=True)
        model = FilteredEstimator(SELECTOR, on_words(inner), rejected=rejected).fit(TEXTS, LABELS)
        assert (
            model.score(TEXTS, LABELS, sample_weight=1.0 * KEPT) == 1 > model.score(TEXTS, LABELS)
        )


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_every_row_can_get_the_estimators_own_answer(method):
    model = FilteredEstimator(SELECTOR, on_words(LogisticRegression()), fallback="estimator")
    model.fit(TEXTS, LABELS)
    alone = on_words(LogisticRegression()).fit(SELECTOR.transform(TEXTS), LABELS[KEPT])
    np.testing.assert_array_equal(getattr(model, method)(TEXTS), getattr(alone, method)(FILLED))
    assert model.score(TEXTS, LABELS) == alone.score(FILLED, LABELS)


@pytest.mark.parametrize(
    ("labels", "rejected"), [("ababab", "a"), ("aabbab", "b"), ("aabbcc", "b")]
)
@pytest.mark.parametrize("texts", [TEXTS, ["tea", None]], ids=["mixed", "all rejected"])
def test_a_rejected_row_is_certainly_of_the_rejected_class(labels, rejected, texts):
    model = FilteredEstimator(SELECTOR, on_words(LogisticRegression()), rejected=rejected)
    predicted = model.fit(TEXTS, list(labels)).predict(texts)
    dropped = ~SELECTOR.mask(texts)
    assert set(predicted[dropped]) == {rejected}
    probabilities, margins = model.predict_proba(texts), model.decision_function(texts)
    assert (probabilities[dropped] == (model.classes_ == rejected)).all()
    assert (model.classes_[probabilities.argmax(axis=1)] == predicted).all()
    winners = margins.argmax(axis=1) if margins.ndim == 2 else (margins > 0).astype(int)
    assert (model.classes_[winners] == predicted).all()


@pytest.mark.parametrize("rejected", [-1, 0.5, "junk"])
def test_a_rejected_value_that_is_no_class_changes_no_other_prediction(rejected):
    model = FilteredEstimator(SELECTOR, on_words(LogisticRegression()), rejected=rejected)
    assert model.fit(TEXTS, LABELS).predict(TEXTS).tolist() == [1, rejected, 0, rejected, 0, 1]
    assert model.predict_proba(["tea"]).tolist() == [[0, 0]]


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc", "neg_log_loss"])
@pytest.mark.parametrize("rejected", [None, 0])
def test_scikit_learns_scorers_take_its_answers(scoring, rejected, corpus):
    selector = FilterSelector([WordCountFilter(min_words=8)])
    model = FilteredEstimator(selector, on_words(LogisticRegression()), rejected=rejected)
    texts, labels = [*corpus[0], None, ""], [*corpus[1], 0, 0]
    least = -0.5 if scoring.startswith("neg") else 0.9
    assert cross_val_score(model, texts, labels, scoring=scoring, cv=2).min() > least


def test_a_regressor_learns_nothing_from_rejected_rows():
    targets = np.array([[4, -2], [99, 99], [4, -2], [99, 99], [12, -6], [4, -2]])
    model = FilteredEstimator(SELECTOR, on_length(LinearRegression()), rejected=99)
    np.testing.assert_allclose(model.fit(TEXTS, targets).predict(TEXTS), targets)
    assert model.score(TEXTS, targets) == pytest.approx(1)
    assert model.set_params(rejected=None).predict(["one"]) == pytest.approx(np.array([[2, -1]]))


@pytest.mark.parametrize(
    ("clusterer", "rejected", "label"),
    [
        (KMeans(2, random_state=0), None, "near"),
        (KMeans(2), 9, 9),
        (AgglomerativeClustering(), None, -1),
    ],
)
def test_a_clusterer_labels_every_row(clusterer, rejected, label):
    model = FilteredEstimator(SELECTOR, on_length(clusterer), rejected=rejected)
    for labels in (clone(model).fit_predict(TEXTS), clone(model).fit(TEXTS).labels_):
        assert labels[0] == labels[2] == labels[5] != labels[4]
        assert labels[~KEPT].tolist() == [labels[0] if label == "near" else label] * 2


def test_a_clusterer_with_a_rejected_label_is_scored_on_the_kept_rows():
    model = FilteredEstimator(SELECTOR, on_length(KMeans(2)), rejected=-1).fit(TEXTS)
    assert model.score(TEXTS) == 0


def test_it_is_of_its_estimators_kind_and_has_only_its_methods():
    kinds = {
        is_classifier: LogisticRegression(),
        is_regressor: LinearRegression(),
        is_clusterer: KMeans(),
    }
    for is_kind, inner in kinds.items():
        model = FilteredEstimator(SELECTOR, on_length(inner))
        assert [each for each in kinds if each(model)] == [is_kind]
        assert hasattr(model, "predict_proba") == (is_kind is is_classifier)


def test_the_selectors_modifiers_change_the_text_at_fit_and_for_every_prediction():
    selector = FilterSelector([WordCountFilter(min_words=2), Slicer(left=1)])
    model = FilteredEstimator(selector, Recorder()).fit(TEXTS[:4])
    assert model.estimator_.seen_["X"] == ["reen tea", "lack coffee"]
    assert model.predict(TEXTS[:4]).tolist() == ["reen tea", "ea", "lack coffee", ""]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "X is empty"),
        ((TEXTS, LABELS[:4]), "y must have one row for each of the 6 documents"),
        ((TEXTS, LABELS, [1]), "sample_weight must have one row"),
        ((["a", "b", None], [0, 1, 1]), "rejects all 3 .* 2 by word_count, 1 by missing_text"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        FilteredEstimator(SELECTOR, Recorder()).fit(*arguments)


def test_swapped_arguments_are_refused():
    with pytest.raises(TypeError, match="selector must be a FilterSelector"):
        FilteredEstimator(Recorder(), SELECTOR).fit(TEXTS)


def drinks(short_label):
    """Long texts labelled by their drink, and one-word texts that `short_label` labels."""
    long = [f"{drink} number {i}" for i in range(20) for drink in ("tea", "coffee")]
    short = ["tea", "coffee"] * 10
    labels = [text.split()[0] for text in long] + [short_label(text) for text in short]
    return long + short, np.array(labels)


@pytest.mark.parametrize(
    "short_label", [lambda _: "coffee", lambda _: "junk", str], ids=["constant", "new class", "own"]
)
def test_fit_learns_whether_the_estimator_or_a_constant_suits_the_rejected_rows(short_label):
    texts, labels = drinks(short_label)
    model = FilteredEstimator(SELECTOR, on_words(LogisticRegression())).fit(texts, labels)
    assert (model.constant_ is None) == (short_label is str)
    assert model.predict(texts).tolist() == labels.tolist()
    assert model.score(texts, labels) == 1
    probabilities, margins = model.predict_proba(texts), model.decision_function(texts)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (model.classes_[probabilities.argmax(axis=1)] == labels).all()
    winners = margins.argmax(axis=1) if margins.ndim == 2 else (margins > 0).astype(int)
    assert (model.classes_[winners] == labels).all()


@pytest.mark.parametrize(("short_targets", "expected"), [([50, 52, 54], 52), ([2, 2, 2.5], 2)])
def test_a_regressor_gets_the_rejected_rows_mean_only_if_that_is_better(short_targets, expected):
    texts = ["a b", "a b c", "a b c d", "x", "y", "z"]
    model = FilteredEstimator(SELECTOR, on_length(LinearRegression()))
    model.fit(texts, [4, 6, 8, *short_targets])
    assert model.predict(["a b c d e", "w"]) == pytest.approx([10, expected])


def test_rows_that_the_estimator_cannot_take_get_the_constant():
    model = FilteredEstimator(
        FilterSelector(WordCountFilter(1)), on_ratio(LogisticRegression(C=99))
    )
    model.fit(["1 2", "a b", "3 4", "c d", "", " "], [0, 1, 0, 1, 0, 0])
    assert model.predict(["e f", ""]).tolist() == [1, 0]


@pytest.mark.parametrize("rejected", [None, 0])
def test_margins_calibrate_and_give_a_usable_threshold(rejected, make_corpus):
    texts, labels = make_corpus(200, noise=0.1)
    selector = FilterSelector([WordCountFilter(min_words=8)])
    model = FilteredEstimator(selector, on_words(LogisticRegression()), rejected=rejected)
    calibrated = CalibratedClassifierCV(model, cv=2).fit(texts, labels)
    assert len(np.unique(calibrated.predict_proba(texts)[:, 1].round(3))) > 20
    tuned = TunedThresholdClassifierCV(model, response_method="decision_function", cv=2)
    assert abs(tuned.fit(texts, labels).best_threshold_) < 10
    assert tuned.score(texts, labels) > 0.8


def test_the_selectors_parameters_take_effect_on_a_fitted_estimator():
    model = FilteredEstimator(clone(SELECTOR), on_words(LogisticRegression()), rejected=-1)
    assert model.fit(TEXTS, LABELS).predict(["green tea"]).tolist() == [1]
    model.set_params(selector__word_count__min_words=3)
    assert model.predict(["green tea"]).tolist() == [-1]
    model.set_params(selector=SELECTOR)
    assert model.predict(["green tea"]).tolist() == [1]
