"""Actions, run over the fields of a batch."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.pipelines.actions import Action, Kind
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.stages import KEPT
from nemo_sklearn.plan.steps import MISSING_TEXT, Step
from nemo_sklearn.text.hash_order import HashKey
from nemo_sklearn.text.operators import Settings, each_row

Column: TypeAlias = "np.ma.MaskedArray[Any, Any]"


class Fields(Protocol):
    """A batch of records, read a field at a time."""

    def __len__(self) -> int: ...

    def texts(self, field: str) -> Texts:
        """A text field: null where it is absent or null."""

    def values(self, field: str) -> list[Any]:
        """Any field, as Python values: `None` where it is absent or null."""


@dataclass(frozen=True)
class Outcome:
    """What a program made of a batch. Every array has a row a record, rejected or not."""

    rejected_by: NDArray[np.int32]
    """An index into `Program.reasons`, or `KEPT`."""
    added: dict[str, Column]
    """The new fields, masked where they are null."""
    modified: dict[str, Texts]
    """The records' own fields that went through modifiers. Only the kept rows are complete."""

    @property
    def kept(self) -> NDArray[np.bool_]:
        kept: NDArray[np.bool_] = self.rejected_by == KEPT
        return kept


class Program:
    """Named actions, checked and ready to run. Threads may share one.

    Neighbours on one field run as one `Plan`. A filter rejects a null text, while a modifier
    passes it on and a score of it is null. With `score_rejected`, a rejected row is still scored
    by the filters that follow.
    """

    def __init__(
        self,
        actions: Sequence[Action],
        hash_key: HashKey = (0, 0),
        threads: int | None = None,
        score_rejected: bool = False,
    ) -> None:
        self.actions = tuple(actions)
        self.reasons = [*(action.step.name for action in actions if action.rejects), MISSING_TEXT]
        self.inputs: list[str] = []
        """The fields that are read from the records."""
        self.added: dict[str, type] = {}
        """The fields that are added, with their types."""
        for action in actions:
            self._declare(action)
        changed = (action.source for action in actions if action.target and not action.adds)
        self.modified = [field for field in dict.fromkeys(changed) if field not in self.added]
        """The records' own fields that are changed."""
        self._settings = Settings(hash_key, threads=threads)
        self._score_rejected = score_rejected
        self._runs = [(run, self._plan(run)) for run in _runs(actions)]

    @classmethod
    def from_steps(
        cls,
        steps: Sequence[Step],
        text_field: str = "text",
        *,
        scores: bool = False,
        reject: bool = True,
        hash_key: HashKey = (0, 0),
        threads: int | None = None,
    ) -> Self:
        """Named steps on one field. With `scores`, each filter adds a field of its own name.

        Without `reject`, the scores are added and every row is kept.
        """
        kind: Kind = "ScoreFilter" if reject else "Score"
        actions = [
            Action(kind, step, text_field, step.name if scores or not reject else None)
            if step.is_filter
            else Action("Modify", step, text_field, text_field)
            for step in steps
        ]
        return cls(actions, hash_key, threads, score_rejected=scores)

    def __reduce__(self) -> tuple[Any, ...]:
        settings = self._settings
        return Program, (self.actions, settings.hash_key, settings.threads, self._score_rejected)

    def run(self, fields: Fields) -> Outcome:
        """Apply every action, in order, to the rows that have come through to it."""
        batch = _Batch(fields, self.reasons, self._score_rejected)
        for run, plan in self._runs:
            first = run[0]
            if plan is None:
                batch.keep_values(first, first.source)
            elif not first.adds:
                batch.select(run, plan)
            elif first.kind == "Modify":
                batch.add(first, _strings(plan.select(batch.texts(first.source)).texts.to_list()))
            elif _value_type(first) is str:
                batch.score_strings(first, self._settings)
            else:
                batch.evaluate(run, plan)
        return Outcome(
            batch.rejected_by,
            {field: batch.added[field] for field in self.added},
            {field: batch.read[field] for field in self.modified},
        )

    def _declare(self, action: Action) -> None:
        if action.source not in self.added and action.source not in self.inputs:
            self.inputs.append(action.source)
        if action.kind != "Filter" and self.added.get(action.source, str) is not str:
            raise ValueError(
                f"{action.step.name} reads text from {action.source!r}, which holds a score"
            )
        if action.target is not None and action.adds:
            self.added[action.target] = _value_type(action)

    def _plan(self, run: Sequence[Action]) -> Plan | None:
        if run[0].kind == "Filter":
            with suppress(FileNotFoundError):  # judging a stored score takes no model
                run[0].step.operator.check()
            return None
        steps = [action.step for action in run]
        return Plan(steps, self._settings.hash_key, threads=self._settings.threads)


class _Batch:
    """The fields of one batch, part of the way through a program."""

    def __init__(self, fields: Fields, reasons: list[str], score_rejected: bool) -> None:
        self.rejected_by = np.full(len(fields), KEPT, dtype=np.int32)
        self.added: dict[str, Column] = {}
        self.read: dict[str, Texts] = {}
        self._fields = fields
        self._reasons = {reason: index for index, reason in enumerate(reasons)}
        self._score_rejected = score_rejected

    def texts(self, field: str) -> Texts:
        if field not in self.read:
            added = field in self.added
            self.read[field] = Texts(self._values(field)) if added else self._fields.texts(field)
        kept = self.rejected_by == KEPT
        return (
            self.read[field] if self._score_rejected or kept.all() else self.read[field].only(kept)
        )

    def add(self, action: Action, column: Column) -> None:
        if action.target is not None:
            self.added[action.target] = column
            self.read.pop(action.target, None)

    def select(self, run: Sequence[Action], plan: Plan) -> None:
        field = run[0].source
        selection = plan.select(self.texts(field))
        if plan.names:
            # `KEPT` is -1, and so picks the last entry.
            reasons = np.array([*(self._reasons[name] for name in plan.reasons), KEPT], np.int32)
            self._reject(~selection.kept, reasons[selection.rejected_by])
        if plan.modifies:
            self.read[field] = selection.texts
            if field in self.added:
                self.added[field] = _strings(selection.texts.to_list())

    def evaluate(self, run: Sequence[Action], plan: Plan) -> None:
        texts = self.texts(run[0].source)
        evaluation = plan.evaluate(texts)
        if any(action.rejects for action in run):
            self._reject(~texts.present(), self._reasons[MISSING_TEXT])
        for action, scores, keeps in zip(
            run, evaluation.scores.T, evaluation.decisions.T, strict=True
        ):
            null = np.isnan(scores)
            self.add(action, np.ma.array(np.where(null, 0, scores), _value_type(action), mask=null))
            if action.rejects:
                self._reject(~keeps, self._reasons[action.step.name])

    def score_strings(self, action: Action, settings: Settings) -> None:
        texts = self.texts(action.source)
        self.add(action, _strings(action.step.operator.score_strings(texts, settings)))
        if action.rejects and action.target is not None:
            self._reject(~texts.present(), self._reasons[MISSING_TEXT])
            self.keep_values(action, action.target)

    def keep_values(self, action: Action, field: str) -> None:
        step = action.step
        # A null or NaN score is rejected, inverted or not, as it is in a plan.
        scores = [
            score if kept and score == score else None
            for score, kept in zip(self._values(field), self.rejected_by == KEPT, strict=True)
        ]
        try:
            keeps = each_row(
                lambda score: step.operator.keep_document(score) != step.invert, scores
            )
        except (TypeError, ValueError) as error:
            error.add_note(f"{step.name} cannot judge the value of the field {field!r}")
            raise
        self._reject(~np.array(keeps, dtype=bool), self._reasons[step.name])

    def _values(self, field: str) -> list[Any]:
        if field in self.added:
            return list(self.added[field].tolist())
        return self.read[field].to_list() if field in self.read else self._fields.values(field)

    def _reject(self, rows: NDArray[np.bool_], reason: int | NDArray[np.int32]) -> None:
        np.copyto(self.rejected_by, reason, where=rows & (self.rejected_by == KEPT))


def _runs(actions: Sequence[Action]) -> Iterator[list[Action]]:
    """The neighbours that can share a plan.

    Scores that are stored stand apart from those that only decide, which cost less.
    """

    def shares(action: Action) -> object:
        if action.kind != "Filter" and not action.adds:
            return action.source, "decides"
        # Only a native score is cheap enough to take of rows that a neighbour rejects.
        if action.kind != "Filter" and isinstance(action.step.operator, NativeFilter):
            return action.source, "stored"
        return object()

    return (list(run) for _, run in groupby(actions, shares))


def _value_type(action: Action) -> type:
    """The type that NeMo gives what `action` writes."""
    operator = action.step.operator
    return str if action.kind == "Modify" else getattr(operator, "score_type", float)


def _strings(values: list[str | None]) -> Column:
    column: Column = np.ma.array(values, object, mask=[value is None for value in values])
    return column
