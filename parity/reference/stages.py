"""Run the steps of a pipeline through the `process` method of NeMo's own stages, without Ray.

This runs in NeMo's process. A stage reads one field, so it is sent that field's values alone.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from typing import Any

from parity.outcomes import CannotCompare, Raised, Subject, attempt, loaded
from parity.reference import loader
from parity.reference.child import sendable

_TEXT = f"{loader.PACKAGE}.stages.text"


@dataclass(frozen=True)
class Stage:
    """One filter or modifier in one of NeMo's four text stages."""

    name: str
    kind: str
    """``Score``, ``Filter``, ``ScoreFilter`` or ``Modify``."""
    subject: Subject
    invert: bool = False
    stores: bool = False
    """Whether it writes its score, or its changed text, to a field other than its input."""
    module: str | None = None
    """The module of a user's own class."""


@dataclass(frozen=True)
class Row:
    """A step's result for one record."""

    value: Any = None
    """The score or the changed text, or the error that was raised."""
    keep: bool = True


_runners: dict[str, Callable[[Sequence[Any]], list[Row]]] = {}


def prepare(stages: Sequence[Stage], import_modules: Callable[[], object], title: str) -> None:
    """Build the stages, and load their models."""
    if isinstance(failure := attempt(import_modules), Raised):
        raise CannotCompare(f"with NeMo {title}, a module of --import fails: {failure}")
    for stage in stages:
        if not stage.module and stage.subject.kind not in loader.modules():
            runner = Raised(f"it has no class {stage.subject.kind}")
        else:
            runner = attempt(_runner, stage)
        if isinstance(runner, Raised):
            problem = f"NeMo {title} cannot load the step {stage.name}: {runner}"
            if runner.type == "ModuleNotFoundError":
                problem += ". Install that library in the environment that runs this command."
            raise CannotCompare(problem)
        _runners[stage.name] = runner


def run(name: str, inputs: Sequence[Any], seed: int) -> list[Row]:
    """Run a prepared stage. Two processes that are given one `seed` make the same random draws."""
    import_module("numpy").random.seed(seed)
    # One error ends NeMo's whole batch, so each null or blank value gets a batch of its own.
    blanks = dict.fromkeys(value for value in inputs if _is_blank(value))
    apart = {value: _isolating(name, [value])[0] for value in blanks}
    others = [value for value in inputs if not _is_blank(value)]
    rows = iter(_isolating(name, others) if others else ())
    return [apart[value] if _is_blank(value) else next(rows) for value in inputs]


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _isolating(name: str, inputs: Sequence[Any]) -> list[Row]:
    """Halve a batch that raises an error until the records that cause it are isolated."""
    rows = attempt(_runners[name], inputs)
    if not isinstance(rows, Raised):
        return list(rows)
    if len(inputs) == 1:
        return [Row(rows, keep=False)]
    half = len(inputs) // 2
    return _isolating(name, inputs[:half]) + _isolating(name, inputs[half:])


def _runner(stage: Stage) -> Callable[[Sequence[Any]], list[Row]]:
    if stage.module:
        kind: Any = reduce(getattr, stage.subject.kind.split("."), sys.modules[stage.module])
    else:
        kind = loader.load(stage.subject.kind)
    operator = stage.subject.construct(kind)
    return _Methods(stage, operator) if _is_dask() else _Process(stage, operator)


def _is_dask() -> bool:
    """Whether this is NeMo 0.9, whose stages are Dask modules."""
    return not any(module.startswith(_TEXT) for module in loader.modules().values())


class _Process:
    """One of NeMo's stages. The operator's results are recorded, since a stage may discard them."""

    def __init__(self, stage: Stage, operator: Any) -> None:
        self._recorded: list[Any] = []
        modifies = stage.kind == "Modify"
        method = "modify_document" if modifies else "score_document"
        original = getattr(operator, method)

        def recording(text: Any) -> Any:
            self._recorded.append(value := original(text))
            return value

        vars(operator)[method] = recording
        # The stages need their own base class and a name, and our executor needs neither.
        if not hasattr(type(operator), "name"):
            vars(operator).setdefault("name", stage.name)
        _nemo_class("DocumentModifier" if modifies else "DocumentFilter").register(type(operator))
        output = "output" if stage.stores else None
        options: dict[str, Any] = {
            "Score": {"text_field": "input", "score_field": output},
            "Filter": {"filter_field": "input", "invert": stage.invert},
            "ScoreFilter": {"text_field": "input", "score_field": output, "invert": stage.invert},
            "Modify": {"input_fields": "input", "output_fields": output},
        }
        # An option that is not in use is left to NeMo's default, so that a changed default shows.
        given = {name: value for name, value in options[stage.kind].items() if value}
        self._written = output or ("input" if modifies else None)
        self._nemo = _nemo_class(stage.kind)(operator, **given)
        self._nemo.setup()
        self._batch = import_module(f"{loader.PACKAGE}.tasks").DocumentBatch
        needs_id = "task_id" in inspect.signature(self._batch).parameters
        self._batch_options = {"dataset_name": "parity"} | ({"task_id": "0"} if needs_id else {})
        import_module("loguru").logger.remove()

    def __call__(self, inputs: Sequence[Any]) -> list[Row]:
        pandas = import_module("pandas")
        column = pandas.Series(inputs, dtype=object)
        frame = pandas.DataFrame({"row": range(len(inputs)), "input": column})
        self._recorded.clear()
        result = self._nemo.process(self._batch(data=frame, **self._batch_options)).to_pandas()
        is_complete = len(self._recorded) == len(inputs)
        values = list(self._recorded) if is_complete else [None] * len(inputs)
        kept = result["row"].tolist()
        if self._written:
            for row, value in zip(kept, result[self._written].tolist(), strict=True):
                # pandas turns a batch's ints into floats if one other score is a float.
                values[row] = values[row] if _is_equal_number(values[row], value) else value
        if self._written != "input":
            for row, text in zip(kept, result["input"].tolist(), strict=True):
                if isinstance(inputs[row], str) and text != inputs[row]:
                    values[row] = f"the stage changed its input to {text!r}"
        rows = set(kept)
        return [Row(sendable(value), row in rows) for row, value in enumerate(values)]


class _Methods:
    """The operator's own methods, for NeMo 0.9."""

    def __init__(self, stage: Stage, operator: Any) -> None:
        self._stage = stage
        self._operator = operator if stage.kind == "Filter" else loaded(operator)

    def __call__(self, inputs: Sequence[Any]) -> list[Row]:
        return list(map(self._row, inputs))

    def _row(self, value: Any) -> Row:
        stage, operator = self._stage, self._operator
        if stage.kind == "Modify":
            return Row(sendable(operator.modify_document(value)))
        if stage.kind == "Filter":
            return Row(None, bool(operator.keep_document(value)) != stage.invert)
        score = operator.score_document(value)
        keep = stage.kind == "Score" or bool(operator.keep_document(score)) != stage.invert
        return Row(sendable(score), keep)


def _nemo_class(name: str) -> Any:
    return getattr(import_module(loader.definitions()[name].module), name)


def _is_equal_number(one: Any, other: Any) -> bool:
    return isinstance(one, int | float) and isinstance(other, int | float) and one == other
