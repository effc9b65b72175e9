"""Transfers, run on the cores of one machine."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Final

from nemo_sklearn.corpus.formats import Progress
from nemo_sklearn.corpus.ledger import Ledger
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.corpus.transfer import Process, Transfer

Done = Callable[[Source, Tally], object]

# A thread that waits on a silent pipe cannot be stopped, so it is left behind after this long.
_GRACE_SECONDS: Final = 3


class Crew:
    """Each thread takes a file of its own. When none is left, it helps with the others'."""

    def __init__(
        self, ledger: Ledger, process: Process, threads: int, advance: Progress, done: Done
    ) -> None:
        self._start: Callable[[Source], Transfer] = lambda source: Transfer(
            source, ledger, process, 2 * threads, advance
        )
        self._threads = threads
        self._done = done
        self._lock = threading.Lock()
        self._queue: deque[Source] = deque()
        self._open: deque[Transfer] = deque()
        self._errors: list[BaseException] = []

    def run(self, sources: Sequence[Source]) -> None:
        """Return when all are done, or raise what stopped the first thread."""
        self._queue.extend(sources)
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(self._threads)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                # Windows delivers Ctrl-C only between waits.
                while thread.is_alive() and not self._errors:
                    thread.join(0.1)
        except BaseException as error:
            self._errors.append(error)
        if self._errors:
            deadline = time.monotonic() + _GRACE_SECONDS
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(deadline - time.monotonic())
            for transfer in list(self._open):
                transfer.abandon()
            raise self._errors[0]

    def _work(self) -> None:
        try:
            while transfer := self._choose():
                while not transfer.is_read and not self._errors:
                    transfer.step()
                with self._lock:
                    if transfer.tally is not None and transfer in self._open:
                        self._open.remove(transfer)
                        self._done(transfer.source, transfer.tally)
        except BaseException as error:
            self._errors.append(error)

    def _choose(self) -> Transfer | None:
        with self._lock:
            if self._errors:
                return None
            if self._queue:
                self._open.append(self._start(self._queue.popleft()))
                return self._open[-1]
            self._open.rotate()
            return next((transfer for transfer in self._open if not transfer.is_read), None)
