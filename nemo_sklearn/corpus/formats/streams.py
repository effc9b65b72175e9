"""Reads an open file as chunks, and writes parts to one, whatever the format."""

import io
from collections.abc import Callable, Generator
from typing import Any, BinaryIO

from nemo_sklearn.corpus.formats.batches import Chunk, Output, Sink
from nemo_sklearn.corpus.formats.catalog import FileFormat

Progress = Callable[[int], object]
"""Called with the number of input bytes read since the last call."""


def read_chunks(
    file: BinaryIO, format: FileFormat, advance: Progress | None = None
) -> Generator[Chunk, None, None]:
    """Yield at least one chunk, and then perhaps raise `Damaged`; or raise `Unreadable`.

    Those two errors are always about the file's own bytes. Whatever `file` raises is raised again
    unchanged, even if the library that read it has wrapped the error or swallowed it.
    """
    watched = _WatchedFile(file)
    try:
        for chunk in format.load().read(watched, format.compression):
            if watched.error:
                break
            if advance:
                advance(watched.take_count())
            yield chunk
    except Exception:
        if not watched.error:
            raise
    if watched.error:
        raise watched.error


def open_sink(file: Output, format: FileFormat) -> Sink:
    """A sink for the parts that `Batch.part` gives for this format. It never closes `file`."""
    sink: Sink = format.load().sink(file, format.compression)
    return sink


class _WatchedFile(io.BufferedIOBase):
    """Counts the bytes that are read from a file, and remembers the error if reading fails."""

    def __init__(self, file: BinaryIO) -> None:
        self.error: BaseException | None = None
        self._file = file
        self._count = 0

    def take_count(self) -> int:
        count, self._count = self._count, 0
        return count

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def read(self, size: int | None = -1, /) -> bytes:
        return self._counted(self._call(self._file.read, size))

    def readline(self, size: int | None = -1, /) -> bytes:
        return self._counted(self._call(self._file.readline, size))

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return int(self._call(self._file.seek, offset, whence))

    def tell(self) -> int:
        return int(self._call(self._file.tell))

    def _counted(self, data: bytes) -> bytes:
        self._count += len(data)
        return data

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except MemoryError:  # a damaged file can claim any size
            raise
        except BaseException as error:
            self.error = self.error or error
            raise
