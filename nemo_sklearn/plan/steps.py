"""The named steps that a preset or a list stands for, and their parameters."""

import copy
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import chain, count
from typing import Any, Final

from nemo_sklearn.filters import FILTERS
from nemo_sklearn.filters.base import WordFilter
from nemo_sklearn.modifiers import MODIFIERS
from nemo_sklearn.presets import PRESETS
from nemo_sklearn.text.operators import Operator, default_name

MISSING_TEXT: Final = "missing_text"
"""The reason given for a null document."""

CLASSES: Final[Mapping[str, type[Operator]]] = {
    cls.__name__: cls for cls in chain(FILTERS, MODIFIERS)
}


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
    """

    operator: Any
    name: str = ""
    invert: bool = False

    @property
    def is_filter(self) -> bool:
        """Whether this is a filter, rather than a modifier."""
        return hasattr(self.operator, "score_document")


def resolve_steps(spec: Any) -> list[Step]:
    """The steps of a preset, one operator or a list, each with its own name."""
    if isinstance(spec, str | os.PathLike) and not _is_preset(spec):
        raise ValueError(f"{spec!r} is neither a preset ({', '.join(PRESETS)}) nor a .yaml file")
    if isinstance(spec, tuple) and _is_pair(spec):
        if _is_preset(spec[0]):
            raise ValueError(
                f"{spec[0]!r} could be the preset or a step's name here. Write "
                f"[{spec[0]!r}, step] for the first, and [({spec[0]!r}, step)] for the second."
            )
        spec = [spec]
    elif not isinstance(spec, list | tuple):
        spec = [spec]
    items = (PRESETS[item]() if _is_preset(item) else [item] for item in spec)
    return _named([_step(item) for item in chain.from_iterable(items)])


def step_params(steps: Iterable[Step]) -> dict[str, Any]:
    """The nested parameters, as ``word_count__min_words``."""
    params: dict[str, Any] = {}
    for step in steps:
        own = step.operator.get_params() if hasattr(step.operator, "get_params") else {}
        own = own | {"invert": step.invert} if step.is_filter else own
        params |= {f"{step.name}__{param}": value for param, value in own.items()}
    return params


def with_params(steps: Iterable[Step], params: Mapping[str, Any]) -> list[Step]:
    """The steps with nested `params` set, on copies of their operators.

    The key ``lang`` alone sets the language of every filter that splits words.
    """
    named = {step.name: step for step in steps}
    nested = dict(params)
    if "lang" in nested:
        splitting = [name for name, step in named.items() if isinstance(step.operator, WordFilter)]
        if not splitting:
            raise ValueError("'lang' has no effect: none of these filters splits words")
        nested = dict.fromkeys((f"{name}__lang" for name in splitting), nested.pop("lang")) | nested
    for key, value in nested.items():
        name, _, param = key.partition("__")
        if name not in named or not param:
            raise ValueError(f"unknown parameter {key!r}; {_hint(name, list(named))}")
        step = named[name]
        if param == "invert" and step.is_filter:
            named[name] = replace(step, invert=value)
        elif hasattr(step.operator, "set_params"):
            changed = copy.deepcopy(step.operator).set_params(**{param: value})
            named[name] = replace(step, operator=changed)
        else:
            raise ValueError(f"unknown parameter {key!r}: {name} has no set_params")
    return list(named.values())


def adopt(operator: Any) -> Any:
    """Our twin of one of NeMo's own objects. Anything else, a subclass too, stays as it is."""
    if is_nemos(operator) and type(operator).__name__ in CLASSES:
        return CLASSES[type(operator).__name__].from_nemo(operator)
    return operator


def is_nemos(item: Any) -> bool:
    """Whether `item` is of one of NeMo's own classes."""
    return type(item).__module__.startswith("nemo_curator.")


def _hint(name: str, steps: list[str]) -> str:
    if close := get_close_matches(name, steps, n=1):
        return f"did you mean a parameter of the step {close[0]}?"
    return f"the steps are {', '.join(steps)}"


def _is_preset(item: Any) -> bool:
    return isinstance(item, str) and item in PRESETS


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str)


def _step(item: Any) -> Step:
    if _is_pair(item):
        return replace(_step(item[1]), name=item[0])
    step = item if isinstance(item, Step) else Step(item)
    if isinstance(step.operator, type):
        raise TypeError(f"expected an object, not a class: write {step.operator.__name__}()")
    if isinstance(step.operator, list):
        raise TypeError("expected a filter or a modifier, not a list; unpack it: [..., *steps]")
    if not step.is_filter and not hasattr(step.operator, "modify_document"):
        raise TypeError(f"expected a filter or a modifier, not {step.operator!r}")
    if step.invert not in (False, step.is_filter):
        raise ValueError(f"invert={step.invert!r} does not apply to {step.operator!r}")
    return replace(step, operator=adopt(step.operator))


def _named(steps: list[Step]) -> list[Step]:
    """Name the steps that have no name. A second ``substring`` becomes ``substring_2``."""
    taken = {MISSING_TEXT}
    for name in filter(None, (step.name for step in steps)):
        if name in taken or "__" in name:
            raise ValueError(f"a step's name must be unique and have no '__', unlike {name!r}")
        taken.add(name)
    for position, step in enumerate(steps):
        if not step.name:
            stem = _stem(step.operator)
            names = chain([stem], (f"{stem}_{number}" for number in count(2)))
            taken.add(name := next(name for name in names if name not in taken))
            steps[position] = replace(step, name=name)
    return steps


def _stem(operator: Any) -> str:
    """The operator's name, less any ``__``, which would hide it from nested parameters."""
    name = getattr(operator, "name", None)
    if not isinstance(name, str) or name == type(operator).__name__:  # NeMo's default
        name = default_name(operator)
    return re.sub("__+", "_", name)
