import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

from nemo_sklearn import QualityClassifier, QualityRegressor


def test_it_grades_unseen_documents_better_than_ridge_on_tf_idf(regressor, make_grades):
    unseen = make_grades(60, seed=1)
    baseline = make_pipeline(TfidfVectorizer(sublinear_tf=True), Ridge()).fit(*make_grades(120))
    assert regressor.score(*unseen) > baseline.score(*unseen) > 0.5


def test_the_scale_of_the_grades_does_not_matter(regressor, make_grades):
    texts, grades = make_grades(120)
    scaled = QualityRegressor().fit(pd.Series(texts), pd.Series(grades * 1e6 + 3))
    np.testing.assert_allclose(
        (scaled.predict(texts) - 3) / 1e6, regressor.predict(texts), atol=1e-3
    )


def test_a_blank_document_gets_the_lowest_grade_unless_taught(regressor, corpus):
    assert regressor.predict(["", None]).tolist() == [0, 0]
    taught = QualityRegressor().fit([*corpus[0], "", None], [*corpus[1], 2, 5], [1] * 41 + [2])
    assert taught.predict([" "]).tolist() == [4]


@pytest.mark.parametrize("texts", [list("abcd"), ["same"] * 4, [None, "", "", "one"], [""] * 4])
def test_one_grade_for_all_is_predicted_for_all(texts):
    assert QualityRegressor().fit(texts, [3] * 4).predict(["new", ""]).tolist() == [3, 3]


def test_a_document_of_no_weight_has_no_say(regressor, make_grades):
    texts, grades = make_grades(120)
    model = QualityRegressor().fit(texts * 2, [*grades, *-grades], [1] * 120 + [0] * 120)
    np.testing.assert_allclose(model.predict([*texts, ""]), regressor.predict([*texts, ""]))


def test_folds_that_differ_in_grade_do_not_turn_the_model_round(corpus):
    texts, labels = corpus
    grades = QualityRegressor().fit(texts, labels, groups=labels).predict(texts)
    assert grades[labels == 1].min() > grades[labels == 0].max()


def test_an_explanation_adds_up_to_the_grade(regressor):
    text = "The keeper passes the orchard. BUY cheap login"
    pairs = dict(regressor.explain(text))
    assert regressor.intercept_ + sum(pairs.values()) == pytest.approx(regressor.predict([text])[0])
    assert pairs["keeper"] > 0 > pairs["login"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "X is empty"),
        ((["a"], [1]), "at least 2 documents"),
        ((list("ab"), ["high", "low"]), "must be numbers .* use QualityClassifier"),
        ((list("ab"), [1, None]), "missing .* in row 1"),
        ((list("ab"), [1, np.inf]), "not a finite number in row 1"),
        ((list("ab"), [[1, 2], [3, 4]]), "1d array"),
        ((list("ab"), [1, 2], None, ["x", "x"]), "in one group"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        QualityRegressor().fit(*arguments)


def test_it_behaves_as_a_scikit_learn_regressor(regressor, corpus, tmp_path):
    texts, unfitted = corpus[0][:5], clone(regressor)
    assert is_regressor(regressor)
    for use in (unfitted.predict, unfitted.explain, unfitted.save):
        with pytest.raises(NotFittedError):
            use(tmp_path / "model")
    opened = pickle.loads(pickle.dumps(regressor))
    assert [opened.predict([text])[0] for text in texts] == regressor.predict(texts).tolist()


@pytest.mark.parametrize("kind", [QualityClassifier, QualityRegressor])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_checks_that_scikit_learn_has_for_text_input_pass(kind):
    checks = list(estimator_checks_generator(kind()))
    assert checks
    for estimator, check in checks:
        check(estimator)
