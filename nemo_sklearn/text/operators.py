"""What filters and modifiers have in common: a name, parameters, and a loop over a batch."""

import copy
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any, ClassVar, Final, NamedTuple, Self, TypeVar

from nemo_sklearn.errors import at_row
from nemo_sklearn.text.hash_order import HashKey

UNSET: Final = "???"
"""How NeMo's pipeline files mark a value that is still to be given."""

_Item = TypeVar("_Item")
_Operator = TypeVar("_Operator", bound="Operator")
_Result = TypeVar("_Result")


class Settings(NamedTuple):
    """How a batch is run."""

    hash_key: HashKey = (0, 0)
    strict: bool = False
    """Raise wherever NeMo does, rather than follow our rules for blank text and lone surrogates."""
    threads: int | None = None
    exact: bool = True
    """If false, only the decisions are used, so a decisive bound may replace a score."""


def check_threads(threads: int | None) -> int | None:
    """`threads`, if it is a number of threads or `None`."""
    if threads is not None and (not isinstance(threads, (int, Integral)) or threads < 1):
        raise ValueError(f"threads must be at least 1, or None, not {threads!r}")
    return threads


class derived(cached_property[_Result]):
    """A cached property that is dropped when a parameter changes, and is never pickled."""


def default_name(operator: object) -> str:
    """The ``_name`` that a user's class sets, as in NeMo, else its own name in snake case."""
    own = type(operator).__name__
    if (name := getattr(operator, "_name", own)) != own:
        return name
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", own)
    return words.lower().strip("_").removesuffix("_filter")


def is_stock(kind: type, attribute: str) -> bool:
    """Whether a class has `attribute` from this package, so that batch code may replace it."""
    # Not the method's own `__module__`, which `functools.wraps` copies to an override.
    for owner in kind.__mro__:
        if attribute in owner.__dict__:
            return owner.__module__.startswith("nemo_sklearn.")
    return False


def runs_stock(operator: object, method: str) -> bool:
    """`is_stock` for an object, on which a user may have set a method too."""
    return is_stock(type(operator), method) and method not in vars(operator)


def each_row(
    function: Callable[[_Item], _Result], items: Iterable[_Item | None]
) -> list[_Result | None]:
    """Apply `function` to each item but the nulls. An error is raised with its row."""
    results: list[_Result | None] = []
    try:
        for item in items:
            results.append(None if item is None else function(item))
    except Exception as error:
        at_row(error, len(results))
        raise
    return results


def copy_whole(operator: _Operator, memo: dict[int, Any]) -> _Operator:
    """A `__deepcopy__` for a class whose pickled state leaves out what a copy needs."""
    twin = object.__new__(type(operator))
    vars(twin).update(copy.deepcopy(Operator.__getstate__(operator), memo))
    return twin


def _read_parameter_names(kind: type) -> tuple[str, ...]:
    params = inspect.signature(kind).parameters.values()
    return tuple(p.name for p in params if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))


_parameter_names: Callable[[type], tuple[str, ...]] = lru_cache(256)(_read_parameter_names)


class Operator:
    """The base of filters and modifiers, with scikit-learn's protocol for parameters."""

    nemo_attributes: ClassVar[dict[str, str]] = {}
    """Where NeMo's class keeps a parameter, if not under its name, with or without a ``_``."""

    _nemo_base: ClassVar[tuple[str, str]] = ("", "")
    """The module and the name of NeMo's base class for this kind of operator."""
    nemo_path: ClassVar[str | None] = None
    """The import path of the same class in NeMo, if NeMo has it. A subclass does not inherit it."""

    def __init_subclass__(cls, nemo: str | None = None, **kwargs: Any) -> None:
        """`nemo` is the package, below ``nemo_curator.stages.text``, in which NeMo has `cls`."""
        super().__init_subclass__(**kwargs)
        cls.nemo_path = nemo and f"nemo_curator.stages.text.{nemo}.{cls.__name__}"
        # A user's subclass goes by its own name or `_name`, not by that of our class.
        if "name" not in vars(cls) and is_stock(cls, "name"):
            cls.name = vars(Operator)["name"]  # type: ignore[method-assign]

    @property  # type: ignore[misc]
    def __class__(self) -> type[Self]:
        # NeMo's stages take only instances of its own base classes, and `isinstance` reads this
        # before it answers. So ours are registered with those in time, whichever package was
        # imported first, with no import of NeMo and no import hook.
        module, name = self._nemo_base
        if module in sys.modules and (base := getattr(sys.modules[module], name, None)):
            base.register(type(self))
        return type(self)

    @property
    def name(self) -> str:
        """The name in columns, reasons and nested parameters."""
        return default_name(self)

    def check(self) -> None:
        """Raise if the estimators and the command should refuse these parameters."""

    @classmethod
    def from_nemo(cls, theirs: Any, **known: Any) -> Self:
        """Our equivalent of a NeMo object. An override passes the parameters that it has found."""
        state = vars(theirs)
        for param in _parameter_names(cls):
            places = (*cls._nemo_places(param), param)
            if param not in known and (place := next(filter(state.__contains__, places), None)):
                known[param] = state[place]
        return cls(**known)

    @classmethod
    def _nemo_places(cls, param: str) -> list[str]:
        """The private attributes in which NeMo's class may keep a parameter."""
        return [cls.nemo_attributes.get(param, f"_{param}"), f"_{param}"]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's parameters."""
        return {p: getattr(self, p) for p in _parameter_names(type(self)) if hasattr(self, p)}

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place."""
        known = self.get_params(deep=False)
        if unknown := [param for param in params if param not in known]:
            raise ValueError(
                f"{type(self).__name__} has no parameter {unknown[0]!r}; "
                f"it has {', '.join(known) or 'none'}."
            )
        for param, value in params.items():
            setattr(self, param, value)
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        for cached in self._derived_names():
            del vars(self)[cached]
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        cached = self._derived_names()
        return {name: value for name, value in vars(self).items() if name not in cached}

    def __sklearn_clone__(self) -> Self:
        # A user's class in NeMo's style keeps its parameters under other names, so copy it whole.
        return copy.deepcopy(self)

    def _derived_names(self) -> list[str]:
        return [n for n in vars(self) if isinstance(getattr(type(self), n, None), derived)]
