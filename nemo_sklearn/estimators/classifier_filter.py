"""A trained classifier as a filter."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.estimators.model_filter import TrainedFilter
from nemo_sklearn.estimators.quality_classifier import probabilities_of
from nemo_sklearn.filters.base import Judgement
from nemo_sklearn.filters.rules import Thresholds, check_min_probability
from nemo_sklearn.text.operators import Settings, runs_stock


@dataclass
class ClassifierFilter(TrainedFilter):
    """The probability that a trained classifier of raw text gives to the class to keep.

    With more than two classes, it also gives a column ``probability_LABEL`` for each class.

    Parameters
    ----------
    classifier : fitted classifier, or path
        A `QualityClassifier`, the file that its `save` wrote, or any scikit-learn classifier whose
        `predict_proba` takes a list of strings.
    min_probability : float, default=0.5
    pos_label : label or list of labels, optional
        The class to keep. The probabilities of several are added. It may be left out only if the
        labels are 0 and 1, -1 and 1, or `False` and `True`.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from sklearn.pipeline import make_pipeline
    >>> model = make_pipeline(CountVectorizer(), MultinomialNB())
    >>> model = model.fit(["tea", "spam"], ["high", "low"])
    >>> round(ClassifierFilter(model, pos_label="high").score_document("tea"), 2)
    0.67
    """

    classifier: Any
    min_probability: float = 0.5
    pos_label: Any = None

    thresholds = Thresholds(low="min_probability")
    name = property(TrainedFilter._model_name)
    _parameter = "classifier"
    _method = "predict_proba"

    @property
    def columns(self) -> Mapping[str, type]:
        classes = _classes_of(self._model)
        return {f"probability_{label}": float for label in classes if len(classes) > 2}

    def check(self) -> None:
        super().check()
        if not hasattr(self._model, "predict_proba"):
            raise TypeError(
                f"ClassifierFilter needs predict_proba, which this {type(self._model).__name__} "
                "lacks. Use RegressorFilter for a regressor, or wrap a classifier in "
                "CalibratedClassifierCV."
            )
        if runs_stock(self, "score_batch"):  # a subclass may score on another scale
            check_min_probability(self.min_probability)
        self._kept()

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        return self._score(self._probabilities(texts, settings))

    def judge_batch(self, texts: Texts, settings: Settings) -> Judgement:
        probabilities = self._probabilities(texts, settings)
        is_stock = runs_stock(self, "score_batch")
        scores = self._score(probabilities) if is_stock else self.score_batch(texts, settings)
        columns = dict(zip(self.columns, probabilities.T, strict=False))
        return Judgement(scores, self._rule.keeps(scores), lambda: columns)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "pos_label" not in state and "classifier" in state:
            state = state | {"pos_label": _format_1_label(state["classifier"])}
        vars(self).update(state)

    def _kept(self) -> list[int]:
        """The positions of the classes to keep."""
        classes = _classes_of(self._model)
        if self.pos_label is None:
            if _needs_label(classes):
                raise ValueError(
                    f"the classes are {classes}, so say which to keep: "
                    "ClassifierFilter(classifier, pos_label=...) takes one of them, or a list"
                )
            return [1]
        labels = np.asarray(self.pos_label, dtype=object).ravel().tolist()
        if not labels or any(label not in classes for label in labels):
            raise ValueError(
                f"pos_label must be one of the classes {classes} or a list of them, "
                f"not {self.pos_label!r}"
            )
        return [position for position, label in enumerate(classes) if label in labels]

    def _probabilities(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        if self._is_ours():
            return probabilities_of(self._model._values(texts, settings.threads))
        return self._foreign_output(texts, len(_classes_of(self._model)))

    def _score(self, probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
        scores: NDArray[np.float64] = probabilities[:, self._kept()].sum(axis=1)
        return scores.clip(max=1.0)


def as_in_format_1(item: Any) -> Any:
    """An item of a list of filters that was saved when a bare classifier kept its last class."""
    is_bare = hasattr(item, "predict_proba") and not hasattr(item, "score_document")
    label = _format_1_label(item) if is_bare else None
    return item if label is None else ClassifierFilter(item, pos_label=label)


def _format_1_label(classifier: Any) -> Any:
    classes = _classes_of(classifier)
    return classes[-1] if _needs_label(classes) else None


def _classes_of(classifier: Any) -> list[Any]:
    """A classifier that does not list its classes is taken to have 0 and 1."""
    return list(np.asarray(getattr(classifier, "classes_", [0, 1])).tolist())


def _needs_label(classes: list[Any]) -> bool:
    return classes not in ([0, 1], [-1, 1])  # `False` and `True` equal 0 and 1
