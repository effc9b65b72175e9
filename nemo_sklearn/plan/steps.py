"""The named steps that a preset or a list stands for."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain, count
from typing import Any, Final, Literal

from nemo_sklearn.plan.classes import CLASS_NAMES, class_named
from nemo_sklearn.plan.routes import Router, route_name
from nemo_sklearn.presets import PRESETS
from nemo_sklearn.text.operators import default_name

MISSING_TEXT: Final = "missing_text"
"""The reason given for a null document."""
DROP: Final = "drop"
"""Stands in place of the operator of a step that is left out, as in scikit-learn."""


@dataclass(frozen=True)
class Step:
    """A filter or modifier in its place in a list.

    Parameters
    ----------
    operator : filter or modifier
    name : str, optional
        The name in columns, reasons and nested parameters; by default the operator's.
    invert : bool, default=False
        Keep what the filter rejects, and the reverse. A document that the filter cannot score is
        rejected either way.
    field : str, default="text"
        The field of a record that the step reads.
    output_field : str, optional
        A field to add, for a filter's score or for a modifier's text. By default a score is not
        stored, and a modifier changes `field`.
    stage : {"Score", "Filter"}, optional
        Do half of a filter's work, as NeMo's stages of these names do: ``"Score"`` rejects
        nothing, and ``"Filter"`` judges a score that `field` already holds.
    """

    operator: Any
    name: str = ""
    invert: bool = False
    _: KW_ONLY
    field: str = "text"
    output_field: str | None = None
    stage: Literal["Score", "Filter"] | None = None

    @property
    def is_filter(self) -> bool:
        """Whether this is a filter or a router, rather than a modifier."""
        return hasattr(self.operator, "score_document")

    @property
    def is_dropped(self) -> bool:
        """Whether the step is left out, and only keeps its name and place."""
        return issubclass(type(self.operator), str) and self.operator == DROP

    @property
    def kind(self) -> str:
        """The name of NeMo's stage that does what this step does."""
        return (self.stage or "ScoreFilter") if self.is_filter else "Modify"

    @property
    def rejects(self) -> bool:
        """Whether the step can reject a record."""
        return self.is_filter and self.stage != "Score"

    @property
    def reads_text(self) -> bool:
        """Whether `field` must hold text, rather than a score or another value."""
        return self.stage != "Filter" and getattr(self.operator, "reads_text", True)

    @property
    def routes(self) -> Mapping[str, list["Step"]]:
        """The steps of each route, by its name. Only a router has any."""
        if not _is_router(self.operator):
            return {}
        return {route_name(key): steps for key, steps in self.operator.routes.items()}


def resolve_steps(
    spec: Any, expand: Callable[[Any], list[Any]] = lambda item: [item]
) -> list[Step]:
    """The steps of a preset, one operator or a list, each with a name of its own.

    `expand` replaces an item that this module does not know, such as a file, with its steps.
    """
    if isinstance(spec, tuple) and _is_pair(spec):
        if _is_preset(spec[0]):
            raise ValueError(
                f"{spec[0]!r} could be the preset or a step's name here. Write "
                f"[{spec[0]!r}, step] for the first, and [({spec[0]!r}, step)] for the second."
            )
        spec = [spec]
    elif not isinstance(spec, list | tuple):
        spec = [spec]
    steps: list[Step] = []
    for item in spec:
        if _is_pair(item) or isinstance(item, Step):
            steps.append(_step(item, expand))
            continue
        # Two files may each have a step of one name. The later step is then numbered.
        taken = {step.name or own_name(step.operator) for step in steps}
        for step in _preset(item) if _is_preset(item) else (_step(e, expand) for e in expand(item)):
            steps.append(replace(step, name="") if step.name in taken else step)
    return named(steps)


def with_routes(router: Router, routes: Mapping[str, list[Step]]) -> Router:
    """A copy of `router` with other steps on its routes."""
    twin = object.__new__(type(router))  # not `copy.copy`, which would drop a loaded model
    vars(twin).update(vars(router))
    twin.routes = routes
    return twin


def adopt(operator: Any) -> Any:
    """Our twin of one of NeMo's own objects. Anything else, a subclass too, stays as it is."""
    if is_nemos(operator) and type(operator).__name__ in CLASS_NAMES:
        return class_named(type(operator).__name__).from_nemo(operator)
    return operator


def is_nemos(item: Any) -> bool:
    """Whether `item` is of one of NeMo's own classes."""
    return type(item).__module__.startswith("nemo_curator.")


def named(steps: Iterable[Step]) -> list[Step]:
    """Name the steps that have no name. A second ``substring`` becomes ``substring_2``."""
    steps = list(steps)
    taken = {MISSING_TEXT}
    for name in filter(None, (step.name for step in steps)):
        if name in taken or "__" in name:
            raise ValueError(f"a step's name must be unique and have no '__', unlike {name!r}")
        taken.add(name)
    # Names are seen as reasons, so a `Filter` gets the plain name before its `Score` does.
    for position, step in sorted(enumerate(steps), key=lambda each: each[1].stage == "Score"):
        if not step.name:
            stem = own_name(step.operator)
            names = chain([stem], (f"{stem}_{number}" for number in count(2)))
            taken.add(name := next(name for name in names if name not in taken))
            steps[position] = replace(step, name=name)
    return steps


def own_name(operator: Any) -> str:
    """The operator's name, less any ``__``, which would hide it from nested parameters."""
    name = getattr(operator, "name", None)
    if not isinstance(name, str) or name == type(operator).__name__:  # NeMo's default
        name = default_name(operator)
    return re.sub("__+", "_", name)


def _is_router(operator: Any) -> bool:
    # The first test spares most steps the second, which is slow for an abstract class.
    return hasattr(operator, "route_batch") and isinstance(operator, Router)


def _is_preset(item: Any) -> bool:
    return isinstance(item, str) and item in PRESETS


def _preset(name: str) -> list[Step]:
    """A preset's filters need none of the checks that a user's objects do."""
    return [
        _step(each, lambda item: [item]) if _is_router(each) else Step(each)
        for each in PRESETS[name]()
    ]


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str)


def _step(item: Any, expand: Callable[[Any], list[Any]]) -> Step:
    if _is_pair(item):
        inner = item[1] if isinstance(item[1], Step) else Step(item[1])
        return _step(replace(inner, name=item[0]), expand)
    step = item if isinstance(item, Step) else Step(item)
    if step.is_dropped and step.name:
        return step
    operator = step.operator
    if isinstance(operator, str):
        raise ValueError(
            f"{operator!r} is neither a preset ({', '.join(PRESETS)}) nor a .yaml file"
        )
    # A fitted classifier stands for one filter.
    if len(expanded := expand(operator)) == 1 and not isinstance(expanded[0], Step):
        [operator] = expanded
    if _is_router(operator):
        operator = with_routes(operator, _resolved_routes(operator, expand))
    if (operator := adopt(operator)) is not step.operator:
        step = replace(step, operator=operator)
    _check(step)
    return step


def _resolved_routes(router: Router, expand: Callable[[Any], list[Any]]) -> dict[str, list[Step]]:
    routes: Any = router.routes
    if not isinstance(routes, Mapping) or not routes:
        raise TypeError(f"routes must be a dict such as {{'en': 'english'}}, not {routes!r}")
    for key in routes:
        if not isinstance(key, str) or not key or "__" in key:
            hint = ' In YAML, Norwegian is "no", with quotes.' * (key is False)
            raise ValueError(f"a route's key must be a string with no '__', not {key!r}.{hint}")
    if len(set(map(route_name, routes))) < len(routes):
        raise ValueError("the route '*' is named 'other', so no route can have that key beside it")
    return {key: resolve_steps(spec, expand) for key, spec in routes.items()}


def _check(step: Step) -> None:
    operator = step.operator
    if isinstance(operator, type):
        raise TypeError(f"expected an object, not a class: write {operator.__name__}()")
    if isinstance(operator, list):
        raise TypeError("expected a filter or a modifier, not a list; unpack it: [..., *steps]")
    if not hasattr(operator, "keep_document" if step.is_filter else "modify_document"):
        raise TypeError(
            f"expected a filter or a modifier, not {operator!r}. A filter has the methods "
            "score_document and keep_document, and a modifier has modify_document."
        )
    is_plain_filter = step.is_filter and not step.routes
    if step.invert not in (False, is_plain_filter):
        raise ValueError(f"invert={step.invert!r} does not apply to {type(operator).__name__}")
    stages = (None, "Score", "Filter")[: 1 + step.is_filter + is_plain_filter]
    if step.stage not in stages:
        raise ValueError(f"stage={step.stage!r} does not apply to {type(operator).__name__}")
    if step.stage == "Filter" and not getattr(operator, "decides_by_score", True):
        raise ValueError(
            f"{type(operator).__name__} decides by the text as well as by its score, and a Filter "
            "sees only the score. Use a ScoreFilter, with a score_field to keep the score."
        )
