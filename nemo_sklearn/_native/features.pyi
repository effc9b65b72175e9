from collections.abc import Sequence
from typing import Final, Self, final

import numpy as np
from numpy.typing import NDArray

from . import Texts

FOLDS: Final[int]
"""The number of models that a `Solver` trains side by side."""

@final
class Layout:
    """Which n-grams are counted: for each block, a view of the text and the n-gram lengths.

    The n-grams of one length in one block are a channel, which has ``2**bits`` buckets.
    """

    def __new__(cls, blocks: Sequence[tuple[str, Sequence[int]]], bits: int) -> Self: ...
    def document_counts(self, texts: Texts, threads: int | None) -> NDArray[np.uint32]:
        """How many documents have each bucket of each channel."""
    def apply(
        self, texts: Texts, weights: NDArray[np.float32], threads: int | None
    ) -> NDArray[np.float64]:
        """Linear models' values by row, model and channel; NaN for a blank or a null.

        `weights[model, channel, bucket]` is a pair. The first is averaged over the buckets that a
        document has in that channel, and the second is multiplied by the bucket's frequency.
        """
    def explain(self, text: str, weights: NDArray[np.float32]) -> list[tuple[int, int, float]]:
        """The start and end of each token, and its share of one model's value."""

@final
class Solver:
    """Dual coordinate descent for one linear model per fold, each of which leaves its fold out."""

    def __new__(
        cls,
        layout: Layout,
        scales: NDArray[np.float32],
        targets: NDArray[np.float64],
        costs: NDArray[np.float64],
        folds: NDArray[np.intp],
        hinge: bool,
    ) -> Self: ...
    def visit(self, texts: Texts, rows: NDArray[np.intp]) -> None:
        """Take one step for each of these documents."""
    def model(self, fold: int) -> tuple[NDArray[np.float32], float]:
        """The weights of the frequencies by channel and bucket, and the intercept."""

def sketch(
    texts: Texts, threads: int | None
) -> tuple[NDArray[np.uint64], NDArray[np.uint32], NDArray[np.uint16]]:
    """Each row's hash, its length in characters and its MinHash signature; 0 if blank or null."""
