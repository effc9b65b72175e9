"""Fit a cascade's thresholds to labels, or to a keep rate."""

import warnings
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn.estimators.filter_selector import FilterSelector, fitted_clone
from nemo_sklearn.estimators.labels import require_documents, two_classes, weights_of
from nemo_sklearn.estimators.thresholds import Cascade, Floats
from nemo_sklearn.text.containers import read_texts

_Objective = Callable[[Floats], Floats]
"""From rows of summed weights of the kept documents to how good each row is."""

# Of the true and false positives and the false and true negatives, where to keep is positive.
_METRICS: Final[Mapping[str, Callable[[Floats, Floats, Floats, Floats], Floats]]] = {
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
    "balanced_accuracy": lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "matthews_corrcoef": lambda tp, fp, fn, tn: (
        (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    ),
}
_CALLS_A_SEARCH: Final = 32
"""How many moves a metric of the user's own is tried on at a time."""


def tune_thresholds(
    selector: FilterSelector,
    X: Any,
    y: Any = None,
    *,
    metric: str | Callable[..., float] = "f1",
    keep_rate: float | None = None,
    sample_weight: Any = None,
) -> FilterSelector:
    """Fit a selector's thresholds to labels or, without labels, to a keep rate.

    The documents are scored once. With labels, the thresholds are then opened, and the move of one
    threshold that gains most is made until none gains; the result is never worse on `X` than
    `selector`. For a keep rate, what each threshold rejects is scaled by one factor.
    A filter that has no threshold parameter, such as a user's own, stays as it is.

    Parameters
    ----------
    selector : FilterSelector
        The cascade to start from. It is not changed.
    X : documents
    y : array-like of shape (n_documents,), optional
        1 or `True` to keep, 0 or `False` to reject.
    metric : str or callable, default="f1"
        "f1", "accuracy", "balanced_accuracy", "matthews_corrcoef", or a function to maximise that
        takes ``(y_true, y_pred, sample_weight=...)``, as scikit-learn's metrics do. It must
        depend only on the confusion matrix, and never prefer a mistake.
    keep_rate : float, optional
        The share of documents to keep, in place of `y`. If no thresholds give it, there is a
        warning with the nearest that was found.
    sample_weight : array-like of shape (n_documents,), optional
        With the documents' lengths as weights, `keep_rate` is a share of the text.

    Returns
    -------
    FilterSelector
        A fitted clone of `selector` with the new thresholds.

    Examples
    --------
    >>> from nemo_sklearn.filters import WordCountFilter
    >>> documents = ["no", "not this", "this one is good", "and so is this one"]
    >>> tuned = tune_thresholds(FilterSelector([WordCountFilter()]), documents, [0, 0, 1, 1])
    >>> tuned.get_params()["word_count__min_words"]
    3
    """
    if (y is None) == (keep_rate is None):
        raise ValueError("give either labels y or a keep_rate")
    if keep_rate is not None and not (isinstance(keep_rate, Real) and 0 < keep_rate <= 1):
        raise ValueError(f"keep_rate must be above 0 and at most 1, not {keep_rate!r}")
    if not callable(metric) and metric not in _METRICS:
        raise ValueError(f"metric must be a function or one of {list(_METRICS)}, not {metric!r}")
    tuned = fitted_clone(selector, X)
    texts = read_texts(X, tuned._column_in(X))
    require_documents(len(texts))
    weights = weights_of(sample_weight, len(texts))[:, None]
    if y is not None:
        classes, keep = two_classes(y, len(texts))
        if classes.tolist() != [0, 1]:
            raise ValueError(f"y must be 1 to keep and 0 to reject, not {classes.tolist()}")
        weights = weights * np.column_stack([keep, ~keep])

    cascade = Cascade(tuned.steps_, texts, tuned.hash_key_, tuned.errors, tuned.threads)
    if not cascade.thresholds:
        raise ValueError("none of the selector's filters has a threshold to tune")
    before = {threshold: threshold.limit for threshold in cascade.thresholds}
    if keep_rate is None:
        _fit_labels(cascade, weights, _objective(metric, weights.sum(axis=0)))
    else:
        _meet_rate(cascade, weights / weights.sum(), keep_rate)
    moved = {each.parameter: each.setting for each, limit in before.items() if each.limit != limit}
    return tuned.set_params(**moved).fit(X)


def _objective(metric: str | Callable[..., float], totals: Floats) -> _Objective:
    def value(kept: Floats) -> Floats:
        counts = np.hstack([kept, totals - kept]).clip(0)
        if not callable(metric):
            with np.errstate(invalid="ignore", divide="ignore"):
                return np.nan_to_num(_METRICS[metric](*counts.T), posinf=0, neginf=0)
        # Four weighted rows stand for the whole confusion matrix.
        truth, decision = np.array([1, 0, 1, 0]), np.array([1, 1, 0, 0])
        values, front = np.full(len(kept), -np.inf), _front(kept)
        values[front] = _search(lambda c: metric(truth, decision, sample_weight=c), counts[front])
        return values

    return value


def _front(kept: Floats) -> NDArray[np.intp]:
    """The rows that no other beats on both the true and the false positives, in order."""
    order = np.lexsort((-kept[:, 0], kept[:, 1]))
    most = np.maximum.accumulate(kept[order, 0])
    front: NDArray[np.intp] = order[np.diff(most, prepend=-np.inf) > 0]
    return front


def _search(function: Callable[[Floats], float], rows: Floats) -> Floats:
    """A slow `function` of evenly spaced rows, then of ever closer ones; -inf for the rest."""
    values = np.full(len(rows), -np.inf)
    first, last = 0, len(rows) - 1
    while True:
        tried = np.unique(np.linspace(first, last, _CALLS_A_SEARCH).astype(int))
        values[tried] = np.nan_to_num([function(row) for row in rows[tried]], nan=-np.inf)
        if len(tried) > last - first:
            return values
        best = int(values[tried].argmax())
        first, last = tried[max(best - 1, 0)], tried[min(best + 1, len(tried) - 1)]


def _fit_labels(cascade: Cascade, weights: Floats, objective: _Objective) -> None:
    """Climb from thresholds that reject nothing, which does better on new documents.

    From the given ones, a document that two of them wrongly reject is won back by neither move.
    """
    given = [threshold.limit for threshold in cascade.thresholds]
    to_beat = objective((cascade.kept @ weights)[None])[0]
    for start in (list(map(cascade.loosest, cascade.thresholds)), given):
        for threshold, limit in zip(cascade.thresholds, start, strict=True):
            cascade.move(threshold, limit)
        if _climb(cascade, weights, objective) > to_beat:
            return


def _climb(cascade: Cascade, weights: Floats, objective: _Objective) -> float:
    """Make the best move of any one threshold, until none gains. Give the value reached."""
    while True:
        reached = float(objective((cascade.kept @ weights)[None])[0])
        limits, kept = zip(*(cascade.options(t, weights) for t in cascade.thresholds), strict=True)
        owners = np.repeat(np.arange(len(limits)), [own.size for own in limits])
        # The margin keeps rounding from passing for a gain.
        if not owners.size or (values := objective(np.vstack(kept))).max() <= reached + 1e-9:
            return reached
        best = int(values.argmax())
        cascade.move(cascade.thresholds[owners[best]], np.concatenate(limits)[best])


def _meet_rate(cascade: Cascade, shares: Floats, rate: float) -> None:
    """Scale how many documents each threshold rejects, then close the gap that ties leave."""
    scalable = [t for t in cascade.thresholds if t.order.size and not cascade.is_flipped(t)]
    start = [(t, t.limit, t.values[t.order], (t.values > t.limit).sum()) for t in scalable]

    def rate_at(factor: float) -> float:
        for threshold, limit, values, rejected in start:
            # The half lets a threshold that rejects nothing begin to.
            count = min(int(factor * (rejected + 0.5)), len(values) - 1)
            edge = values[-1 - count]
            cascade.move(threshold, min(limit, edge) if count > rejected else max(limit, edge))
        return float(cascade.kept @ shares[:, 0])

    if abs(cascade.kept @ shares[:, 0] - rate) <= shares.max() / 2:
        return
    low, high = 0.0, 2.0 * len(shares)
    while high - low > 0.1 / len(shares):
        middle = (low + high) / 2
        low, high = (middle, high) if rate_at(middle) >= rate else (low, middle)
    rate_at(low)
    _climb(cascade, shares, lambda kept: -abs(kept[:, 0] - rate))
    if abs((reached := cascade.kept @ shares[:, 0]) - rate) > max(0.01, shares.max()):
        warnings.warn(
            f"no thresholds were found that keep {rate:.1%}; these keep {reached:.1%}", stacklevel=3
        )
