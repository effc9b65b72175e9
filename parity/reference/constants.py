"""The constants that a class can reach. Documents made from them reveal a changed rule."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any


@dataclass(frozen=True)
class Constants:
    strings: list[str]
    numbers: list[float]
    patterns: list[re.Pattern[str]]

    @property
    def lengths(self) -> set[int]:
        """The numbers as lengths, at any of which a rule may change."""
        return {abs(int(number)) for number in self.numbers}


def constants(roots: Iterable[Any], packages: Collection[str]) -> Constants:
    """Walk from classes and values to the tables and functions of `packages` that they name."""
    strings: set[str] = set()
    numbers: set[float] = set()
    patterns: set[re.Pattern[str]] = set()
    seen: dict[int, Any] = {}
    waiting = list(roots)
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
            numbers.add(value)
        elif isinstance(value, re.Pattern) and isinstance(value.pattern, str):
            patterns.add(value)
        else:
            waiting += _parts(value, packages)
    return Constants(sorted(strings), sorted(numbers), sorted(patterns, key=repr))


def _parts(value: Any, packages: Collection[str]) -> list[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if package_of(str(getattr(value, "__module__", ""))) not in packages:
        return []
    if isinstance(value, type):
        own = [v for k, v in vars(value).items() if k == "__init__" or not k.startswith("__")]
        return [*own, *value.__bases__]
    if isinstance(value, FunctionType):
        parts = _named(value.__code__, value, packages)
        return [part for part in parts if part is not value.__doc__]
    return []


def package_of(module: str) -> str:
    return module.partition(".")[0]


def _named(code: CodeType, function: FunctionType, packages: Collection[str]) -> list[Any]:
    parts = [function.__globals__.get(name) for name in code.co_names]
    for module in [part for part in parts if isinstance(part, ModuleType)]:
        if package_of(module.__name__) in packages:
            parts += [vars(module).get(name) for name in code.co_names]
    for each in code.co_consts:
        parts += _named(each, function, packages) if isinstance(each, CodeType) else [each]
    return parts
