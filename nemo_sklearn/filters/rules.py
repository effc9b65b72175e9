"""Keep rules."""

from dataclasses import dataclass
from math import inf
from typing import Any


@dataclass(frozen=True)
class Between:
    """Keep a score from `low` to `high`, both included; with `outside`, keep any other."""

    low: float = -inf
    high: float = inf
    outside: bool = False

    def keeps(self, score: Any) -> Any:
        """The decision for one score, or for each of an array."""
        return ((self.low <= score) & (score <= self.high)) != self.outside
