"""What a format gives a job: chunks as read, batches once parsed, and parts to write."""

import json
from binascii import b2a_base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Final, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.corpus.failures import Unreadable
from nemo_sklearn.corpus.formats.catalog import FileFormat
from nemo_sklearn.errors import quoted
from nemo_sklearn.plan.batch import Fields

CHUNK_BYTES: Final = 2 << 20
"""Large enough for Python's share of the work to vanish, small enough to stay in the cache."""
REJECTED_BY: Final = "rejected_by"


class Changes(NamedTuple):
    """How written records differ from those that were read."""

    added: Mapping[str, "np.ma.MaskedArray[Any, Any]"] = {}
    modified: Mapping[str, Texts] = {}
    only: Sequence[str] | None = None
    """The fields to write, if not all."""
    hide_invalid: bool = False
    """Whether an invalid record is written as its number and problem only, with no content."""
    replaces: bool = False
    """Whether the added fields take the place of a record's own, which is otherwise an error."""


class Batch(Fields, Protocol):
    """Parsed records, and the lines among them that are none."""

    faults: dict[int, str]
    """The invalid rows, and why they are."""
    malformed: set[int]
    """Those of them whose content the rejects keep. Any other is too large to copy."""
    unit: str
    """What `place` counts: "line" or "row"."""

    def mark_invalid(self, faults: Mapping[int, str]) -> None:
        """Count these rows as `malformed`, unless they are invalid already."""
        for row, fault in faults.items():
            if row not in self.faults:
                self.faults[row] = fault
                self.malformed.add(row)

    def place(self, row: int) -> int:
        """Where the row is in its file, from 1."""

    def has(self, field: str) -> bool:
        """Whether any record has the field, be it null."""

    def field_sizes(self) -> dict[str, int]:
        """For messages: the fields that are there, and roughly how much text each holds."""

    def part(self, rows: NDArray[np.bool_], changes: Changes, format: FileFormat) -> Any:
        """The `rows`, ready for a `Sink` of that format."""


class Chunk(Protocol):
    """Some of a file, as it was read. It pickles."""

    def parse(self, text_fields: Sequence[str]) -> Batch: ...

    def as_invalid(self, problem: str) -> "Chunk | None":
        """If this chunk is a single record, a small chunk that marks it invalid by its number.

        A record of more than twice `CHUNK_BYTES` is always a chunk of its own.
        """


class Output(Protocol):
    """A binary file that is open for writing."""

    def write(self, data: Any, /) -> int: ...


class Sink(Protocol):
    """Turns parts into a file. It gets at least one."""

    def write(self, part: Any, /) -> object: ...
    def close(self) -> None: ...
    def discard(self) -> None: ...


@dataclass
class FieldSurvey:
    """Which of the wanted fields have turned up, and what else has."""

    found: set[str] = field(default_factory=set)
    others: dict[str, int] | None = None
    """The fields of records that lack a wanted one, with the size of their text."""

    @classmethod
    def of(cls, batch: Batch, wanted: Sequence[str]) -> "FieldSurvey":
        found = {name for name in wanted if batch.has(name)}
        is_lacking = len(found) < len(wanted) and len(batch) > len(batch.faults)
        return cls(found, batch.field_sizes() if is_lacking else None)

    def add(self, other: "FieldSurvey") -> None:
        self.found |= other.found
        self.others = self.others or (self.others if other.others is None else other.others)

    def check(self, wanted: Sequence[str], texts: Sequence[str], option: str | None) -> None:
        """Raise if no record has some wanted field. By `option` a user names one of the `texts`."""
        absent = [name for name in wanted if name not in self.found]
        if not absent or self.others is None:
            return
        problem = f"no record has the field {quoted(absent[:1])}; "
        problem += f"they have {quoted(self.others) or 'none'}."
        if option and self.others and absent[0] in texts:
            likely = max(self.others, key=self.others.__getitem__)
            is_plain = self.others[likely] and likely.isidentifier()
            problem += f" Use {option}{likely if is_plain else 'FIELD'}."
        raise Unreadable(problem)


def _plain(value: Any) -> Any:
    """What stands in JSON for a value that has no type of its own there."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, bytes):
        return b2a_base64(value, newline=False).decode()
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


_encoder: Final = partial(
    json.JSONEncoder, ensure_ascii=False, separators=(",", ":"), default=_plain
)
_STRICT: Final = _encoder(allow_nan=False)


def to_json(value: Any) -> str:
    """NaN and infinity become null, as NeMo writes them. Polars refuses a file that has either."""
    try:
        return _STRICT.encode(value)
    except ValueError:
        return _STRICT.encode(json.loads(_encoder().encode(value), parse_constant=lambda _: None))
