"""A user's pipeline: our steps, each with the NeMo stage that corresponds to it."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from nemo_sklearn.corpus.failures import UsageError, usage_errors
from nemo_sklearn.pipelines import configured_steps, steps_of
from nemo_sklearn.pipelines.config import LITERAL, Config, is_pipeline_file
from nemo_sklearn.pipelines.stages import STAGES
from nemo_sklearn.plan.layout import with_text_field
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.hash_order import HashKey
from parity.divergences import BUILT_IN
from parity.outcomes import CannotCompare, Subject
from parity.reference.stages import Stage

_Node = dict[str, Any]
"""A filter or modifier as a pipeline file gives it."""

# NeMo needs no token to load what our side has downloaded, and a report must not show one.
_SECRETS = ("hf_token",)


@dataclass(frozen=True)
class Pair:
    """One of our steps, and NeMo's stage for it or the reason why there is none."""

    step: Step
    stage: Stage | None
    reason: str = ""

    @property
    def name(self) -> str:
        return self.step.name


@dataclass(frozen=True)
class Recipe:
    plan: Plan
    pairs: list[Pair]
    imports: Sequence[str]

    @property
    def other_fields(self) -> list[str]:
        """The fields that are read from the records and need not hold text."""
        return [name for name in self.plan.inputs if name not in self.plan.text_fields]

    def require_a_stage(self) -> None:
        """Refuse a pipeline in which our executor would only be compared with itself."""
        if not any(pair.stage for pair in self.pairs):
            reasons = "".join(f"\n  {pair.name}: {pair.reason}" for pair in self.pairs)
            raise CannotCompare(f"no step of this pipeline can be compared with NeMo{reasons}")


def read_recipe(
    configs: Sequence[str],
    assignments: Sequence[tuple[str, str]] = (),
    imports: Sequence[str] = (),
    text_field: str | None = None,
    hash_key: HashKey = (0, 0),
) -> Recipe:
    """The pipeline that the ``nemo-sklearn`` command runs for the same options."""
    try:
        with usage_errors():
            steps = configured_steps(configs, assignments, imports)
            steps = with_text_field(steps, text_field) if text_field else steps
            plan = Plan(steps, hash_key, threads=1)
            written = _as_written(configs, assignments)
    except UsageError as error:
        raise CannotCompare(str(error)) from None
    keys = {key.replace(".", "__") for key, _ in assignments}
    return Recipe(plan, [_pair(step, written.get(step.name), keys) for step in steps], imports)


def _pair(step: Step, written: tuple[Step, _Node] | None, keys: set[str]) -> Pair:
    kind = type(step.operator)
    is_nemos = bool(getattr(kind, "nemo_path", None))
    if step.routes:
        return Pair(step, None, "NeMo has no routes")
    if not is_nemos and kind.__module__.startswith("nemo_sklearn."):
        return Pair(step, None, f"NeMo has no {kind.__name__}")
    params = _params(step)
    if written:
        # Each release applies its own default to a parameter that the user has not set.
        before, given = _params(written[0]), _arguments(kind, written[1])
        assigned = {
            name: value
            for name, value in params.items()
            if {name, f"{step.name}__{name}"} & keys or repr(value) != repr(before.get(name))
        }
        if not is_nemos and "'_target_'" in repr(given):
            return Pair(step, None, f"an argument of {kind.__name__} is an object")
        params = ({name: params[name] for name in given} if is_nemos else given) | assigned
    if is_nemos:
        # An older release may lack a parameter, which is no obstacle while it is not in use.
        defaults = inspect.signature(kind).parameters
        unused = [n for n, value in params.items() if value is None and defaults[n].default is None]
        params = {n: value for n, value in params.items() if n not in (*unused, *_SECRETS)}
    built_in = tuple(n for n, value in BUILT_IN.items() if is_nemos and params.get(n) == value)
    subject = Subject(kind.__qualname__, params, built_in)
    module = None if is_nemos else kind.__module__
    stores = step.output_field is not None
    return Pair(step, Stage(step.name, step.kind, subject, step.invert, stores, module))


def _params(step: Step) -> dict[str, Any]:
    return dict(step.operator.get_params()) if hasattr(step.operator, "get_params") else {}


def _as_written(
    configs: Sequence[str], assignments: Sequence[tuple[str, str]]
) -> dict[str, tuple[Step, _Node]]:
    """Each step that comes from a file, before any ``--set`` of its parameters, with its node."""
    nodes: list[_Node | None] = []
    overrides = set()
    for name in configs:
        if not is_pipeline_file(name):
            nodes += [None] * len(steps_of(name))
            continue
        config = Config(name)
        for key, text in assignments:
            if config.takes(key):
                config.override(f"{key}={text}")
                overrides.add(key)
        nodes += _operator_nodes(config)
    steps = configured_steps(configs, [each for each in assignments if each[0] in overrides])
    return {step.name: (step, node) for step, node in zip(steps, nodes, strict=True) if node}


def _operator_nodes(config: Config) -> Iterator[_Node]:
    for position in range(len(config)):
        if make := STAGES.get(config.target(position).rpartition(".")[2]):
            operators = next(iter(_bound(make, config.stage(position)).values()))
            yield from operators if isinstance(operators, list) else [operators]


def _arguments(kind: type, node: _Node) -> dict[str, Any]:
    return {name: _unquoted(value) for name, value in _bound(kind, node).items()}


def _bound(function: Any, node: _Node) -> dict[str, Any]:
    """A node's arguments by name, in the order of the function's parameters."""
    names = list(inspect.signature(function).parameters)
    given = dict(zip(names, node.get("_args_", ()), strict=False))
    given |= {key: value for key, value in node.items() if not key[:1] == key[-1:] == "_"}
    return {name: given[name] for name in names if name in given} | given


def _unquoted(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unquoted, value))
    is_literal = isinstance(value, dict) and value.get("_target_") == LITERAL
    return unquote(str(value["string"])) if is_literal else value
