"""A chunk of JSONL as a batch. The records stay bytes, which the native scanner reads."""

import json
from collections.abc import Sequence
from typing import Any, Final, Literal

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn._native.records import FieldTaken, Records
from nemo_sklearn.corpus.failures import Unreadable
from nemo_sklearn.corpus.formats.batches import REJECTED_BY, Changes, quoted
from nemo_sklearn.corpus.formats.catalog import FileFormat
from nemo_sklearn.corpus.formats.compression import codec
from nemo_sklearn.text.operators import each_row

_Column = tuple[str, Literal["edit", "text", "float", "int"], Texts | NDArray[np.float64]]

# By the first byte of its JSON: absent, a string, null, or NaN, which is pandas' null.
_IS_NO_TEXT: Final = np.array([byte not in b'\0"nN' for byte in range(256)])
_KINDS: Final = {"{": "an object", "[": "an array", "t": "a boolean", "f": "a boolean"}


class JsonlBatch:
    """A `Batch` of lines, the first of which is number `first`."""

    unit = "line"

    def __init__(
        self, data: bytes, first: int, text_fields: Sequence[str], problem: str | None
    ) -> None:
        self._records = Records(data)
        self._first = first
        self._initials = {field: self._records.initials(field) for field in text_fields}
        self._has_content = problem is None
        self.faults = self._records.faults() if problem is None else {0: problem}
        for field, initials in self._initials.items():
            for row in _IS_NO_TEXT[initials].nonzero()[0].tolist():
                kind = _KINDS.get(chr(initials[row]), "a number")
                self.faults.setdefault(row, f"the field {quoted([field])} is {kind}, not a string")

    def __len__(self) -> int:
        return len(self._records)

    def texts(self, field: str) -> Texts:
        return self._records.texts(field)

    def values(self, field: str) -> list[Any]:
        return each_row(json.loads, self._records.values(field))

    def place(self, row: int) -> int:
        return self._first + self._records.line(row)[0]

    def has(self, field: str) -> bool:
        known = field in self._initials
        return bool((self._initials[field] if known else self._records.initials(field)).any())

    def field_sizes(self) -> dict[str, int]:
        return {
            key: sum(len(value) for value in self._records.values(key) if value and value[0] == 34)
            for key in self._records.keys()[:40]
        }

    def part(self, rows: NDArray[np.bool_], changes: Changes, format: FileFormat) -> Any:
        columns: list[_Column] = [
            (field, "edit", texts.only(texts.changed()))
            for field, texts in changes.modified.items()
        ]
        columns += [
            _column(field, values)
            for field, values in changes.added.items()
            if changes.only is None or field in changes.only
        ]
        shows_content = self._has_content and not changes.hide_invalid
        instead = {
            row: self._invalid_record(row, shows_content) for row in self.faults if rows[row]
        }
        try:
            return compressed(self._records.write(rows, columns, changes.only, instead), format)
        except FieldTaken as error:
            line = self.place(vars(error)["row"])
            raise Unreadable(
                f"line {line}: {error}, which is not overwritten. Rename the field."
            ) from None

    def _invalid_record(self, row: int, shows_content: bool) -> bytes:
        """The record that stands for an invalid line among the rejects."""
        record = {REJECTED_BY: "invalid", "line": self.place(row), "problem": self.faults[row]}
        if shows_content:
            record["raw"] = (
                self._records.line(row)[1].rstrip(b"\r\n").decode(errors="surrogateescape")
            )
        # For a surrogate, Python's backslash escape is also JSON's.
        return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def compressed(lines: Any, format: FileFormat) -> Any:
    """The bytes that stand for `lines` in a file of that format."""
    if format.kind == "jsonl" and format.compression not in (None, "none"):
        return codec(format.compression).compress(lines)
    return lines


def _column(field: str, values: "np.ma.MaskedArray[Any, Any]") -> _Column:
    if values.dtype == object:
        return field, "text", Texts(np.where(values.mask, np.array(None), values.data).tolist())
    numbers = np.where(values.mask, np.nan, values.data)
    return field, "int" if values.dtype.kind == "i" else "float", numbers
