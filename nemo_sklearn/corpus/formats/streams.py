"""Reads an open file as chunks, and writes parts to one, whatever the format."""

import io
from collections.abc import Callable, Generator
from contextlib import ExitStack
from typing import Any, BinaryIO

from nemo_sklearn.corpus.failures import Unreadable
from nemo_sklearn.corpus.formats.batches import CHUNK_BYTES, Chunk, Output, Sink
from nemo_sklearn.corpus.formats.catalog import FORMATS, FileFormat

Progress = Callable[[int], object]
"""Called with the number of input bytes read since the last call."""


def read_chunks(
    file: BinaryIO, format: FileFormat, advance: Progress | None = None
) -> Generator[Chunk, None, None]:
    """Yield at least one chunk, and then perhaps raise `Damaged`; or raise `Unreadable`.

    Those two errors are always about the file's own bytes. Whatever `file` raises is raised again
    unchanged, even if the library that read it has wrapped the error or swallowed it.
    """
    with ExitStack() as stack:
        if FORMATS[format.kind].codecs and not file.seekable():
            from tempfile import TemporaryFile

            stream, file = file, stack.enter_context(TemporaryFile())
            while data := stream.read(CHUNK_BYTES):
                file.write(data)
            file.seek(0)
        watched = _WatchedFile(file)
        try:
            for chunk in format.load().read(watched, format.compression):
                if watched.error:
                    break
                if advance:
                    advance(watched.take_count())
                yield chunk
        except Exception as error:
            if watched.error is None and isinstance(error, MemoryError):
                raise Unreadable(
                    "needs more memory than there is, or is damaged. Allow more memory, use fewer "
                    "threads, or write the file in smaller row groups."
                ) from error
            if watched.error is None:
                raise
        if watched.error:
            raise watched.error


def open_sink(file: Output, format: FileFormat) -> Sink:
    """A sink for the parts that `Batch.part` gives for this format. It never closes `file`."""
    sink: Sink = format.load().FileSink(file, format.compression)
    return sink


class _WatchedFile(io.BufferedIOBase):
    """Counts the bytes that are read from a file, and remembers the error if reading fails."""

    def __init__(self, file: BinaryIO) -> None:
        self.error: BaseException | None = None
        self._file = file
        self._count = self._position = 0
        self._size: int | None = None

    def take_count(self) -> int:
        count, self._count = self._count, 0
        return count

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and self._size is not None:
            size = min(size, self._size)
        return self._counted(self._call(self._file.read, size))

    def readline(self, size: int | None = -1, /) -> bytes:
        return self._counted(self._call(self._file.readline, size))

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        """A damaged footer can point anywhere, and that must not look like a storage error."""
        if whence == io.SEEK_SET and not 0 <= offset <= (self._size or offset):
            raise ValueError(f"the offset {offset} is outside the file")
        self._position = int(self._call(self._file.seek, offset, whence))
        if whence == io.SEEK_END:
            self._size = self._position - offset
        return self._position

    def tell(self) -> int:
        return self._position  # FastWARC asks even a pipe

    def _counted(self, data: bytes) -> bytes:
        self._count += len(data)
        self._position += len(data)
        return data

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except MemoryError:  # not the storage's fault
            raise
        except BaseException as error:
            self.error = self.error or error
            raise
