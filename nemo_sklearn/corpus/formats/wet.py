"""Common Crawl's WET files, read with FastWARC. Each page becomes one line of JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Final

import numpy as np
from fastwarc.warc import ArchiveIterator, WarcRecordType

from nemo_sklearn._native import Texts
from nemo_sklearn._native.records import Records
from nemo_sklearn.corpus.failures import Damaged, Unreadable, describe
from nemo_sklearn.corpus.formats.batches import CHUNK_BYTES, Batch, Chunk
from nemo_sklearn.corpus.formats.compression import Content
from nemo_sklearn.corpus.formats.records import MAX_RECORD_BYTES, TOO_LONG, Column, Lines
from nemo_sklearn.corpus.formats.unsupported import WARC

_HEADERS: Final = {"id": "WARC-Record-ID", "url": "WARC-Target-URI", "date": "WARC-Date"}
_CRAWL_RECORDS: Final = (WarcRecordType.request, WarcRecordType.response)
_BYTES_OF_HEADERS: Final = 200

_Page = tuple[list[str | None], bytes]


@dataclass(frozen=True)
class _Pages:
    """A `Chunk` of pages, each with its `_HEADERS` and text. The first is number `first`."""

    pages: list[_Page]
    first: int

    def parse(self, text_fields: Sequence[str]) -> Batch:
        count = len(self.pages)
        texts: list[str | None] = [None] * count
        undecoded = {}
        for row, (_, text) in enumerate(self.pages):
            try:
                texts[row] = text.decode()
            except UnicodeDecodeError:  # as a line of its own, it is reported like any other
                undecoded[row] = text.replace(b"\n", b" ") + b"\n"
        columns: list[Column] = [
            (field, "text", Texts([headers[number] for headers, _ in self.pages]))
            for number, field in enumerate(_HEADERS)
        ]
        columns.append(("text", "text", Texts(texts)))
        data = Records(b"{}\n" * count).write(np.ones(count, bool), columns, None, undecoded)
        if count == 1 and len(data) > MAX_RECORD_BYTES:
            return Lines.placeholder(self.first, TOO_LONG).parse(text_fields)
        return Lines(bytes(data), self.first).parse(text_fields)

    def as_invalid(self, problem: str) -> Lines | None:
        return Lines.placeholder(self.first, problem) if len(self.pages) == 1 else None


def read(file: BinaryIO, compression: str) -> Iterator[Chunk]:
    content = Content(file, compression)
    held: list[_Page] = []
    first, size, damage = 1, 0, None
    try:
        for page in _pages(content.stream):
            if held and (page is None or size + len(page[1]) > CHUNK_BYTES):
                yield _Pages(held, first)
                first, size, held = first + len(held), 0, []
            if page is None:
                yield Lines.placeholder(first, TOO_LONG)
                first += 1
            else:
                held.append(page)
                size += len(page[1]) + _BYTES_OF_HEADERS
    except (OSError, EOFError) as error:
        damage = describe(error)
    yield _Pages(held, first)
    count = first - 1 + len(held)
    content.check(progress := f"the first {count:,} pages were read")
    if damage and not count:
        raise Unreadable(f"is not WET, or is damaged ({damage})")
    if damage:
        raise Damaged(f"is truncated or damaged ({damage}); {progress}")


def _pages(stream: BinaryIO) -> Iterator[_Page | None]:
    """Each page, or `None` for one that is over the limit."""
    for record in ArchiveIterator(stream, parse_http=False, stream_detect=False):
        headers, kind, size = record.headers, record.record_type, record.content_length
        # FastWARC returns what there is of a truncated record, without an error.
        if not size and headers.get("Content-Length") != "0":
            raise EOFError("a record has no Content-Length")
        if kind in _CRAWL_RECORDS:
            raise Unreadable(WARC)
        is_page = kind == WarcRecordType.conversion
        text = record.reader.read() if is_page and size <= MAX_RECORD_BYTES else None
        if (record.consume() if text is None else len(text)) < size:
            raise EOFError("a record is shorter than its Content-Length")
        if is_page:
            yield None if text is None else (list(map(headers.get, _HEADERS.values())), text)
