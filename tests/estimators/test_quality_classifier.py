import random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context

from nemo_sklearn import InputError, QualityClassifier
from nemo_sklearn.estimators import quality_model, quality_stack
from nemo_sklearn.filters import WordCountFilter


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
        ((list("abcd"), [0.1, 0.2, 0.1, 0.2]), "continuous.*use QualityRegressor"),
        ((list("abcd"), ["x", "y", "x", np.nan]), "y is missing .* in row 3"),
        ((list("abcd"), pd.array([0, 1, None, 1])), "y is missing .* in row 2"),
        ((list("abcd"), pl.Series(["x", None, "x", "y"])), "y is missing .* in row 1"),
        ((list("abcd"), [0, 1, 0, 1], None, [1, 2, 1, 3]), "2 groups, and class 0 is all in one"),
        ((list("abcd"), [0, 1, 0, 1], None, [1, 2]), "groups must have one row"),
        ((list("abcd"), [0, 1, 1, np.nan]), "NaN"),
        ((list("abcd"), [0, 1, 1, 1]), "class 0 has 1"),
        ((list("abcd"), [0, 1, 0, 1], [1, -1, 1, 1]), "never negative"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        QualityClassifier().fit(*arguments)


@pytest.mark.parametrize("C", [0, -1, "1", np.nan])
def test_a_bad_regularisation_is_refused(corpus, C):
    with pytest.raises(ValueError, match="C must be a positive number"):
        QualityClassifier(C=C).fit(*corpus)


@pytest.mark.parametrize("library", [pd, pl], ids=lambda library: library.__name__)
def test_columns_of_a_data_frame_give_what_lists_give(corpus, library):
    texts, labels = corpus
    columns = {"y": ["high" if label else "low" for label in labels], "weight": [1, 2] * 20}
    columns["site"] = list("abcde") * 8
    frame = library.DataFrame({"text": texts, **columns})
    model = QualityClassifier().fit(frame, frame["y"], frame["weight"], frame["site"])
    expected = QualityClassifier().fit(texts, *columns.values()).predict_proba(texts)
    np.testing.assert_array_equal(model.predict_proba(frame), expected)
    assert model.predict(frame).tolist() == columns["y"]


@pytest.mark.parametrize("copies", [1, 30])
@pytest.mark.parametrize("size", [2, 3, 5])
def test_a_handful_of_documents_is_learnt(size, copies):
    good = [
        "Tea is ready.",
        "We walked home.",
        "It rained all day.",
        "She left early.",
        "Sit down.",
    ]
    bad = ["BUY now $$$", "click >> here", "404 | login", "xx cheap xx", "2024 ++ win"]
    texts, labels = (good[:size] + bad[:size]) * copies, ([1] * size + [0] * size) * copies
    assert QualityClassifier().fit(texts, labels).score(texts, labels) == 1


def test_a_class_that_is_one_text_repeated_is_learnt():
    model = QualityClassifier().fit(["good text", "BAD $$$"] * 5, [1, 0] * 5)
    assert model.predict(["good text", "BAD $$$"]).tolist() == [1, 0]


def test_three_classes_get_probabilities_that_add_up(three_classes, make_three_classes):
    texts, labels = make_three_classes(30, seed=1)
    probabilities = three_classes.predict_proba(texts)
    assert three_classes.classes_.tolist() == ["numbers", "prose", "soup"]
    assert three_classes.predict(texts).tolist() == labels
    assert three_classes.classes_[probabilities.argmax(axis=1)].tolist() == labels
    assert three_classes.decision_function(texts).shape == (30, 3)
    np.testing.assert_allclose(three_classes.predict_proba([*texts, None]).sum(axis=1), 1)


@pytest.mark.parametrize("names", [("high", "low"), ("good", "bad")])
def test_with_names_for_labels_a_blank_document_is_like_the_shortest_ones(corpus, names):
    texts, labels = corpus
    model = QualityClassifier().fit(texts, np.where(labels, *names))
    assert model.predict(["", None]).tolist() == [names[1]] * 2


def test_a_weight_is_the_same_as_copies_whatever_the_order_or_the_scale(corpus, unseen):
    texts, labels = np.array(corpus[0], dtype=object), corpus[1]
    weights = np.random.default_rng(0).integers(0, 4, len(texts))
    rows = np.random.default_rng(1).permutation(np.repeat(np.arange(len(texts)), weights))
    weighted = QualityClassifier().fit(texts, labels, weights * 1e-9)
    repeated = QualityClassifier().fit(texts[rows], labels[rows])
    np.testing.assert_allclose(
        weighted.predict_proba(unseen[0]), repeated.predict_proba(unseen[0]), atol=1e-4
    )


def test_weights_may_differ_by_any_factor(corpus, unseen):
    assert QualityClassifier().fit(*corpus, [1e-200] * 4 + [1] * 36).score(*unseen) == 1


def topical(count, label, draw):
    """Random words, of which one in eight belongs to the document's class."""
    words = [
        [
            f"{'ab'[label]}{draw.randrange(30)}" if draw.random() < 1 / 8 else word_of(draw)
            for _ in range(60)
        ]
        for _ in range(count)
    ]
    return [" ".join(each) for each in words]


def word_of(draw):
    return "".join(draw.choices("cdefghijklmnopqrst", k=5))


def reworded(text, draw):
    return " ".join(word_of(draw) if draw.random() < 0.1 else word for word in text.split())


@pytest.mark.parametrize("copy", [lambda text, _: text, reworded], ids=["exact", "near"])
def test_repeating_the_rare_class_does_not_cost_recall(copy):
    draw = random.Random(0)
    rare = [copy(text, draw) for text in topical(30, 1, draw) for _ in range(4)]
    model = QualityClassifier().fit(topical(200, 0, draw) + rare, [0] * 200 + [1] * 120)
    assert model.predict(topical(100, 1, draw)).mean() > 0.85
    assert model.predict(topical(100, 0, draw)).mean() < 0.05


def test_groups_keep_a_sites_habits_from_passing_for_quality():
    draw = random.Random(0)

    def site():
        habits = [word_of(draw) for _ in range(8)]
        return [" ".join([word_of(draw) for _ in range(30)] + habits) for _ in range(6)]

    texts = [text for _ in range(40) for text in site()]
    sites = np.repeat(np.arange(40), 6)
    new = [text for _ in range(20) for text in site()]

    def confidence(groups):
        model = QualityClassifier().fit(texts, sites % 2, groups=groups)
        return np.abs(model.decision_function([*new, *texts])).mean()

    # Nothing about one site predicts another's label.
    assert confidence(sites) < confidence(None) / 2


def test_a_sample_for_the_stack_keeps_the_share_of_a_rare_class(monkeypatch):
    monkeypatch.setattr(quality_stack, "_SAMPLE_PER_SIDE", 100)
    draw = random.Random(0)
    texts = [" ".join(word_of(draw) for _ in range(10)) for _ in range(1200)]
    model = QualityClassifier().fit(texts[:1000], [0] * 900 + [1] * 100)
    assert model.predict_proba(texts[1000:])[:, 1].mean() == pytest.approx(0.1, abs=0.03)


def test_the_threads_do_not_change_the_model(make_corpus):
    texts, labels = make_corpus(2000)
    one, two = (QualityClassifier(C=0.1, threads=n).fit(texts, labels) for n in (1, 2))
    np.testing.assert_array_equal(one.ngram_weights_, two.ngram_weights_)


def test_a_long_fit_shows_a_bar_that_reaches_its_end(corpus, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    QualityClassifier().fit(*corpus)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(quality_model, "_LONG_FIT", 0)
    QualityClassifier().fit(*corpus)
    shown = capsys.readouterr().err
    assert "Training" in shown
    assert "100%" in shown


@pytest.mark.parametrize("text", ["The ferry passes.\n\n  BUY İ 茶が好き \ud83d!", " x", "?"])
def test_an_explanation_names_scores_and_pieces_that_add_up_to_the_log_odds(classifier, text):
    pairs = classifier.explain(text)
    scores = set(classifier.scorer_.get_feature_names_out())
    assert all(feature in scores or feature in text for feature, _ in pairs)
    sizes = [abs(contribution) for _, contribution in pairs]
    assert sizes == sorted(sizes, reverse=True)
    total = classifier.intercept_ + sum(contribution for _, contribution in pairs)
    assert total == pytest.approx(classifier.decision_function([text])[0])
    assert classifier.explain(text, label=0) == [(feature, -value) for feature, value in pairs]


def test_an_explanation_compares_with_an_average_document(classifier, unseen):
    logits = classifier.decision_function(unseen[0])
    assert classifier.intercept_ == pytest.approx(logits.mean(), abs=logits.std() / 10)


def test_an_explanation_finds_the_word_that_decides_the_class():
    draw = random.Random(0)

    def document(*planted):
        words = [word_of(draw) for _ in range(20 - len(planted))] + list(planted)
        return " ".join(draw.sample(words, 20))

    texts = [document(*["zowzy"] * (row % 2)) for row in range(200)]
    model = QualityClassifier().fit(texts, [1, 0] * 100)
    feature, contribution = model.explain(document("zowzy"))[0]
    assert (feature, contribution < 0) == ("zowzy", True)


def test_with_three_classes_the_predicted_one_is_explained(three_classes):
    text = "The keeper passes the orchard."
    assert three_classes.explain(text) == three_classes.explain(text, "prose")
    for position, label in enumerate(three_classes.classes_):
        total = sum(contribution for _, contribution in three_classes.explain(text, label))
        expected = three_classes.decision_function([text])[0] - three_classes.intercept_
        assert total == pytest.approx(expected[position])


def test_explain_takes_one_text_and_a_known_label(classifier):
    assert classifier.explain(" ") == []
    with pytest.raises(InputError, match="one document as a str, not a list"):
        classifier.explain(["text"])
    with pytest.raises(ValueError, match=r"not one of the classes \[0, 1\]"):
        classifier.explain("text", "high")


@pytest.mark.parametrize("filters", [[], [WordCountFilter()], "english"], ids=repr)
def test_any_list_of_filters_gives_the_scores(corpus, unseen, filters):
    assert QualityClassifier(filters).fit(*corpus).score(*unseen) == 1
