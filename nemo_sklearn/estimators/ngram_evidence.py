"""What a document's n-grams say about its class, as a few columns to stack a model on.

Each column is linear in the n-gram features, so a linear model of the columns folds back into one
weight table, which the native code applies without building a matrix.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.svm import LinearSVC

from nemo_sklearn._native import Texts, features

Floats = NDArray[np.float64]
Folds = Sequence[tuple[NDArray[np.intp], NDArray[np.intp]]]

_SMOOTHING: Final = 0.3
_SVM_C: Final = 2.0


class NgramEvidence:
    """For each view an SVM's margin, and for each channel four naive Bayes statistics.

    Attributes
    ----------
    columns : ndarray of shape (n_documents, n_columns)
        Each row comes from the models of the fold that left it out.
    blank : ndarray of bool
        The rows that have no n-grams.
    """

    def __init__(
        self,
        texts: Texts,
        y: NDArray[np.bool_],
        weights: Floats,
        folds: Folds,
        threads: int | None,
    ) -> None:
        self._y, self._weights, self._folds = y, weights, folds
        shape = (len(texts), features.BUCKETS)
        channels = [sparse.csr_matrix(parts, shape) for parts in features.count(texts, threads)]
        self.blank = channels[0].getnnz(axis=1) == 0
        ends = np.cumsum(features.LONGEST)
        self._views = [slice(end - n, end) for end, n in zip(ends, features.LONGEST, strict=True)]
        margins, self._svms = zip(*(self._svm(channels[view]) for view in self._views), strict=True)
        statistics, self._tables = zip(*map(self._bayes, channels), strict=True)
        self.columns = np.column_stack([*margins, *statistics])

    def fold_in(self, coefficients: Floats) -> tuple[NDArray[np.float32], float]:
        """The weights for `features.apply`, and a constant, that give ``columns @ coefficients``.

        A new document gets the mean of the folds' models.
        """
        of_margins, of_statistics = np.split(coefficients, [len(self._views)])
        weights = np.zeros((len(self._tables), features.BUCKETS, 2), dtype=np.float32)
        for channel, own in enumerate(of_statistics.reshape(len(self._tables), -1)):
            row_of_bucket, table = self._tables[channel]
            weights[channel, :, 0] = (table @ own)[row_of_bucket]
        constant = 0.0
        for view, own, (svm, intercept) in zip(self._views, of_margins, self._svms, strict=True):
            weights[view, :, 1] = own * svm.reshape(-1, features.BUCKETS)
            constant += own * intercept
        return weights, constant

    def _svm(self, channels: Sequence[Any]) -> tuple[Floats, tuple[Floats, float]]:
        """The margins out of fold, and the mean model."""
        matrix = sparse.hstack(channels, format="csr")
        margins, mean, intercept = np.zeros(matrix.shape[0]), np.zeros(matrix.shape[1]), 0.0
        # An n-gram of one document says nothing about another, and most n-grams are such.
        shared = np.flatnonzero(matrix.getnnz(axis=0) > 1)
        if shared.size:
            # In the SVM's own type and with sorted indices, or each fold would sort them again.
            matrix = matrix.tocsc()[:, shared].astype(np.float64).tocsr()
            for train, test in self._folds:
                svm = LinearSVC(C=_SVM_C, dual=True, tol=0.1, random_state=0)
                svm.fit(matrix[train], self._y[train], self._weights[train])
                margins[test] = svm.decision_function(matrix[test])
                mean[shared] += svm.coef_[0] / len(self._folds)
                intercept += svm.intercept_[0] / len(self._folds)
        return margins, (mean, intercept)

    def _bayes(self, channel: Any) -> tuple[Floats, tuple[NDArray[np.intp], Floats]]:
        """The statistics out of fold, and the mean table of them with each bucket's row in it."""
        # All the buckets that no document has share row 0.
        occupied = channel.getnnz(axis=0) > 0
        row_of_bucket = np.cumsum(occupied) * occupied
        has = sparse.csr_matrix(
            (np.ones(channel.nnz), row_of_bucket[channel.indices], channel.indptr),
            (channel.shape[0], occupied.sum() + 1),
        )
        statistics, mean = np.zeros((has.shape[0], 4)), np.zeros((has.shape[1], 4))
        for test, held_out, table in self._bayes_tables(has):
            statistics[test] = held_out @ table
            mean += table / len(self._folds)
        return statistics / np.maximum(has.getnnz(axis=1), 1)[:, None], (row_of_bucket, mean)

    def _bayes_tables(self, has: Any) -> Iterator[tuple[NDArray[np.intp], Any, Floats]]:
        """For each fold: how familiar each n-gram is to the second class, and than to the first."""
        members = np.column_stack([~self._y, self._y]) & (self._weights > 0)[:, None]
        totals = has.T @ members
        for _, test in self._folds:
            held_out = has[test]
            counts = totals - held_out.T @ members[test]
            (log_first, log_second), (new_to_first, new_to_second) = (
                np.log(counts.T + _SMOOTHING),
                1.0 * (counts.T == 0),
            )
            table = [
                log_second,
                log_second - log_first,
                new_to_second,
                new_to_second - new_to_first,
            ]
            yield test, held_out, np.column_stack(table)
