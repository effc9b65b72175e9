"""What the writers of the columnar formats share: from parts to row groups of one schema."""

import json
import pickle
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.json as pj

from nemo_sklearn.corpus.failures import Unreadable
from nemo_sklearn.corpus.formats import arrays, metadata
from nemo_sklearn.corpus.formats.batches import Output
from nemo_sklearn.corpus.formats.records import Example
from nemo_sklearn.corpus.formats.tables import Origin, Rows
from nemo_sklearn.errors import quoted

ROW_GROUP_BYTES: Final = 32 << 20


class TableSink(ABC):
    """A `Sink` of `Rows` or of JSON lines.

    Some parts wait on disk until `close`: lines, because the last one may still change the schema,
    and rows with a column that needs one dictionary for the whole file.
    """

    title: str

    def __init__(self, file: Output, compression: str | None) -> None:
        self._file = file
        self._compression = compression
        self._writer: Any = None
        self._first: Rows | None = None
        self._schema: Any = None
        self._example = b"{}\n"
        self._spool: IO[bytes] | None = None
        self._shared: dict[int, list[Any]] = {}
        """The pieces of each column that needs one dictionary, by its position."""
        self._group: list[Any] = []
        self._group_size = 0

    @abstractmethod
    def _open(self, schema: Any, origin: Origin) -> Any:
        """A pyarrow writer for the file."""

    def _needs_one_dictionary(self, kind: Any, origin: Origin) -> bool:
        # Readers join the row groups' dictionaries in the order in which they meet the entries.
        return arrays.is_ordered(kind)

    def write(self, part: Any, /) -> None:
        if isinstance(part, Example):
            self._example = max(self._example, part.line, key=len)
        elif isinstance(part, Rows):
            self._write_rows(part)
        else:
            self._set_aside(bytes(part))

    def close(self) -> None:
        try:
            if self._first is None:
                self._write_lines()
            elif self._spool is not None:
                self._write_with_shared_dictionaries()
            self._flush()
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
            raise self._misfit(error) from error
        self._writer.close()
        self._close_spool()

    def discard(self) -> None:
        self._close_spool()
        if self._writer is not None:
            writer, self._writer = self._writer, None
            self._abandon(writer)

    def _abandon(self, writer: Any) -> None:
        writer.close()

    def _misfit(self, error: Exception) -> Unreadable:
        return Unreadable(f"does not fit one {self.title} schema ({error}). Write JSONL.")

    def _write_rows(self, rows: Rows) -> None:
        batch = rows.batch
        if self._first is None:
            self._first, self._schema = rows, batch.schema
            for position, column in enumerate(batch.columns):
                kinds = (leaf.type for leaf in arrays.leaves([column]))
                if any(self._needs_one_dictionary(kind, rows.origin) for kind in kinds):
                    self._shared[position] = []
        if len(batch) and self._shared:
            for position, pieces in self._shared.items():
                pieces.append(batch.column(position))
            others = [None if n in self._shared else each for n, each in enumerate(batch.columns)]
            self._set_aside((len(batch), others))
        elif len(batch):
            self._add(batch, arrays.decoded_size(batch.columns), ROW_GROUP_BYTES)

    def _write_with_shared_dictionaries(self) -> None:
        whole = {
            position: arrays.map_leaves(pa.concat_arrays(pieces), arrays.compacted)
            for position, pieces in self._shared.items()
        }
        # Every row group repeats the dictionaries, so they must not outweigh it.
        limit = max(
            ROW_GROUP_BYTES, sum(column.get_total_buffer_size() for column in whole.values())
        )
        start = 0
        for count, others in self._replay():
            columns = [
                whole[position].slice(start, count) if column is None else column
                for position, column in enumerate(others)
            ]
            size = arrays.decoded_size(column for column in others if column is not None)
            fields = (
                field.with_type(each.type)
                for field, each in zip(self._schema, columns, strict=True)
            )
            self._add(pa.RecordBatch.from_arrays(columns, schema=pa.schema(fields)), size, limit)
            start += count

    def _write_lines(self) -> None:
        schema = pa.schema([])
        for lines in self._replay() if self._spool else [self._example]:
            found = arrays.null_rows(_parse(lines, None).schema, 0)
            own = arrays.map_columns(found, _date_as_string).schema
            schema = pa.unify_schemas([schema, own], promote_options="permissive")
        self._write_rows(Rows(arrays.map_columns(arrays.null_rows(schema, 0), _empty_as_null)))
        for lines in self._replay():
            for batch in _parse(lines, schema).to_batches():
                _refuse_rounding(lines, batch)
                self._write_rows(Rows(arrays.map_columns(batch, _empty_as_null)))

    def _add(self, batch: Any, size: int, limit: int) -> None:
        self._group.append(batch)
        self._group_size += size
        if self._group_size >= limit:
            self._flush()

    def _flush(self) -> None:
        if self._writer is None:
            self._start()
        if self._group:
            table = pa.Table.from_batches(_fitted(batch, self._schema) for batch in self._group)
            if not self._shared:
                with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # it only saves space
                    table = table.unify_dictionaries()
            self._writer.write_table(table)
        self._group, self._group_size = [], 0

    def _start(self) -> None:
        """Settle the schema by the first row group, and open the writer."""
        assert self._first is not None
        origin = self._first.origin
        fields = [
            field.with_type(
                _common_type(field.type, [batch.column(position) for batch in self._group])
            )
            for position, field in enumerate(self._schema)
        ]
        stored = metadata.describing(self._schema.metadata or {}, origin.names, fields)
        footer = metadata.describing(origin.footer, origin.names, fields)
        self._schema = pa.schema(fields, stored or None)
        try:
            self._writer = self._open(self._schema, replace(origin, footer=footer))
        except pa.ArrowNotImplementedError as error:
            raise self._misfit(error) from error

    def _set_aside(self, item: object) -> None:
        self._spool = self._spool or TemporaryFile()  # noqa: SIM115 (`_close_spool` closes it)
        pickle.dump(item, self._spool, pickle.HIGHEST_PROTOCOL)

    def _replay(self) -> Iterator[Any]:
        if self._spool is not None:
            end = self._spool.seek(0, 2)
            self._spool.seek(0)
            while self._spool.tell() < end:
                yield pickle.load(self._spool)

    def _close_spool(self) -> None:
        if self._spool is not None:
            self._spool.close()


def _common_type(default: Any, pieces: list[Any]) -> Any:
    """The scores of a user's own filter have the type that fits them, which can vary by batch."""
    kinds = [piece.type for piece in pieces if piece.null_count < len(piece)]
    if all(kind == default for kind in kinds):
        return default
    if all(kind == kinds[0] for kind in kinds):
        return kinds[0]
    return pa.string() if pa.string() in kinds else pa.float64()


def _fitted(batch: Any, schema: Any) -> Any:
    for position, (field, column) in enumerate(zip(schema, batch.columns, strict=True)):
        if column.type == field.type:
            continue
        is_wider = field.type == pa.string() or (
            field.type == pa.float64() and column.type != pa.string()
        )
        if not is_wider and column.null_count < len(column):
            raise Unreadable(
                f"the score {quoted([field.name])} is {field.type} at first and {column.type} "
                "later. Have the filter return one type, or write JSONL."
            )
        batch = arrays.with_column(batch, position, column.cast(field.type, safe=False))
    return batch


def _parse(lines: bytes, schema: Any) -> Any:
    reading = pj.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    return pj.read_json(pa.BufferReader(lines), reading, pj.ParseOptions(explicit_schema=schema))


def _date_as_string(leaf: Any) -> Any:
    """Arrow takes a string that looks like a date for one. Here a string stays a string."""
    return pa.nulls(len(leaf), pa.string()) if pa.types.is_timestamp(leaf.type) else leaf


def _empty_as_null(leaf: Any) -> Any:
    """Parquet has no type for an object that is ``{}`` in every record."""
    return pa.nulls(len(leaf)) if pa.types.is_struct(leaf.type) else leaf


def _refuse_rounding(lines: bytes, batch: Any) -> None:
    """Arrow makes a float of an integer beyond int64, or among floats, even if digits are lost."""
    leaves = arrays.leaves(batch.columns)
    floats = (np.from_dlpack(leaf.drop_null()) for leaf in leaves if leaf.type == pa.float64())
    large = {number for each in floats for number in each[np.abs(each) >= 2**53].tolist()}

    def check(digits: str) -> None:
        if float(digits) in large and Decimal(digits) != Decimal.from_float(float(digits)):
            raise Unreadable(f"has the integer {digits:.40}, which would be rounded. Write JSONL.")

    for line in lines.split(b"\n")[:-1] if large else ():
        json.loads(line, parse_int=check)
