"""Checksums of the models and tables that a step's parameters name."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Final

_FILE_WORDS: Final = {"path", "file", "classifier", "regressor"}
_LARGE_FILE: Final = 16 << 20


def names_a_file(parameter: str) -> bool:
    """Whether a parameter of this name may hold the path of a model or a table."""
    return bool(_FILE_WORDS & set(parameter.split("_")))


def file_digest(value: object) -> str | None:
    """The SHA-256 of the file at `value`; `None` if `value` is not the path of a file."""
    if not isinstance(value, str | os.PathLike) or not os.path.isfile(value):  # noqa: PTH113
        return None
    status = Path(value).stat()
    if status.st_size < _LARGE_FILE:
        return _content_digest(value)
    return _remembered_digest(Path(value).resolve(), status.st_mtime_ns, status.st_ctime_ns)


@cache
def _remembered_digest(path: Path, modified: int, changed: int) -> str:
    """Reading a large model takes longer than a small job does."""
    return _content_digest(path)


def _content_digest(path: str | os.PathLike[str]) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
