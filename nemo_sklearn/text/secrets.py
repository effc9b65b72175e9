"""Credentials and keys that are parameters of a step, yet are never shown or saved."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Final, Self

HIDDEN: Final = "***"
_FOR_WORKERS: Final = ContextVar("for_workers", default=False)


class Secret(str):
    """A credential that reads ``***`` wherever it is shown or written, JSON included.

    A copy keeps the value. A pickle drops it, unless it `is_for_workers`.
    """

    # Not an attribute in `__dict__`, where tools that print or save objects would find it.
    __slots__ = ("_value",)
    _value: Any

    @property
    def value(self) -> Any:
        """The credential, or `None` if this object came from a pickle."""
        return getattr(self, "_value", None)

    @classmethod
    def of(cls, value: Any) -> Self:
        """A secret that holds `value`."""
        secret = cls(HIDDEN)
        secret._value = value
        return secret

    @classmethod
    def hide(cls, value: Any) -> Any:
        """`value` as a secret, if it is a plain string."""
        return cls.of(value) if type(value) is str else value

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __getstate__(self) -> Any:
        return (None, {"_value": self.value}) if is_for_workers() else None


def is_for_workers() -> bool:
    """Whether this thread is within `pickling_for_workers`, or Ray is sending a task."""
    # NeMo hands its stages to Ray with no hook, so only the call stack tells that from saving.
    frame = inspect.currentframe()
    while frame is not None:
        module = frame.f_globals.get("__name__", "")
        if module.startswith("ray.") and module.endswith(".serialization"):
            return True
        frame = frame.f_back
    return _FOR_WORKERS.get()


@contextmanager
def pickling_for_workers() -> Iterator[None]:
    """Let the pickles that this thread makes hold secrets. Send them to workers, never to disk."""
    token = _FOR_WORKERS.set(True)
    try:
        yield
    finally:
        _FOR_WORKERS.reset(token)
