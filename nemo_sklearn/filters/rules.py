"""The rules that decide which scores are kept, and their threshold parameters."""

from math import inf
from typing import Any, Final, NamedTuple

MAX_PROBABILITY: Final = 1.01
"""fastText's own probabilities reach a little beyond 1."""


class Between(NamedTuple):
    """Keep a score from `low` to `high`, both included; with `outside`, keep any other."""

    low: float = -inf
    high: float = inf
    outside: bool = False

    def keeps(self, score: Any) -> Any:
        """The decision for one score, or for each of an array."""
        return ((self.low <= score) & (score <= self.high)) != self.outside


class Thresholds(NamedTuple):
    """The parameters of a filter that hold the lowest and the highest score to keep."""

    low: str | None = None
    high: str | None = None


def check_min_probability(value: float) -> None:
    """Raise for a percentage, which would keep no document."""
    if value > MAX_PROBABILITY:
        raise ValueError(f"min_probability must be a number from 0 to 1, not {value!r}")
