import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from nemo_sklearn import (
    ClassifierFilter,
    FilterSelector,
    QualityClassifier,
    RegressorFilter,
    ScoreTransformer,
    Step,
    UsageError,
    filter_files,
    tune_thresholds,
)
from nemo_sklearn.filters import WordCountFilter


def bayes():
    return make_pipeline(CountVectorizer(), MultinomialNB())


def test_a_classifier_stays_trained_through_clone_and_pickle(classifier, unseen):
    texts, labels = unseen
    selector = pickle.loads(pickle.dumps(clone(FilterSelector([WordCountFilter(1), classifier]))))
    assert selector.mask(texts).tolist() == (labels == 1).tolist()
    assert selector.reasons([texts[0], None]).tolist() == ["quality_classifier", "missing_text"]
    assert selector.set_params(quality_classifier__min_probability=0).mask(texts).all()
    inverted = FilterSelector([Step(classifier, invert=True)], threads=1)
    assert inverted.mask([*texts[:2], ""]).tolist() == [True, False, False]


def test_the_score_is_the_models_output(classifier, regressor, unseen):
    texts, _ = unseen
    filters = [ClassifierFilter(classifier), RegressorFilter(regressor, 2)]
    scores = ScoreTransformer(filters).transform([*texts, " "])
    np.testing.assert_array_equal(scores[:-1, 0], classifier.predict_proba(texts)[:, 1])
    np.testing.assert_array_equal(scores[:-1, 1], regressor.predict(texts))
    assert np.isnan(scores[-1]).all()
    assert [each.score_document(texts[0]) for each in filters] == scores[0].tolist()


def test_a_keep_rate_chooses_the_top_tenth(classifier, regressor, make_grades):
    texts, _ = make_grades(100, seed=1)
    for each in (ClassifierFilter(classifier), RegressorFilter(regressor, min_score=0)):
        kept = tune_thresholds(FilterSelector([each]), texts, keep_rate=0.1).mask(texts)
        best = np.argsort([each.score_document(text) for text in texts])[-10:]
        assert np.flatnonzero(kept).tolist() == sorted(best)


def test_any_model_of_text_is_a_filter(corpus):
    ridge = make_pipeline(CountVectorizer(), Ridge()).fit(*corpus)
    for each in (ClassifierFilter(bayes().fit(*corpus)), RegressorFilter(ridge, 0.5)):
        assert FilterSelector([each]).mask([*corpus[0][:2], None]).tolist() == [False, True, False]
        assert each.holds_gil


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), (0.0, 1.0)])
def test_the_usual_labels_need_no_pos_label(corpus, labels):
    model = bayes().fit(corpus[0], np.array(labels)[corpus[1]])
    assert FilterSelector([model]).mask(corpus[0][:2]).tolist() == [False, True]


@pytest.mark.parametrize("labels", [("low", "high"), ("0", "1"), (2, 1)])
@pytest.mark.parametrize("make", [bayes, QualityClassifier])
def test_other_labels_need_pos_label(corpus, make, labels):
    model = make().fit(corpus[0], np.array(labels)[corpus[1]])
    with pytest.raises(ValueError, match=r"say which to keep: .*pos_label"):
        FilterSelector([model]).mask(corpus[0])
    selector = FilterSelector([ClassifierFilter(model, pos_label=labels[1])])
    assert selector.mask(corpus[0][:2]).tolist() == [False, True]


def test_several_classes_give_a_column_each_and_a_list_keeps_any(three_classes, make_three_classes):
    texts, _ = make_three_classes(6, seed=1)
    either = ClassifierFilter(three_classes, pos_label=["prose", "numbers", "prose"])
    assert FilterSelector([either]).mask(texts).tolist() == [False, True, True] * 2
    scorer = ScoreTransformer([("q", either)])
    names = ["q", "q_probability_numbers", "q_probability_prose", "q_probability_soup"]
    assert scorer.get_feature_names_out().tolist() == names
    expected = three_classes.predict_proba(texts)
    np.testing.assert_allclose(scorer.transform(texts), np.c_[1 - expected[:, 2], expected])


@pytest.mark.parametrize("pos_label", [None, "spam", [], ["prose", 1]])
def test_a_pos_label_that_names_no_class_is_refused(three_classes, pos_label):
    with pytest.raises(ValueError, match=r"\['numbers', 'prose', 'soup'\]"):
        FilterSelector([ClassifierFilter(three_classes, pos_label=pos_label)]).fit()


def test_an_untrained_model_or_one_of_the_other_kind_is_refused(classifier, regressor):
    with pytest.raises(NotFittedError, match="before you use it as a filter"):
        FilterSelector([QualityClassifier()]).fit()
    with pytest.raises(TypeError, match="Use ClassifierFilter"):
        FilterSelector([RegressorFilter(classifier, 1)]).fit()
    for wrong in (regressor, ClassifierFilter(regressor)):
        with pytest.raises(TypeError, match="RegressorFilter"):
            FilterSelector([wrong]).fit()


def test_a_pipeline_file_names_the_saved_models(three_classes, regressor, make_grades, tmp_path):
    texts, _ = make_grades(30, seed=1)
    filters = [RegressorFilter(regressor, 2), ClassifierFilter(three_classes, 0.9, ["prose"])]
    selector = FilterSelector(filters)
    selector.to_yaml(tmp_path / "recipe.yaml")
    opened = FilterSelector(tmp_path / "recipe.yaml").fit()
    assert opened.reasons(texts).tolist() == selector.reasons(texts).tolist()
    assert set(opened.reasons(texts)) == {None, "quality_regressor", "quality_classifier"}
    assert not any(step.operator.holds_gil for step in opened.steps_)


@pytest.mark.parametrize("saved", [False, True])
def test_a_job_resumes_with_the_same_model_and_not_with_another(corpus, tmp_path, saved):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in corpus[0]))

    def run(labels):
        model = QualityClassifier().fit(corpus[0], labels)
        model.save(tmp_path / "model")
        step = ClassifierFilter(tmp_path / "model" if saved else model)
        return filter_files([step], tmp_path / "in.jsonl", tmp_path / "out")

    assert run(corpus[1])["kept"] == run(corpus[1])["kept"] == 20
    with pytest.raises(UsageError, match="quality_classifier"):
        run(1 - corpus[1])


def test_a_percentage_is_refused_as_a_probability():
    model = bayes().fit(["good tea", "bad spam"], [1, 0])
    with pytest.raises(ValueError, match="from 0 to 1, not 80"):
        FilterSelector([ClassifierFilter(model, min_probability=80)]).fit()
