"""Names the format of a file that cannot be read, so that the user gets one clear message."""

import io
import re
from contextlib import suppress
from itertools import islice
from typing import Final

from nemo_sklearn.corpus.failures import Unreadable

_CONVERT: Final = "which is not supported. Convert it to JSONL or Parquet."
_CSV: Final = f"is CSV, {_CONVERT}"
_TSV: Final = f"is TSV, {_CONVERT}"
_TEXT: Final = f"is plain text, {_CONVERT}"
_ORC: Final = f"is ORC, {_CONVERT}"
_AVRO: Final = f"is Avro, {_CONVERT}"
_TAR: Final = "is a tar archive. Unpack it."
_ZIP: Final = "is a zip archive or an Excel file. Unpack it, or convert it to JSONL."
WARC: Final = (
    "is WARC, which is not supported. Extract its text first, or give Common Crawl's WET file, "
    "with a name that ends in .wet or .wet.gz."
)

BY_EXTENSION: Final = {
    ".avro": _AVRO,
    ".csv": _CSV,
    ".orc": _ORC,
    ".tar": _TAR,
    ".tgz": _TAR,
    ".tsv": _TSV,
    ".txt": _TEXT,
    ".warc": WARC,
    ".wat": WARC,
    ".xlsx": _ZIP,
    ".zip": _ZIP,
}

_SIGNATURES: Final = {
    rb"\x1f\x8b": "is gzip data. Unpack it, or end its name in .gz.",
    rb"\x28\xb5\x2f\xfd": "is zstd data. Unpack it, or end its name in .zst.",
    rb"BZh\d1AY": "is bzip2 data. Unpack it, or end its name in .bz2.",
    rb"\xfd7zXZ": "is xz data. Unpack it, or end its name in .xz.",
    rb"\x04\x22\x4d\x18": "is LZ4 data. Unpack it.",
    rb"7z\xbc\xaf": "is a 7z archive. Unpack it.",
    rb"PK\x03\x04": _ZIP,
    rb"(?s).{257}ustar(\x00|  \x00)": _TAR,
    rb"PAR1": "is Parquet. Give it as a file whose name ends in .parquet.",
    rb"ARROW1|\xff{4}": "is Arrow. Give it as a file whose name ends in .arrow.",
    rb"ORC[\x00-\x1f]": _ORC,
    rb"Obj\x01": _AVRO,
    rb"SQLite format": f"is an SQLite database, {_CONVERT}",
    rb"%PDF-": f"is PDF, {_CONVERT}",
    rb"WARC/\d": WARC,
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`.",
}

# One stray line could match these, so they apply only if most lines are invalid.
_LAYOUTS: Final = {
    rb"\xff\xfe|\xfe\xff|.\x00.\x00|\x00.\x00": "is UTF-16 or UTF-32. Save it as UTF-8.",
    rb'\s*\[\s*[{"\]]': "is a JSON array, not one record per line. `jq -c '.[]'` converts it.",
    rb"\s*\{\s*\n": "is indented JSON, not one record per line. `jq -c` converts it.",
    rb"[^\n]*\}\r\{": "ends its lines with CR alone. Save it with LF or CRLF.",
    rb"(?i)\s*<(\?xml|!doctype|html)": f"is HTML or XML, {_CONVERT}",
}


def refuse_other_formats(start: bytes, lines: int, invalid: int) -> None:
    """Raise `Unreadable` if a file that should be JSONL is something else.

    It begins with `start`, and `invalid` of its first `lines` lines are not records.
    """
    start = start.removeprefix(b"\xef\xbb\xbf")
    for pattern, problem in (_SIGNATURES | (_LAYOUTS if 2 * invalid > lines else {})).items():
        if re.match(pattern, start):
            raise Unreadable(problem)
    if invalid == lines > 1 and not start.lstrip().startswith(b"{"):
        if b"\0" in start:
            raise Unreadable("is binary data in an unknown format, not JSONL")
        raise Unreadable(_delimited(start.decode(errors="replace")) or _TEXT)


def _delimited(text: str) -> str | None:
    """The message for CSV or TSV, if the first rows all have the same number of cells."""
    import csv

    for delimiter, problem in (("\t", _TSV), (",", _CSV), (";", _CSV), ("|", _CSV)):
        widths = []
        with suppress(csv.Error):  # a cell over the module's size limit
            for row in islice(csv.reader(io.StringIO(text, None), delimiter=delimiter), 4):
                widths += [len(row)] if row else []
        if len(set(widths)) == 1 and widths[0] > 1:
            return problem
    return None
