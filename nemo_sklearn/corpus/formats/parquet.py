"""Parquet, read in chunks of rows and written with the schema, metadata and codec that it had."""

import base64
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as pj
import pyarrow.parquet as pq
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.corpus.failures import Damaged, Unreadable, describe
from nemo_sklearn.corpus.formats.batches import CHUNK_BYTES, Batch, Changes, Output, quoted
from nemo_sklearn.corpus.formats.catalog import FileFormat
from nemo_sklearn.corpus.formats.records import compressed
from nemo_sklearn.text.containers import read_texts

_ROW_GROUP_BYTES: Final = 32 << 20
# The footer has the size of a column once encoded, which for repeated text is far too small.
_MAX_CHUNK_ROWS: Final = 4096


@dataclass(frozen=True)
class Rows:
    """Rows of a file, the first of which is number `first`."""

    table: Any
    first: int = 1
    options: dict[str, Any] | None = None
    """What `ParquetWriter` needs in order to write as the file was written."""
    metadata: dict[bytes, bytes] | None = None
    """What the footer has and the schema has not."""

    def parse(self, text_fields: Sequence[str]) -> Batch:
        return _ParquetBatch(self, text_fields)

    def as_invalid(self, problem: str) -> "Rows | None":
        return None


def read(file: BinaryIO, compression: None) -> Iterator[Rows]:
    """At least one chunk."""
    if not file.seekable():
        raise Unreadable("is a pipe, and Parquet can be read only from a file")
    try:
        reader = _exact_reader(file)
        schema, footer = reader.schema_arrow, reader.metadata
    except pa.ArrowException as error:
        raise Unreadable(f"is not Parquet, or is cut short: {describe(error)}") from error
    options = _writer_options(footer)
    known = {b"ARROW:schema", *(schema.metadata or ())}
    metadata = {key: value for key, value in (footer.metadata or {}).items() if key not in known}
    yield Rows(pa.Table.from_batches([], schema), 1, options, metadata)
    done = 0
    try:
        for number in range(footer.num_row_groups):
            group = footer.row_group(number)
            size = math.ceil(group.num_rows * CHUNK_BYTES / max(group.total_byte_size, 1))
            size = min(max(size, 1), _MAX_CHUNK_ROWS)
            for batch in reader.iter_batches(size, [number], use_threads=False):
                rows = Rows(pa.Table.from_batches([batch], schema), done + 1)
                done += len(batch)
                yield rows
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # the storage failed, which may pass
            raise
        cause = describe(error).splitlines()[0]
        raise Damaged(f"is damaged ({cause}); the first {done:,} rows were read") from error


def _exact_reader(file: BinaryIO) -> Any:
    """Spark and Hive store times as INT96, which is more than Arrow's 64 bits hold. In nanoseconds,
    a date such as 9999-12-31 wraps round without a word, so such a file is read in microseconds."""
    open_reader = partial(
        pq.ParquetFile,
        file,
        buffer_size=CHUNK_BYTES,
        pre_buffer=False,
        page_checksum_verification=True,
    )
    fine = open_reader()
    leaves = map(fine.schema.column, range(fine.metadata.num_columns))
    if not (paths := [leaf.path for leaf in leaves if leaf.physical_type == "INT96"]):
        return fine
    coarse = open_reader(metadata=fine.metadata, coerce_int96_timestamp_unit="us")
    is_far = has_nanoseconds = False
    with suppress(pa.ArrowException, OSError):  # reading the rows meets this again, and tells
        for nano, micro in zip(_times(fine, paths), _times(coarse, paths), strict=True):
            is_far |= bool((np.abs(micro) >= 2**63 // 1000).any())
            has_nanoseconds |= bool((nano != micro * 1000).any())  # both wrap alike
    if is_far and has_nanoseconds:
        raise Unreadable(
            "has INT96 times with nanoseconds and others outside the years 1678 to 2261, "
            "which Arrow cannot hold together. Write them in microseconds."
        )
    return coarse if is_far else fine


def _times(reader: Any, paths: Sequence[str]) -> Iterator[NDArray[np.int64]]:
    for number in range(reader.num_row_groups):
        for batch in reader.iter_batches(_MAX_CHUNK_ROWS, [number], paths, use_threads=False):
            for leaf in filter(
                lambda leaf: pa.types.is_timestamp(leaf.type), _leaves(batch.columns)
            ):
                yield np.from_dlpack(leaf.drop_null().view(pa.int64())).view(np.int64)


def _leaves(columns: Iterable[Any]) -> Iterator[Any]:
    """The arrays of plain values within some arrays, at any depth."""
    for column in columns:
        if pa.types.is_struct(column.type):
            yield from _leaves(column.flatten())
        elif pa.types.is_nested(column.type):
            yield from _leaves([column.values])
        else:
            yield column


def _writer_options(footer: Any) -> dict[str, Any]:
    leaves = [footer.schema.column(number) for number in range(footer.num_columns)]
    options: dict[str, Any] = {
        "use_deprecated_int96_timestamps": any(leaf.physical_type == "INT96" for leaf in leaves),
        "use_compliant_nested_type": not any(".list.item" in leaf.path for leaf in leaves),
    }
    if footer.num_row_groups and leaves:
        columns = map(footer.row_group(0).column, range(len(leaves)))
        codec = max(columns, key=lambda column: column.total_uncompressed_size).compression
        options["compression"] = {"UNCOMPRESSED": "none", "UNKNOWN": "lz4"}.get(codec, codec)
    return options


class _ParquetBatch:
    unit = "row"

    def __init__(self, rows: Rows, text_fields: Sequence[str]) -> None:
        self.faults: dict[int, str] = {}
        self._rows = rows
        self._table = rows.table
        self._texts = {field: self._read_texts(field) for field in text_fields}

    def __len__(self) -> int:
        return len(self._table)

    def texts(self, field: str) -> Texts:
        return self._texts[field]

    def values(self, field: str) -> list[Any]:
        return list(self._column(field).to_pylist())

    def place(self, row: int) -> int:
        return self._rows.first + row

    def has(self, field: str) -> bool:
        return _path(self._table.schema, field) is not None

    def field_sizes(self) -> dict[str, int]:
        columns = zip(self._table.column_names, self._table.columns, strict=True)
        return {name: column.nbytes * _is_text(column.type) for name, column in columns}

    def part(self, rows: NDArray[np.bool_], changes: Changes, format: FileFormat) -> Any:
        table = self._table
        for field, texts in changes.modified.items():
            if len(table) and (path := _path(table.schema, field)):
                column = _strings(texts).cast(self._column(field).type)
                column = _replaced(table.column(path[0]), path[1:], column)
                table = table.set_column(path[0], table.field(path[0]), column)
        for field, values in changes.added.items():
            if changes.only is None or field in changes.only:
                if field in table.column_names:
                    raise Unreadable(
                        f"already has the field {quoted([field])}, which is not overwritten. "
                        "Rename the field."
                    )
                table = table.append_column(field, _added(values))
        if changes.only is not None:
            table = table.select([name for name in changes.only if name in table.column_names])
        table = _take(table, rows)
        if format.kind == "jsonl":
            return compressed(_jsonl(table), format)
        return Rows(table, options=self._rows.options, metadata=self._rows.metadata)

    def _column(self, field: str) -> Any:
        if (path := _path(self._table.schema, field)) is None:
            return pa.chunked_array([pa.nulls(len(self), pa.string())])
        column = self._table.column(path[0])
        return pc.struct_field(column, path[1:]) if path[1:] else column

    def _read_texts(self, field: str) -> Texts:
        column = self._column(field)
        if not _is_text(column.type) and not pa.types.is_null(column.type):
            raise Unreadable(f"the field {quoted([field])} holds {column.type}, not strings")
        try:
            return read_texts(column)
        except UnicodeDecodeError as error:
            row = self.place(vars(error).get("row", 0))
            raise Unreadable(f"row {row}: the field {quoted([field])} is not UTF-8") from error


# Arrays are made from buffers and streams here, because `pa.array` and its kin import pandas.
def _bits(flags: NDArray[np.bool_]) -> Any:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _strings(texts: Texts) -> Any:
    return pa.RecordBatchReader.from_stream(texts).read_all().column(0)


def _added(values: "np.ma.MaskedArray[Any, Any]") -> Any:
    if values.dtype == object:
        return _strings(Texts(values.tolist())).cast(pa.string())
    buffers = [_bits(~np.ma.getmaskarray(values)), pa.py_buffer(np.ascontiguousarray(values.data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _take(table: Any, rows: NDArray[np.bool_]) -> Any:
    try:
        return table.filter(pa.Array.from_buffers(pa.bool_(), len(rows), [None, _bits(rows)]))
    except pa.ArrowNotImplementedError:  # for a string view, at any depth
        runs = np.flatnonzero(np.diff(rows, prepend=False, append=False)).reshape(-1, 2)
        return pa.concat_tables([table[:0], *(table[start:end] for start, end in runs)])


def _is_text(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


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
    """`column` with `values` at the end of `path`. A batch's columns have one chunk each."""
    if not path:
        return values.chunk(0)
    struct = column.chunk(0) if isinstance(column, pa.ChunkedArray) else column
    children = [struct.field(position) for position in range(struct.type.num_fields)]
    children[path[0]] = _replaced(children[path[0]], path[1:], values)
    return pa.StructArray.from_arrays(children, fields=list(struct.type), mask=struct.is_null())


def _jsonl(table: Any) -> bytes:
    def plain(value: Any) -> str:
        if isinstance(value, bytes):
            return base64.b64encode(value).decode()
        return str(value.isoformat() if hasattr(value, "isoformat") else value)

    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=plain).encode
    return "".join(encode(record) + "\n" for record in table.to_pylist()).encode()


class ParquetSink:
    """A `Sink` of `Rows`. The first of them give the schema and the options."""

    def __init__(self, file: Output, compression: str | None) -> None:
        self._file = file
        self._options = {"compression": compression} if compression else {}
        self._writer: Any = None
        self._held: list[Any] = []
        self._size = 0

    def write(self, part: Rows) -> None:
        if self._writer is None:
            options = (part.options or {}) | self._options
            self._writer = pq.ParquetWriter(self._file, part.table.schema, **options)
            if part.metadata:
                self._writer.add_key_value_metadata(part.metadata)
        if len(part.table):
            self._held.append(part.table)
            self._size += part.table.nbytes
        if self._size >= _ROW_GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def discard(self) -> None:
        if self._writer is not None:
            writer, self._writer = self._writer, None
            writer.is_open = False  # or it tries again when it is collected
            writer.writer.close()

    def _flush(self) -> None:
        if self._held:
            self._writer.write_table(pa.concat_tables(self._held))
        self._held, self._size = [], 0


class sink:
    """A `Sink` of `Rows` or of lines. Lines wait on disk, as the last of them may still change the schema."""

    def __init__(self, file: Output, compression: str | None) -> None:
        self._sink = ParquetSink(file, compression)
        self._spool = TemporaryFile()  # noqa: SIM115 (`close` or `discard` closes it)
        self._sizes: list[int] = []
        self._is_table = False

    def write(self, part: Any) -> None:
        if isinstance(part, Rows):
            self._is_table = True
            self._sink.write(part)
        elif len(part):
            self._sizes.append(self._spool.write(part))

    def close(self) -> None:
        if self._is_table:
            self._spool.close()
            return self._sink.close()
        try:
            schema = pa.schema([])
            for table in self._tables(None):
                own = pa.schema(map(_without_dates, table.schema))
                schema = pa.unify_schemas([schema, own], promote_options="permissive")
            self._sink.write(Rows(pa.Table.from_batches([], schema)))
            for table in self._tables(schema):
                self._sink.write(Rows(table))
            self._sink.close()
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
            raise Unreadable(f"does not fit one Parquet schema ({error}). Write JSONL.") from error
        self._spool.close()

    def discard(self) -> None:
        self._spool.close()
        self._sink.discard()

    def _tables(self, schema: Any) -> Iterator[Any]:
        self._spool.seek(0)
        for size in self._sizes:
            lines = self._spool.read(size)
            table = pj.read_json(
                pa.BufferReader(lines),
                pj.ReadOptions(use_threads=False, block_size=size + 1),
                pj.ParseOptions(explicit_schema=schema),
            )
            if schema is not None:
                _refuse_rounding(lines, table)
            yield table


def _refuse_rounding(lines: bytes, table: Any) -> None:
    """Arrow makes a float of an integer beyond int64, or among floats, even if digits are lost."""
    leaves = _leaves(chunk for column in table.columns for chunk in column.chunks)
    floats = (np.from_dlpack(leaf.drop_null()) for leaf in leaves if leaf.type == pa.float64())
    large = {number for each in floats for number in each[np.abs(each) >= 2**53].tolist()}

    def check(digits: str) -> None:
        if float(digits) in large and Decimal(digits) != Decimal.from_float(float(digits)):
            raise Unreadable(f"has the integer {digits:.40}, which would be rounded. Write JSONL.")

    for line in lines.split(b"\n")[:-1] if large else ():
        json.loads(line, parse_int=check)


def _without_dates(field: Any) -> Any:
    """Arrow takes a string that looks like a date for one. A string stays a string here."""
    kind = field.type
    if pa.types.is_timestamp(kind):
        kind = pa.string()
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(_without_dates, kind))
    elif pa.types.is_list(kind):
        kind = pa.list_(_without_dates(kind.value_field))
    return field.with_type(kind)
