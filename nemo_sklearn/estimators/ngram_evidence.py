"""What a document's n-grams say about its label, as a few columns to stack a model on.

Each column is linear in the n-gram features, so a linear model of the columns folds back into one
weight table, which the native code applies without building a matrix. Training builds none either:
it counts each document's n-grams again whenever it needs them.
"""

from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import features
from nemo_sklearn.estimators.quality_documents import Documents, Floats, Indices

Table = NDArray[np.float32]
Blocks = Sequence[Sequence[Any]]
"""Pairs of a view of the text and the n-gram lengths that are counted in it."""

_BLOCKS_AND_NORMS: Final = (
    ("characters", (4,), (1.0, 1.0)),
    ("ideographs", (1, 2), (0.6, 0.6)),
    ("words", (1,), (0.7, 0.7)),
    ("words", (2,), (0.3, 0.3)),
    ("skeleton", (2,), (0.55, 0.3)),
    ("lengths", (3,), (0.7, 0.35)),
    ("repeats", (3,), (0.7, 0.35)),
    ("edges", (1,), (0.15, 0.15)),
)
"""The norm of a block's TF-IDF vector, for classes and for grades, sets how much it is relied on.

Grades depend more on what a text says, and less on its form.
"""
_EPOCHS: Final = 5
PASSES: Final = _EPOCHS + 2
"""How often `NgramEvidence` reads the text, as it counts for `advance`."""
_CLASSIFIER_C: Final = 1.5
_REGRESSOR_C: Final = 0.5
_LEAST_WEIGHT: Final = 1e-12
"""The solver divides by a weight, in single precision."""
_SMOOTHING: Final = 0.3
_STATISTICS: Final = 4
_CHARACTERS_PER_CALL: Final = 1 << 22
"""The solver returns this often, for the progress bar and for Ctrl-C."""


class Target(NamedTuple):
    """What one linear model is to predict."""

    values: Floats
    """-1 and 1 for a class against the rest, or standardised grades."""
    upper: NDArray[np.bool_]
    """The documents of the class, or those with the higher grades."""
    is_class: bool


def default_blocks() -> list[list[Any]]:
    """The n-grams that a new model counts."""
    return [[view, list(lengths)] for view, lengths, _ in _BLOCKS_AND_NORMS]


def layout_of(blocks: Blocks, buckets: int) -> features.Layout:
    """What counts these n-grams in this many buckets per channel."""
    return features.Layout([(view, ns) for view, ns in blocks], buckets.bit_length() - 1)


def bucket_count(characters: int) -> int:
    """Buckets per channel. 2**16 is enough for tens of megabytes, and stays in the cache."""
    bits = characters.bit_length()
    return 1 << max(12, min(bits + 2, 16), min(bits - 9, 18))


class NgramEvidence:
    """A linear SVM or ridge regression on TF-IDF, and four naive Bayes statistics per channel.

    Only the documents in `sample` get columns, each from the models of the fold that left it out.

    Attributes
    ----------
    margins : ndarray of shape (n_sampled,)
    parts : ndarray of shape (n_sampled, n_blocks)
        Each block's share of the margin.
    statistics : ndarray of shape (n_sampled, n_statistics * n_channels)
        Centred, so that a channel in which a short document has no n-gram counts as average.
    """

    def __init__(
        self,
        documents: Documents,
        target: Target,
        folds: Indices,
        sample: Indices,
        random: np.random.RandomState,
        threads: int | None,
        advance: Callable[[int], object],
    ) -> None:
        self._documents, self._target, self._threads = documents, target, threads
        self._advance = advance
        buckets = bucket_count(int(documents.lengths.sum()))
        self._layout = layout_of(default_blocks(), buckets)
        sizes = [len(lengths) for _, lengths, _ in _BLOCKS_AND_NORMS]
        self._block_of = np.repeat(np.arange(len(sizes)), sizes)

        totals = self._counts(np.ones(len(documents), dtype=bool))
        solver = self._solve(totals.sum(axis=0), folds, random)
        # The statistics are averaged over a document's buckets, and the SVM weighs frequencies.
        tables = np.zeros((_STATISTICS + 1, sum(sizes), buckets, 2), dtype=np.float32)
        values = np.zeros((len(sample), *tables.shape[:2]))
        self._mean_tables, self._mean_intercept = np.zeros_like(tables[..., 0]), 0.0
        self.margins = np.zeros(len(sample))
        count = folds.max() + 1
        for fold in range(count):
            _familiarity(totals - self._counts(folds == fold), out=tables[:-1, ..., 0])
            tables[-1, ..., 1], intercept = solver.model(fold)
            held_out = folds[sample] == fold
            texts = documents.texts.take(sample[held_out])
            values[held_out] = self._layout.apply(texts, tables, threads)
            self.margins[held_out] = values[held_out, -1].sum(axis=1) + intercept
            for mean, table in zip(self._mean_tables, tables, strict=True):
                mean += (table[..., 0] + table[..., 1]) / np.float32(count)
            self._mean_intercept += intercept / count

        self.parts = np.add.reduceat(values[:, -1], np.cumsum(sizes) - sizes, axis=1)
        # A mean of logarithms is 0 only where there is nothing to average.
        statistics, present = values[:, :-1], values[:, :1] != 0
        center = statistics.sum(axis=0) / present.sum(axis=0).clip(1)
        self.statistics = ((statistics - center) * present).reshape(len(sample), -1)
        self._mean_tables[:-1] -= center[..., None]

    def fold_in(
        self, of_margins: float, of_parts: Floats, of_statistics: Floats, constant: float
    ) -> Table:
        """The weight table that gives this linear model of the columns, plus `constant`.

        A new document gets the mean of the folds' models.
        """
        bayes, svm = self._mean_tables[:-1], self._mean_tables[-1]
        present = np.einsum("scb,sc->cb", bayes, of_statistics.reshape(_STATISTICS, -1))
        frequent = svm * (of_margins + of_parts[self._block_of, None])
        # Every document that is not blank has a word or a mark, over which a constant is averaged.
        words = self._block_of == default_blocks().index(["words", [1]])
        present[words] += constant + of_margins * self._mean_intercept
        return np.stack([present, frequent], axis=-1, dtype=np.float32)

    def _counts(self, chosen: NDArray[np.bool_]) -> NDArray[np.uint32]:
        """How many of the chosen documents have each bucket: on the lower side, then the upper."""
        sides = (np.flatnonzero(chosen & (self._target.upper == side)) for side in (False, True))
        texts = map(self._documents.texts.take, sides)
        counts = np.stack([self._layout.document_counts(each, self._threads) for each in texts])
        self._advance(int(self._documents.lengths @ chosen))
        return counts

    def _solve(
        self, counts: NDArray[np.uint32], folds: Indices, random: np.random.RandomState
    ) -> features.Solver:
        documents, target = self._documents, self._target
        scales = np.log((1 + len(documents)) / (1 + counts.astype(np.float32))) + 1
        for block, (*_, norms) in enumerate(_BLOCKS_AND_NORMS):
            own, norm = self._block_of == block, norms[0 if target.is_class else 1]
            # Scaling each document's vector again, after the IDF, would not be linear.
            scales[own] *= norm / np.sqrt(np.average(scales[own] ** 2, weights=counts[own] + 1e-9))
        costs = documents.weights.clip(_LEAST_WEIGHT) * (
            _CLASSIFIER_C if target.is_class else _REGRESSOR_C
        )
        solver = features.Solver(self._layout, scales, target.values, costs, folds, target.is_class)
        calls = 1 + documents.lengths.sum() // _CHARACTERS_PER_CALL
        for _ in range(_EPOCHS):
            for rows in np.array_split(random.permutation(len(documents)), calls):
                solver.visit(documents.texts, rows)
                self._advance(int(documents.lengths[rows].sum()))
        return solver


def _familiarity(counts: NDArray[np.uint32], out: Table) -> None:
    """How common and how new each n-gram is to the upper side, and how much more than the lower."""
    lower, upper = np.log(counts.astype(np.float32) + np.float32(_SMOOTHING))
    out[0], out[1] = upper, upper - lower
    out[2] = counts[1] == 0
    out[3] = out[2] - (counts[0] == 0)
