"""What a run shows on standard error: notes, problems and a progress bar."""

import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Final, Self

from nemo_sklearn.corpus.failures import redact
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.text.progress import progress_bar

# A native run over less than this is over before the bar's library has loaded.
_BAR_BYTES: Final = 1 << 20


def say(message: str) -> None:
    """Write to standard error, with no credential and no control character for the terminal."""
    shown = (c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in redact(message))
    with suppress(OSError, ValueError):  # a full or closed log must not end the job
        if sys.stderr is not None:
            print(f"nemo-sklearn: {''.join(shown)}", file=sys.stderr)


class Monitor:
    """Is told how a run goes, from any thread. Its bar ends with the ``with`` block."""

    def __init__(self) -> None:
        self.bytes_read = 0
        self.began = time.monotonic()
        self._lock = threading.Lock()
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def list_skipped(self, skipped: Mapping[str, str]) -> None:
        for path, reason in skipped.items():
            say(f"{path}: not read, as {reason}")

    def begin(self, sources: Sequence[Source], is_slow: bool = False) -> None:
        self.began = time.monotonic()
        is_known = all(source.entry.kind == "file" for source in sources)
        total = sum(source.entry.size for source in sources) if is_known else None
        is_seen = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if is_seen and sources and (is_slow or total is None or total > _BAR_BYTES):
            self._bar = progress_bar(of_bytes=True)
            self._bar.add_task("", total=total)
            self._bar.start()

    def advance(self, size: int) -> None:
        with self._lock:
            self.bytes_read += size
            if self._bar is not None:
                self._bar.update(self._bar.task_ids[0], completed=self.bytes_read)

    def finish(self, source: Source, tally: Tally) -> None:
        for line, problem in tally.problems():
            say(f"{source.location}{f':{line}' if line else ''}: {problem}")
