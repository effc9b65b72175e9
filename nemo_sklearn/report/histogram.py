"""The distribution of a filter's scores, in fixed memory and with no range given in advance.

Scores are counted by their first three significant digits. Bins are chosen only for drawing, on
round numbers, so each is a whole number of those cells and its count is exact.
"""

from dataclasses import dataclass
from functools import cache
from math import floor, isclose, isfinite, log10
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn.filters.rules import Between

_Floats = NDArray[np.float64]

# Anything smaller than 1e-12 counts as zero, and anything from 1e15 up as off the scale.
_LEAST_POWER, _MOST_POWER = -12, 15
_MOST_BINS = 50
# The share of scores at each end that may fall into the last bin, lest a few squeeze all the rest.
_TAIL = 0.005


@dataclass(frozen=True)
class Histogram:
    """Scores in bins, with the decisions on them."""

    edges: _Floats
    passed: NDArray[np.int64]
    rejected: NDArray[np.int64]
    scale: Literal["linear", "log", "whole"]
    """``"log"`` spaces the edges by ``log(1 + score)``; ``"whole"`` has a bin a whole number."""
    lines: list[tuple[float, float]]
    """Each threshold within the edges, and where to draw it."""
    spills: tuple[bool, bool]
    """Whether the first bin also holds lower scores, and the last higher ones."""


@cache
def _starts() -> _Floats:
    """Where each cell starts."""
    powers = range(_LEAST_POWER - 2, _MOST_POWER - 2)
    digits = np.arange(100, 1000)
    # Dividing by an exact power of ten gives the very float that the decimal stands for.
    decades = [digits * 10.0**power if power > 0 else digits / 10.0**-power for power in powers]
    positive = np.concatenate([*decades, [10.0**_MOST_POWER]])
    return np.concatenate([[-np.inf], -positive[::-1], [0.0], positive])


class Distribution:
    """Counts of scores, apart for the documents that pass and those that do not."""

    def __init__(self) -> None:
        self._counts = np.zeros((2, len(_starts())), dtype=np.int64)
        self._is_used = np.zeros(len(_starts()), dtype=bool)
        """Spares a search of the counts, most of whose memory is never touched."""
        self._whole = True

    def add(self, scores: _Floats, passes: NDArray[np.bool_]) -> None:
        """Count `scores`, none of which is NaN."""
        for counts, side in zip(self._counts, (~passes, passes), strict=True):
            # Sorting, and searching once for each distinct score, is the quicker way.
            distinct, times = np.unique(scores[side], return_counts=True)
            cells = np.searchsorted(_starts(), distinct, side="right") - 1
            np.add.at(counts, cells, times)
            self._is_used[cells] = True
        self._whole = self._whole and bool(np.all(scores == np.floor(scores)))

    def histogram(self, rule: Between | None) -> Histogram | None:
        """Bins that show the bulk of the scores and the thresholds near it."""
        used = np.flatnonzero(self._is_used)
        if not len(used):
            return None
        values, counts = _starts()[used], self._counts[:, used]
        limits = sorted(filter(isfinite, {rule.low, rule.high})) if rule else []
        whole = self._whole and all(limit % 1 == 0 for limit in limits)
        edges, scale = _bins(values, counts.sum(axis=0), limits, whole)
        bins = np.tile(np.searchsorted(edges, values, side="right") - 1, (2, 1))
        if rule and scale != "whole" and rule.low < rule.high:
            # An upper threshold is itself within the rule, so belongs to the bin below the line.
            within = int(not rule.outside)
            bins[within] -= (values == rule.high) & np.isin(values, edges)
        rejected, passed = totals = np.zeros((2, len(edges) - 1), dtype=np.int64)
        for side in (0, 1):
            np.add.at(totals[side], bins[side].clip(0, len(edges) - 2), counts[side])
        lines = [(limit, limit) for limit in limits]
        if rule and scale == "whole":  # between two bars
            lines = [(rule.low, rule.low - 0.5), (rule.high, rule.high + 0.5)]
            if rule.low == rule.high:  # a yes or a no, which one line parts
                lines = [line for line in lines if edges[0] < line[1] < edges[-1]]
        lines = [line for line in lines if edges[0] <= line[1] <= edges[-1]]
        spills = bool(values[0] < edges[0]), bool(values[-1] >= edges[-1] and values[-1] != 1)
        return Histogram(edges, passed, rejected, scale, lines, spills)


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on, in any decade, that is at least `least`."""
    power = floor(log10(least))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5, 10))
    return next(step for step in steps if step >= least * (1 - 1e-9))


def multiples(step: float, first: int, last: int) -> _Floats:
    """`step` times each of `first` to `last`, as the floats of those decimals."""
    return np.array([float(f"{step * times:.12g}") for times in range(first, last + 1)])


def _divides(step: float, number: float) -> bool:
    return isclose(number / step, round(number / step))


def _bins(
    values: _Floats, counts: NDArray[np.int64], limits: list[float], whole: bool
) -> tuple[_Floats, Literal["linear", "log", "whole"]]:
    on_scale = abs(values) < 10.0**_MOST_POWER
    low = median = high = 0.0
    if on_scale.any():
        shares = np.cumsum(counts[on_scale]) / counts[on_scale].sum()
        low, median, high = values[on_scale][np.searchsorted(shares, [_TAIL, 0.5, 1 - _TAIL])]
    # A threshold such as a billion stands for none, and would leave the scores no room.
    reach = max(abs(low), abs(high), 1) * (1000 if whole else 20)
    near = [limit for limit in limits if abs(limit) <= reach]
    low, high = min([low, *near]), max([high, *near])

    if whole and high - low < _MOST_BINS and max(-low, high) < 1000:
        low, high = (0, 1) if low >= 0 and high <= 1 else (low, high)
        return np.arange(low, high + 2) - 0.5, "whole"
    if low >= 0 and high > 20 * max(median, 2):
        steps = np.expm1(
            np.linspace(np.log1p(low * 0.7), np.log1p(high * 1.5), _MOST_BINS * 3 // 4)
        )
        edges = np.array([float(f"{edge:.2g}") for edge in steps])
        for limit in near:
            edges[1 + abs(edges[1:-1] - limit).argmin()] = float(f"{limit:.3g}")
        return np.unique(np.floor(edges) if whole else edges), "log"

    # Leave room beyond a threshold, to show that nothing is there or that something spills over.
    room = (high - low or abs(high) or 1) / 10
    low -= room * (low in near and low != 0)
    high += room * (high == low or (high in near and high != 1))
    low = 0 if 0 < low < high / 3 else low
    cell = 10.0 ** (floor(log10(max(-low, high, 10.0**_LEAST_POWER) * (1 - 1e-9))) - 2)
    grain = max(cell, float(whole))
    step = round_step(max((high - low) / _MOST_BINS, grain))
    # Where a width near that allows it, a threshold falls between two bins.
    widths = (step * factor for factor in (1, 1.25, 0.8, 2, 0.5))
    fitting = (w for w in widths if _divides(grain, w) and all(_divides(w, t) for t in near))
    step = next(fitting, step)
    # A value is where its cell starts, so the cell lies beyond it. A share ends at 1, though.
    last = floor(high / step + 1e-9) + (high != 1)
    return multiples(step, min(floor(low / step + 1e-9), last - 1), last), "linear"
