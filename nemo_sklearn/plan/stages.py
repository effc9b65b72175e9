"""How a step runs: fused with its native neighbours, by batches, or in a user's Python."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import isnan
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn import _native
from nemo_sklearn._native import Texts
from nemo_sklearn.errors import InputError
from nemo_sklearn.filters.base import BatchFilter, NativeFilter
from nemo_sklearn.modifiers.base import BatchModifier
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.hash_order import set_order
from nemo_sklearn.text.operators import Settings, each_row, runs_stock

KEPT: Final = -1

Scores = NDArray[np.float64]
Decisions = NDArray[np.bool_]


class FilterStage(ABC):
    """Filters that run together. Results have a row a document and a column a filter."""

    def __init__(self, steps: Sequence[Step], settings: Settings) -> None:
        self.steps = steps
        self.settings = settings

    @abstractmethod
    def scores(self, texts: Texts) -> Scores: ...

    @abstractmethod
    def judge(self, texts: Texts) -> tuple[Scores, Decisions]: ...

    def first_rejecting(self, texts: Texts) -> NDArray[np.int32]:
        """The column that first rejects each row, or `KEPT`."""
        return first_false(self.judge(texts)[1])

    def _decisions(self, scores: Scores, keeps: Decisions) -> Decisions:
        decisions: Decisions = (keeps != [step.invert for step in self.steps]) & ~np.isnan(scores)
        return decisions


class _Fused(FilterStage):
    def __init__(self, steps: Sequence[Step], settings: Settings) -> None:
        super().__init__(steps, settings)
        self._rules = [step.operator.rule() for step in steps]
        self._plan = _native.Plan(
            [step.operator.kernel() for step in steps],
            set_order(settings.hash_key),
            settings.strict,
            [
                (rule.low, rule.high, rule.outside != step.invert)
                for rule, step in zip(self._rules, steps, strict=True)
            ],
        )

    def scores(self, texts: Texts) -> Scores:
        return self._plan.scores(texts, self.settings.threads)

    def judge(self, texts: Texts) -> tuple[Scores, Decisions]:
        scores = self.scores(texts)
        keeps = [rule.keeps(column) for rule, column in zip(self._rules, scores.T, strict=True)]
        return scores, self._decisions(scores, np.column_stack(keeps))

    def first_rejecting(self, texts: Texts) -> NDArray[np.int32]:
        return self._plan.first_rejecting(texts, self.settings.threads)


class _Batched(FilterStage):
    def scores(self, texts: Texts) -> Scores:
        scores: Scores = self.steps[0].operator.score_batch(texts, self.settings)
        return scores[:, None]

    def judge(self, texts: Texts) -> tuple[Scores, Decisions]:
        scores, keeps = self.steps[0].operator.judge_batch(texts, self.settings)
        return scores[:, None], self._decisions(scores[:, None], keeps[:, None])


class _UsersDecision(_Batched):
    """One of our filters, with a user's `keep_document`."""

    def judge(self, texts: Texts) -> tuple[Scores, Decisions]:
        own, scores = self.steps[0].operator, self.scores(texts)
        if (kind := own.score_type) is str:
            values = own.score_strings(texts, self.settings)
        else:
            values = [None if isnan(score) else kind(score) for score in scores[:, 0].tolist()]
        keeps = np.array(each_row(lambda value: bool(own.keep_document(value)), values), bool)
        return scores, self._decisions(scores, keeps[:, None])


class _UsersFilter(FilterStage):
    def scores(self, texts: Texts) -> Scores:
        return self._numbers(self._boxed_scores(texts))

    def judge(self, texts: Texts) -> tuple[Scores, Decisions]:
        boxes = self._boxed_scores(texts)
        return self._numbers(boxes), self._keeps(boxes)

    def first_rejecting(self, texts: Texts) -> NDArray[np.int32]:
        # Here a score need not be a number.
        return first_false(self._keeps(self._boxed_scores(texts)))

    def _boxed_scores(self, texts: Texts) -> list[tuple[Any] | None]:
        """Each score in a tuple, which tells a score of `None` from no score."""
        own = self.steps[0].operator
        return each_row(lambda text: (own.score_document(text),), texts.to_list())

    def _keeps(self, boxes: list[tuple[Any] | None]) -> Decisions:
        step = self.steps[0]
        keeps = each_row(lambda box: bool(step.operator.keep_document(*box)) != step.invert, boxes)
        return np.array(keeps, dtype=bool)[:, None]

    def _numbers(self, boxes: list[tuple[Any] | None]) -> Scores:
        def number(box: tuple[Any]) -> float | None:
            if box[0] is not None and not hasattr(box[0], "__float__"):
                kind = type(box[0]).__name__
                raise TypeError(f"{self.steps[0].name} scored a {kind}; a column needs a number")
            return None if box[0] is None else float(box[0])

        return np.array(each_row(number, boxes), dtype=np.float64)[:, None]


class ModifierStage:
    """One modifier."""

    def __init__(self, step: Step, settings: Settings) -> None:
        self.step = step
        self.settings = settings

    def modify(self, texts: Texts) -> Texts:
        own = self.step.operator
        if isinstance(own, BatchModifier) and runs_stock(own, "modify_document"):
            return own.modify_batch(texts, self.settings)
        return texts.replace(each_row(self._modify_one, texts.to_list()))

    def _modify_one(self, text: str) -> str | None:
        changed = self.step.operator.modify_document(text)
        if not isinstance(changed, str):
            raise InputError(f"{self.step.name} gave a {type(changed).__name__}, not a str")
        return None if changed == text else changed


def build_stages(
    steps: Sequence[Step], settings: Settings
) -> Iterator[FilterStage | ModifierStage]:
    """The stages that run `steps`, in order."""
    for fused, run in groupby(steps, lambda step: _runs_as(step, NativeFilter)):
        if fused:
            yield _Fused(list(run), settings)
            continue
        for step in run:
            if not step.is_filter:
                yield ModifierStage(step, settings)
            elif _runs_as(step, BatchFilter):
                yield _Batched([step], settings)
            elif _runs_as(step, BatchFilter, ["score_document"]):
                yield _UsersDecision([step], settings)
            else:
                yield _UsersFilter([step], settings)


def first_false(decisions: Decisions) -> NDArray[np.int32]:
    """The first false column of each row, or `KEPT`."""
    return np.where(decisions.all(axis=1), KEPT, decisions.argmin(axis=1)).astype(np.int32)


def _runs_as(
    step: Step, kind: type, methods: Sequence[str] = ("score_document", "keep_document")
) -> bool:
    return isinstance(step.operator, kind) and all(runs_stock(step.operator, m) for m in methods)
