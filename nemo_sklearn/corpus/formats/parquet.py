"""Parquet, read in batches of bounded size and written with the schema and codec that it had."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, compress
from typing import Any, BinaryIO, Final

import pyarrow as pa
import pyarrow.parquet as pq

from nemo_sklearn.corpus.failures import Unreadable, describe
from nemo_sklearn.corpus.formats import arrays, parquet_types
from nemo_sklearn.corpus.formats.batches import CHUNK_BYTES
from nemo_sklearn.corpus.formats.table_sink import TableSink
from nemo_sklearn.corpus.formats.tables import DAMAGE, Origin, Rows, read_rows

_MAX_DECODED_BYTES: Final = 128 << 20
"""The most that one read may decode to, even if every row repeats the longest value."""
_MIN_READ_BYTES: Final = 64 << 10
_MAX_READ_ROWS: Final = 4096


def read(file: BinaryIO, compression: None) -> Iterator[Rows]:
    open_reader = partial(
        pq.ParquetFile,
        file,
        buffer_size=CHUNK_BYTES,
        pre_buffer=False,
        page_checksum_verification=True,
    )
    try:
        reader = parquet_types.exact_reader(open_reader)
        groups = _RowGroups(reader, open_reader)
        convert = parquet_types.enums_as_strings(reader)
        schema = convert(arrays.null_rows(reader.schema_arrow, 0)).schema
        options, footer = parquet_types.writer_options(reader), reader.metadata
        unwritable = parquet_types.unwritable_columns(reader, options)
    except MemoryError:
        raise
    except DAMAGE as error:
        raise Unreadable(f"is not Parquet, or is truncated: {describe(error)}") from error
    options["compression"] = groups.codec()
    known = {b"ARROW:schema", *(schema.metadata or ())}
    extra = {key: value for key, value in (footer.metadata or {}).items() if key not in known}
    origin = Origin("parquet", options, extra, unwritable, footer.num_rows)
    yield from read_rows(schema, map(convert, groups.batches()), origin)


class _RowGroups:
    """Decodes a file's row groups a bounded number of bytes at a time.

    The footer gives only encoded sizes. A dictionary or a shared prefix stores a repeated value
    once, so a tiny column can decode to gigabytes.
    """

    def __init__(self, reader: Any, open_reader: Callable[..., Any]) -> None:
        self._reader = reader
        self._leaves = parquet_types.leaf_columns(reader)
        empty = arrays.leaves(arrays.null_rows(reader.schema_arrow, 0).columns)
        self._is_categorical = [pa.types.is_dictionary(leaf.type) for leaf in empty]
        self._is_simple = not any(self._is_categorical) and not any(
            leaf.max_repetition_level for leaf in self._leaves
        )
        strings = [leaf.path for leaf in self._leaves if leaf.physical_type == "BYTE_ARRAY"]
        self._encoded = open_reader(metadata=reader.metadata, read_dictionary=strings)
        groups = map(reader.metadata.row_group, range(reader.num_row_groups))
        self._groups = {number: group for number, group in enumerate(groups) if group.num_rows}
        self._columns = lru_cache(maxsize=1)(self._survey)

    def codec(self) -> str:
        """The codec of the largest column."""
        codec = "snappy"
        try:
            for number in list(self._groups)[:1]:
                columns = (column for column, _ in self._columns(number))
                codec = max(columns, key=lambda each: each.total_uncompressed_size).compression
        except MemoryError:
            raise
        except DAMAGE:  # reading the rows meets it again
            pass
        return {"UNCOMPRESSED": "none", "UNKNOWN": "lz4"}.get(codec, codec)

    def batches(self) -> Iterator[Any]:
        for number, group in self._groups.items():
            missing = group.num_rows
            size = self._rows_per_read(number)
            for batch in _joined(self._reader.iter_batches(size, [number], use_threads=False)):
                for leaf in compress(arrays.leaves(batch.columns), self._is_categorical):
                    leaf.validate(full=True)  # the reader does not check the indices
                missing -= len(batch)
                yield batch
            if missing:
                raise EOFError("a row group does not have the number of rows that the footer gives")

    def _rows_per_read(self, number: int) -> int:
        count, total = self._groups[number].num_rows, max(self._groups[number].total_byte_size, 1)
        # No row outweighs its whole group. That saves the survey if it leaves reads of a fair size.
        if self._is_simple and _MAX_DECODED_BYTES // total * total >= count * _MIN_READ_BYTES:
            return int(min(_MAX_DECODED_BYTES // total, count))
        others, categories, worst = 1, 0, 1
        for position, (column, longest) in enumerate(self._columns(number)):
            others += column.num_values * (self._leaves[position].length or 8)
            if self._is_categorical[position]:
                categories += column.total_uncompressed_size
            else:
                others += column.total_uncompressed_size
                worst += column.num_values * longest
        rows = min(count * CHUNK_BYTES // others, _MAX_READ_ROWS)
        # Each read copies a categorical's whole dictionary, so a large one calls for few reads.
        rows = max(rows, count * categories // others)
        return int(max(1, min(rows, count, count * _MAX_DECODED_BYTES // worst)))

    def _survey(self, number: int) -> list[tuple[Any, int]]:
        """Each column's metadata, and the length of the longest value that it may repeat."""
        # This comes first, as it raises on damaged metadata, where `column` aborts the process.
        first = next(self._encoded.iter_batches(1, [number], use_threads=False), None)
        if first is None:
            raise ValueError("a row group has no rows")
        leaves = arrays.leaves(first.columns)
        columns = map(self._groups[number].column, range(len(leaves)))
        return [
            (column, self._longest_repeat(number, column, leaf))
            for column, leaf in zip(columns, leaves, strict=True)
        ]

    def _longest_repeat(self, number: int, column: Any, first: Any) -> int:
        encodings = " ".join(column.encodings)
        if column.physical_type != "BYTE_ARRAY" or not re.search("DICT|DELTA_BYTE", encodings):
            return 0
        if "DELTA_BYTE" in encodings or not pa.types.is_dictionary(first.type):
            # Only decoding the whole column would tell.
            return int(min(column.total_uncompressed_size, CHUNK_BYTES))
        # The whole dictionary comes with the column's first value, which may follow many nulls.
        later = self._encoded.iter_batches(256, [number], [column.path_in_schema], False)
        for leaf in chain([first], (leaf for b in later for leaf in arrays.leaves(b.columns))):
            if pa.types.is_dictionary(leaf.type) and len(leaf.dictionary):
                return int(arrays.row_sizes(leaf.dictionary).max())
        return 0


def _joined(batches: Iterable[Any]) -> Iterator[Any]:
    """The batches, with runs of small ones joined."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.get_total_buffer_size()
        if size >= CHUNK_BYTES // 2 or len(batch) >= _MAX_READ_ROWS:
            yield from pa.Table.from_batches(held).combine_chunks().to_batches()
            held, size = [], 0
    if held:
        yield from pa.Table.from_batches(held).combine_chunks().to_batches()


class FileSink(TableSink):
    title = "Parquet"

    def _open(self, schema: Any, origin: Origin) -> Any:
        options = dict(origin.options) if origin.kind == "parquet" else {}
        if self._compression:
            options["compression"] = self._compression
        writer = pq.ParquetWriter(self._file, schema, **options)
        if origin.footer:
            writer.add_key_value_metadata(origin.footer)
        return writer

    def _abandon(self, writer: Any) -> None:
        try:
            writer.close()
        finally:
            writer.is_open = False  # or a failed close is tried again when it is collected
