"""Chunks and batches of JSON lines. The records stay bytes, which the native scanner reads."""

import json
import sys
from collections.abc import Sequence
from typing import Any, Final, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn._native.records import FieldTaken, Records
from nemo_sklearn.corpus.failures import Unreadable
from nemo_sklearn.corpus.formats.batches import (
    CHUNK_BYTES,
    REJECTED_BY,
    Batch,
    Changes,
    to_json,
)
from nemo_sklearn.corpus.formats.catalog import FileFormat
from nemo_sklearn.corpus.formats.compression import compress
from nemo_sklearn.corpus.formats.unsupported import refuse_other_formats
from nemo_sklearn.errors import quoted
from nemo_sklearn.text.operators import each_row

MAX_RECORD_BYTES: Final = 256 << 20
TOO_LONG: Final = f"the record is over the limit of {MAX_RECORD_BYTES >> 20} MiB"

Column = tuple[
    str, Literal["edit", "label", "text", "json", "float", "int"], Texts | NDArray[np.float64]
]

# By the first byte of its JSON: absent, a string, null, or NaN, which is pandas' null.
_IS_NO_TEXT: Final = np.array([byte not in b'\0"nN' for byte in range(256)])
_KINDS: Final = {"{": "an object", "[": "an array", "t": "a boolean", "f": "a boolean"}


class Lines(NamedTuple):
    """A `Chunk` of whole lines, the first of which is number `first`."""

    data: bytes
    first: int
    problem: str | None = None
    """Set in a placeholder."""

    @classmethod
    def placeholder(cls, line: int, problem: str) -> Self:
        """Stands for an invalid line whose content is not held."""
        return cls(b"?", line, problem)

    def parse(self, text_fields: Sequence[str]) -> Batch:
        records = Records(self.data)
        faults = records.faults()
        if self.first == 1 and faults:
            refuse_other_formats(self.data[:CHUNK_BYTES], len(records), len(faults))
        return _LineBatch(self, records, faults, text_fields)

    def as_invalid(self, problem: str) -> Self | None:
        is_single = self.data.find(b"\n") in (-1, len(self.data) - 1)
        return self.placeholder(self.first, problem) if is_single and self.data else None


class Example(NamedTuple):
    """A part with no records. Its `line` gives the columns of a table that ends up with no rows."""

    line: bytes


class _LineBatch(Batch):
    unit = "line"

    def __init__(
        self, chunk: Lines, records: Records, faults: dict[int, str], text_fields: Sequence[str]
    ) -> None:
        self._records = records
        self._first = chunk.first
        self._texts: dict[str, Texts] = {}
        self._initials = {field: records.initials(field) for field in text_fields}
        for field, initials in self._initials.items():
            for row in _IS_NO_TEXT[initials].nonzero()[0].tolist():
                kind = _KINDS.get(chr(initials[row]), "a number")
                faults.setdefault(row, f"the field {quoted([field])} is {kind}, not a string")
        self.faults = faults if chunk.problem is None else {0: chunk.problem}
        self.malformed = set(faults if chunk.problem is None else ())

    def __len__(self) -> int:
        return len(self._records)

    def texts(self, field: str) -> Texts:
        if field not in self._texts:
            self._texts[field] = self._records.texts(field)
        return self._texts[field]

    def values(self, field: str) -> list[Any]:
        return each_row(_value, self._records.values(field))

    def place(self, row: int) -> int:
        return self._first + self._records.line(row)

    def has(self, field: str) -> bool:
        known = field in self._initials
        return bool((self._initials[field] if known else self._records.initials(field)).any())

    def field_sizes(self) -> dict[str, int]:
        return {
            key: sum(len(value) for value in self._records.values(key) if value and value[0] == 34)
            for key in self._records.keys(40)
        }

    def part(self, rows: NDArray[np.bool_], changes: Changes, format: FileFormat) -> Any:
        if format.kind == "jsonl":
            return compress(self._write(rows, changes), format.compression)
        if rows.any():
            return self._write(rows, changes)
        valid = next((row for row in range(len(self)) if row not in self.faults), None)
        if valid is None:
            return Example(json.dumps(dict.fromkeys(self._initials, "")).encode() + b"\n")
        return Example(bytes(self._write(np.arange(len(self)) == valid, changes)))

    def _write(self, rows: NDArray[np.bool_], changes: Changes) -> Any:
        columns: list[Column] = [
            (field, "edit", texts.only(texts.changed()))
            for field, texts in changes.modified.items()
        ]
        columns += [
            _column(field, values)
            for field, values in changes.added.items()
            if changes.only is None or field in changes.only
        ]
        instead = {row: self._invalid_record(row, changes) for row in self.faults if rows[row]}
        try:
            return self._records.write(rows, columns, self._own_fields(changes), instead)
        except FieldTaken as error:
            line = self.place(vars(error)["row"])
            raise Unreadable(
                f"line {line}: {error}, which is not overwritten. Rename the field or the step, or "
                "add no scores."
            ) from None

    def _own_fields(self, changes: Changes) -> Sequence[str] | None:
        """Those of the records' own fields that are written, if not all."""
        if not changes.replaces:
            return changes.only
        keys = self._records.keys(sys.maxsize) if changes.only is None else changes.only
        if any("\ufffd" in key for key in keys):  # it stands for a lone surrogate, so cannot match
            return changes.only
        return [key for key in keys if key not in changes.added]

    def _invalid_record(self, row: int, changes: Changes) -> bytes:
        """The record that stands for an invalid line among the rejects."""
        record = {REJECTED_BY: "invalid", "line": self.place(row), "problem": self.faults[row]}
        if row in self.malformed and not changes.hide_invalid:
            record["raw"] = self._records.raw(row).rstrip(b"\r\n").decode(errors="surrogateescape")
        # For a surrogate, Python's backslash escape is also JSON's.
        return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _value(text: bytes) -> Any:
    """The value of some valid JSON, even if it is past one of Python's limits."""
    try:
        try:
            return json.loads(text)
        except ValueError:  # an integer of thousands of digits
            return json.loads(text, parse_int=float)
    except RecursionError:
        return text.decode()


def _column(field: str, values: "np.ma.MaskedArray[Any, Any]") -> Column:
    if values.dtype.kind in "Ob":
        items = values.tolist()
        if all(isinstance(item, str | None) for item in items):
            return field, "label" if field == REJECTED_BY else "text", Texts(items)
        # For a surrogate, Python's backslash escape is also JSON's.
        encoded = [to_json(item).encode(errors="backslashreplace").decode() for item in items]
        return field, "json", Texts(encoded)
    numbers = np.where(values.mask, np.nan, values.data)
    return field, "int" if values.dtype.kind == "i" else "float", numbers
