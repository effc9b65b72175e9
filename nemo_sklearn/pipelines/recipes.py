"""The steps that a user's recipe stands for, whether it comes from Python or from the command."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any

import nemo_sklearn
from nemo_sklearn.pipelines.config import Config, at, is_pipeline_file
from nemo_sklearn.pipelines.objects import stage_kind, stage_steps
from nemo_sklearn.pipelines.targets import import_modules
from nemo_sklearn.plan.parameters import step_params, with_params
from nemo_sklearn.plan.steps import Step, resolve_steps


def steps_of(spec: Any) -> list[Step]:
    """The named steps of a `FilterSelector`, or of anything that one takes.

    That is a preset, a pipeline file, a filter, a modifier, a fitted classifier, one of NeMo's own
    stages, or a list of these.
    """
    return resolve_steps(spec, _expanded)


def configured_steps(
    configs: Sequence[str], assignments: Iterable[tuple[str, str]] = (), imports: Iterable[str] = ()
) -> list[Step]:
    """The steps that the command's ``--config``, ``--set`` and ``--import`` ask for.

    An assignment to a key of a pipeline file is an override as in Hydra. Any other sets a
    parameter of a step, as ``word_count.min_words``, or leaves the step out.
    """
    import_modules(imports)
    assignments = list(assignments)
    used: set[str] = set()

    def expand(item: Any) -> list[Any]:
        if not (is_pipeline_file(item) and item in configs):
            return _expanded(item)
        from nemo_sklearn.pipelines.read import file_steps

        with at(item):
            config = Config(item, how_to_set="add --set {}=VALUE")
            for key, text in assignments:
                if config.takes(key):
                    config.override(f"{key}={text}")
                    used.add(key)
            return file_steps(config)

    steps = resolve_steps(list(configs), expand)
    if texts := {key.replace(".", "__"): text for key, text in assignments if key not in used}:
        present = step_params(steps)
        values = {key: _value(key, text, present) for key, text in texts.items()}
        steps = with_params(steps, values, steps_of)
    return [step for step in steps if not step.is_dropped]


def _expanded(item: Any) -> list[Any]:
    if is_pipeline_file(item):
        from nemo_sklearn.pipelines.read import read_steps  # a preset does without it

        return list(read_steps(item))
    if isinstance(item, os.PathLike):
        return [os.fspath(item)]
    if stage_kind(item):
        return list(stage_steps(item))
    if hasattr(item, "score_document") or hasattr(item, "modify_document"):
        return [item]
    # Whoever passes an estimator has imported scikit-learn, which the command does without.
    if hasattr(item, "__sklearn_tags__") and not isinstance(item, type):
        if hasattr(item, "_steps"):
            return list(item._steps())
        if hasattr(item, "predict_proba"):
            return [nemo_sklearn.ClassifierFilter(item)]
        if item.__sklearn_tags__().estimator_type == "regressor":
            raise TypeError(
                "a regressor needs a threshold to be a filter: "
                "write RegressorFilter(regressor, min_score=...)"
            )
    return [item]


def _value(key: str, text: str, present: dict[str, Any]) -> Any:
    """Text stays text for a parameter that holds text. Otherwise it is read as JSON if it is."""
    # A short key stands for the parameter of that name on every route.
    now = present.get(key, next((v for k, v in present.items() if k.endswith(f"__{key}")), None))
    if isinstance(now, str):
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
        raise ValueError(f"--set {key.replace('__', '.')} needs true or false, not {text!r}")
    if type(now) in (int, float) and (type(value) not in (int, float) or value != value):
        raise ValueError(f"--set {key.replace('__', '.')} needs a number, not {text!r}")
    return value
