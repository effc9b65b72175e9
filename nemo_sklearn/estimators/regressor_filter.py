"""A trained regressor as a filter."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.estimators.model_filter import TrainedFilter
from nemo_sklearn.filters.rules import Thresholds
from nemo_sklearn.text.operators import Settings


@dataclass
class RegressorFilter(TrainedFilter):
    """The grade that a trained regressor of raw text predicts.

    Parameters
    ----------
    regressor : fitted regressor, or path
        A `QualityRegressor`, the file that its `save` wrote, or any scikit-learn regressor whose
        `predict` takes a list of strings.
    min_score : float
        The lowest grade to keep.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn.pipeline import make_pipeline
    >>> model = make_pipeline(CountVectorizer(), Ridge()).fit(["tea", "spam"], [4, 0])
    >>> round(RegressorFilter(model, min_score=2.5).score_document("tea"), 2)
    3.0
    """

    regressor: Any
    min_score: float

    thresholds = Thresholds(low="min_score")
    name = property(TrainedFilter._model_name)
    _parameter = "regressor"
    _method = "predict"

    def check(self) -> None:
        super().check()
        if hasattr(self._model, "classes_"):
            raise TypeError(
                f"RegressorFilter needs a regressor, and this {type(self._model).__name__} is a "
                "classifier. Use ClassifierFilter."
            )

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        if self._is_ours():
            grades: NDArray[np.float64] = self._model._values(texts, settings.threads)
            return grades[:, 0]
        return self._foreign_output(texts, 1)[:, 0]
