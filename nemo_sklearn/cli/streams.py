"""Standard output and error that cannot end a job by being full or closed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO


class _Forgiving:
    """A text stream that drops what it cannot write."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or open(os.devnull, "w")  # noqa: PTH123, SIM115

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        encoding = self._stream.encoding or "utf-8"
        with suppress(OSError, ValueError):
            self._stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except (OSError, ValueError):
            # Python flushes again at exit, and would end with status 120 if that failed.
            with suppress(OSError, ValueError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


@contextmanager
def forgiving_streams() -> Iterator[TextIO | None]:
    """Yields the real standard output, for data, whose loss must be an error."""
    # If a standard descriptor is closed, an output file would get its number and others' writes.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    real = sys.stdout
    stdout: Any = _Forgiving(sys.stdout)
    stderr: Any = _Forgiving(sys.stderr)
    try:
        with redirect_stdout(stdout), redirect_stderr(stderr):
            yield real
    finally:
        stdout.flush()
        stderr.flush()
