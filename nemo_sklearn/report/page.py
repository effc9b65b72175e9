"""The report as HTML."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import ceil, floor, inf, isnan, log10, sqrt
from operator import add
from typing import Any, NamedTuple

import jinja2
import numpy as np

from nemo_sklearn._native import VERSION
from nemo_sklearn.filters.rules import Between
from nemo_sklearn.report.histogram import Histogram, multiples, round_step


def render(report: Any, framed: bool) -> str:
    """The page for a `Report`; if `framed`, for an iframe's ``srcdoc``."""
    return _template().render(report=report, framed=framed, version=VERSION)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nemo_sklearn.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "chart": _Chart,
        "figure": _figure,
        "in_words": _in_words,
        "percent_of": _percent_of,
    }
    return environment.get_template("page.html")


class _Bar(NamedTuple):
    """Places are percentages of the chart."""

    left: float
    width: float
    height: float
    scores: str
    passed: int
    rejected: int


@dataclass(frozen=True)
class _Chart:
    histogram: Histogram

    def place(self, scores: Any) -> Any:
        """How far across the chart a score is, or each of several, in percent."""
        scaled: Any = np.log1p if self.histogram.scale == "log" else np.asarray
        start, end = scaled(self.histogram.edges[[0, -1]])
        return (100 * (scaled(scores) - start) / (end - start)).round(2).tolist()

    def bars(self) -> list[_Bar]:
        passed, rejected = self.histogram.passed.tolist(), self.histogram.rejected.tolist()
        totals = list(map(add, passed, rejected))
        most = max(totals)
        return [
            _Bar(
                left=left,
                width=round(right - left, 2),
                # Rejected documents are often a thin tail, which a linear scale would hide.
                height=round(max(100 * sqrt(totals[at] / most), 2), 1),
                scores=self._scores(at),
                passed=passed[at],
                rejected=rejected[at],
            )
            for at, (left, right) in enumerate(pairwise(self.place(self.histogram.edges)))
            if totals[at]
        ]

    def ticks(self) -> list[tuple[float, str]]:
        start, end = self.histogram.edges[[0, -1]]
        if self.histogram.scale == "log":
            decades = floor(log10(end))
            ticks = np.append(0, 10.0 ** np.arange(1, decades + 1, decades // 6 + 1))
        else:
            step = round_step(max((end - start) / 6, float(self.histogram.scale == "whole")))
            ticks = multiples(step, floor(start / step), ceil(end / step))
        ticks = ticks[(start <= ticks) & (ticks <= end)]
        return list(zip(self.place(ticks), map(_figure, ticks.tolist()), strict=True))

    def _scores(self, at: int) -> str:
        edges, (below, above) = self.histogram.edges, self.histogram.spills
        start, end = edges[at : at + 2].tolist()
        if self.histogram.scale == "whole":
            start = end = start + 0.5
        if below and at == 0:
            return f"up to {_figure(end)}"
        if above and at == len(edges) - 2:
            return f"{_figure(start)} or more"
        return _figure(start) if start == end else f"{_figure(start)} to {_figure(end)}"


def _figure(number: float, unlike: tuple[float, ...] = ()) -> str:
    """`number` in few digits, but enough to tell it from each of `unlike`."""
    if isnan(number):
        return "none"
    if 100 <= abs(number) < 1e15 and number == round(number):
        return f"{number:,.0f}"
    if not unlike:
        return f"{number:,.4g}"
    texts = (f"{number:,.{digits}g}" for digits in range(4, 18))
    return next(text for text in texts if float(text.replace(",", "")) not in {*unlike} - {number})


def _percent_of(part: int, whole: int) -> str:
    """Never 0% for some, nor 100% for less than all."""
    if part in (0, whole):
        return "100%" if part else "0%"
    percent = 100 * part / whole
    return "<0.1%" if percent < 0.1 else ">99.9%" if 99.9 < percent < 100 else f"{percent:.1f}%"


def _in_words(rule: Between) -> str:
    low, high = _figure(rule.low), _figure(rule.high)
    if rule.low == rule.high:
        return f"not {low}" if rule.outside else low
    if rule.low == -inf:
        return f"above {high}" if rule.outside else f"at most {high}"
    if rule.high == inf:
        return f"below {low}" if rule.outside else f"at least {low}"
    return f"below {low} or above {high}" if rule.outside else f"from {low} to {high}"
