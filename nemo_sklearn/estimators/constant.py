"""Whether a constant predicts a selector's rejected rows better than the estimator does."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor

from nemo_sklearn.estimators.labels import weights_of


def better_constant(
    estimator: Any,
    predict: Callable[[], Any],
    y: Any,
    sample_weight: Any,
    rejected: NDArray[np.bool_],
) -> DummyClassifier | DummyRegressor | None:
    """A constant fitted to the `rejected` rows, if it beats what `predict` gives for them.

    The estimator has not seen these rows, so its error on them is a fair estimate. The constant's
    error is made fair by leaving each row out in turn, which also keeps one or two rows from
    deciding.
    """
    y = np.asarray(y)
    y = y.ravel() if y.shape[1:] == (1,) else y
    weights = weights_of(sample_weight, len(y))[rejected]
    if np.count_nonzero(weights) < 2:
        return None
    if is_classifier(estimator) and y.ndim == 1:
        constant, error = _prior(np.unique(y), y[rejected], weights)
    elif is_regressor(estimator):
        constant, error = _mean(y[rejected].astype(np.float64), weights)
    else:
        return None
    try:
        predicted = np.reshape(predict(), y[rejected].shape)
    except ValueError:  # such as NaN features of blank documents, which it never had to take
        return constant
    wrong = predicted != y[rejected] if is_classifier(estimator) else (predicted - y[rejected]) ** 2
    return None if np.sum(weights @ wrong) <= error else constant


def _prior(
    classes: NDArray[Any], labels: NDArray[Any], weights: NDArray[np.float64]
) -> tuple[DummyClassifier, float]:
    """The classes' frequencies, and the weight that their most frequent gets wrong."""
    own = np.searchsorted(classes, labels)
    totals = np.bincount(own, weights, len(classes))
    best, second = np.argsort(-totals, kind="stable")[[0, min(1, len(classes) - 1)]]
    right = (own == best) & (totals[best] - weights > totals[second])
    # One more row, shared among the classes, keeps every probability above zero.
    totals += weights.mean() / len(classes)
    return DummyClassifier().fit(classes, classes, totals), float(weights[~right].sum())


def _mean(
    targets: NDArray[np.float64], weights: NDArray[np.float64]
) -> tuple[DummyRegressor, float]:
    """The mean, and its weighted squared error."""
    squares = (targets - np.average(targets, axis=0, weights=weights)) ** 2
    left_out = weights / (1 - weights / weights.sum()) ** 2
    return DummyRegressor().fit(targets, targets, weights), float(np.sum(left_out @ squares))
