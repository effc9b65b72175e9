"""A list of steps, run over a batch of records."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any, Final, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.modifiers.base import NativeModifier
from nemo_sklearn.plan.batch import KEPT, Batch, Column, Fields, Mask, OneField, Wanted
from nemo_sklearn.plan.layout import Place, feature_names, flattened, lay_out, record_fields
from nemo_sklearn.plan.stages import Fused, Scores, build_stages
from nemo_sklearn.plan.steps import MISSING_TEXT, Step
from nemo_sklearn.text.hash_order import HashKey
from nemo_sklearn.text.operators import Operator, Settings, check_threads, runs_stock

_MODIFYING: Final = Wanted(decisions=False)
_DTYPES: Final = {int: np.int64, float: np.float64, bool: np.bool_}


class Selection(NamedTuple):
    """Which documents a plan keeps. Every array has one item per document, rejected or not."""

    rejected_by: NDArray[np.int32]
    """An index into `Plan.reasons`, or `KEPT`."""
    texts: Texts
    """The plan's text field. The kept rows have been through the modifiers."""

    @property
    def kept(self) -> Mask:
        return np.equal(self.rejected_by, KEPT)


class Outcome(NamedTuple):
    """All that is needed to write the records of a batch, and to count them."""

    rejected_by: NDArray[np.int32]
    added: dict[str, Column]
    """The new fields, masked where they are null."""
    modified: dict[str, Texts]
    """The records' own fields that went through modifiers. Only the kept rows are complete."""
    changed: dict[str, int]
    """For each modifier, how many of the documents that reached it it changed."""
    routed: dict[str, Mask]
    """For each route, the records that took it."""

    @property
    def kept(self) -> Mask:
        return np.equal(self.rejected_by, KEPT)


class Evaluation(NamedTuple):
    """What each of `Plan.filters` makes of each record, as if none had been rejected before it."""

    selection: Selection
    scores: Scores
    decisions: Mask
    """True also where the filter does not apply."""
    applies: Mask
    """Whether the record is on the filter's route."""
    fields: dict[str, Texts]
    """The fields of text that were read or written, after the modifiers."""
    routed: dict[str, Mask]


class Plan:
    """Named steps, checked and ready to run. It is picklable, and threads may share one.

    `run` takes records with any fields. `select` and `scores` are the estimators' case of one
    field. A filter rejects a null text, while a modifier passes it on and a score of it is null.
    With `score_rejected`, `run` still adds the scores of the filters after the one that rejects.
    """

    def __init__(
        self,
        steps: Sequence[Step],
        hash_key: HashKey = (0, 0),
        errors: Literal["skip", "raise"] = "skip",
        threads: int | None = None,
        score_rejected: bool = False,
    ) -> None:
        if errors not in ("skip", "raise"):
            raise ValueError(f'errors must be "skip" or "raise", not {errors!r}')
        self.threads = check_threads(threads)
        self._options = (hash_key, errors, threads, score_rejected)
        self._strict = errors == "raise"
        self._top = top = lay_out(steps)
        self.steps = tuple(place.step for place in top)
        self.places = list(flattened(top))
        """Every step, those on routes included."""
        for place in self.places:
            _prepare(place.step)
        self.filters = [place for place in self.places if place.step.is_filter]
        """The columns of an `Evaluation`."""
        self.modifiers = [place.name for place in self.places if not place.step.is_filter]
        self.routes = [f"{place.name}.{name}" for place in self.places for name in place.routes]
        self.reasons = [*(place.name for place in self.places if place.is_reason), MISSING_TEXT]
        read = record_fields(top)
        self.inputs = list(read)
        """The fields that are read from the records."""
        self.text_fields = [field for field, is_text in read.items() if is_text]
        if both := {"text", *self.text_fields}.intersection(_number_fields(self.places)):
            raise ValueError(
                f"a step judges a number, but is given the text field {min(both)!r}. Name the "
                "number's field, with Step(..., field=...) or with filter_field in a Filter stage."
            )
        self.added = _added_fields(self.places)
        """The fields that are added, with their types; `object` for a user's own scores."""
        changed = {p.step.field for p in self.places if not p.step.is_filter and not p.outputs}
        self.modified = [field for field in read if field in changed and field not in self.added]
        """The records' own fields that are changed."""

        reads_added = any(place.step.field in self.added for place in self.places)
        self._selecting = Wanted(fields=reads_added)
        self._scoring = Wanted(decisions=False, fields=reads_added, scores=True)
        self._evaluating = Wanted(fields=reads_added, scores=True, rejected_rows=True)
        self._running = Wanted(fields=True, rejected_rows=score_rejected, changes=True)
        numbers = {reason: number for number, reason in enumerate(self.reasons)}
        self._stages = list(build_stages(top, Settings(hash_key, self._strict, threads), numbers))
        self.lone_modifier = _lone_modifier(self.steps)
        """The plan's only step, if that is a native modifier, which can do without a batch."""
        self._text_field = self.text_fields[0] if self.text_fields else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self.steps, *self._options)

    @cached_property
    def features(self) -> list[str]:
        """The columns of `scores`."""
        return feature_names(self._top)

    def with_steps(self, steps: Sequence[Step]) -> "Plan":
        """A plan that runs other steps in the same way."""
        return Plan(steps, *self._options)

    def run(self, fields: Fields, faults: dict[int, str] | None = None) -> Outcome:
        """Apply every step, in order, to the records that have come through to it.

        It is an error if a record brings one of our filters a value of the wrong type. If `faults`
        is given, it receives the row and the cause instead, and the record gets no score.
        """
        batch = self._through(fields, self._running, faults)
        return Outcome(
            batch.rejected_by,
            {name: _typed(batch, name, kind) for name, kind in self.added.items()},
            {name: batch.whole(name) for name in self.modified},
            {name: batch.changed.get(name, 0) for name in self.modifiers},
            self._routed(batch),
        )

    def select(self, texts: Texts) -> Selection:
        """Which documents are kept. A null never is."""
        batch = self._through(texts, self._selecting)
        return Selection(batch.rejected_by, self._texts(batch, texts))

    def modify(self, texts: Texts) -> Texts:
        """Every document as the modifiers leave it, as if no filter rejected any."""
        return self._texts(self._through(texts, _MODIFYING), texts)

    def scores(self, texts: Texts) -> Scores:
        """One row per document, and one column for each of `features`."""
        # Tracking and copying a batch would take longer than scoring one page or a light kernel.
        if len(self._stages) == 1 and isinstance(self._stages[0], Fused) and not self._strict:
            return self._stages[0].scores(texts)
        results = self._through(texts, self._scoring).results
        table = np.full((len(texts), len(self.features)), np.nan)
        for places, _, verdict, _ in results:
            columns = verdict.columns() if places[0].features.keys() - {""} else {}
            where = ~np.isnan(verdict.scores)
            for position, place in enumerate(places):
                for suffix, name in place.features.items():
                    values = columns[suffix] if suffix else verdict.scores[:, position]
                    np.copyto(table[:, self.features.index(name)], values, where=where[:, position])
        return table

    def evaluate(self, records: Texts | Fields, faults: dict[int, str] | None = None) -> Evaluation:
        """Run every step on every record of its route. The same records are kept as otherwise."""
        batch = self._through(records, self._evaluating, faults)
        shape = len(batch), len(self.filters)
        scores, decisions = np.full(shape, np.nan), np.ones(shape, dtype=bool)
        applies = np.zeros(shape, dtype=bool)
        for places, route, verdict, passes in batch.results:
            block = slice(first := self.filters.index(places[0]), first + len(places))
            applies[:, block] = True if route is None else route[:, None]
            scores[:, block] = np.nan if places[0].routes else verdict.scores
            if passes is not None:
                decisions[:, block] = passes | ~applies[:, block]
        added = [name for name in batch.added if self.added[name] is str]
        fields = {name: batch.whole(name) for name in added}
        fields |= {name: batch.whole(name) for name in self.text_fields if name not in batch.added}
        selection = Selection(batch.rejected_by, self._texts(batch, records))
        return Evaluation(selection, scores, decisions, applies, fields, self._routed(batch))

    def _through(
        self, records: Texts | Fields, wanted: Wanted, faults: dict[int, str] | None = None
    ) -> Batch:
        """The batch after every stage."""
        if isinstance(records, Texts):
            batch = Batch(OneField(records), wanted, len(self.reasons) - 1)
            if self._strict:
                records.require_text(surrogates=True)
            if wanted.decisions:
                batch.require_text(self._text_field or "text")
        else:
            batch = Batch(records, wanted, len(self.reasons) - 1, faults)
        for stage in self._stages:
            stage.run(batch)
        return batch

    def _texts(self, batch: Batch, records: Texts | Fields) -> Texts:
        if self._text_field is not None and self._text_field not in self.added:
            return batch.whole(self._text_field)
        return records if isinstance(records, Texts) else Texts([None] * len(batch))

    def _routed(self, batch: Batch) -> dict[str, Mask]:
        nowhere = np.zeros(len(batch), dtype=bool)
        return {name: batch.routed.get(name, nowhere) for name in self.routes}


def check_step(step: Step) -> None:
    """Raise if the parameters of a step's operator are wrong, or its model is missing."""
    if isinstance(step.operator, Operator):
        try:
            step.operator.check()
        except FileNotFoundError:
            if step.stage != "Filter":  # judging a stored score takes no model
                raise


def _prepare(step: Step) -> None:
    check_step(step)
    # NeMo's stages call these before the first document, and a user's filter may count on it.
    for hook in ("model_check_or_download", "load_model", "load_tokenizer"):
        if step.stage != "Filter" and hasattr(step.operator, hook):
            try:
                getattr(step.operator, hook)()
            except Exception as error:
                error.add_note(f"in {hook} of the step {step.name}")
                raise


def _lone_modifier(steps: Sequence[Step]) -> NativeModifier | None:
    match [step.operator for step in steps]:
        case [NativeModifier() as only] if runs_stock(only, "modify_document"):
            return only
    return None


def _number_fields(places: Sequence[Place]) -> Iterator[str]:
    """The fields of the records that one of our filters judges as a number."""
    added: set[str] = set()
    for place in places:
        if place.value_type is float and place.step.field not in added:
            yield place.step.field
        if place.step.output_field:
            added.update(place.outputs.values())


def _added_fields(places: Sequence[Place]) -> dict[str, type]:
    added: dict[str, type] = {}
    for place in places:
        step = place.step
        if step.reads_text and added.get(step.field, str) not in (str, object):
            raise ValueError(f"{place.name} reads text from {step.field!r}, which holds a score")
        for suffix, field in place.outputs.items():
            kind = place.columns[suffix]
            # On a route a step writes only some rows, so the field must hold both types.
            if len(place.path) > 1 and added.get(field, kind) is not kind:
                kind = float if {kind, added[field]} == {int, float} else object
            added[field] = kind
    return added


def _typed(batch: Batch, field: str, kind: type) -> Column:
    """An added field with its declared type. A user's own scores get the type that fits them."""
    # The field is absent if no record took the route that adds it.
    column = batch.added.get(field)
    if column is None:
        column = np.ma.array(np.zeros(len(batch), _DTYPES.get(kind, object)), mask=True)
    if kind is not object:
        declared: Column = np.ma.array(column, _DTYPES.get(kind, object))
        return declared
    values = [value.item() if isinstance(value, np.generic) else value for value in column.tolist()]
    null = np.array([v is None or (isinstance(v, float) and v != v) for v in values], dtype=bool)
    kinds = {type(value) for value, is_null in zip(values, null, strict=True) if not is_null}
    data = np.fromiter(values, object, len(values))
    if all(issubclass(each, Real) for each in kinds):
        with suppress(OverflowError):
            dtype = _DTYPES.get(kinds.pop(), np.float64) if len(kinds) == 1 else np.float64
            data = np.where(null, 0, data).astype(dtype)
    typed: Column = np.ma.array(data, mask=null)
    return typed
