"""The ``nemo-sklearn`` command."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Final

from nemo_sklearn.cli.streams import forgiving_streams
from nemo_sklearn.corpus.failures import Unfinished, UsageError, redact

DONE: Final = 0
UNREAD_INPUT: Final = 1
USAGE_ERROR: Final = 2
UNFINISHED: Final = 3
INTERRUPTED: Final = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, by default the process's. Returns its exit status."""
    with forgiving_streams() as stdout:
        arguments = None
        try:
            with _quick_start() if argv is None else nullcontext():
                from nemo_sklearn.cli.arguments import parse
                from nemo_sklearn.cli.commands import run_command
                from nemo_sklearn.corpus.monitor import say

            arguments = parse(sys.argv[1:] if argv is None else argv)
            summary = run_command(arguments, stdout)
        except UsageError as error:
            say(str(error))
            return USAGE_ERROR
        except Unfinished as error:
            say(f"{str(error).rstrip('.')}. The job is unfinished. {_way_on(arguments)}")
            return UNFINISHED
        except KeyboardInterrupt:
            print(f"nemo-sklearn: interrupted. {_way_on(arguments)}", file=sys.stderr)
            return INTERRUPTED
        except BaseException as error:
            if isinstance(error, SystemExit) and arguments is None:  # --help, or a bad option
                raise
            # Python's own status for a crash is 1, which here means that the job is done.
            from traceback import format_exc

            print(redact(format_exc()), file=sys.stderr)
            return UNFINISHED
    return UNREAD_INPUT if summary["problems"] else DONE


def _way_on(arguments: object) -> str:
    if getattr(arguments, "output", None) == "-":
        return "Standard output is incomplete, and the same command starts again."
    return "The same command resumes the job."


@contextmanager
def _quick_start() -> Iterator[None]:
    """Make imports cheaper, in a process that is the command's own."""
    # NumPy would start one thread per core for linear algebra, and the job has its own threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules are never garbage, so the collector need not search them, now or at exit.
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
