from typing import Final

import numpy as np
from numpy.typing import NDArray

from . import Texts

BUCKETS: Final[int]
"""The columns of a channel, which is the n-grams of one length in one view."""
LONGEST: Final[list[int]]
"""The longest n-gram in each view: characters, words, word shapes."""

def count(
    texts: Texts, threads: int | None
) -> list[tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64]]]:
    """The parts of a CSR matrix of frequencies, for each channel."""

def apply(texts: Texts, weights: NDArray[np.float32], threads: int | None) -> NDArray[np.float64]:
    """A linear model's value for each row; NaN for a blank or a null.

    `weights[channel, bucket]` is a pair: one averaged over the buckets that a document has in that
    channel, and one multiplied by the frequency.
    """
