"""A cascade's thresholds over fixed scores: what moving one of them would keep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.filters import CommonEnglishWordsFilter
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.plan.layout import Place, flattened, lay_out
from nemo_sklearn.plan.parameters import with_params
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.hash_order import HashKey
from nemo_sklearn.text.operators import runs_stock

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(eq=False)
class Threshold:
    """One end of one filter's rule. A lower end is negated, so that all are upper ends."""

    parameter: str
    column: int
    sign: int
    limit: float
    whole: bool
    """Whether the limit must be an integer."""
    values: Floats
    """The signed scores."""
    order: NDArray[np.intp]
    """The rows that have a finite score, by value."""

    @property
    def setting(self) -> float:
        """The limit as the filter takes it."""
        setting = self.sign * float(self.limit) + 0.0
        return int(setting) if self.whole and setting.is_integer() else setting

    def between(self, below: Floats, above: Floats) -> Floats:
        """Limits that admit `below` and not `above`: halfway, which does best on new documents."""
        middle = (below + above) / 2
        return np.floor(middle) if self.whole else np.where(middle < above, middle, below)


class Cascade:
    """Steps, scored once, whose thresholds can then be moved.

    A filter with no threshold parameter, such as a user's own, keeps its decisions.
    """

    def __init__(
        self,
        steps: Sequence[Step],
        texts: Texts,
        hash_key: HashKey,
        errors: Literal["skip", "raise"],
        threads: int | None,
    ) -> None:
        filters = [place for place in flattened(lay_out(steps)) if place.step.is_filter]
        ends = [list(_ends(place.step)) for place in filters]
        opened = {
            _key(place, param): value
            for place, own in zip(filters, ends, strict=True)
            for param, value in _opened(place.step, own).items()
        }
        evaluation = Plan(with_params(steps, opened), hash_key, errors, threads).evaluate(texts)
        self._admitted = evaluation.decisions.T
        """What each filter admits whatever its thresholds."""
        self._scored = ~np.isnan(evaluation.scores.T)
        self._elsewhere = ~evaluation.applies.T
        """The rows that take another route than the filter's."""
        self._flipped = [
            bool(own) and place.step.invert != place.step.operator.rule().outside
            for place, own in zip(filters, ends, strict=True)
        ]
        self.thresholds = [
            _threshold(place, column, param, sign, evaluation.scores[:, column])
            for column, place in enumerate(filters)
            for param, sign in ends[column]
        ]
        self._rejections = sum(
            (~self._keeps(column) for column in range(len(filters))), np.zeros(len(texts), int)
        )

    @property
    def kept(self) -> Mask:
        """The rows that the thresholds now keep."""
        kept: Mask = self._rejections == 0
        return kept

    def is_flipped(self, threshold: Threshold) -> bool:
        """Whether the filter keeps what is beyond this threshold."""
        return bool(self._flipped[threshold.column])

    def move(self, threshold: Threshold, limit: float) -> None:
        """Set a threshold."""
        self._rejections -= ~self._keeps(threshold.column)
        threshold.limit = limit
        self._rejections += ~self._keeps(threshold.column)

    def loosest(self, threshold: Threshold) -> float:
        """A limit at which `threshold` rejects next to nothing, no farther off than it need be."""
        if not threshold.order.size:
            return threshold.limit
        if not self.is_flipped(threshold):
            return max(threshold.limit, float(threshold.values[threshold.order[-1]]))
        # What is rejected lies between the ends, so two of them meet in the middle.
        is_paired = sum(each.column == threshold.column for each in self.thresholds) > 1
        return float(threshold.values[threshold.order[threshold.order.size // 2 * is_paired]])

    def options(self, threshold: Threshold, weights: Floats) -> tuple[Floats, Floats]:
        """A limit for each outcome that `threshold` can have, with the sums of kept `weights`."""
        column = threshold.column
        others_keep = self._rejections == ~self._keeps(column)
        at_stake = others_keep & self._inside(column, without=threshold)
        rows = threshold.order[at_stake[threshold.order]]
        if not rows.size:
            return np.empty(0), np.empty((0, weights.shape[1]))
        values = threshold.values[rows]
        cuts = np.flatnonzero(values[1:] > values[:-1])
        widest = max(threshold.limit, threshold.values[threshold.order[-1]])
        limits = np.append(threshold.between(values[cuts], values[cuts + 1]), widest)
        inside = np.cumsum(weights[rows], axis=0)[np.append(cuts, -1)]
        change = inside - weights[rows[values <= threshold.limit]].sum(axis=0)
        return limits, self.kept @ weights + (-change if self._flipped[column] else change)

    def _inside(self, column: int, without: Threshold | None = None) -> Mask:
        inside: Mask = self._admitted[column]
        for threshold in self.thresholds:
            if threshold.column == column and threshold is not without:
                inside = inside & (threshold.values <= threshold.limit)
        return inside

    def _keeps(self, column: int) -> Mask:
        inside = self._inside(column)
        keeps = ~inside & self._scored[column] if self._flipped[column] else inside
        return np.asarray(keeps | self._elsewhere[column])


def _ends(step: Step) -> Iterator[tuple[str, int]]:
    """The parameters that are ends of the filter's rule, with -1 for the lower and 1 the upper."""
    operator = step.operator
    # A subclass with a decision of its own does not go by the rule.
    if not (isinstance(operator, BatchFilter) and runs_stock(operator, "keep_document")):
        return
    if step.rejects and (step.reads_text or operator.score_type is not str):
        ends = zip(operator.thresholds, (-1, 1), strict=True)
        yield from ((name, sign) for name, sign in ends if name)


def _opened(step: Step, ends: list[tuple[str, int]]) -> dict[str, Any]:
    """The parameters under which every score passes the step's thresholds."""
    if not ends:
        return {}
    params: dict[str, Any] = {param: sign * inf for param, sign in ends}
    if isinstance(step.operator, CommonEnglishWordsFilter):
        params["stop_at_false"] = False  # or it would count only as far as the old threshold
    return params | {"invert": step.operator.rule().outside}


def _key(place: Place, param: str) -> str:
    return "__".join([*place.path, param])


def _threshold(place: Place, column: int, param: str, sign: int, scores: Floats) -> Threshold:
    setting = getattr(place.step.operator, param)
    values = sign * scores
    finite = np.flatnonzero(np.isfinite(values))
    whole = isinstance(setting, Integral) and not (values[finite] % 1).any()
    order = finite[np.argsort(values[finite], kind="stable")]
    return Threshold(_key(place, param), column, sign, sign * setting, whole, values, order)
