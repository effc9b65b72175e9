"""One linear model of a document's scores and n-grams, trained by stacking."""

from collections.abc import Callable
from typing import Any, Final, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from nemo_sklearn.estimators.ngram_evidence import NgramEvidence, Table, Target, default_blocks
from nemo_sklearn.estimators.quality_documents import Documents, Floats, Indices

_SAMPLE_PER_SIDE: Final = 10_000
"""The stack has under a hundred coefficients, so more rows would only cost memory."""
_CANDIDATES: Final = (0.0003, 0.003, 0.03, 0.3)
"""The values of C that are tried."""
_CHOICE_FOLDS: Final = 4
_MARGIN_SCALE: Final = 10.0
_PART_SCALE: Final = 1.0
_LEAST_VARIANCE: Final = 1e-4


class LinearModel(NamedTuple):
    """Its value is the intercept, plus the weighted scores, plus the weighted n-grams."""

    score_weights: Floats
    ngram_weights: Table
    intercept: float


def fit_stack(
    documents: Documents,
    target: Target,
    scores: Floats,
    C: float | None,
    random: np.random.RandomState,
    threads: int | None,
    advance: Callable[[int], object],
) -> LinearModel:
    """Fit a regression to the scores and to the n-gram models' output on unseen documents."""
    if not len(documents):
        channels = sum(len(lengths) for _, lengths in default_blocks())
        return LinearModel(np.zeros(scores.shape[1]), np.zeros((channels, 2, 2), np.float32), 0.0)
    folds = documents.folds(target.values, target.upper.astype(np.intp), random)
    sample, weights = _sample(documents, target, random)
    evidence = NgramEvidence(documents, target, folds, sample, random, threads, advance)
    columns = np.column_stack(
        [evidence.margins, evidence.parts, evidence.statistics, scores[sample]]
    )
    ends = np.cumsum([1, evidence.parts.shape[1], evidence.statistics.shape[1]])
    # If the folds have nothing in common but differ in their labels, each model errs away from the
    # fold that it left out. The stack must not learn to reverse such margins. The 2 is its prior.
    deviations = target.values[sample] - np.average(target.values[sample], weights=weights)
    trusted = (weights * deviations) @ evidence.margins + 2 > 0
    columns[:, : ends[-1]] *= trusted
    stack = _Stack(columns, evidence.parts.shape[1], target, sample, weights)
    if C is None:
        C = min(_CANDIDATES, key=lambda each: stack.held_out_loss(each, folds[sample]))
    coefficients, intercept = stack.fit(C, np.ones(len(sample), dtype=bool))
    coefficients[: ends[-1]] *= trusted
    [of_margins], of_parts, of_statistics, of_scores = np.split(coefficients, ends)
    # The intercept becomes the mean value, so that `explain` compares with an average document.
    mean = float(np.average(columns @ coefficients, weights=weights))
    table = evidence.fold_in(of_margins, of_parts, of_statistics, constant=-mean)
    return LinearModel(of_scores, table, float(intercept + mean))


def _sample(
    documents: Documents, target: Target, random: np.random.RandomState
) -> tuple[Indices, Floats]:
    """Rows for the stack, with weights that make them stand for all. A rare class stays whole."""
    shuffled = random.permutation(len(documents))
    sides = [shuffled[target.upper[shuffled] == side] for side in (False, True)]
    rows = np.concatenate([side[:_SAMPLE_PER_SIDE] for side in sides])
    stands_for = np.array([max(1, len(side) / _SAMPLE_PER_SIDE) for side in sides])
    weights = documents.weights[rows] * stands_for[target.upper[rows].astype(np.intp)]
    return rows, weights / weights.mean()


class _Stack:
    """A logistic or ridge regression whose penalty shrinks it toward the SVM's margin alone.

    The first column is that margin, and the next `parts` columns are its parts. On small or noisy
    sets the other columns only add noise, and on clean ones they remove many of the errors.
    """

    def __init__(
        self, columns: Floats, parts: int, target: Target, sample: Indices, weights: Floats
    ) -> None:
        self._columns, self._parts, self._is_class = columns, parts, target.is_class
        self._values, self._weights = target.values[sample], weights
        self._center = np.average(columns, axis=0, weights=weights)
        variance = np.average((columns - self._center) ** 2, axis=0, weights=weights)
        # Standardising a column that barely varies in training would let it swamp the rest later,
        # and the fewer the documents, the less their variance is to be trusted.
        self._spread = np.sqrt(variance + max(1 / len(columns), _LEAST_VARIANCE))
        self._center[0] = 0

    def fit(self, C: float, rows: Any) -> tuple[Floats, float]:
        """The coefficients of the columns, and the intercept."""
        # The larger a column's scale, the less the penalty holds back its coefficient.
        scale = np.sqrt(C) / self._spread
        scale[0], scale[1 : 1 + self._parts] = _MARGIN_SCALE, _PART_SCALE
        # Two made-up documents, whose margins are exactly right, keep the slope positive when a
        # handful of real ones cannot tell.
        prior = np.zeros((2, len(scale)))
        prior[:, 0] = -1, 1
        X = np.vstack([self._columns[rows] - self._center, prior])
        X *= scale
        model = LogisticRegression(solver="newton-cholesky") if self._is_class else Ridge(alpha=4)
        model.fit(X, np.append(self._values[rows], [-1, 1]), np.append(self._weights[rows], [1, 1]))
        coefficients = model.coef_.ravel() * scale
        return coefficients, np.ravel(model.intercept_)[0] - coefficients @ self._center

    def held_out_loss(self, C: float, folds: Indices) -> float:
        """The log loss or squared error, by cross-validation."""
        predicted, folds = np.zeros(len(folds)), folds % _CHOICE_FOLDS
        for fold in np.unique(folds):
            coefficients, intercept = self.fit(C, folds != fold)
            predicted[folds == fold] = self._columns[folds == fold] @ coefficients + intercept
        if self._is_class:
            return float(np.logaddexp(0, -self._values * predicted) @ self._weights)
        return float((self._values - predicted) ** 2 @ self._weights)
