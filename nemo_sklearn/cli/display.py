"""What the command shows: notes and a progress bar on stderr, and the closing table on stdout."""

import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Final, Self

from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.summary import Summary

# A run that is over by then is spared the time that loading the bar's library takes.
_BAR_DELAY_SECONDS: Final = 0.3


def say(message: str) -> None:
    """Write to stderr. A file's name cannot pass the terminal a command."""
    shown = (char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in message)
    print(f"nemo-sklearn: {''.join(shown)}", file=sys.stderr)


class Display:
    """A `Watcher`. Its bar ends with the ``with`` block."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._began = time.monotonic()
        self._read = 0
        self._total: int | None = None
        self._wants_bar = sys.stderr.isatty()
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._wants_bar = False
            if self._bar is not None:
                self._bar.stop()

    def note(self, message: str) -> None:
        say(message)

    def list_skipped(self, skipped: Mapping[str, str]) -> None:
        for path, reason in skipped.items():
            say(f"{path}: not read, as {reason}")

    def begin(self, sources: Sequence[Source]) -> None:
        self._began = time.monotonic()
        if all(source.entry.kind == "file" for source in sources):
            self._total = sum(source.entry.size for source in sources)

    def advance(self, size: int) -> None:
        with self._lock:
            self._read += size
            if self._wants_bar and time.monotonic() - self._began > _BAR_DELAY_SECONDS:
                self._bar = self._bar or _start_bar(self._total)
                self._bar.update(self._bar.task_ids[0], completed=self._read)

    def close_with(self, summary: Summary, output: str | None) -> None:
        """Name what could not be read, and show what each filter rejected."""
        for file, line, problem in summary.problems():
            say(f"{file}: {problem}" if line is None else f"{file}:{line}: {problem}")
        total = summary.total
        rows = [
            ("documents", total.documents),
            ("kept", total.kept),
            ("rejected", total.rejected),
            *((f"  {name}", count) for name, count in summary.rejected_by.items()),
            ("invalid", total.invalid),
        ]
        width, digits = max(len(name) for name, _ in rows), len(f"{total.documents:,}")
        lines = [
            f"{name:{width}}  {count:{digits},}  {count / max(total.documents, 1):6.1%}"
            for name, count in rows
        ]
        seconds = time.monotonic() - self._began
        written = "Nothing was written." if output is None else f"The output is in {output}"
        lines.append(f"Read {self._read / 1e6:,.1f} MB in {seconds:,.2f} s. {written}")
        text = "\n".join(lines).encode(sys.stdout.encoding or "utf-8", "backslashreplace")
        with suppress(BrokenPipeError):  # the job is done, whoever reads this
            print(text.decode(sys.stdout.encoding or "utf-8"), flush=True)


def _start_bar(total: int | None) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    )
    bar.add_task("", total=total)
    bar.start()
    return bar
