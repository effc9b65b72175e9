"""Follow documents through a pipeline one step at a time, recording what each step does."""

import itertools
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from nemo_sklearn._native import Texts
from nemo_sklearn.pipelines import import_modules
from nemo_sklearn.plan.run import Plan
from parity.corpus import Document
from parity.divergences import DIVERGENCES
from parity.outcomes import CannotCompare, Raised, plain
from parity.pipeline.recipe import Pair, Recipe
from parity.reference import Reference, stages
from parity.reference.child import Installation
from parity.reference.stages import Row

_SCORE = "\0score"
"""A field for a score that the pipeline does not store."""
_CONTEXT = 30
# The workers are threads, and a user's own class need not be thread-safe.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Table:
    """Some documents, with their fields as they are at some step. It is a plan's `Fields`."""

    documents: Sequence[Document]
    columns: Mapping[str, list[Any]]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Table":
        return cls(documents, {n: [d.fields[n] for d in documents] for n in documents[0].fields})

    def __len__(self) -> int:
        return len(self.documents)

    def texts(self, field: str) -> Texts:
        return Texts(self.values(field))

    def values(self, field: str) -> list[Any]:
        return self.columns.get(field) or [None] * len(self)

    def only(self, rows: Sequence[int]) -> "Table":
        columns = {name: [column[row] for row in rows] for name, column in self.columns.items()}
        return Table([self.documents[row] for row in rows], columns)


class Done(NamedTuple):
    """What a step did to a table."""

    rows: list[Row]
    written: dict[str, list[Any]]


Runner = Callable[[Pair, Table], Done]


@dataclass
class Trace:
    """What happened to each document, by its row."""

    columns: dict[str, list[Any]]
    """The fields after the last step."""
    inputs: dict[str, dict[int, Any]] = field(default_factory=dict)
    """For each step, what it read."""
    steps: dict[str, dict[int, Row]] = field(default_factory=dict)
    stopped_at: dict[int, str] = field(default_factory=dict)
    """The step that rejected the document, or raised an error."""

    def error(self, row: int) -> Raised | None:
        """The error that stopped the document, if one did."""
        value = self.steps[self.stopped_at[row]][row].value if row in self.stopped_at else None
        return value if isinstance(value, Raised) else None


def trace(pairs: Iterable[Pair], run: Runner, table: Table, rejected_too: bool = False) -> Trace:
    """Run the steps in order. With `rejected_too`, a document goes on after it is rejected."""
    found = Trace({name: list(column) for name, column in table.columns.items()})
    for pair in pairs:
        rows = [row for row in range(len(table)) if rejected_too or row not in found.stopped_at]
        reached = Table(table.documents, found.columns).only(rows)
        done = run(pair, reached) if rows else Done([], {})
        found.inputs[pair.name] = dict(zip(rows, reached.values(pair.step.field), strict=True))
        found.steps[pair.name] = dict(zip(rows, done.rows, strict=True))
        for name, values in done.written.items():
            column = found.columns.setdefault(name, [None] * len(table))
            for row, value in zip(rows, values, strict=True):
                column[row] = column[row] if isinstance(value, Raised) else value
        for row, result in found.steps[pair.name].items():
            if not result.keep:
                found.stopped_at.setdefault(row, pair.name)
    return found


class Ours:
    """Runs one step at a time on our executor."""

    def __init__(self, recipe: Recipe) -> None:
        self._plans = {}
        for pair in recipe.pairs:
            step = pair.step
            # A user's own score may be of a type that no field can hold.
            if step.kind == "ScoreFilter" and pair.stage and not pair.stage.module:
                step = replace(step, output_field=step.output_field or _SCORE)
            self._plans[pair.name] = recipe.plan.with_steps([step])

    def __call__(self, pair: Pair, table: Table) -> Done:
        kept, written = run_plan(self._plans[pair.name], table)
        shown = written.pop(_SCORE, None) or written.get(written_field(pair) or _SCORE)
        return Done(list(map(Row, shown or itertools.repeat(None), kept)), written)


class Nemo:
    """Runs one step at a time on NeMo's stages. Our executor stands in for a step that it lacks."""

    def __init__(self, reference: Reference, recipe: Recipe, title: str, ours: Ours) -> None:
        self.reference = reference
        self._ours = ours
        wanted = [pair.stage for pair in recipe.pairs if pair.stage]
        imports = partial(import_modules, recipe.imports) if recipe.imports else list
        self.wait_until_ready = reference.start(stages.prepare, wanted, imports, title)

    def __call__(self, pair: Pair, table: Table) -> Done:
        if not pair.stage:
            return self._ours(pair, table)
        # The seed depends on the documents, not on which process is given them.
        seed = table.documents[0].line
        rows = self.reference.call(stages.run, pair.name, table.values(pair.step.field), seed)
        name = written_field(pair)
        return Done(rows, {name: [row.value for row in rows]} if name else {})


def written_field(pair: Pair) -> str | None:
    """The field in which a step leaves its score or changed text, if it does."""
    return pair.step.output_field or (None if pair.step.is_filter else pair.step.field)


def run_plan(plan: Plan, table: Table) -> tuple[list[bool], dict[str, list[Any]]]:
    """Which documents our executor keeps, and the fields that it writes."""
    try:
        with _ONE_AT_A_TIME:
            outcome = plan.run(table)
    except Exception as error:
        row = getattr(error, "row", None)
        where = f" on the document {table.documents[row].id}" if isinstance(row, int) else ""
        names = ", ".join(step.name for step in plan.steps)
        raise CannotCompare(f"{names} failed{where}: {type(error).__name__}: {error}") from None
    written = {name: list(map(plain, column.tolist())) for name, column in outcome.added.items()}
    written |= {name: texts.to_list() for name, texts in outcome.modified.items()}
    return outcome.kept.tolist(), written


def obstacle(pair: Pair, nemo: Installation, reference: Reference, releases_only: bool) -> str:
    """Why this NeMo cannot run or be compared on a step, or an empty string if it can."""
    if not pair.stage or pair.stage.module or pair.stage.kind == "Filter":
        return ""
    kind = pair.stage.subject.kind
    preventing = (d for d in DIVERGENCES if d.prevents and (d.up_to or not releases_only))
    return next((d.cause for d in preventing if d.applies(kind, nemo, reference)), "")


@dataclass
class Answered:
    """Detects a step that NeMo cannot run at all, which must not count as agreement."""

    steps: set[str] = field(default_factory=set)
    errors: dict[str, Raised] = field(default_factory=dict)

    def add(self, found: Trace) -> None:
        for name, rows in found.steps.items():
            for row, result in rows.items():
                if not isinstance(result.value, Raised):
                    self.steps.add(name)
                    break
                if str(found.inputs[name][row] or "").strip():
                    self.errors.setdefault(name, result.value)

    def require(self, title: str) -> None:
        for name, error in self.errors.items():
            if name not in self.steps:
                raise CannotCompare(f"in NeMo {title}, {name} raised on every document: {error}")


def contrast(one: Row | None, other: Row | None, decides: bool) -> tuple[str, str]:
    """Two results of a step in a few words. A text is shown from where it starts to differ."""
    values = [getattr(each, "value", None) for each in (one, other)]
    texts = [value for value in values if isinstance(value, str)]
    shared = os.path.commonprefix(texts) if len(texts) == 2 else ""  # noqa: RUF071
    start = max(len(shared) - _CONTEXT, 0)

    def described(result: Row | None) -> str:
        if result is None:
            return "not reached"
        value = result.value
        if isinstance(value, Raised):
            return f"raises {value}"
        if isinstance(value, str):
            end = start + 3 * _CONTEXT
            value = "…" * bool(start) + value[start:end] + "…" * (len(value) > end)
        words = [repr(value)[:200]] if value is not None or not decides else []
        return ", ".join([*words, "passes" if result.keep else "rejected"] if decides else words)

    return described(one), described(other)
