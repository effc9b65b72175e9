"""JSON Lines, read in chunks of whole lines."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from nemo_sklearn._native.records import count_lines
from nemo_sklearn.corpus.failures import NO_MEMORY
from nemo_sklearn.corpus.formats.batches import CHUNK_BYTES, Output
from nemo_sklearn.corpus.formats.compression import Content
from nemo_sklearn.corpus.formats.records import MAX_RECORD_BYTES, TOO_LONG, Lines
from nemo_sklearn.corpus.formats.unsupported import refuse_other_formats


def read(file: BinaryIO, compression: str) -> Iterator[Lines]:
    """Where the chunks are cut depends on the content alone."""
    content = Content(file, compression)
    line, at_end = 1, False
    while not at_end:
        data = content.stream.read(CHUNK_BYTES)
        at_end = len(data) < CHUNK_BYTES
        rest = b"" if at_end else content.stream.readline(CHUNK_BYTES)
        is_whole = len(rest) < CHUNK_BYTES or rest.endswith(b"\n")
        if is_whole:
            data += rest
        else:
            cut = data.rfind(b"\n") + 1
            data, rest = data[:cut], data[cut:] + rest
        yield Lines(data, line)
        line += count_lines(data)
        if not is_whole:
            yield _long_line(rest, content.stream, line)
            line += 1
    content.check(f"the records before line {line} were read")


def _long_line(start: bytes, stream: BinaryIO, line: int) -> Lines:
    """The line that begins with `start`. It waits on disk until its length is known."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(8 * CHUNK_BYTES) as spool:
        size = spool.write(piece := start)
        while not piece.endswith(b"\n") and (more := stream.readline(CHUNK_BYTES)):
            piece = more
            if size <= MAX_RECORD_BYTES:
                spool.write(piece)
            size += len(piece)
        if size - (len(piece) - len(piece.rstrip(b"\r\n"))) > MAX_RECORD_BYTES:
            if line == 1:
                refuse_other_formats(start, lines=1, invalid=1)
            return Lines.placeholder(line, TOO_LONG)
        spool.seek(0)
        try:
            return Lines(spool.read(), line)
        except MemoryError:
            return Lines.placeholder(line, NO_MEMORY)


class FileSink:
    """The parts are lines that are already compressed, so they go straight to the file."""

    def __init__(self, file: Output, compression: str) -> None:
        self._file = file

    def write(self, part: Any, /) -> None:
        self._file.write(part)

    def close(self) -> None:
        pass

    def discard(self) -> None:
        pass
