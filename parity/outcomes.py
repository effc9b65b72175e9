"""What a filter or modifier is asked, what it answers, and when two answers are the same."""

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, Self, TypeAlias

Params: TypeAlias = Mapping[str, Any]


class CannotCompare(Exception):
    """No verdict can be given."""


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

    def __str__(self) -> str:
        return f"{self.kind}({', '.join(f'{k}={v!r}' for k, v in self.params.items())})"

    def changed(self, **params: Any) -> Self:
        return type(self)(self.kind, {**self.params, **params})

    def build(self, kind: type) -> Any:
        """An instance of either side's class, with its model loaded."""
        values = {k: _built(v) if isinstance(v, Built) else v for k, v in self.params.items()}
        instance = kind(**values)
        for hook in LOADING_HOOKS:
            if hasattr(instance, hook):
                getattr(instance, hook)()
        return instance


# `model_check_or_download` is left out: a certification downloads no model.
LOADING_HOOKS = ("load_model", "load_tokenizer")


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


def same(one: Any, other: Any) -> bool:
    """Whether two outcomes have one type and one value. Floats are compared by their bits."""
    if type(one) is not type(other):
        return False
    return _bits(one) == _bits(other) if type(one) is float else bool(one == other)


_bits = struct.Struct("d").pack


@cache
def _built(value: Built) -> Any:
    return eval(repr(value), {value.module: import_module(value.module)})
