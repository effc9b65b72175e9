"""What can go wrong with a job, and how to describe it without showing a credential."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

# `abfs://container@account` names a container, so outside HTTP only a `user:password@` goes.
_LOGIN: Final = re.compile(r"(?i)(https?://)[^/\s]*@|(://)[^/\s:]*:[^/\s]*@")
_QUERY: Final = re.compile(r"""(://[^\s?]*)\?[^\s'"]*=[^\s'"]*""")

NO_MEMORY: Final = "the record does not fit in memory"


class UsageError(ValueError):
    """The job cannot start. Nothing has been written."""


class Unreadable(Exception):
    """One input gives no output. The others go on."""


class Damaged(Exception):
    """One input ends early. The records before the damage count."""


class ReadFailed(Exception):
    """One input is left for the next run, because its store failed or it changed meanwhile."""


class Unfinished(Exception):
    """The job had to stop. When it is run again, it does what is left."""


def redact(text: str) -> str:
    """The text without the logins and query strings of any URLs in it."""
    return _QUERY.sub(r"\1", _LOGIN.sub(r"\1\2", text))


def describe(error: BaseException) -> str:
    """The cause on one line, without the path that an `OSError` repeats."""
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return redact(" ".join(str(cause).split()))


def describe_step_error(error: BaseException, is_private: bool) -> str:
    """A step's error with its notes. If the recipe `is_private`, nothing that may quote text."""
    if is_private:
        return f"{type(error).__name__} (its message is hidden: it may quote the text)"
    row_note = f"in row {vars(error).get('row')}"
    notes = [note for note in getattr(error, "__notes__", ()) if note != row_note]
    return "; ".join([f"{type(error).__name__}: {error}", *notes])


@contextmanager
def usage_errors() -> Iterator[None]:
    """Raise whatever fails before work starts, such as a parameter or a model, as `UsageError`."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        path = getattr(error, "filename", None) if isinstance(error, OSError) else None
        cause = f"{path}: {describe(error)}" if path else str(error) or type(error).__name__
        lines = [cause, *getattr(error, "__notes__", ())]
        raise UsageError(redact("\n".join(lines))) from error
