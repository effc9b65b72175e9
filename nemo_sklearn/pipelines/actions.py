"""What NeMo's four text stages do, as a flat list of actions on fields.

The functions in `STAGES` have the parameters of NeMo's classes, so they serve for a stage in a
pipeline file and for a stage object alike.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final, Literal

from nemo_sklearn.filters import FastTextQualityFilter
from nemo_sklearn.plan.steps import MISSING_TEXT, Step, resolve_steps

Kind = Literal["Score", "Filter", "ScoreFilter", "Modify"]


@dataclass(frozen=True)
class Action:
    """One filter or modifier, applied to one field as NeMo's stage `kind` applies it."""

    kind: Kind
    step: Step
    source: str
    """The field that is read: a score for ``Filter``, else text."""
    target: str | None = None
    """The field that takes the score or the changed text, if any does."""

    @property
    def rejects(self) -> bool:
        return self.kind in ("Filter", "ScoreFilter")

    @property
    def adds(self) -> bool:
        """Whether this writes anything but its own text back."""
        return self.target is not None and (self.kind, self.target) != ("Modify", self.source)


def _score(score_fn: Any, score_field: Any, text_field: Any = "text") -> list[Action]:
    steps = _steps(score_fn, "score_fn", "score_document")
    sources = _each(text_field, steps, "text_field", str)
    targets = _each(score_field, steps, "score_field", str, shared=False)
    return [Action("Score", *each) for each in zip(steps, sources, targets, strict=True)]


def _filter(filter_fn: Any, filter_field: Any, invert: Any = False) -> list[Action]:
    steps = _steps(filter_fn, "filter_fn", "keep_document", invert)
    if any(isinstance(step.operator, FastTextQualityFilter) for step in steps):
        raise ValueError(
            "FastTextQualityFilter derives its random draw from the text, which a Filter does not "
            "see. Use a ScoreFilter, with a score_field to keep the score."
        )
    sources = _each(filter_field, steps, "filter_field", str)
    return [Action("Filter", *each) for each in zip(steps, sources, strict=True)]


def _score_filter(
    filter_obj: Any, text_field: Any = "text", score_field: Any = None, invert: Any = False
) -> list[Action]:
    steps = _steps(filter_obj, "filter_obj", "score_document", invert)
    sources = _each(text_field, steps, "text_field", str)
    targets = _each(score_field, steps, "score_field", str | None, shared=score_field is None)
    return [Action("ScoreFilter", *each) for each in zip(steps, sources, targets, strict=True)]


def _modify(
    modifier_fn: Any, input_fields: Any = "text", output_fields: Any = None
) -> list[Action]:
    steps = _steps(modifier_fn, "modifier_fn", "modify_document")
    sources = _each(input_fields, steps, "input_fields", str)
    targets = _each(output_fields, steps, "output_fields", str | None)
    return [
        Action("Modify", step, source, source if target is None else target)
        for step, source, target in zip(steps, sources, targets, strict=True)
    ]


STAGES: Final[Mapping[str, Callable[..., list[Action]]]] = {
    "Score": _score,
    "Filter": _filter,
    "ScoreFilter": _score_filter,
    "Modify": _modify,
}


def named(actions: Sequence[Action]) -> list[Action]:
    """The actions, each with a name of its own. One that came with a usable name keeps it."""
    uses = Counter([MISSING_TEXT, *(action.step.name for action in actions)])
    # Names are seen as reasons, so a `Filter` gets the plain name before its `Score` does.
    order = sorted(range(len(actions)), key=lambda position: not actions[position].rejects)
    steps = resolve_steps(
        [
            step if uses[step.name] == 1 and "__" not in step.name else replace(step, name="")
            for step in (actions[position].step for position in order)
        ]
    )
    by_position = dict(zip(order, steps, strict=True))
    return [replace(action, step=by_position[place]) for place, action in enumerate(actions)]


def column_steps(actions: Iterable[Action]) -> list[Step]:
    """The steps that do to one column of text what `actions` do to their one field."""
    actions = list(actions)
    for action in actions:
        place = f"{action.kind}({type(action.step.operator).__name__})"
        if action.kind in ("Score", "Filter"):
            problem = f"{place} needs a field for the score: make it a ScoreFilter"
        elif action.source != actions[0].source:
            problem = f"{place} reads {action.source!r}, and the first stage {actions[0].source!r}"
        elif action.adds and (action.kind == "Modify" or action.target == action.source):
            problem = f"{place} writes to {action.target!r}"
        else:
            continue
        raise ValueError(
            f"only one column of text is worked on here, but {problem}. "
            "`nemo-sklearn run` and `accelerate` take any such stage."
        )
    return [action.step for action in actions]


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
    """A value a step. If it may be `shared`, one value stands for all."""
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
