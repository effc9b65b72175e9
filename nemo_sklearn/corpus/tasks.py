"""The work on one input file, which any number of threads may share."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from nemo_sklearn.corpus.failures import Damaged, ReadFailed, Unfinished, Unreadable, describe
from nemo_sklearn.corpus.formats import Chunk, FieldSurvey, Progress
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.tally import Tally

Ending = Tally | Unreadable | ReadFailed
"""How the work on one input ended: with its output, or with the reason why there is none."""


class Result(NamedTuple):
    """What became of one chunk."""

    parts: Sequence[Any]
    """What the `Consumer` takes: for a job that writes records, one part per output file."""
    tally: Tally
    survey: FieldSurvey


class Consumer(Protocol):
    """Takes the results of one input, in the order of the file. Its `str` names the output."""

    def add(self, result: Result) -> None: ...
    def finish(self, tally: Tally, survey: FieldSurvey) -> None: ...
    def discard(self) -> None: ...


class FileTask:
    """Each thread reads a chunk, processes it and hands it in, so the bytes stay in its cache.

    Results and errors take effect in the order of the file, whichever thread finishes first. At
    most `window` chunks are in progress at once.
    """

    def __init__(
        self,
        source: Source,
        process: Callable[[Chunk], Result],
        consumer: Consumer,
        window: int,
        advance: Progress,
    ) -> None:
        self.source = source
        self.is_read = False
        """Whether no chunk is left to take."""
        self.ending: Ending | None = None
        """Set once the work on the file is over."""
        self._has_failed = False
        self._process = process
        self._consumer = consumer
        self._chunks = source.chunks(self._count)
        self._advance = advance
        self._unreported = 0
        self._tally, self._survey = Tally(), FieldSurvey()
        self._room = threading.Semaphore(window)
        self._reading, self._writing = threading.Lock(), threading.Lock()
        self._taken = self._written = 0
        self._waiting: dict[int, Result | Exception] = {}

    def step(self) -> None:
        """Read, process and hand in one chunk, if any is left."""
        self._room.acquire()
        with self._reading:
            if self.is_read:
                self._room.release()
                return
            number, self._taken = self._taken, self._taken + 1
            result = _attempt(next, self._chunks)
            self.is_read |= isinstance(result, Exception)
            size, self._unreported = self._unreported, 0
        if not isinstance(result, Exception):
            result = _attempt(self._process, result)
        self._advance(size)  # only now, because slow steps lag far behind the reading
        with self._writing:
            self._waiting[number] = result
            while self._written in self._waiting:
                result = self._waiting.pop(self._written)
                self._written += 1
                self._room.release()
                if self.ending is None and not self._has_failed:
                    self._hand_in(result)
        if self.ending is not None:
            with self._reading:
                self._chunks.close()

    def abandon(self) -> None:
        """Drop what has been written, unless the file is done."""
        if self.ending is None:
            self._has_failed = True  # a thread that is still at work must not write again
            self._consumer.discard()

    def _count(self, size: int) -> None:
        self._unreported += size

    def _hand_in(self, result: Result | Exception) -> None:
        try:
            if isinstance(result, StopIteration | Damaged):
                self._tally.problem = str(result) or None
                self._consumer.finish(self._tally, self._survey)
                self.ending = self._tally
            elif isinstance(result, Exception):
                raise result
            else:
                self._consumer.add(result)
                self._tally.add(result.tally)
                self._survey.add(result.survey)
        except Exception as error:
            self.is_read = self._has_failed = True
            self._room.release(self._taken)  # wakes the threads that wait
            self._consumer.discard()
            if isinstance(error, Unreadable | ReadFailed):
                self.ending = type(error)(str(error))  # without the traceback, which holds chunks
            elif isinstance(error, OSError):
                raise Unfinished(f"cannot write {self._consumer}: {describe(error)}") from error
            elif isinstance(error, Unfinished | MemoryError):
                cause = "out of memory" if isinstance(error, MemoryError) else error
                raise Unfinished(f"{self.source.location}: {cause}") from error
            else:
                raise


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        return error
