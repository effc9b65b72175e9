"""What the command shows: notes and a progress bar on stderr, and the closing table on stdout."""

import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Final, Self

from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.summary import Summary
from nemo_sklearn.corpus.tally import Tally

# A run over less than this is spared the time that loading the bar's library takes.
_BAR_BYTES: Final = 1 << 20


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
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def note(self, message: str) -> None:
        say(message)

    def list_skipped(self, skipped: Mapping[str, str]) -> None:
        for path, reason in skipped.items():
            say(f"{path}: not read, as {reason}")

    def begin(self, sources: Sequence[Source]) -> None:
        self._began = time.monotonic()
        is_known = all(source.entry.kind == "file" for source in sources)
        total = sum(source.entry.size for source in sources) if is_known else None
        if sys.stderr.isatty() and (total is None or total > _BAR_BYTES):
            self._bar = _start_bar(total)

    def advance(self, size: int) -> None:
        with self._lock:
            self._read += size
            if self._bar is not None:
                self._bar.update(self._bar.task_ids[0], completed=self._read)

    def finish(self, source: Source, tally: Tally) -> None:
        for line, problem in tally.problems():
            say(f"{source.location}{f':{line}' if line else ''}: {problem}")

    def close_with(self, summary: Summary, output: str | None) -> None:
        """Show what each filter rejected."""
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
        if troubled := summary.troubled_files:
            lines.append(f"Not read in full: {troubled:,} of {len(summary.tallies):,} files.")
        seconds = time.monotonic() - self._began
        written = "Nothing was written." if output is None else f"The output is in {output}"
        lines.append(f"Read {self._read / 1e6:,.1f} MB of files in {seconds:,.2f} s. {written}")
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
