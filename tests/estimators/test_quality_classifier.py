import math
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from nemo_sklearn import FilterSelector, QualityClassifier, ScoreTransformer, Step, tune_thresholds
from nemo_sklearn._native import Texts, features
from nemo_sklearn.estimators import ClassifierFilter
from nemo_sklearn.estimators.ngram_evidence import NgramEvidence
from nemo_sklearn.filters import WordCountFilter


@pytest.fixture(scope="module")
def classifier(corpus):
    return QualityClassifier().fit(*corpus)


@pytest.fixture(scope="module")
def unseen(make_corpus):
    return make_corpus(60, seed=1)


def test_it_tells_unseen_prose_from_soup(classifier, unseen):
    texts, labels = unseen
    probabilities = classifier.predict_proba(texts)
    assert classifier.predict(texts).tolist() == labels.tolist()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    odds = probabilities[:, 1] / probabilities[:, 0]
    np.testing.assert_allclose(np.log(odds), classifier.decision_function(texts))


def test_it_learns_from_words_where_no_score_differs():
    def corpus(numbers):
        return [f"{word} {n}" for n in numbers for word in ("猫が好き", "犬が嫌い")]

    model = QualityClassifier().fit(corpus(range(10, 20)), ["cat", "dog"] * 10)
    assert model.predict(corpus([77])).tolist() == ["cat", "dog"]


@pytest.mark.parametrize("noise", [0.2, 0.5])
def test_its_probabilities_show_the_noise_in_the_labels(make_corpus, noise):
    model = QualityClassifier().fit(*make_corpus(600, noise=noise))
    texts, truth = make_corpus(400, seed=1)
    confidence = model.predict_proba(texts)[np.arange(400), truth]
    assert confidence.mean() == pytest.approx(1 - noise, abs=0.06)


def test_a_document_of_no_weight_has_no_say(corpus, unseen):
    texts, labels = corpus
    wrong = [*texts, *texts], [*labels, *(1 - labels)], [1] * 40 + [0] * 40
    assert QualityClassifier().fit(*wrong).score(*unseen) == 1
    assert QualityClassifier().fit(*wrong[:2], wrong[2][::-1]).score(*unseen) == 0


def test_blank_and_null_documents_are_of_the_first_class_unless_taught(classifier, corpus):
    blanks = ["", " \n", None]
    assert classifier.predict(blanks).tolist() == [0, 0, 0]
    taught = QualityClassifier().fit([*corpus[0], *blanks], [*corpus[1], 1, 1, 1])
    assert taught.predict(blanks).tolist() == [1, 1, 1]
    assert taught.score(*corpus) == 1


@pytest.mark.parametrize("text", ["", None, "same", "cut \ud83d"])
def test_a_corpus_of_one_text_gives_even_odds(text):
    model = QualityClassifier().fit([text] * 4, [0, 1, 0, 1])
    assert model.predict_proba([text])[0] == pytest.approx([0.5, 0.5], abs=0.2)


def test_it_reads_a_table_whatever_output_is_configured(classifier, corpus):
    X = pd.DataFrame({"url": "a.b", "body": corpus[0]})
    with config_context(transform_output="pandas"):
        margins = QualityClassifier(text_column="body").fit(X, corpus[1]).decision_function(X)
    np.testing.assert_array_equal(margins, classifier.decision_function(corpus[0]), strict=True)
    assert classifier.predict([]).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "X is empty"),
        ((list("abcd"), [1] * 4), "only one class, 1"),
        ((list("abcd"), [0, 1]), "each of the 4 documents, but its length is 2"),
        ((list("abcd"), None), "y must have one row"),
        ((list("abcd"), [0, 1, 2, 2]), "Only binary .* multiclass"),
        ((list("abcd"), [0.1, 0.2, 0.1, 0.2]), "Only binary .* continuous"),
        ((list("abcd"), [0, 1, 1, np.nan]), "NaN"),
        ((list("abcd"), [0, 1, 1, 1]), "class 0 has 1"),
        ((list("abcd"), [0, 1, 0, 1], [1, -1, 1, 1]), "never negative"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        QualityClassifier().fit(*arguments)


def test_as_a_filter_it_stays_trained_through_clone_and_pickle(classifier, unseen):
    texts, labels = unseen
    selector = pickle.loads(pickle.dumps(clone(FilterSelector([WordCountFilter(1), classifier]))))
    assert selector.mask(texts).tolist() == (labels == 1).tolist()
    assert selector.reasons([texts[0], None]).tolist() == ["quality_classifier", "missing_text"]
    assert selector.set_params(quality_classifier__min_probability=0).mask(texts).all()
    inverted = FilterSelector([Step(classifier, invert=True)], threads=1)
    assert inverted.mask([*texts[:2], ""]).tolist() == [True, False, False]


def test_as_a_filter_its_score_is_its_probability_and_its_threshold_is_tuned(classifier, unseen):
    texts, _ = unseen
    scores = ScoreTransformer([("quality", classifier)]).transform(texts).ravel()
    np.testing.assert_array_equal(scores, classifier.predict_proba(texts)[:, 1])
    assert ClassifierFilter(classifier).score_document(texts[0]) == scores[0]
    assert (
        tune_thresholds(FilterSelector([classifier]), texts, keep_rate=0.25).mask(texts).sum() == 15
    )


def test_any_classifier_of_text_is_a_filter(corpus):
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(*corpus)
    assert FilterSelector([model]).mask([*corpus[0][:2], None]).tolist() == [False, True, False]


def test_an_untrained_classifier_is_refused_as_a_filter():
    with pytest.raises(NotFittedError, match="before you use it as a filter"):
        FilterSelector([QualityClassifier()]).fit()


def test_the_folded_weights_give_what_the_columns_give(corpus):
    texts, labels = Texts(corpus[0]), corpus[1] == 1
    train, test = np.arange(30), np.arange(30, 40)
    evidence = NgramEvidence(texts, labels, np.ones(40), [(train, test)], None)
    coefficients = np.random.default_rng(0).normal(size=evidence.columns.shape[1])
    weights, constant = evidence.fold_in(coefficients)
    folded = features.apply(texts, weights, None) + constant
    np.testing.assert_allclose(folded[test], evidence.columns[test] @ coefficients, atol=1e-4)


def mixed(symbols):
    state = 0
    for symbol in symbols:
        state = ((state << 32 | state >> 32) ^ (symbol + 1)) * 0x9E3779B97F4A7C15 % 2**64
    return state


def test_the_hashing_that_saved_classifiers_rely_on_is_fixed():
    def token(text):
        return mixed(map(ord, text)) >> 32 if text.isalnum() else ord(text)

    text = "McCoy2 á, Á\n茶 \ud83d" + " á" * 70
    views = [
        list(map(ord, text)),
        list(map(token, ["mccoy2", "á", ",", "á", "茶", "\ud83d", *"á" * 70])),
        list(map(token, ["AaAa0", "a", ",", "A", "\n", "a", "\ud83d", *"a" * 70])),
    ]
    channels = iter(features.count(Texts([text]), None))
    for symbols, longest in zip(views, [4, 2, 5], strict=True):
        bags = [
            Counter(mixed(symbols[at : at + n]) >> 46 for at in range(len(symbols) - n + 1))
            for n in range(1, longest + 1)
        ]
        length = math.hypot(*(1 + math.log(count) for bag in bags for count in bag.values()))
        for bag in bags:
            frequencies, buckets, _ = next(channels)
            expected = {bucket: (1 + math.log(count)) / length for bucket, count in bag.items()}
            assert dict(zip(buckets, frequencies, strict=True)) == pytest.approx(expected)
    assert next(channels, None) is None


def test_a_document_that_fills_every_bucket_is_counted():
    points = np.random.default_rng(0).integers(0x4E00, 0x9FFF, 4_500_000, dtype="<u4")
    _, buckets, _ = features.count(Texts([points.tobytes().decode("utf-32-le")]), None)[3]
    assert len(buckets) == features.BUCKETS
