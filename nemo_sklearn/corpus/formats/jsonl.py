"""A JSONL file, read in chunks of whole lines."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, Final

from nemo_sklearn._native.records import count_lines
from nemo_sklearn.corpus.failures import Damaged, Unreadable
from nemo_sklearn.corpus.formats.batches import CHUNK_BYTES, Batch, Output
from nemo_sklearn.corpus.formats.compression import Decompressed
from nemo_sklearn.corpus.formats.records import JsonlBatch

MAX_RECORD_BYTES: Final = 256 << 20
_TOO_LONG: Final = f"the record is over the limit of {MAX_RECORD_BYTES >> 20} MiB"

# Asked only of a file that starts with more invalid lines than valid ones, to name the cause.
_OTHER_FORMS: Final = {
    rb"\xff\xfe|\xfe\xff|.\x00.\x00|\x00.\x00": "is UTF-16 or UTF-32. Save it as UTF-8.",
    rb"\x1f\x8b": "is gzip data. Unpack it, or end its name in .gz.",
    rb"\x28\xb5\x2f\xfd": "is zstd data. Unpack it, or end its name in .zst.",
    rb"BZh|\xfd7zXZ|PK\x03\x04": "is compressed with neither gzip nor zstd. Unpack it.",
    rb"PAR1": "is Parquet. Give it as a file whose name ends in .parquet.",
    rb'\s*\[\s*[{"\]]': "is a JSON array, not one record a line. `jq -c '.[]'` converts it.",
    rb"\s*\{\s*\n": "is indented JSON, not one record a line. `jq -c` converts it.",
    rb"[^\n]*\}\r\{": "ends its lines with CR alone. Save it with LF or CRLF.",
}


@dataclass(frozen=True)
class Lines:
    """Whole lines, the first of which is number `first`."""

    data: bytes
    first: int
    problem: str | None = None
    """If set, `data` is a placeholder for one line that could not be held in memory."""

    def parse(self, text_fields: Sequence[str]) -> Batch:
        batch = JsonlBatch(self.data, self.first, text_fields, self.problem)
        if self.first == 1 and 2 * len(batch.faults) > len(batch):
            _refuse_other_forms(self.data)
        return batch

    def as_invalid(self, problem: str) -> "Lines | None":
        is_single = self.data.find(b"\n") in (-1, len(self.data) - 1)
        return Lines(b"?", self.first, problem) if is_single else None


class _LineSink:
    """The parts are lines, already compressed, so they go straight to the file."""

    def __init__(self, file: Output) -> None:
        self._file = file

    def write(self, part: Any, /) -> None:
        self._file.write(part)

    def close(self) -> None:
        pass

    discard = close


def sink(file: Output, compression: str) -> _LineSink:
    return _LineSink(file)


def read(file: BinaryIO, compression: str) -> Iterator[Lines]:
    """At least one chunk. Where they are cut depends on the content alone."""
    archive = None if compression == "none" else Decompressed(file, compression)
    stream = file if archive is None else io.BufferedReader(archive)
    line, at_end = 1, False
    while not at_end:
        data = stream.read(CHUNK_BYTES)
        at_end = len(data) < CHUNK_BYTES
        rest = b"" if at_end else stream.readline(CHUNK_BYTES)
        is_whole = len(rest) < CHUNK_BYTES or rest.endswith(b"\n")
        if is_whole:
            data += rest
        else:
            cut = data.rfind(b"\n") + 1
            data, rest = data[:cut], data[cut:] + rest
        yield Lines(data, line)
        line += count_lines(data)
        if not is_whole:
            yield _long_line(rest, stream, line)
            line += 1
    if archive is not None and archive.damage:
        raise Damaged(f"{archive.damage}; the records before line {line} were read")


def _long_line(start: bytes, stream: BinaryIO, line: int) -> Lines:
    """The line that `start` begins. It waits on disk until its length is known."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(8 * CHUNK_BYTES) as spool:
        spool.write(piece := start)
        while not piece.endswith(b"\n") and (more := stream.readline(CHUNK_BYTES)):
            spool.write(piece := more)
        size = spool.tell() - (len(piece) - len(piece.rstrip(b"\r\n")))
        spool.seek(0)
        if size <= MAX_RECORD_BYTES:
            return Lines(spool.read(), line)
        if line == 1:
            _refuse_other_forms(start)
        return Lines(b"?", line, _TOO_LONG)


def _refuse_other_forms(data: bytes) -> None:
    start = data[:CHUNK_BYTES].removeprefix(b"\xef\xbb\xbf")
    for pattern, problem in _OTHER_FORMS.items():
        if re.match(pattern, start):
            raise Unreadable(problem)
