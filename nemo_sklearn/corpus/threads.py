"""Runs file tasks on the threads of one process."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from nemo_sklearn.corpus.formats import Chunk, FileFormat, Progress
from nemo_sklearn.corpus.ledger import Ledger, Outputs
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import StandardOutput
from nemo_sklearn.corpus.tasks import Ending, FileTask, Result

Done = Callable[[Source, Ending], object]

# A thread that waits on a silent pipe cannot be stopped, so it is left behind after this long.
_GRACE_SECONDS: Final = 3


class ThreadPool:
    """Each thread takes a file of its own. When none is left, it helps with the other files."""

    def __init__(self, start: Callable[[Source], FileTask], threads: int, done: Done) -> None:
        self._start = start
        self._threads = threads
        self._done = done
        self._lock = threading.Lock()
        self._queue: deque[Source] = deque()
        self._open: deque[FileTask] = deque()
        self._errors: list[BaseException] = []

    def run(self, sources: Sequence[Source], *, in_order: bool = False) -> None:
        """Return when all are done, or raise the error that stopped the first thread.

        If `in_order`, a file is begun only when the one before it is done.
        """
        for group in ([source] for source in sources) if in_order else [sources]:
            self._queue.extend(group)
            self._run_queue()

    def _run_queue(self) -> None:
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(self._threads)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                # Windows delivers Ctrl-C only between waits.
                while thread.is_alive() and not self._errors:
                    thread.join(0.1)
        except BaseException as error:
            self._errors.insert(0, error)
        if self._errors:
            deadline = time.monotonic() + _GRACE_SECONDS
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(deadline - time.monotonic())
            for task in list(self._open):
                task.abandon()
            raise self._errors[0]

    def _work(self) -> None:
        try:
            while task := self._choose():
                while not task.is_read and not self._errors:
                    task.step()
                with self._lock:
                    if task.ending is not None and task in self._open:
                        self._open.remove(task)
                        self._done(task.source, task.ending)
        except BaseException as error:
            self._errors.append(error)

    def _choose(self) -> FileTask | None:
        with self._lock:
            if self._errors:
                return None
            if self._queue:
                self._open.append(self._start(self._queue.popleft()))
                return self._open[-1]
            self._open.rotate()
            return next((task for task in self._open if not task.is_read), None)


def write_files(
    ledger: Ledger,
    sources: Sequence[Source],
    process: Callable[[Sequence[FileFormat], Chunk], Result],
    threads: int,
    advance: Progress,
    done: Done,
) -> None:
    """Read these inputs and write their outputs in this process, wherever `process` runs."""

    def start(source: Source) -> FileTask:
        formats = [target.format for target in ledger.job.targets(source)]
        outputs = Outputs(ledger, source)
        return FileTask(source, partial(process, formats), outputs, 2 * threads, advance)

    is_stream = isinstance(ledger.job.out, StandardOutput)
    ThreadPool(start, threads, done).run(sources, in_order=is_stream)
