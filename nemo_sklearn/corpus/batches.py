"""What a format gives a job: chunks as read, batches once parsed, and parts to write."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Final, Protocol

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.corpus.failures import Unfinished
from nemo_sklearn.corpus.forms import Form
from nemo_sklearn.pipelines import Fields

CHUNK_BYTES: Final = 2 << 20
"""Large enough for Python's share of the work to vanish, small enough to stay in the cache."""
REJECTED_BY: Final = "rejected_by"


@dataclass(frozen=True)
class Changes:
    """How written records differ from those that were read."""

    added: Mapping[str, "np.ma.MaskedArray[Any, Any]"] = field(default_factory=dict)
    modified: Mapping[str, Texts] = field(default_factory=dict)
    only: Sequence[str] | None = None
    """The fields to write, if not all."""


class Batch(Fields, Protocol):
    """Parsed records, and the lines among them that are none."""

    faults: dict[int, str]
    """The invalid rows, and why they are."""
    unit: str
    """What `place` counts: "line" or "row"."""

    def place(self, row: int) -> int:
        """Where the row is in its file, from 1."""

    def has(self, field: str) -> bool:
        """Whether any record has the field, be it null."""

    def field_sizes(self) -> dict[str, int]:
        """For messages: the fields that are there, and roughly how much text each holds."""

    def part(self, rows: NDArray[np.bool_], changes: Changes, form: Form) -> Any:
        """The `rows`, ready for a `Sink` of that form."""


class Chunk(Protocol):
    """Some of a file, as it was read. It pickles."""

    def parse(self, text_fields: Sequence[str]) -> Batch: ...


class Sink(Protocol):
    """Turns parts into a file. It gets at least one."""

    def write(self, part: Any, /) -> object: ...
    def close(self) -> None: ...
    def discard(self) -> None: ...


@contextmanager
def placing_errors(batch: Batch, rows: Sequence[int]) -> Iterator[None]:
    """Raise the error of a filter that was given these `rows` as `Unfinished`, with its place."""
    try:
        yield
    except Exception as error:
        if (row := vars(error).get("row")) is None:
            raise
        notes = [note for note in getattr(error, "__notes__", ()) if note != f"in row {row}"]
        cause = "; ".join([f"{type(error).__name__}: {error}", *notes])
        raise Unfinished(f"{batch.unit} {batch.place(rows[row])}: {cause}") from error


def quoted(names: Iterable[str]) -> str:
    """Names from a user's data, fit for a message."""
    return ", ".join(json.dumps(name, ensure_ascii=not name.isprintable()) for name in names)
