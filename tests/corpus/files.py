"""Records to test with, and ways to look at what was written."""

import gzip
import json
import sys
from importlib import import_module
from importlib.resources import files
from pathlib import Path

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")

COMMAND = [sys.executable, "-m", "nemo_sklearn"]
SAMPLE = (files("nemo_sklearn") / "sample.jsonl").read_bytes()
PAGES = [json.loads(line) for line in SAMPLE.splitlines()]
GOOD = PAGES[0]["text"]
"""The English cascade keeps this."""
SHORT = "Page not found."
"""It rejects this by its word count."""
COMPRESS = {"": bytes, ".gz": gzip.compress, ".zst": zstd.compress}
DECOMPRESS = {"": bytes, ".gz": gzip.decompress, ".zst": zstd.decompress}


def jsonl(*records):
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


def numbered(count):
    """Records of which two in three are kept."""
    return [{"id": id, "text": f"{GOOD} Part {id}." if id % 3 else SHORT} for id in range(count)]


def put(path, data):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)


def records(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def summary(folder="out"):
    return json.loads(Path(folder, ".nemo-sklearn/summary").read_text())


def counts(folder="out"):
    return tuple(summary(folder)[key] for key in ("documents", "kept", "rejected", "invalid"))


def tree(folder, hidden=False):
    """Each file's content, by its path below `folder`."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return {name: data for name, data in found.items() if hidden or not name.startswith(".")}
