"""NeMo's stage objects, as steps. Whoever passes one has imported NeMo."""

from typing import Any

from nemo_sklearn.pipelines.stages import STAGES
from nemo_sklearn.plan.steps import Step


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


def stage_steps(stage: Any) -> list[Step]:
    """The steps of one of NeMo's stages."""
    make = STAGES[type(stage).__name__]
    return [step for arguments in stage_arguments(stage) for step in make(*arguments)]
