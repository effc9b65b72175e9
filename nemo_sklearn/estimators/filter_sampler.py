"""A selector as a step of an imbalanced-learn pipeline."""

from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from nemo_sklearn.estimators.base import text_input
from nemo_sklearn.estimators.filter_selector import FilterSelector, fitted_clone
from nemo_sklearn.estimators.labels import require_one_each
from nemo_sklearn.estimators.saved import SavedEstimator
from nemo_sklearn.text.containers import take_rows


class FilterSampler(SavedEstimator):
    """Drop rejected documents and their labels, as a sampler in imbalanced-learn's ``Pipeline``.

    That pipeline runs a sampler at `fit` only. Modifiers in the selector therefore change the
    training text only: put them in a `Modifier` step before this one.

    Parameters
    ----------
    selector : FilterSelector

    Attributes
    ----------
    selector_ : FilterSelector
        The fitted clone of `selector`.
    sample_indices_ : ndarray of int
        The rows that were kept.

    Examples
    --------
    >>> from nemo_sklearn.filters import WordCountFilter
    >>> sampler = FilterSampler(FilterSelector([WordCountFilter(min_words=2)]))
    >>> sampler.fit_resample(["stays here", "goes"], [1, 0])
    (['stays here'], [1])
    """

    def __init__(self, selector: FilterSelector) -> None:
        self.selector = selector

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the rows to keep."""
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any = None) -> tuple[Any, Any]:
        """The kept rows of `X` and of `y`, each in its own container."""
        self.selector_ = fitted_clone(self.selector, X)
        kept, X = self.selector_._select(X)
        self.sample_indices_ = np.flatnonzero(kept)
        if y is None:
            return X, None
        require_one_each("y", y, len(kept))
        return X, take_rows(y, kept)

    def __sklearn_tags__(self) -> Tags:
        tags = text_input(super().__sklearn_tags__())
        tags.estimator_type = "sampler"
        return tags
