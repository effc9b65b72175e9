"""A chunk of JSONL as a batch. The records stay bytes, which the native scanner reads."""

import json
from collections.abc import Sequence
from typing import Any, Final, Literal

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn._native.records import FieldTaken, Records
from nemo_sklearn.corpus.batches import REJECTED_BY, Changes, quoted
from nemo_sklearn.corpus.compression import codec
from nemo_sklearn.corpus.failures import Unreadable
from nemo_sklearn.corpus.forms import Form
from nemo_sklearn.text.operators import each_row

_Column = tuple[str, Literal["edit", "text", "float", "int"], Texts | NDArray[np.float64]]

# By the first byte of its JSON: absent, a string, null, or NaN, which is pandas' null.
_IS_NO_TEXT: Final = np.array([byte not in b'\0"nN' for byte in range(256)])
_KINDS: Final = {"{": "an object", "[": "an array", "t": "a boolean", "f": "a boolean"}


class JsonlBatch:
    """A `Batch` of lines, the first of which is number `first`."""

    unit = "line"

    def __init__(self, data: bytes, first: int, text_fields: Sequence[str]) -> None:
        self._records = Records(data)
        self._first = first
        self._initials = {field: self._records.initials(field) for field in text_fields}
        self.faults = self._records.faults()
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

    def part(self, rows: NDArray[np.bool_], changes: Changes, form: Form) -> Any:
        columns: list[_Column] = [
            (field, "edit", texts.only(texts.changed()))
            for field, texts in changes.modified.items()
        ]
        columns += [
            _column(field, values)
            for field, values in changes.added.items()
            if changes.only is None or field in changes.only
        ]
        instead = {
            row: invalid_record(self._records.line(row)[1].rstrip(b"\r\n"), self.place(row), why)
            for row, why in self.faults.items()
            if rows[row]
        }
        try:
            return compressed(self._records.write(rows, columns, changes.only, instead), form)
        except FieldTaken as error:
            line = self.place(vars(error)["row"])
            raise Unreadable(
                f"line {line}: {error}, which is not overwritten. Rename the field."
            ) from None


def invalid_record(
    raw: bytes, line: int, problem: str, *, starts: bool = True, ends: bool = True
) -> bytes:
    """The record that holds an invalid line among the rejects, or a piece of that record."""
    head = json.dumps({REJECTED_BY: "invalid", "line": line, "problem": problem, "raw": ""})
    text = json.dumps(raw.decode(errors="surrogateescape"), ensure_ascii=False)
    record = head[:-2] * starts + text[1:-1] + '"}\n' * ends
    return record.encode(errors="backslashreplace")  # which for a surrogate is JSON's escape


def compressed(lines: Any, form: Form) -> Any:
    """The bytes that stand for `lines` in a file of that form."""
    if form.format == "jsonl" and form.compression not in (None, "none"):
        return codec(form.compression).compress(lines)
    return lines


def _column(field: str, values: "np.ma.MaskedArray[Any, Any]") -> _Column:
    if values.dtype == object:
        return field, "text", Texts(np.where(values.mask, np.array(None), values.data).tolist())
    numbers = np.where(values.mask, np.nan, values.data)
    return field, "int" if values.dtype.kind == "i" else "float", numbers
