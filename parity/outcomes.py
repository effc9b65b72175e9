"""The classes under comparison, their results, and the test of whether two results are equal."""

import inspect
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import Any, Self, TypeAlias

Params: TypeAlias = Mapping[str, Any]


class CannotCompare(Exception):
    """The comparison cannot be made, so the command exits 2."""


@dataclass(frozen=True, repr=False)
class Built:
    """A parameter that each process builds for itself, from an expression over one module."""

    module: str
    expression: str

    def __repr__(self) -> str:
        return f"{self.module}.{self.expression}"


@dataclass(frozen=True)
class Subject:
    """A class, by the name that NeMo and we share, with its parameters."""

    kind: str
    params: Params = field(default_factory=dict)
    built_in: tuple[str, ...] = ()
    """Parameters whose values spell out what older releases do, which lack those parameters."""

    def __str__(self) -> str:
        return f"{self.kind}({', '.join(f'{k}={v!r}' for k, v in self.params.items())})"

    def changed(self, **params: Any) -> Self:
        return replace(self, params={**self.params, **params})

    def build(self, kind: type) -> Any:
        """An instance of either side's class, with its model loaded."""
        return loaded(self.construct(kind))

    def construct(self, kind: type) -> Any:
        """An instance of either side's class."""
        values = {k: _built(v) if isinstance(v, Built) else v for k, v in self.params.items()}
        for name in self.built_in:
            if name not in inspect.signature(kind).parameters:
                del values[name]
        return kind(**values)


# `model_check_or_download` is left out: NeMo's side downloads no model.
LOADING_HOOKS = ("load_model", "load_tokenizer")


def loaded(operator: Any) -> Any:
    """`operator`, after the calls with which NeMo's stages make it load its model."""
    for hook in LOADING_HOOKS:
        if hasattr(operator, hook):
            getattr(operator, hook)()
    return operator


@dataclass(frozen=True, repr=False)
class Raised:
    """An exception. Only its type is compared."""

    type: str
    message: str = field(default="", compare=False)

    def __repr__(self) -> str:
        return f"{self.type}: {self.message}" if self.message else self.type


def attempt(function: Callable[..., Any], *args: Any) -> Any:
    """What `function` returns, or what it raises."""
    try:
        return function(*args)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a Rust panic is no `Exception`
        kind = type(error)
        name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
        return Raised(name, str(error)[:200])


def plain(value: Any) -> Any:
    """`value` with Python's own numbers and lists in place of NumPy's."""
    if type(value).__module__ == "numpy":
        return value.tolist()
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    if type(value) is dict:
        return {key: plain(item) for key, item in value.items()}
    return value


def same(one: Any, other: Any) -> bool:
    """Whether two outcomes have one type and one value. Floats are compared by their bits."""
    if type(one) is not type(other):
        return False
    if type(one) in (list, tuple):
        return len(one) == len(other) and all(map(same, one, other))
    if type(one) is dict:
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    return _bits(one) == _bits(other) if type(one) is float else bool(one == other)


_bits = struct.Struct("d").pack


@cache
def _built(value: Built) -> Any:
    return eval(repr(value), {value.module: import_module(value.module)})
