"""Chunks and batches of the columnar formats, held as Arrow record batches."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.corpus.failures import Damaged, Unreadable, describe
from nemo_sklearn.corpus.formats import arrays, metadata
from nemo_sklearn.corpus.formats.batches import (
    CHUNK_BYTES,
    REJECTED_BY,
    Batch,
    Changes,
    to_json,
)
from nemo_sklearn.corpus.formats.catalog import FileFormat, Kind
from nemo_sklearn.corpus.formats.compression import compress
from nemo_sklearn.corpus.formats.records import MAX_RECORD_BYTES, TOO_LONG
from nemo_sklearn.errors import quoted
from nemo_sklearn.text.containers import read_texts

DAMAGE: Final = (pa.ArrowException, OSError, ValueError, OverflowError)
"""What pyarrow raises for bytes that make no sense."""

_MAX_CHUNK_ROWS: Final = 16384
_STRINGS: Final = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES: Final = (pa.binary(), pa.large_binary(), pa.binary_view())


@dataclass(frozen=True)
class Origin:
    """What an output needs to know about the file that its rows came from."""

    kind: Kind | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """What a writer of the same format needs in order to write as that file was written."""
    footer: Mapping[bytes, bytes] = field(default_factory=dict)
    """The metadata that Parquet's footer has and the schema has not."""
    unwritable: Mapping[str, str] = field(default_factory=dict)
    """The columns whose type would be lost in writing, each with the name of that type."""
    rows: int | None = None
    names: Sequence[str] = ()
    """The names of its columns."""


@dataclass(frozen=True)
class Rows:
    """A `Chunk` of rows, the first of which is number `first`; also a part to write."""

    batch: Any
    origin: Origin = field(default_factory=Origin)
    first: int = 1
    problem: str | None = None
    """If set, `batch` is one row of nulls that stands for an invalid row."""

    def parse(self, text_fields: Sequence[str]) -> Batch:
        return _TableBatch(self, text_fields)

    def as_invalid(self, problem: str) -> Self | None:
        if len(self.batch) != 1:
            return None
        return replace(self, batch=arrays.null_rows(self.batch.schema, 1), problem=problem)


def read_rows(schema: Any, batches: Iterable[Any], origin: Origin) -> Iterator[Rows]:
    """A reader's record batches as chunks of bounded decoded size, after one chunk with no rows."""
    try:
        pickle.dumps(schema)  # decodes every name in it, which the readers do not
    except UnicodeDecodeError as error:
        raise Unreadable("is damaged: a name in its schema is not UTF-8") from error
    origin = replace(origin, names=schema.names)
    yield Rows(arrays.null_rows(schema, 0), origin)
    done = 0
    try:
        for batch in batches:
            if not batch.schema.equals(schema):
                raise ValueError("its rows do not match its schema")
            batch = batch.replace_schema_metadata(schema.metadata)
            sizes = sum(map(arrays.row_sizes, batch.columns), np.zeros(len(batch), np.int64))
            for start, end in _cuts(sizes):
                # Pickled for a worker, a mere slice would take all of the batch with it.
                piece = batch if end - start == len(batch) else _copy(batch[start:end])
                rows = Rows(piece, origin, done + 1)
                is_too_long = sizes[start] > MAX_RECORD_BYTES
                yield (is_too_long and rows.as_invalid(TOO_LONG)) or rows
                done += end - start
    except MemoryError:  # Arrow's is one of `DAMAGE` too
        raise
    except (pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
        raise Unreadable(f"uses a feature that pyarrow cannot read ({describe(error)})") from error
    except (*DAMAGE, EOFError) as error:
        cause = describe(error).splitlines()[0]
        raise Damaged(f"is damaged ({cause}); the first {done:,} rows were read") from error


def _cuts(sizes: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    """Ranges of rows that hold at most twice `CHUNK_BYTES`, or else a single row."""
    ends, start = sizes.cumsum(), 0
    while start < len(sizes):
        end = int(ends.searchsorted(ends[start] - sizes[start] + 2 * CHUNK_BYTES, "right"))
        end = min(max(end, start + 1), start + _MAX_CHUNK_ROWS)
        yield start, end
        start = end


def _copy(batch: Any) -> Any:
    return arrays.take(batch, np.ones(len(batch), bool))


class _TableBatch(Batch):
    unit = "row"

    def __init__(self, rows: Rows, text_fields: Sequence[str]) -> None:
        self.faults: dict[int, str] = {} if rows.problem is None else {0: rows.problem}
        self._rows = rows
        self._batch = rows.batch
        self.malformed: set[int] = set()
        self._texts = {name: self._read_texts(name) for name in text_fields}

    def __len__(self) -> int:
        return len(self._batch)

    def texts(self, field: str) -> Texts:
        return self._texts[field]

    def values(self, field: str) -> list[Any]:
        return _python_values(field, self._column(field))

    def place(self, row: int) -> int:
        return self._rows.first + row

    def has(self, field: str) -> bool:
        return _path(self._batch.schema, field) is not None

    def field_sizes(self) -> dict[str, int]:
        columns = zip(self._batch.column_names, self._batch.columns, strict=True)
        return {
            name: arrays.decoded_size([each]) * (_value_type(each) in _STRINGS)
            for name, each in columns
        }

    def part(self, rows: NDArray[np.bool_], changes: Changes, format: FileFormat) -> Any:
        origin, is_json = self._rows.origin, format.kind == "jsonl"
        batch = self._with_texts(changes.modified, is_json)
        if not is_json and changes.only is None:
            batch = metadata.with_stored_index(batch, self._rows.first, origin.rows)
        batch = _with_added(batch, changes)
        if changes.only is not None:
            batch = batch.select([name for name in changes.only if name in batch.column_names])
        for name in origin.unwritable.keys() & batch.column_names:
            raise Unreadable(
                f"the column {quoted([name])} has the type {origin.unwritable[name]}, which would "
                "be lost in the output. Cast the column to another type, or leave it out."
            )
        # A table has no place for a row's number, so a row that is not to be shown is left out.
        rows = rows.copy()
        rows[list(self.faults.keys() - (set() if changes.hide_invalid else self.malformed))] = False
        batch = arrays.take(batch, rows)
        if is_json:
            return compress(_jsonl(batch), format.compression)
        return Rows(batch, origin)

    def _with_texts(self, modified: Mapping[str, Texts], is_json: bool) -> Any:
        """The batch with its modified text. For JSON, text in a binary column becomes a string."""
        batch = self._batch
        for name, texts in ({**self._texts, **modified}).items():
            column = self._column(name)
            if (path := _path(batch.schema, name)) is None or pa.types.is_null(column.type):
                continue
            outer = batch.column(path[0])
            if is_json and (name in modified or _value_type(column) in _BINARIES):
                outer = _replaced(outer, path[1:], arrays.from_texts(texts))
            elif name in modified:
                outer = _replaced(outer, path[1:], _as_type(arrays.from_texts(texts), column.type))
            own = metadata.without_categories(batch.field(path[0]))
            batch = batch.set_column(path[0], own.with_type(outer.type), outer)
        return batch

    def _column(self, field: str) -> Any:
        if (path := _path(self._batch.schema, field)) is None:
            return pa.nulls(len(self), pa.string())
        column = self._batch.column(path[0])
        return pc.struct_field(column, path[1:]) if path[1:] else column

    def _read_texts(self, field: str) -> Texts:
        column = self._column(field)
        if (kind := _value_type(column)) not in (*_STRINGS, *_BINARIES, pa.null()):
            raise Unreadable(f"the field {quoted([field])} holds {column.type}, not strings")
        if pa.types.is_dictionary(column.type):
            column = arrays.compacted(column)
            column = column.dictionary.cast(pa.large_binary()).take(column.indices)
        if column.type in _BINARIES:
            column = column.view(_STRINGS[_BINARIES.index(column.type)])
        problem = f"the field {quoted([field])} is not UTF-8"
        try:
            return read_texts(column)
        except UnicodeDecodeError as error:
            if kind in _STRINGS:  # the file breaks its own schema, and so would the rejects
                raise Unreadable(f"row {self.place(vars(error)['row'])}: {problem}") from error
        texts: list[str | None] = [None] * len(column)
        for row, value in enumerate(self._column(field).to_pylist()):
            try:
                texts[row] = None if value is None else value.decode()
            except UnicodeDecodeError:
                self.mark_invalid({row: problem})
        return Texts(texts)


def _value_type(column: Any) -> Any:
    return column.type.value_type if pa.types.is_dictionary(column.type) else column.type


def _as_type(strings: Any, kind: Any) -> Any:
    if not pa.types.is_dictionary(kind):
        return strings.cast(kind)
    encoded = strings.dictionary_encode()
    indices, entries = (
        encoded.indices.cast(kind.index_type),
        encoded.dictionary.cast(kind.value_type),
    )
    return pa.DictionaryArray.from_arrays(indices, entries, ordered=kind.ordered)


def _with_added(batch: Any, changes: Changes) -> Any:
    for name, values in changes.added.items():
        if changes.only is not None and name not in changes.only:
            continue
        column, position = arrays.from_numpy(values), batch.schema.get_field_index(name)
        if name not in batch.column_names:
            batch = batch.append_column(name, column)
        elif changes.replaces or (
            name == REJECTED_BY and _value_type(batch.column(position)) in (*_STRINGS, pa.null())
        ):
            batch = batch.set_column(position, name, column)
        else:
            raise Unreadable(
                f"already has the field {quoted([name])}, which is not overwritten. "
                "Rename the field or the step, or add no scores."
            )
    return batch


def _path(fields: Any, name: str) -> list[int] | None:
    """The positions that lead to a field of a schema or struct, as for a JSON record."""
    if (position := fields.get_field_index(name)) >= 0:
        return [position]
    outer, dot, inner = name.partition(".")
    if dot and (position := fields.get_field_index(outer)) >= 0:
        kind = fields.field(position).type
        if pa.types.is_struct(kind) and (rest := _path(kind, inner)):
            return [position, *rest]
    return None


def _replaced(column: Any, path: Sequence[int], values: Any) -> Any:
    """`column` with `values` at the end of `path`."""
    if not path:
        return values
    children = [column.field(position) for position in range(column.type.num_fields)]
    children[path[0]] = _replaced(children[path[0]], path[1:], values)
    return arrays.with_children(column, children)


def _python_values(name: str, column: Any) -> list[Any]:
    try:
        return list(column.to_pylist())
    except (OverflowError, ValueError, KeyError) as error:
        raise Unreadable(
            f"the column {quoted([name])} ({column.type}) has a value that cannot be converted "
            f"({describe(error)}). Cast the column to a string, leave it out, or write Parquet."
        ) from error


def _jsonl(batch: Any) -> bytes:
    names = batch.column_names
    rows = zip(*map(_python_values, names, batch.columns), strict=True)
    return "".join(to_json(dict(zip(names, row, strict=True))) + "\n" for row in rows).encode()
