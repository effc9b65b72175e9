import shlex
from typing import NamedTuple

import pytest

from nemo_sklearn.cli import main


class Ended(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command line in this process, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as exit:
            status = exit.code
        return Ended(status, *capsys.readouterr())

    return run


@pytest.fixture
def small_chunks(monkeypatch):
    """Let a small file be hundreds of chunks, so that threads overtake each other."""
    for module in ("jsonl", "parquet", "tables", "wet"):
        monkeypatch.setattr(f"nemo_sklearn.corpus.formats.{module}.CHUNK_BYTES", 4096)
