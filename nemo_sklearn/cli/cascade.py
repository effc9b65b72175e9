"""The actions that ``--config``, ``--set``, ``--text-field`` and ``--scores`` ask for."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nemo_sklearn.corpus.failures import UsageError
from nemo_sklearn.pipelines import Action, read_actions
from nemo_sklearn.plan.steps import resolve_steps, step_params, with_params


def configured_actions(
    config: str, assignments: Sequence[tuple[str, str]], text_field: str | None
) -> list[Action]:
    """A preset's actions or a pipeline file's, which keeps its own fields unless told another."""
    if config.lower().endswith((".yaml", ".yml")):
        actions = read_actions(config)
    else:
        actions = [Action("ScoreFilter", step, "text") for step in resolve_steps(config)]
    steps = [action.step for action in actions]
    if assignments:
        present = step_params(steps)
        keys = ((key.replace(".", "__"), text) for key, text in assignments)
        steps = with_params(steps, {key: _value(key, text, present) for key, text in keys})
    actions = [replace(action, step=step) for action, step in zip(actions, steps, strict=True)]
    return actions if text_field is None else _reading(actions, text_field)


def scoring(actions: Sequence[Action], reject: bool) -> list[Action]:
    """The actions, with each score stored: under its filter's name, unless it has a field."""
    return [
        replace(
            action,
            kind=action.kind if reject else "Score",
            target=action.target or action.step.name,
        )
        if action.kind == "ScoreFilter"
        else action
        for action in actions
        if reject or action.kind != "Filter"
    ]


def _value(key: str, text: str, present: dict[str, Any]) -> Any:
    """Text stays text for a parameter that holds text; else it is read as JSON if it can be."""
    now = present.get(key)
    if key == "lang" or isinstance(now, str):
        return text
    words = {"true": True, "false": False, "null": None, "none": None}
    value: Any = words.get(text.lower(), text)
    for read in (int, float, json.loads):
        try:
            value = read(text)
            break
        except ValueError:
            continue
    if isinstance(now, bool) and not isinstance(value, bool):
        raise UsageError(f"--set {key.replace('__', '.')} needs true or false, not {text!r}")
    if type(now) in (int, float) and (type(value) not in (int, float) or value != value):
        raise UsageError(f"--set {key.replace('__', '.')} needs a number, not {text!r}")
    return value


def _reading(actions: Sequence[Action], field: str) -> list[Action]:
    added = {action.target for action in actions if action.adds}
    read = {action.source for action in actions if action.kind != "Filter"} - added
    if len(read) > 1:
        raise UsageError(
            f"--text-field cannot stand for the several fields that the pipeline reads: "
            f"{', '.join(sorted(read))}"
        )
    return [
        replace(
            action,
            source=field,
            target=field if action.target and not action.adds else action.target,
        )
        if action.source in read
        else action
        for action in actions
    ]
