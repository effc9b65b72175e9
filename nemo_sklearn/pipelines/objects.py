"""NeMo's stage objects, as actions and steps. Whoever passes one has imported NeMo."""

from collections.abc import Iterable
from typing import Any

from nemo_sklearn.pipelines.actions import STAGES, Action, column_steps


def stage_kind(item: object) -> str | None:
    """Which of NeMo's four text stages `item` is. A subclass may do anything, so it is none."""
    kind = type(item)
    is_stage = kind.__module__.startswith("nemo_curator.stages.text.") and kind.__name__ in STAGES
    return kind.__name__ if is_stage else None


def stage_arguments(stage: Any) -> list[tuple[Any, ...]]:
    """For each operator of a stage, the arguments of a stage that holds it alone."""
    match stage_kind(stage):
        case "Score":
            lists = [stage.score_fn, stage.score_field, stage.text_field]
        case "Filter":
            lists = [stage.filter_fn, stage.filter_field, stage.invert]
        case "ScoreFilter":
            lists = [stage.filter_obj, stage.text_field, stage.score_field, stage.invert]
        case _:
            inputs = [[fields] for fields in stage._input_fields]
            lists = [stage.modifier_fn, inputs, stage._output_fields]
    return list(zip(*lists, strict=True))


def expand_stages(items: Iterable[Any]) -> list[Any]:
    """`items`, with its steps in place of each of NeMo's stages. They must all read one field."""
    expanded: list[Any] = []
    actions: list[Action] = []
    for item in items:
        if kind := stage_kind(item):
            own = [action for each in stage_arguments(item) for action in STAGES[kind](*each)]
            actions += own
            expanded += (action.step for action in own)
        else:
            expanded.append(item)
    column_steps(actions)
    return expanded
