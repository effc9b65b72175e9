"""The native filters and modifiers inside a NeMo pipeline. This module imports NeMo."""

import copy
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, groupby
from typing import Any, Final

import numpy as np
import pandas as pd
from nemo_curator.pipeline import Pipeline
from nemo_curator.stages.base import ProcessingStage
from nemo_curator.tasks import DocumentBatch

from nemo_sklearn._native import Texts
from nemo_sklearn.pipelines import steps_of
from nemo_sklearn.pipelines.objects import stage_arguments, stage_kind
from nemo_sklearn.pipelines.stages import STAGES
from nemo_sklearn.plan.layout import Place, flattened, lay_out
from nemo_sklearn.plan.routes import Router
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step, adopt
from nemo_sklearn.text.containers import read_texts, write_texts
from nemo_sklearn.text.hash_order import HashSeed, hash_key, settle_seed

__all__ = ["RoutingStage", "accelerate"]

# What `with_` can set on a stage, to tell an executor where and how widely to run it.
_PLACEMENT: Final = (
    "resources",
    "batch_size",
    "runtime_env",
    "num_workers",
    "num_workers_per_node",
    "xenna_stage_spec",
)
_ACTOR: Final = "is_actor_stage"


def accelerate(pipeline: Pipeline, *, hash_seed: HashSeed = "process") -> Pipeline:
    """Make each run of ``ScoreFilter``, ``Score`` and ``Modify`` stages one native stage.

    Your own filters, modifiers and functions run as before, in their place in the order. All other
    stages are left as they are, and so is `pipeline` itself.

    Parameters
    ----------
    pipeline : nemo_curator.pipeline.Pipeline
    hash_seed : int, "process" or None, default="process"
        Breaks top-n-gram ties. By default they fall as NeMo's would in the same worker. A number
        gives what NeMo gives under that ``PYTHONHASHSEED``, in every worker and on every run.

    Returns
    -------
    nemo_curator.pipeline.Pipeline

    Examples
    --------
    >>> from nemo_curator.stages.text.filters import ScoreFilter, heuristic
    >>> stages = [ScoreFilter(heuristic.WordCountFilter()), ScoreFilter(heuristic.UrlsFilter())]
    >>> accelerate(Pipeline("clean", stages=stages)).stages
    [NativeStage(word_count, urls_ratio)]
    """
    if not isinstance(pipeline, Pipeline):
        raise TypeError(f"expected a NeMo Pipeline, not a {type(pipeline).__name__}")
    seed = settle_seed(hash_seed)
    accelerated = copy.copy(pipeline)
    accelerated.stages = []
    for placement, group in groupby(pipeline.stages, _placement):
        run = list(group)
        accelerated.stages += run if placement is None else [NativeStage(run, seed)]
    return accelerated


class _PlanStage(ProcessingStage[DocumentBatch, DocumentBatch]):  # type: ignore[misc]
    """A stage that runs our steps, and between them NeMo's stages for the user's own code."""

    def __init__(self, parts: Sequence[Any], hash_seed: HashSeed, ray_spec: dict[str, Any]) -> None:
        self._parts, self._hash_seed, self._ray_spec = parts, hash_seed, ray_spec
        self._inputs: list[str] = []
        self._outputs: list[str] = []
        for reads, writes in chain.from_iterable(map(_fields, parts)):
            self._inputs += [field for field in reads if field not in self._inputs + self._outputs]
            self._outputs += [field for field in writes if field not in (None, *self._outputs)]

    def __getstate__(self) -> dict[str, Any]:
        # A plan is tied to the hash key of the process that made it.
        return {name: value for name, value in vars(self).items() if name != "_runners"}

    def inputs(self) -> tuple[list[str], list[str]]:
        return ["data"], self._inputs

    def outputs(self) -> tuple[list[str], list[str]]:
        return ["data"], self._outputs

    def ray_stage_spec(self) -> dict[str, Any]:
        return dict(self._ray_spec)

    def setup_on_node(self, node_info: Any = None, worker_metadata: Any = None) -> None:
        # Making the plans fetches their models, here and so once a node.
        for runner in self._runners:
            if not isinstance(runner, Plan):
                runner.setup_on_node(node_info, worker_metadata)

    def setup(self, worker_metadata: Any = None) -> None:
        for runner in self._runners:
            if not isinstance(runner, Plan):
                runner.setup(worker_metadata)

    def process(self, task: DocumentBatch) -> DocumentBatch:
        for runner in self._runners:
            if not isinstance(runner, Plan):
                task = runner.process(task)
            elif task.num_items:
                task = DocumentBatch(
                    dataset_name=task.dataset_name,
                    data=_run(runner, task.to_pandas()),
                    _metadata=task._metadata,
                    _stage_perf=task._stage_perf,
                )
        return task

    @cached_property
    def _runners(self) -> list[Any]:
        key, threads = hash_key(self._hash_seed), max(1, int(self.resources.cpus))
        runners: list[Any] = []
        for is_ours, group in groupby(self._parts, lambda part: isinstance(part, Step)):
            run = list(group)
            runners += [Plan(steps_of(run), key, threads=threads)] if is_ours else run
        return runners


class NativeStage(_PlanStage):
    """Neighbouring stages of NeMo's, run as one."""

    def __init__(self, stages: Sequence[Any], hash_seed: HashSeed) -> None:
        first = stages[0]
        for key in vars(first).keys() & _PLACEMENT:
            setattr(self, key, getattr(first, key))
        self.name = f"native_{first.name}" + (f"_to_{stages[-1].name}" if stages[1:] else "")
        self.is_source_stage = any(stage.is_source_stage for stage in stages)
        self.is_sink_stage = any(stage.is_sink_stage for stage in stages)
        self.is_resumable = all(getattr(stage, "is_resumable", True) for stage in stages)
        self._names = [stage.name for stage in stages]
        # Ray Data sets up only the stages that it runs as actors.
        is_actor = any(stage.ray_stage_spec().get(_ACTOR) for stage in stages)
        parts = [part for stage in stages for part in _split(stage)]
        super().__init__(parts, hash_seed, _ray_spec(first) | {_ACTOR: is_actor})

    def __repr__(self) -> str:
        return f"NativeStage({', '.join(self._names)})"


class RoutingStage(_PlanStage):
    """A NeMo stage for a routing step, such as `ByLanguage`, whose routes also change text.

    A routing step that only filters can stand in NeMo's own ``ScoreFilter``.

    Parameters
    ----------
    router : routing step
    text_field : str, default="text"
    score_field : str, optional
        The field for what a document is routed by. The scores on its route are then added too.
    name : str, optional
    """

    def __init__(
        self,
        router: Router,
        text_field: str = "text",
        score_field: str | None = None,
        name: str = "",
    ) -> None:
        steps = steps_of(Step(router, name, field=text_field, output_field=score_field))
        self.name = steps[0].name
        super().__init__(steps, "process", {_ACTOR: True})


def _placement(stage: Any) -> list[Any] | None:
    """What stages must agree on to become one; `None` for a stage that is left alone."""
    if stage_kind(stage) in (None, "Filter"):
        return None
    values = (getattr(stage, key, None) for key in _PLACEMENT)
    return [_ray_spec(stage), *(value() if callable(value) else value for value in values)]


def _ray_spec(stage: Any) -> dict[str, Any]:
    """The options for Ray Data, less those that follow from what the stage is."""
    spec = stage.ray_stage_spec()
    return {key: value for key, value in spec.items() if key not in (_ACTOR, "is_fanout_stage")}


def _split(stage: Any) -> Iterator[Any]:
    """For each operator, a step if we have its class, or else a stage of NeMo's that holds it."""
    for operator, *fields in stage_arguments(stage):
        twin = adopt(operator)
        if type(twin).__module__.startswith("nemo_sklearn."):
            yield from STAGES[type(stage).__name__](twin, *fields)
        else:
            yield type(stage)(operator, *fields)


def _fields(part: Any) -> Iterator[tuple[list[str], list[Any]]]:
    """What a stage reads and writes, or a step and each step on its routes."""
    if not isinstance(part, Step):
        yield part.inputs()[1], part.outputs()[1]
        return
    for place in flattened(lay_out(steps_of(part))):
        yield [place.step.field], _written(place)


def _written(place: Place) -> list[str]:
    return list(place.outputs.values()) or [place.step.field] * (not place.step.is_filter)


class _Frame:
    """A data frame as `Fields`."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame

    def __len__(self) -> int:
        return len(self._frame)

    def texts(self, field: str) -> Texts:
        return read_texts(self._frame[field])

    def values(self, field: str) -> list[Any]:
        return [None if value is pd.NA else value for value in self._frame[field].tolist()]


def _run(plan: Plan, frame: pd.DataFrame) -> pd.DataFrame:
    outcome = plan.run(_Frame(frame))
    kept = outcome.kept
    result = frame[kept].copy(deep=False)
    dtypes = _dtypes(plan, frame)
    for field, texts in outcome.modified.items():
        result[field] = _typed(write_texts(frame[field], texts)[kept], dtypes[field])
    for field, column in outcome.added.items():
        rows = column[kept]
        values = rows.tolist() if np.ma.is_masked(rows) else rows.data
        result[field] = _typed(pd.Series(values, result.index), dtypes[field])
    return result


def _dtypes(plan: Plan, frame: pd.DataFrame) -> dict[str, Any]:
    """The dtype of each field once NeMo's stages have run."""
    dtypes: dict[str, Any] = dict(frame.dtypes)
    for place in plan.places:
        text = object if dtypes[place.step.field] == "category" else dtypes[place.step.field]
        for field in _written(place):
            dtypes[field] = _applied_dtype(text, plan.added.get(field, str))
    return dtypes


@cache
def _applied_dtype(text_dtype: Any, kind: Any) -> Any:
    """What ``apply`` makes of values of `kind`. It depends on the text's dtype, and on pandas."""
    return pd.Series([""], dtype=text_dtype).apply(lambda _: kind()).dtype


def _typed(column: "pd.Series[Any]", dtype: Any) -> "pd.Series[Any]":
    try:
        return column if column.dtype == dtype else column.astype(dtype)
    except ValueError:  # a null among integers, or a lone surrogate; NeMo raises for either
        return column
