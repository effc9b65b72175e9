"""Filters that judge a value that a record already has, rather than its text."""

from dataclasses import dataclass
from math import inf
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.filters.rules import Thresholds
from nemo_sklearn.text.operators import Settings


@dataclass
class RangeFilter(BatchFilter):
    """A number that the record already has, such as the score of a classifier that ran earlier.

    It keeps a record whose number is from `min_value` to `max_value`, both included. Use it in
    NeMo's ``Filter`` stage, or as ``Step(RangeFilter(min_value=3), field="int_score")``.

    Examples
    --------
    >>> RangeFilter(min_value=3).keep_document(4)
    True
    """

    min_value: float = -inf
    max_value: float = inf

    thresholds = Thresholds(low="min_value", high="max_value")
    reads_text = False

    def check(self) -> None:
        super().check()
        if self.min_value > self.max_value:
            raise ValueError(f"min_value is above max_value in {self!r}, so nothing would be kept")

    def score_document(self, text: Any) -> Any:
        """The value itself, so that NeMo's ``ScoreFilter`` can read it as its ``text_field``."""
        return text

    def keep_document(self, score: Any) -> bool:
        if isinstance(score, Number | np.bool_):
            return super().keep_document(score)
        # NeMo's stages pass a null as the data frame holds it.
        if score is None or type(score).__name__ == "NAType":
            return False
        raise TypeError(f"RangeFilter needs a number, not a {type(score).__name__}")

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        raise TypeError("RangeFilter judges a number that a record has, and cannot score text")
