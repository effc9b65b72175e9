"""The user's own documents."""

import json
from collections.abc import Iterator
from pathlib import Path

import fsspec

from parity.outcomes import CannotCompare


def read_corpus(file: Path) -> list[str]:
    """The ``text`` of each record of a JSON Lines file, which may be compressed."""
    try:
        texts = list(_texts(file))
    except Exception as error:  # each decompressor has errors of its own
        raise CannotCompare(f"{file}: {error}") from None
    if not texts:
        raise CannotCompare(f'{file}: no record has a string in the field "text"')
    return texts


def _texts(file: Path) -> Iterator[str]:
    compression = fsspec.utils.infer_compression(file.name.lower())
    with file.open("rb") as raw, fsspec.compression.compr[compression](raw, mode="rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                content = line.decode("utf-8-sig")
                record = json.loads(content) if content.strip() else {}
            except ValueError as error:
                raise ValueError(f"line {number} is not JSON in UTF-8 ({error})") from None
            if not isinstance(record, dict):
                raise ValueError(f"line {number} is not a JSON object")
            if isinstance(record.get("text"), str):
                yield record["text"]
