"""The constants that a class of NeMo's can reach: where a changed rule shows itself."""

import re
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any

from parity.reference.loader import PACKAGE


@dataclass(frozen=True)
class Constants:
    strings: list[str]
    numbers: list[int]
    patterns: list[re.Pattern[str]]


def constants(kind: type) -> Constants:
    """Walk from `kind` through its methods to the tables and functions that they name."""
    strings: set[str] = set()
    numbers: set[int] = set()
    patterns: set[re.Pattern[str]] = set()
    seen: dict[int, Any] = {}
    waiting: list[Any] = [kind]
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, str):
            strings.add(value)
            if "\\" in value:  # probably a pattern that is compiled where it is used
                with suppress(re.error):
                    patterns.add(re.compile(value))
        elif isinstance(value, int | float) and abs(value) < 2**31:
            numbers.add(abs(int(value)))
        elif isinstance(value, re.Pattern):
            patterns.add(value)
        else:
            waiting += _parts(value)
    return Constants(sorted(strings), sorted(numbers), sorted(patterns, key=repr))


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if not str(getattr(value, "__module__", "")).startswith(PACKAGE):
        return []
    if isinstance(value, type):
        own = [v for k, v in vars(value).items() if k == "__init__" or not k.startswith("__")]
        return [*own, *value.__bases__]
    if isinstance(value, FunctionType):
        return [part for part in _named(value.__code__, value) if part is not value.__doc__]
    return []


def _named(code: CodeType, function: FunctionType) -> list[Any]:
    parts = [function.__globals__.get(name) for name in code.co_names]
    for module in [part for part in parts if isinstance(part, ModuleType)]:
        if module.__name__.startswith(PACKAGE):
            parts += [vars(module).get(name) for name in code.co_names]
    for constant in code.co_consts:
        parts += _named(constant, function) if isinstance(constant, CodeType) else [constant]
    return parts
