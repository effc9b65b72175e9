"""The ``nemo-sklearn`` command."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Final

from nemo_sklearn.corpus.failures import Unfinished, UsageError

DONE: Final = 0
UNREAD_INPUT: Final = 1
WRONG_CALL: Final = 2
UNFINISHED: Final = 3
INTERRUPTED: Final = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, by default the process's, and give its exit status."""
    with _quick_start() if argv is None else nullcontext():
        from nemo_sklearn.cli.arguments import parse
        from nemo_sklearn.cli.commands import COMMANDS
        from nemo_sklearn.cli.display import Display, say

    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        with Display() as display:
            summary = COMMANDS[arguments.command](arguments, display)
    except UsageError as error:
        say(str(error))
        return WRONG_CALL
    except Unfinished as error:
        say(f"{error}\nThe job is unfinished. Once that is put right, run the same command again.")
        return UNFINISHED
    except KeyboardInterrupt:
        say("interrupted. The same command does what is left.")
        return INTERRUPTED
    except Exception:
        # Python's own status for this is 1, which here says that the job is done.
        sys.excepthook(*sys.exc_info())
        return UNFINISHED
    display.close_with(summary, arguments.output)
    return UNREAD_INPUT if summary.troubled_files else DONE


@contextmanager
def _quick_start() -> Iterator[None]:
    """Make imports cheaper, in a process that is the command's own."""
    # NumPy would start a thread a core for linear algebra, of which there is none here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules are never garbage, so the collector need search them neither now nor at exit.
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
