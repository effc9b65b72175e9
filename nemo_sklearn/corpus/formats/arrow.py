"""Arrow IPC: the stream form that Hugging Face `datasets` saves, and the file form (Feather)."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, Final

import pyarrow as pa

from nemo_sklearn.corpus.failures import Unreadable, describe
from nemo_sklearn.corpus.formats.metadata import range_index
from nemo_sklearn.corpus.formats.table_sink import TableSink
from nemo_sklearn.corpus.formats.tables import DAMAGE, Origin, Rows, read_rows

_FILE_MAGIC: Final = b"ARROW1"


def read(file: BinaryIO, compression: None) -> Iterator[Rows]:
    try:
        is_file_form = file.read(len(_FILE_MAGIC)) == _FILE_MAGIC
        file.seek(0, io.SEEK_END)  # from now on, no read can ask for more than the file holds
        schema, batches = _open(file, is_file_form)
        rows = None
        if range_index(schema):  # only then is the count worth a pass of its own
            with suppress(pa.ArrowInvalid, OSError, EOFError):
                rows = sum(map(len, batches))
            schema, batches = _open(file, is_file_form)
        origin = Origin("arrow", {"is_file_form": is_file_form}, rows=rows)
        yield from read_rows(schema, map(_validated, batches), origin)
    except MemoryError:
        raise
    except DAMAGE as error:
        raise Unreadable(f"is not Arrow IPC, or is truncated: {describe(error)}") from error


def _open(file: BinaryIO, is_file_form: bool) -> tuple[Any, Iterator[Any]]:
    """The schema and the record batches."""
    file.seek(0)
    options = pa.ipc.IpcReadOptions(use_threads=False)
    if is_file_form:
        reader = pa.ipc.open_file(file, options=options)
        return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    reader = pa.ipc.open_stream(file, options=options)
    return reader.schema, _stream_batches(reader, file)


def _stream_batches(reader: Any, file: BinaryIO) -> Iterator[Any]:
    end = file.tell()
    for batch in reader:
        end = file.tell()
        yield batch
    # pyarrow does not require the end marker, so a stream cut between batches would pass.
    if file.tell() == end:
        raise EOFError("it is truncated: the end-of-stream marker is missing")


def _validated(batch: Any) -> Any:
    """The reader trusts the offsets in a file, and one that is damaged would crash the process."""
    batch.validate(full=True)
    return batch


class FileSink(TableSink):
    title = "Arrow"

    def _needs_one_dictionary(self, kind: Any, origin: Origin) -> bool:
        if origin.options.get("is_file_form"):  # it cannot replace a dictionary
            return bool(pa.types.is_dictionary(kind))
        return super()._needs_one_dictionary(kind, origin)

    def _open(self, schema: Any, origin: Origin) -> Any:
        codec = None if self._compression == "none" else self._compression
        options = pa.ipc.IpcWriteOptions(compression=codec, use_threads=False)
        new = pa.ipc.new_file if origin.options.get("is_file_form") else pa.ipc.new_stream
        return new(self._file, schema, options=options)
