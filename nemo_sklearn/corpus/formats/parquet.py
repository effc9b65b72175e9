"""Parquet, read in batches of bounded size and written with the schema and codec that it had."""

from collections.abc import Callable, Iterator
from functools import partial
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
        convert = parquet_types.enums_as_strings(reader)
        schema = convert(arrays.null_rows(reader.schema_arrow, 0)).schema
        options, footer = parquet_types.writer_options(reader), reader.metadata
        unwritable = parquet_types.unwritable_columns(reader, options)
    except MemoryError:
        raise
    except DAMAGE as error:
        raise Unreadable(f"is not Parquet, or is truncated: {describe(error)}") from error
    known = {b"ARROW:schema", *(schema.metadata or ())}
    extra = {key: value for key, value in (footer.metadata or {}).items() if key not in known}
    origin = Origin("parquet", options, extra, unwritable, footer.num_rows)
    yield from read_rows(schema, map(convert, _batches(reader, open_reader)), origin)


def _batches(reader: Any, open_reader: Callable[..., Any]) -> Iterator[Any]:
    leaves = parquet_types.leaf_columns(reader)
    empty = arrays.leaves(arrays.null_rows(reader.schema_arrow, 0).columns)
    is_categorical = [pa.types.is_dictionary(leaf.type) for leaf in empty]
    strings = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    dictionaries = open_reader(metadata=reader.metadata, read_dictionary=strings)
    for number in range(reader.num_row_groups):
        if expected := reader.metadata.row_group(number).num_rows:
            size = _rows_per_read(dictionaries, number, is_categorical)
            for batch in reader.iter_batches(size, [number], use_threads=False):
                expected -= len(batch)
                yield batch
        if expected:
            raise EOFError("a row group does not have the number of rows that the footer gives")


def _rows_per_read(dictionaries: Any, number: int, is_categorical: list[bool]) -> int:
    """How many rows of a row group to decode at once.

    The footer gives only encoded sizes. A dictionary or a shared prefix stores a repeated value
    once, so a tiny column can decode to gigabytes.
    """
    group = dictionaries.metadata.row_group(number)
    expanded, categories, repeating = 1, 0, []
    for column, stays_encoded in zip(
        map(group.column, range(group.num_columns)), is_categorical, strict=True
    ):
        width = dictionaries.schema.column(len(repeating)).length or 8
        expanded += column.num_values * width + column.total_uncompressed_size * (not stays_encoded)
        categories += column.total_uncompressed_size * stays_encoded
        can_repeat = column.physical_type == "BYTE_ARRAY" and not stays_encoded
        repeating.append(column if can_repeat else None)
    # Each read copies the whole dictionary of a categorical, so a large one calls for few reads.
    rows = min(group.num_rows * CHUNK_BYTES // expanded, _MAX_READ_ROWS)
    rows = max(rows, group.num_rows * categories // expanded, 1)
    worst_row = 1.0
    for column in filter(None, repeating):
        values_per_row = column.num_values / group.num_rows
        longest = column.total_uncompressed_size
        if "DELTA_BYTE_ARRAY" in column.encodings:
            longest = min(longest, CHUNK_BYTES)  # only decoding it all would tell
        elif not any("DICTIONARY" in encoding for encoding in column.encodings):
            continue
        elif rows * values_per_row * longest > _MAX_DECODED_BYTES / 4:
            longest = _longest_entry(dictionaries, number, column.path_in_schema)
        worst_row += values_per_row * longest
    return max(1, min(rows, int(_MAX_DECODED_BYTES / worst_row)))


def _longest_entry(dictionaries: Any, number: int, path: str) -> int:
    """A column's first value comes with its whole dictionary. Nulls may come before that."""
    for batch in dictionaries.iter_batches(16, [number], [path], use_threads=False):
        for leaf in arrays.leaves(batch.columns):
            entries = leaf.dictionary if pa.types.is_dictionary(leaf.type) else leaf.drop_null()
            if len(entries):
                return int(arrays.row_sizes(entries).max())
    return 0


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
