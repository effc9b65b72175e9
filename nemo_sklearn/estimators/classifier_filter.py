"""A trained classifier as a filter."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from nemo_sklearn._native import Texts
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.filters.rules import Thresholds
from nemo_sklearn.text.containers import take_rows
from nemo_sklearn.text.operators import Settings, default_name


@dataclass
class ClassifierFilter(BatchFilter):
    """The probability that a trained classifier of raw text gives to its last class.

    Parameters
    ----------
    classifier : fitted classifier
        A `QualityClassifier`, or any classifier whose `predict_proba` takes a list of strings.
    min_probability : float, default=0.5

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from sklearn.pipeline import make_pipeline
    >>> model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(["tea", "spam"], [1, 0])
    >>> round(ClassifierFilter(model).score_document("tea"), 2)
    0.67
    """

    classifier: Any
    min_probability: float = 0.5

    thresholds = Thresholds(low="min_probability")

    @property
    def name(self) -> str:
        return default_name(self.classifier)

    def check(self) -> None:
        super().check()
        check_is_fitted(self.classifier, msg="Fit this %(name)s before you use it as a filter.")

    def score_document(self, text: str) -> float:
        return float(self.score_batch(Texts([text]), Settings())[0])

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        scores = np.full(len(texts), np.nan)
        if self._is_ours():
            expit(self.classifier._logits(texts, settings.threads), out=scores)
        elif (present := texts.present()).any():
            documents = take_rows(texts.to_list(), present)
            scores[present] = self.classifier.predict_proba(documents)[:, -1]
        return scores

    def _is_ours(self) -> bool:
        """Whether the classifier reads `Texts` in place, and gives NaN for a blank document."""
        return hasattr(self.classifier, "_logits")
