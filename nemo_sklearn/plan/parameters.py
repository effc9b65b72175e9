"""Nested parameters, which reach a step by its name: ``word_count__min_words``."""

import copy
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from nemo_sklearn.filters.base import WordFilter
from nemo_sklearn.plan.routes import route_name
from nemo_sklearn.plan.steps import DROP, Step, named, own_name, resolve_steps, with_routes

Resolve = Callable[[Any], list[Step]]


def step_params(steps: Iterable[Step]) -> dict[str, Any]:
    """The nested parameters. Those on a route are ``router__route__step__parameter``."""
    params: dict[str, Any] = {}
    for step in steps:
        if step.is_dropped:
            params[step.name] = DROP
            continue
        own = dict(step.operator.get_params()) if hasattr(step.operator, "get_params") else {}
        for route, inner in step.routes.items():
            own.pop("routes", None)
            own |= {f"{route}__{key}": value for key, value in step_params(inner).items()}
        if step.is_filter and not step.routes:
            own["invert"] = step.invert
        params |= {f"{step.name}__{param}": value for param, value in own.items()}
    return params


def with_params(
    steps: Iterable[Step], params: Mapping[str, Any], resolve: Resolve = resolve_steps
) -> list[Step]:
    """The steps with nested `params` set, on copies of their operators.

    A step's name alone replaces its operator, or leaves it out if the value is ``"drop"``. The name
    of a step that is only on routes reaches it on every route. The key ``lang`` sets the language
    of every filter that splits words.
    """
    by_name = {step.name: step for step in steps}
    changes: dict[str, dict[str, Any]] = {}
    for key, value in sorted(params.items(), key=lambda item: item[0].count("__")):
        for full_key in _full_keys(key, by_name):
            name, _, param = full_key.partition("__")
            changes.setdefault(name, {})[param] = value
    for name, own in changes.items():
        by_name[name] = _changed(by_name[name], own, resolve)
    return named(by_name.values())


def _full_keys(key: str, steps: Mapping[str, Step]) -> list[str]:
    """The keys that `key` stands for, each beginning with the name of one of `steps`."""
    name = key.partition("__")[0]
    if name in steps:
        return [key]
    if key == "lang":
        keys = [f"{n}__lang" for n, step in steps.items() if isinstance(step.operator, WordFilter)]
        if not keys:
            raise ValueError("'lang' has no effect: none of these filters takes a language")
        return keys
    keys = [
        f"{step.name}__{route}__{key}"
        for step in steps.values()
        for route, inner in step.routes.items()
        if name in _names(inner)
    ]
    if keys:
        return keys
    from difflib import get_close_matches

    if close := get_close_matches(name, _names(steps.values()), n=1):
        raise ValueError(f"unknown parameter {key!r}; did you mean the step {close[0]}?")
    raise ValueError(f"unknown parameter {key!r}; the steps are {', '.join(steps)}")


def _names(steps: Iterable[Step]) -> set[str]:
    """The names of the steps, and of those on their routes."""
    return {
        name for step in steps for name in {step.name}.union(*map(_names, step.routes.values()))
    }


def _changed(step: Step, params: dict[str, Any], resolve: Resolve) -> Step:
    if "" in params:
        operator = params.pop("")
        if not isinstance(operator, str) or operator == DROP:
            [step] = resolve([replace(step, operator=operator)])
        else:
            raise ValueError(
                f"{step.name} is a step, and cannot be {operator!r}. Set one of its parameters, "
                f"or leave it out with {step.name}={DROP}."
            )
    if step.is_dropped:  # a grid search pairs "drop" with every value of the step's parameters
        return step
    stem = own_name(step.operator)
    if step.is_filter and "invert" in params:
        step = replace(step, invert=params.pop("invert"))
    if step.routes:
        step = _with_route_params(step, params, resolve)
    if params:
        if not hasattr(step.operator, "set_params"):
            key = f"{step.name}__{next(iter(params))}"
            raise ValueError(
                f"unknown parameter {key!r}: {step.name} has no set_params. Pass the value to its "
                "class, in Python or in the pipeline file."
            )
        step = replace(step, operator=copy.deepcopy(step.operator).set_params(**params))
    [step] = resolve([step])
    # With another `n`, the name repeating_top_2grams would be untrue.
    if own_name(step.operator) != stem and re.fullmatch(rf"{re.escape(stem)}(_\d+)?", step.name):
        return replace(step, name="")
    return step


def _with_route_params(step: Step, params: dict[str, Any], resolve: Resolve) -> Step:
    """`step` with the `params` that name one of its routes, which are taken out of `params`."""
    routes = dict(step.operator.routes)
    for key in routes:
        if (name := route_name(key)) in params:
            routes[key] = resolve(params.pop(name))
        own = [param for param in params if param.startswith(f"{name}__")]
        inner = {param.removeprefix(f"{name}__"): params.pop(param) for param in own}
        routes[key] = with_params(routes[key], inner, resolve)
    if unknown := [f"{step.name}__{param}" for param in params if "__" in param]:
        names = ", ".join(step.routes)
        raise ValueError(f"unknown parameter {unknown[0]!r}; the routes are {names}")
    return replace(step, operator=with_routes(step.operator, routes))
