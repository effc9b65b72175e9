"""A list of steps, run over a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.plan.stages import (
    KEPT,
    Decisions,
    ModifierStage,
    Scores,
    build_stages,
    first_false,
)
from nemo_sklearn.plan.steps import MISSING_TEXT, Step
from nemo_sklearn.text.hash_order import HashKey
from nemo_sklearn.text.operators import Operator, Settings


@dataclass(frozen=True)
class Selection:
    """Which rows a plan keeps."""

    rejected_by: NDArray[np.int32]
    """For each row, an index into `Plan.reasons`, or `KEPT`."""
    texts: Texts
    """A row a document. The kept ones have been through the plan's modifiers."""

    @property
    def kept(self) -> NDArray[np.bool_]:
        kept: NDArray[np.bool_] = self.rejected_by == KEPT
        return kept


@dataclass(frozen=True)
class Evaluation(Selection):
    """What every filter makes of every row, as if none had been rejected before it."""

    scores: Scores
    decisions: Decisions


class Plan:
    """Named steps, checked and ready to run. Threads may share one."""

    def __init__(
        self,
        steps: Sequence[Step],
        hash_key: HashKey = (0, 0),
        errors: Literal["skip", "raise"] = "skip",
        threads: int | None = None,
    ) -> None:
        if errors not in ("skip", "raise"):
            raise ValueError(f'errors must be "skip" or "raise", not {errors!r}')
        if threads is not None and (not isinstance(threads, Integral) or threads < 1):
            raise ValueError(f"threads must be at least 1, or None, not {threads!r}")
        for step in steps:
            _prepare(step.operator)
        self.steps = tuple(steps)
        self.names = [step.name for step in steps if step.is_filter]
        """The filters' names: the columns of the scores."""
        self.reasons = [*self.names, MISSING_TEXT]
        self.modifies = len(self.names) < len(steps)
        self.threads = threads
        self._options = (hash_key, errors, threads)
        self._strict = errors == "raise"
        self._stages = list(build_stages(steps, Settings(hash_key, self._strict, threads)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self.steps, *self._options)

    def with_steps(self, steps: Sequence[Step]) -> "Plan":
        """A plan that runs other steps in the same way."""
        return Plan(steps, *self._options)

    def scores(self, texts: Texts) -> Scores:
        """A row a document, a column a filter."""
        self._admit(texts)
        blocks = []
        for stage in self._stages:
            if isinstance(stage, ModifierStage):
                texts = stage.modify(texts)
            else:
                blocks.append(stage.scores(texts))
        return blocks[0] if len(blocks) == 1 else np.hstack([np.empty((len(texts), 0)), *blocks])

    def select(self, texts: Texts) -> Selection:
        """Run the cascade. A step sees only the rows that have come through to it."""
        self._admit(texts)
        rejected_by = self._missing(texts)
        column = 0
        for stage in self._stages:
            if isinstance(stage, ModifierStage):
                texts = stage.modify(texts)
                continue
            first = stage.first_rejecting(texts)
            np.copyto(rejected_by, first + column, where=(rejected_by == KEPT) & (first != KEPT))
            column += len(stage.steps)
            if stage is not self._stages[-1]:
                texts = texts.only(rejected_by == KEPT)
        return Selection(rejected_by, texts)

    def evaluate(self, texts: Texts) -> Evaluation:
        """Run every step on every row. The selection is that of `select`."""
        self._admit(texts)
        rejected_by = self._missing(texts)
        scores = np.empty((len(texts), len(self.names)))
        decisions = np.empty(scores.shape, dtype=bool)
        column = 0
        for stage in self._stages:
            if isinstance(stage, ModifierStage):
                texts = stage.modify(texts)
                continue
            block = slice(column, column := column + len(stage.steps))
            scores[:, block], decisions[:, block] = stage.judge(texts)
        if self.names:
            np.copyto(rejected_by, first_false(decisions), where=rejected_by == KEPT)
        return Evaluation(rejected_by, texts, scores, decisions)

    def _admit(self, texts: Texts) -> None:
        if self._strict:
            texts.require_text(surrogates=True)

    def _missing(self, texts: Texts) -> NDArray[np.int32]:
        return np.where(texts.present(), np.int32(KEPT), np.int32(len(self.names)))


def _prepare(operator: Any) -> None:
    if isinstance(operator, Operator):
        operator.check()
    # NeMo's stages call these before the first document, and a user's filter may count on it.
    for hook in ("model_check_or_download", "load_model", "load_tokenizer"):
        if hasattr(operator, hook):
            getattr(operator, hook)()
