"""The steps that NeMo's four text stages stand for.

The functions in `STAGES` have the parameters of NeMo's classes, so they serve for a stage in a
pipeline file and for a stage object alike.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Final

from nemo_sklearn.plan.steps import Step


def _score(score_fn: Any, score_field: Any, text_field: Any = "text") -> list[Step]:
    steps = _steps(score_fn, "score_fn", "score_document")
    fields = _each(text_field, steps, "text_field", str)
    outputs = _each(score_field, steps, "score_field", str, shared=False)
    return _on_fields(steps, fields, outputs, "Score")


def _filter(filter_fn: Any, filter_field: Any, invert: Any = False) -> list[Step]:
    steps = _steps(filter_fn, "filter_fn", "keep_document", invert)
    fields = _each(filter_field, steps, "filter_field", str)
    return _on_fields(steps, fields, [None] * len(steps), "Filter")


def _score_filter(
    filter_obj: Any, text_field: Any = "text", score_field: Any = None, invert: Any = False
) -> list[Step]:
    steps = _steps(filter_obj, "filter_obj", "score_document", invert)
    fields = _each(text_field, steps, "text_field", str)
    outputs = _each(score_field, steps, "score_field", str | None, shared=score_field is None)
    return _on_fields(steps, fields, outputs)


def _modify(modifier_fn: Any, input_fields: Any = "text", output_fields: Any = None) -> list[Step]:
    steps = _steps(modifier_fn, "modifier_fn", "modify_document")
    fields = _each(input_fields, steps, "input_fields", str)
    outputs = _each(output_fields, steps, "output_fields", str | None)
    outputs = [None if new == old else new for old, new in zip(fields, outputs, strict=True)]
    return _on_fields(steps, fields, outputs)


def _routing(router: Any, text_field: Any = "text", score_field: Any = None) -> list[Step]:
    return _score_filter(router, text_field, score_field)


STAGES: Final[Mapping[str, Callable[..., list[Step]]]] = {
    "Score": _score,
    "Filter": _filter,
    "ScoreFilter": _score_filter,
    "Modify": _modify,
    "RoutingStage": _routing,  # ours, in `nemo_sklearn.nemo`
}


def _on_fields(
    steps: Sequence[Step], fields: Sequence[str], outputs: Sequence[str | None], stage: Any = None
) -> list[Step]:
    return [
        replace(step, field=field, output_field=output, stage=stage)
        for step, field, output in zip(steps, fields, outputs, strict=True)
    ]


def _steps(value: Any, parameter: str, method: str, invert: Any = False) -> list[Step]:
    operators = value if isinstance(value, list) else [value]
    if not operators or not all(hasattr(operator, method) for operator in operators):
        kind = "modifier" if method == "modify_document" else "filter"
        raise TypeError(f"{parameter} must be a {kind} or a list of them, not {value!r}")
    inverts = _each(invert, operators, "invert", bool)
    return [Step(operator, invert=flag) for operator, flag in zip(operators, inverts, strict=True)]


def _each(
    value: Any, steps: Sequence[Any], parameter: str, kind: Any, shared: bool = True
) -> list[Any]:
    """One value per step. If it may be `shared`, a single value stands for all."""
    values = value if isinstance(value, list) else [value]
    values = [each[0] if isinstance(each, list) and len(each) == 1 else each for each in values]
    if not all(isinstance(each, kind) for each in values):
        expected = "true or false" if kind is bool else "the name of one field"
        raise TypeError(f"{parameter} must be {expected}, or a list of such, not {value!r}")
    if shared and len(values) == 1:
        return values * len(steps)
    if len(values) != len(steps):
        raise ValueError(f"{parameter} must list {len(steps)} values, not {value!r}")
    return values
