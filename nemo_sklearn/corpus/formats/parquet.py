"""Parquet, read in batches of bounded size and written with the schema and codec that it had."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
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
        groups = [n for n in range(footer.num_row_groups) if footer.row_group(n).num_rows]
        unwritable = parquet_types.unwritable_columns(reader, options)
    except MemoryError:
        raise
    except DAMAGE as error:
        raise Unreadable(f"is not Parquet, or is truncated: {describe(error)}") from error
    with suppress(pa.ArrowInvalid, OSError):  # reading the rows meets the damage again
        options |= {"compression": _codec(reader, groups[0])} if groups else {}
    known = {b"ARROW:schema", *(schema.metadata or ())}
    extra = {key: value for key, value in (footer.metadata or {}).items() if key not in known}
    origin = Origin("parquet", options, extra, unwritable, footer.num_rows)
    yield from read_rows(schema, map(convert, _batches(reader, groups, open_reader)), origin)


def _batches(reader: Any, groups: list[int], open_reader: Callable[..., Any]) -> Iterator[Any]:
    empty = arrays.leaves(arrays.null_rows(reader.schema_arrow, 0).columns)
    is_categorical = [pa.types.is_dictionary(leaf.type) for leaf in empty]
    leaves = parquet_types.leaf_columns(reader)
    strings = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    encoded = open_reader(metadata=reader.metadata, read_dictionary=strings)
    for group in groups:
        expected = reader.metadata.row_group(group).num_rows
        size = _rows_per_read(encoded, group, is_categorical)
        for batch in reader.iter_batches(size, [group], use_threads=False):
            for leaf in compress(arrays.leaves(batch.columns), is_categorical):
                leaf.validate(full=True)  # the reader does not check the indices
            expected -= len(batch)
            yield batch
        if expected:
            raise EOFError("a row group does not have the number of rows that the footer gives")


def _survey(reader: Any, group: int) -> list[tuple[Any, Any]]:
    """For each leaf column of a row group, its metadata and its values in the first row.

    The row is read first: that raises on damaged metadata, where `column` would abort the process.
    """
    first = next(reader.iter_batches(1, [group], use_threads=False), None)
    if first is None:
        raise pa.ArrowInvalid("a row group has no rows")
    column = reader.metadata.row_group(group).column
    return [(column(number), leaf) for number, leaf in enumerate(arrays.leaves(first.columns))]


def _codec(reader: Any, group: int) -> str:
    """The codec of the largest column."""
    columns = (column for column, _ in _survey(reader, group))
    codec: str = max(columns, key=lambda column: column.total_uncompressed_size).compression
    return {"UNCOMPRESSED": "none", "UNKNOWN": "lz4"}.get(codec, codec)


def _rows_per_read(encoded: Any, group: int, is_categorical: list[bool]) -> int:
    """How many rows of a row group to decode at once. `encoded` reads strings as dictionaries.

    The footer gives only encoded sizes. A dictionary or a shared prefix stores a repeated value
    once, so a tiny column can decode to gigabytes.
    """
    count = encoded.metadata.row_group(group).num_rows
    others = categories = worst = 0
    for number, (column, first) in enumerate(_survey(encoded, group)):
        size = column.total_uncompressed_size
        others += column.num_values * (encoded.schema.column(number).length or 8)
        if is_categorical[number]:
            categories += size
            continue
        others += size
        if column.physical_type != "BYTE_ARRAY":
            continue
        if "DELTA_BYTE_ARRAY" in column.encodings:  # only decoding all of it would tell
            worst += column.num_values * min(size, CHUNK_BYTES)
        elif any("DICTIONARY" in encoding for encoding in column.encodings):
            later = encoded.iter_batches(256, [group], [column.path_in_schema], use_threads=False)
            leaves = chain(
                [first], (leaf for each in later for leaf in arrays.leaves(each.columns))
            )
            worst += column.num_values * _longest_entry(leaves, size)
    others = max(others, 1)
    rows = min(count * CHUNK_BYTES // others, _MAX_READ_ROWS)
    # Each read copies the whole dictionary of a categorical, so a large one calls for few reads.
    rows = max(rows, count * categories // others)
    return int(max(1, min(rows, count, count * _MAX_DECODED_BYTES // max(worst, 1))))


def _longest_entry(leaves: Iterable[Any], column_size: int) -> int:
    """A column's whole dictionary comes with its first value, which may follow many nulls."""
    for leaf in leaves:
        if not pa.types.is_dictionary(leaf.type):  # an extension type
            return min(column_size, CHUNK_BYTES)
        if len(leaf.dictionary):
            return int(arrays.row_sizes(leaf.dictionary).max())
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
