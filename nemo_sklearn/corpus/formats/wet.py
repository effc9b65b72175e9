"""Common Crawl's WET files, read with FastWARC. Each page becomes one line of JSON."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO, Final

from fastwarc.warc import ArchiveIterator, WarcRecordType

from nemo_sklearn.corpus.failures import Damaged, Unreadable, describe
from nemo_sklearn.corpus.formats.batches import CHUNK_BYTES
from nemo_sklearn.corpus.formats.compression import Content
from nemo_sklearn.corpus.formats.records import MAX_RECORD_BYTES, NO_MEMORY, TOO_LONG, Lines
from nemo_sklearn.corpus.formats.unsupported import WARC

_HEADERS: Final = {"id": b"WARC-Record-ID", "url": b"WARC-Target-URI", "date": b"WARC-Date"}
_CRAWL_RECORDS: Final = (WarcRecordType.request, WarcRecordType.response)
_encode: Final = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def read(file: BinaryIO, compression: str) -> Iterator[Lines]:
    """Line numbers count the pages."""
    content = Content(file, compression)
    lines: list[bytes] = []
    first, size, damage = 1, 0, None
    try:
        for page in _pages(content.stream):
            is_alone = isinstance(page, str) or len(page) > CHUNK_BYTES
            if lines and (is_alone or size >= CHUNK_BYTES):
                yield Lines(b"".join(lines), first)
                first, size, lines = first + len(lines), 0, []
            if isinstance(page, bytes) and not is_alone:
                lines.append(page)
                size += len(page)
            else:
                yield (
                    Lines(page, first)
                    if isinstance(page, bytes)
                    else Lines.placeholder(first, page)
                )
                first += 1
    except (OSError, EOFError) as error:
        damage = describe(error)
    yield Lines(b"".join(lines), first)
    count = first - 1 + len(lines)
    content.check(progress := f"the first {count:,} pages were read")
    if damage and not count:
        raise Unreadable(f"is not WET, or is damaged ({damage})")
    if damage:
        raise Damaged(f"is truncated or damaged ({damage}); {progress}")


def _pages(stream: BinaryIO) -> Iterator[bytes | str]:
    """Each page as a line of JSON, or the reason why it is invalid."""
    for record in ArchiveIterator(stream, parse_http=False, stream_detect=False):
        # FastWARC returns what there is of a truncated record, without an error.
        if not record.headers.get_bytes(b"Content-Length", b"").strip().isdigit():  # type: ignore[union-attr]
            raise EOFError("a record has no Content-Length")
        if record.record_type in _CRAWL_RECORDS:
            raise Unreadable(WARC)
        is_page = record.record_type == WarcRecordType.conversion
        text = (
            record.reader.read() if is_page and record.content_length <= MAX_RECORD_BYTES else None
        )
        if (record.consume() if text is None else len(text)) < record.content_length:
            raise EOFError("a record is shorter than its Content-Length")
        if is_page:
            yield TOO_LONG if text is None else _line(record.headers, text)


def _line(headers: Any, text: bytes) -> bytes | str:
    # Latin-1 carries UTF-8 through unchanged, and leaves it to the scanner to check it.
    fields = {field: headers.get_bytes(name) for field, name in _HEADERS.items()} | {"text": text}
    try:
        record = {
            key: None if raw is None else raw.decode("latin-1") for key, raw in fields.items()
        }
        line = _encode(record).encode("latin-1") + b"\n"
    except MemoryError:
        return NO_MEMORY
    return line if len(line) <= MAX_RECORD_BYTES else TOO_LONG
