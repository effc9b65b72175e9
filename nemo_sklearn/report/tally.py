"""What one filter does to a corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn import filters
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.filters.rules import Between
from nemo_sklearn.plan.layout import Place
from nemo_sklearn.plan.run import Evaluation
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.report.examples import SEARCHED_CHARS, Example, Picks, lots
from nemo_sklearn.report.histogram import Distribution, Histogram
from nemo_sklearn.text.operators import Settings

_BY_PARAGRAPH = (
    filters.BoilerPlateStringFilter,
    filters.RepeatedParagraphsFilter,
    filters.RepeatedParagraphsByCharFilter,
)
_EXAMPLES = 3


@dataclass(frozen=True)
class Amount:
    """A number of documents, and the size of their text in UTF-8."""

    documents: int = 0
    bytes: int = 0

    @classmethod
    def of(cls, sizes: NDArray[np.int64]) -> Self:
        """The documents that have these sizes."""
        return cls(len(sizes), int(sizes.sum()))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.documents + other.documents, self.bytes + other.bytes)

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.documents - other.documents, self.bytes - other.bytes)


@dataclass
class RouteTally:
    """The documents that take one route, and those of them that are kept."""

    total: Amount = Amount()
    kept: Amount = Amount()


@dataclass
class Batch:
    """One batch, and what every filter's tally reads from it."""

    evaluation: Evaluation
    valid: NDArray[np.bool_]
    sizes: NDArray[np.int64]
    numbers: NDArray[np.int64]
    """Each row's place in the corpus."""
    id_of: Callable[[int], Any]
    threads: int | None

    @cached_property
    def rejections(self) -> NDArray[np.intp]:
        """How many filters reject each row."""
        counts: NDArray[np.intp] = np.count_nonzero(~self.evaluation.decisions, axis=1)
        return counts

    @cached_property
    def lots(self) -> NDArray[np.float64]:
        return lots(self.numbers)


class FilterTally:
    """What one filter does to a corpus. Null documents are not counted.

    Attributes
    ----------
    documents : int
        The documents that it applies to: all of them, or those on its route.
    first : Amount
        What it rejects of the documents that reach it: its step in the funnel.
    rejects : Amount
        What it rejects of all documents.
    alone : Amount
        What it rejects and no other filter does: what removing it would bring back.
    unscored : int
        The documents with no number for a score, such as blank ones.
    rule : Between or None
        The scores that pass, inversion included; `None` for a filter with no threshold.
    parameters : dict
        Its numeric parameters and its language: what there is to tune.
    exceptions : int
        The decisions that `rule` does not explain, as when a filter also wants a language.
    single_paragraphs : int
        For a filter that works on paragraphs, the documents that have no blank line.
    """

    def __init__(self, place: Place, reasons: Sequence[str], quoted: str | None) -> None:
        self._step = step = place.step
        self.name, self.inverted = place.name, bool(step.invert)
        self.route = ".".join(place.path[:-1])
        self.can_reject = place.is_reason
        self._reason = reasons.index(place.name) if place.is_reason else len(reasons)
        self._quoted = quoted
        self.description = (type(step.operator).__doc__ or "").strip().partition("\n")[0]
        self.rule = _rule(step)
        self.parameters = _tunable(step)
        self.first = self.rejects = self.alone = Amount()
        self.documents = self.unscored = self.exceptions = self.single_paragraphs = 0
        self._distribution = Distribution()
        self._nearest = {passes: Picks(_EXAMPLES - 1) for passes in (False, True)}
        self._drawn = {passes: Picks(_EXAMPLES) for passes in (False, True)}

    def add(self, batch: Batch, column: int) -> None:
        """Count one batch, in which this filter has `column`."""
        evaluation, fields = batch.evaluation, batch.evaluation.fields
        rows = batch.valid & evaluation.applies[:, column]
        if not rows.any():
            return
        if (texts := fields.get(self._step.field)) is not None and self._step.reads_text:
            rows &= texts.present()
        scores = np.ascontiguousarray(evaluation.scores[:, column])
        passes = evaluation.decisions[:, column] & rows
        rejects, scored = ~passes & rows, ~np.isnan(scores) & rows
        self.documents += int(np.count_nonzero(rows))
        is_first = evaluation.selection.rejected_by == self._reason
        self.first += Amount.of(batch.sizes[batch.valid & is_first])
        self.rejects += Amount.of(batch.sizes[rejects])
        self.alone += Amount.of(batch.sizes[rejects & (batch.rejections == 1)])
        self.unscored += int(np.count_nonzero(rows & ~scored))
        self._distribution.add(scores[scored], passes[scored])
        if texts is not None and isinstance(self._step.operator, _BY_PARAGRAPH):
            blank_line = filters.SubstringFilter("\n\n", "any")
            found = blank_line.score_batch(texts, Settings(threads=batch.threads))
            self.single_paragraphs += int(np.count_nonzero(rows & (found == 0)))

        def example(row: int) -> Example:
            others = int(batch.rejections[row]) - int(rejects[row])
            # After the modifiers, so that what they redact stays out of the page.
            text = (fields[self._quoted][row] if self._quoted in fields else None) or ""
            number, score = int(batch.numbers[row]), float(scores[row])
            operator = self._step.operator if self._step.reads_text else None
            return Example(number, score, others, batch.id_of(row), text[:SEARCHED_CHARS], operator)

        sides = {False: rejects, True: passes}
        for side, chosen in sides.items():
            self._drawn[side].offer(batch.lots, chosen, example)
        if self.rule:
            explained = scored & (self.rule.keeps(scores) == passes)
            self.exceptions += int(np.count_nonzero(scored & ~explained))
            distances = np.min([abs(scores - limit) for limit in self.thresholds], axis=0)
            for side, chosen in sides.items():
                self._nearest[side].offer(distances, chosen & explained, example)

    @property
    def thresholds(self) -> list[float]:
        """The finite ends of `rule`."""
        return sorted(filter(isfinite, {self.rule.low, self.rule.high})) if self.rule else []

    def histogram(self) -> Histogram | None:
        """The scores in bins for drawing; `None` if no document has a score."""
        return self._distribution.histogram(self.rule)

    def examples(self, passes: bool) -> list[Example]:
        """Documents on one side: those nearest to a threshold, then some drawn at random."""
        nearest = self._nearest[passes].examples()
        shown = {example.row for example in nearest}
        drawn = [each for each in self._drawn[passes].examples() if each.row not in shown]
        return [*(replace(each, nearest=True) for each in nearest), *drawn][:_EXAMPLES]


def _tunable(step: Step) -> dict[str, Any]:
    # Other values may be paths or credentials, which a page that is passed around must not hold.
    given = step.operator.get_params() if isinstance(step.operator, BatchFilter) else {}
    return {
        name: value
        for name, value in given.items()
        if (isinstance(value, Real) and not isinstance(value, bool))
        or (name in ("lang", "target_language") and value)
    }


def _rule(step: Step) -> Between | None:
    has_rule = isinstance(step.operator, BatchFilter) and step.rejects
    rule = step.operator.rule() if has_rule else Between()
    if not (isfinite(rule.low) or isfinite(rule.high)):
        return None
    return Between(float(rule.low), float(rule.high), rule.outside != step.invert)
