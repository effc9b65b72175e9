"""The package's errors, and how an error records the row that caused it."""

import json
from collections.abc import Iterable
from importlib import import_module
from typing import Any, TypeVar

_Error = TypeVar("_Error", bound=BaseException)


class InputError(TypeError, ValueError):
    """The documents are not in an accepted container, or one of them is not text."""


class LimitError(InputError):
    """A document is past a limit, beyond which another library would take quadratic time on it."""


def at_row(error: _Error, row: int) -> _Error:
    """Mark `error` with the row that caused it, as ``error.row`` and in a note."""
    vars(error)["row"] = row
    if isinstance(error, InputError):
        error.args = (f"row {row}: {error}",)
    else:
        error.add_note(f"in row {row}")
    return error


def quoted(names: Iterable[str]) -> str:
    """Names from a user's data, fit for a message."""
    return ", ".join(json.dumps(name, ensure_ascii=not name.isprintable()) for name in names)


def import_extra(module: str, extra: str) -> Any:
    """Import `module`, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is not installed. It comes with the extra nemo-sklearn[{extra}].",
            name=error.name,
        ) from error
