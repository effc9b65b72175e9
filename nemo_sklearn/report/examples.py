"""The few documents that a report quotes, chosen alike however the corpus is cut into batches."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn.report.evidence import EXCERPT_CHARS, evidence

SEARCHED_CHARS: Final = 200_000
"""How much of a document is kept, to be searched for the part that caused its score."""
_ID_CHARS: Final = 200
_LEAD_CHARS: Final = 60
# Control characters would be invisible, and a lone surrogate cannot be saved.
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Example:
    """A quoted document."""

    row: int
    """Its place in the corpus, from 0."""
    score: float
    others: int
    """How many other filters reject it."""
    id: Any
    """The record's ``id``, if it has one."""
    document: str = field(repr=False)
    """Its text, after the cascade's modifiers."""
    operator: Any = field(repr=False, compare=False)
    """The filter that gave the score."""
    nearest: bool = False
    """Whether it was chosen for being near a threshold, rather than at random."""

    @property
    def text(self) -> str:
        """The excerpt."""
        return "".join(self.parts)

    @cached_property
    def parts(self) -> tuple[str, str, str]:
        """The excerpt in three parts, of which the middle one caused the score."""
        text = self.document
        start, end = evidence(self.operator, text)
        end = min(end, start + EXCERPT_CHARS)
        # The page shows only the first lines of an excerpt, so little goes before the cause.
        first = max(start - _LEAD_CHARS, text.rfind("\n", 0, start) + 1) if end > start else start
        last = max(end, first + EXCERPT_CHARS)
        before, after = (
            "…" * (first > 0) + text[first:start],
            text[end:last] + "…" * (last < len(text)),
        )
        return _printable(before), _printable(text[start:end]), _printable(after)

    @property
    def label(self) -> str:
        """The id, fit to be shown."""
        return "" if self.id is None else _printable(str(self.id)[:_ID_CHARS])


class Picks:
    """The `count` documents of least rank so far. Of equals, the earliest stay."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._best: list[tuple[float, Example]] = []

    def offer(
        self,
        ranks: NDArray[np.float64],
        eligible: NDArray[np.bool_],
        example: Callable[[int], Example],
    ) -> None:
        """Consider the `eligible` rows of a batch. Only the best are made into examples."""
        if len(self._best) == self._count:
            eligible = eligible & (ranks < self._best[-1][0])
        rows = np.flatnonzero(eligible)
        rows = rows[np.argsort(ranks[rows], kind="stable")[: self._count]]
        self._best += [(ranks[row], example(row)) for row in rows.tolist()]
        self._best = sorted(self._best, key=lambda pick: pick[0])[: self._count]

    def examples(self) -> list[Example]:
        return [example for _, example in self._best]


def lots(rows: NDArray[np.int64]) -> NDArray[np.float64]:
    """A random rank for each row number, the same in any batch (SplitMix64)."""
    bits = (rows.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return bits.astype(np.float64)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)
