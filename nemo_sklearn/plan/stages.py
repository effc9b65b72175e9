"""How a step runs: fused with its native neighbours, a batch at a time, or row by row in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from math import nan
from typing import Any, Final, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn import _native
from nemo_sklearn._native import Texts
from nemo_sklearn.errors import InputError, quoted
from nemo_sklearn.filters.base import BatchFilter, Columns, NativeFilter
from nemo_sklearn.modifiers.base import BatchModifier
from nemo_sklearn.plan.batch import KEPT, Batch, Mask, strings
from nemo_sklearn.plan.layout import Place
from nemo_sklearn.plan.routes import NO_ROUTE
from nemo_sklearn.text.hash_order import set_order
from nemo_sklearn.text.operators import Settings, each_row, runs_stock

Scores = NDArray[np.float64]

_KINDS: Final = {
    str: "a string",
    list: "an array",
    dict: "an object",
    bool: "a boolean",
    int: "a number",
    float: "a number",
}


class Stage(Protocol):
    """One or more steps, ready to run."""

    def run(self, batch: Batch) -> None: ...


class Verdict(NamedTuple):
    """What a stage's filters make of a batch, with one row per record and one column per filter."""

    scores: Scores
    keeps: Mask | None
    """The filters' own decisions, before `invert`; `None` if decisions are not wanted."""
    scored: Mask | None = None
    """Where there is a score; by default wherever it is not NaN."""
    columns: Callable[[], Columns] = dict
    """Computes the columns of a stage that has one filter."""


class Result(NamedTuple):
    """An entry of `Batch.results`."""

    places: Sequence[Place]
    route: Mask | None
    verdict: Verdict
    passes: Mask | None


class _Filters(ABC):
    """Filters on one field that run together."""

    def __init__(
        self, places: Sequence[Place], settings: Settings, reasons: Mapping[str, int]
    ) -> None:
        self._places = places
        self._step = places[0].step
        self._settings = settings
        self._reasons = np.array([reasons.get(place.name, KEPT) for place in places], np.int32)
        self._inverts = np.array([place.step.invert for place in places])
        self._outputs = [(place.outputs, place.outputs and place.columns) for place in places]
        self._adds = any(outputs for outputs, _ in self._outputs)
        self._rejects = self._step.rejects
        self._needs_text = self._rejects and self._step.reads_text

    @abstractmethod
    def judge(self, batch: Batch, exact: bool) -> Verdict:
        """Score and judge the rows. Unless `exact`, only the decisions will be read."""

    def run(self, batch: Batch) -> None:
        wanted = batch.wanted
        if wanted.decisions and self._needs_text:
            batch.require_text(self._step.field)
        if wanted.scores or (wanted.fields and self._adds):
            self._record(batch, self.judge(batch, exact=True))
        elif self._wants_decisions(batch):
            self.decide(batch)

    def decide(self, batch: Batch) -> None:
        """Reject rows, by the cheapest way."""
        self._apply(batch, self.judge(batch, exact=False))

    def _record(self, batch: Batch, verdict: Verdict) -> None:
        """Put all that is wanted of `verdict` into the batch."""
        passes = self._apply(batch, verdict)
        if batch.wanted.scores:
            batch.results.append(Result(self._places, batch.route, verdict, passes))
        if batch.wanted.fields and self._adds:
            self._add(batch, verdict)

    def _apply(self, batch: Batch, verdict: Verdict) -> Mask | None:
        """Reject the rows that fail, and return which pass each filter."""
        if verdict.keeps is None or not self._wants_decisions(batch):
            return None
        # The keep rule: a row with no score is rejected, whether or not the filter is inverted.
        passes: Mask = _scored(verdict) & (verdict.keeps != self._inverts)
        batch.reject(np.any(~passes, axis=1), self._reasons[passes.argmin(axis=1)])
        return passes

    def _add(self, batch: Batch, verdict: Verdict) -> None:
        nulls, columns = ~_scored(verdict), verdict.columns()
        for position, (outputs, kinds) in enumerate(self._outputs):
            for suffix, field in outputs.items():
                null = nulls[:, position]
                values = columns[suffix] if suffix in columns else verdict.scores[:, position]
                if kinds[suffix] is int:
                    values = np.where(null, 0, values).astype(np.int64)
                batch.add(field, np.ma.array(values, mask=null))

    def _wants_decisions(self, batch: Batch) -> bool:
        return batch.wanted.decisions and self._rejects


class Fused(_Filters):
    """Native filters, which share one pass over each document."""

    def __init__(
        self, places: Sequence[Place], settings: Settings, reasons: Mapping[str, int]
    ) -> None:
        super().__init__(places, settings, reasons)
        steps = [place.step for place in places]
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
        return self._plan.scores(texts, self._settings.threads)

    def judge(self, batch: Batch, exact: bool) -> Verdict:
        scores = self.scores(batch.texts(self._step.field))
        if not self._wants_decisions(batch):
            return Verdict(scores, None)
        keeps = [rule.keeps(column) for rule, column in zip(self._rules, scores.T, strict=True)]
        return Verdict(scores, np.column_stack(keeps))

    def decide(self, batch: Batch) -> None:
        first = self._plan.first_rejecting(batch.texts(self._step.field), self._settings.threads)
        batch.reject(first != KEPT, self._reasons.take(first))


class _Batched(_Filters):
    """One of our filters that scores a whole batch."""

    def judge(self, batch: Batch, exact: bool) -> Verdict:
        operator = self._step.operator
        is_stock = runs_stock(operator, "keep_document")
        settings = self._settings if exact or not is_stock else self._settings._replace(exact=False)
        scores, keeps, columns = operator.judge_batch(batch.texts(self._step.field), settings)
        if not is_stock and self._wants_decisions(batch):
            scored = ~np.isnan(scores)
            values = columns().get("", np.where(scored, scores, 0)).tolist()
            keeps = _keeps(batch, operator, list(map(operator.score_type, values)), scored)
        return Verdict(scores[:, None], keeps[:, None], None, columns)


class _RowByRow(_Filters):
    """A user's own filter. Whatever it returns is a score, NaN included, as it is in NeMo."""

    def judge(self, batch: Batch, exact: bool) -> Verdict:
        values, scored = self._score(batch)
        keeps = None
        if self._wants_decisions(batch):
            keeps = self._decide(batch, values, scored)[:, None]
        numbers = each_row(_number if batch.wanted.decisions else self._feature, values)
        return Verdict(
            np.array(numbers, dtype=np.float64)[:, None],
            keeps,
            scored[:, None],
            lambda: {"": np.fromiter(values, object, len(values))},
        )

    def _score(self, batch: Batch) -> tuple[list[Any], Mask]:
        score = self._step.operator.score_document
        # The tuple tells a score of `None` from no score.
        boxes = batch.each(lambda text: (score(text),), batch.texts(self._step.field).to_list())
        scored = np.array([box is not None for box in boxes], dtype=bool)
        return [box and box[0] for box in boxes], scored

    def _decide(self, batch: Batch, values: list[Any], scored: Mask) -> Mask:
        return _keeps(batch, self._step.operator, values, scored)

    def _feature(self, score: Any) -> float:
        if not hasattr(score, "__float__"):
            kind = type(score).__name__
            raise TypeError(f"{self._step.name} scored a {kind}; a column needs a number")
        return float(score)


class _OnValues(_RowByRow):
    """A filter that judges a value of the record, such as a score that an earlier step stored."""

    def _score(self, batch: Batch) -> tuple[list[Any], Mask]:
        values, scored = batch.values(self._step.field)
        if isinstance(self._step.operator, BatchFilter):  # whose NaN stands for no score
            scored &= np.array([value == value for value in values], dtype=bool)
        return [value if has else None for value, has in zip(values, scored, strict=True)], scored

    def _feature(self, score: Any) -> float:
        return _number(score)

    def _decide(self, batch: Batch, values: list[Any], scored: Mask) -> Mask:
        try:
            return super()._decide(batch, values, scored)
        except (TypeError, ValueError) as error:
            step = self._step
            error.add_note(f"{step.name} cannot judge the value of the field {step.field!r}")
            raise


class _OursOnValues(_OnValues):
    """One of our filters that judges a value. One of the wrong type is the record's fault."""

    def judge(self, batch: Batch, exact: bool) -> Verdict:
        values, scored = self._score(batch)
        scores, keeps = np.full(len(batch), nan), np.zeros(len(batch), dtype=bool)
        keep = self._step.operator.keep_document
        for row in np.flatnonzero(scored).tolist():
            try:
                keeps[row], scores[row] = keep(values[row]), _number(values[row])
            except (TypeError, ValueError):
                scored[row] = False
                batch.refuse(row, self._fault(values[row]))
        return Verdict(scores[:, None], keeps[:, None], scored[:, None])

    def _fault(self, value: Any) -> str:
        place = self._places[0]
        kind = _KINDS.get(type(value), f"of the type {type(value).__name__}")
        wanted = "a number" if place.value_type is float else f"a score of {place.name}"
        return f"the field {quoted([self._step.field])} is {kind}, not {wanted}"


class _Router(_Filters):
    """A router, and the stages of each of its routes."""

    def __init__(
        self, places: Sequence[Place], settings: Settings, reasons: Mapping[str, int]
    ) -> None:
        super().__init__(places, settings, reasons)
        self._routes = {
            f"{places[0].name}.{name}": list(build_stages(inner, settings, reasons))
            for name, inner in places[0].routes.items()
        }

    def judge(self, batch: Batch, exact: bool) -> Verdict:
        # The score of a row is the position of its route.
        texts = batch.texts(self._step.field)
        routes, columns = self._step.operator.route_batch(texts, self._settings)
        scores = np.where(texts.present(), routes, nan)[:, None]
        return Verdict(scores, scores != NO_ROUTE, None, columns)

    def run(self, batch: Batch) -> None:
        if batch.wanted.decisions and self._needs_text:
            batch.require_text(self._step.field)
        verdict = self.judge(batch, exact=True)
        self._record(batch, verdict)
        for position, (name, stages) in enumerate(self._routes.items()):
            if (rows := verdict.scores[:, 0] == position).any():
                with batch.on_route(name, rows):
                    for stage in stages:
                        stage.run(batch)


class _Modifier:
    """One modifier."""

    def __init__(self, place: Place, settings: Settings) -> None:
        self._name, self._step, self._output = place.name, place.step, place.outputs.get("")
        self._settings = settings

    def run(self, batch: Batch) -> None:
        operator, before = self._step.operator, batch.texts(self._step.field)
        if isinstance(operator, BatchModifier) and runs_stock(operator, "modify_document"):
            after = operator.modify_batch(before, self._settings)
        else:
            after = before.replace(batch.each(self._modify_one, before.to_list()))
        if batch.wanted.changes:
            batch.changed[self._name] = int(np.count_nonzero(after.differs(before) & batch.alive()))
        if self._output is None:
            batch.change(self._step.field, after)
        else:
            batch.add(self._output, strings(after))

    def _modify_one(self, text: str) -> str | None:
        changed = self._step.operator.modify_document(text)
        if not isinstance(changed, str):
            raise InputError(f"{self._name} returned a {type(changed).__name__}, not a str")
        return None if changed == text else changed


def build_stages(
    places: Sequence[Place], settings: Settings, reasons: Mapping[str, int]
) -> Iterator[Stage]:
    """The stages that run `places`, in order. `reasons` numbers those that can reject."""
    for key, group in groupby(places, _fusion_key):
        if key is not None:
            yield Fused(list(group), settings, reasons)
            continue
        for place in group:
            if not place.step.is_filter:
                yield _Modifier(place, settings)
            elif place.routes:
                yield _Router([place], settings, reasons)
            elif place.value_type:
                yield _OursOnValues([place], settings, reasons)
            elif not place.step.reads_text:
                yield _OnValues([place], settings, reasons)
            elif place.is_batched:
                yield _Batched([place], settings, reasons)
            else:
                yield _RowByRow([place], settings, reasons)


def _fusion_key(place: Place) -> object:
    """What native neighbours must share to run as one stage; `None` for a step that runs alone."""
    step = place.step
    if (
        isinstance(step.operator, NativeFilter)
        and step.reads_text
        and all(runs_stock(step.operator, name) for name in ("score_document", "keep_document"))
    ):
        # Filters that only decide stand apart from those that store a score, as they cost less.
        return step.field, step.stage, step.output_field is None
    return None


def _scored(verdict: Verdict) -> Mask:
    return ~np.isnan(verdict.scores) if verdict.scored is None else verdict.scored


def _keeps(batch: Batch, operator: Any, scores: Sequence[Any], scored: Mask) -> Mask:
    """The operator's own `keep_document` for each row that is `scored`."""
    boxes = [(score,) if has else None for score, has in zip(scores, scored.tolist(), strict=True)]
    return np.array(batch.each(lambda box: bool(operator.keep_document(*box)), boxes), dtype=bool)


def _number(score: Any) -> float:
    """A score for a chart or a threshold. A label or a list has none."""
    # NumPy's strings and arrays have `__float__` too.
    if hasattr(score, "__float__") and not isinstance(score, str) and not getattr(score, "ndim", 0):
        with suppress(TypeError, ValueError, OverflowError):
            return float(score)
    return nan
