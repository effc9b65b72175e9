"""One input on its way to its outputs. Any number of threads may work on it."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from nemo_sklearn.corpus.failures import Damaged, Unfinished, Unreadable, describe
from nemo_sklearn.corpus.formats import Chunk, FieldSurvey, FileFormat, Progress, Sink, open_sink
from nemo_sklearn.corpus.job import Result
from nemo_sklearn.corpus.ledger import Ledger
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import Draft
from nemo_sklearn.corpus.tally import Tally

Process = Callable[[Chunk, Sequence[FileFormat]], Result]


class Transfer:
    """Each thread reads a chunk, processes it and hands it in, so the bytes stay in its cache.

    Results and errors take effect in the order of the file, however the threads fare. At most
    `window` chunks are under way at once.
    """

    def __init__(
        self, source: Source, ledger: Ledger, process: Process, window: int, advance: Progress
    ) -> None:
        self.source = source
        self.is_read = False
        """Whether no chunk is left to take."""
        self.tally: Tally | None = None
        """Set once the file is done with."""
        self._process = process
        self._chunks = source.chunks(advance)
        self._outputs = _Outputs(source, ledger)
        self._room = threading.Semaphore(window)
        self._reading, self._writing = threading.Lock(), threading.Lock()
        self._taken = self._written = 0
        self._waiting: dict[int, Result | Exception] = {}

    def step(self) -> None:
        """See one chunk through, if any is left."""
        self._room.acquire()
        with self._reading:
            if self.is_read:
                self._room.release()
                return
            number, self._taken = self._taken, self._taken + 1
            result = _attempt(next, self._chunks)
            self.is_read |= isinstance(result, Exception)
        if not isinstance(result, Exception):
            result = _attempt(self._process, result, self._outputs.formats)
        with self._writing:
            self._waiting[number] = result
            while self._written in self._waiting:
                result = self._waiting.pop(self._written)
                self._written += 1
                self._room.release()
                if self.tally is None:
                    self._take_in(result)
        if self.tally is not None:
            with self._reading:
                self._chunks.close()

    def abandon(self) -> None:
        """Drop what has been written, unless the file is done. No thread may be at work on it."""
        if self.tally is None:
            self._outputs.discard()

    def _take_in(self, result: Result | Exception) -> None:
        try:
            if isinstance(result, StopIteration | Damaged):
                self.tally = self._outputs.finish(damage=str(result) or None)
            elif isinstance(result, Exception):
                raise result
            else:
                self._outputs.add(result)
        except Exception as error:
            self.is_read, self.tally = True, Tally(problem=describe(error))
            self._room.release(self._taken)  # wakes whoever waits
            self._outputs.discard()
            if isinstance(error, OSError):
                raise Unfinished(
                    f"cannot write {self._outputs.targets[0].location}: {describe(error)}"
                ) from error
            if isinstance(error, Unfinished):
                raise Unfinished(f"{self.source.location}: {error}") from error
            if not isinstance(error, Unreadable):
                raise


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        return error


class _Outputs:
    """The drafts of one input's outputs. They appear at `finish`, or never."""

    def __init__(self, source: Source, ledger: Ledger) -> None:
        self.targets = ledger.job.targets(source)
        self.formats = [target.format for target in self.targets]
        self._source = source
        self._ledger = ledger
        self._drafts: list[Draft] = []
        self._sinks: list[Sink] = []
        self._tally = Tally()
        self._survey = FieldSurvey()

    def add(self, result: Result) -> None:
        for target in self.targets[len(self._drafts) :]:
            self._drafts.append(target.location.draft(self._ledger.scratch(target.folder)))
            self._sinks.append(open_sink(self._drafts[-1], target.format))
        for sink, part in zip(self._sinks, result.parts, strict=True):
            sink.write(part)
        self._tally.add(result.tally)
        self._survey.add(result.survey)

    def finish(self, damage: str | None) -> Tally:
        job = self._ledger.job
        self._survey.check(job.program.inputs, job.field_option)
        self._tally.problem = damage
        sizes = []
        for sink, draft in zip(self._sinks, self._drafts, strict=True):
            sink.close()
            sizes.append(draft.tell())
            draft.close()
        # The receipt comes first, so that no output of ours is ever taken for someone else's.
        self._ledger.record(self._source, self.targets, sizes, self._tally)
        for draft in reversed(self._drafts):
            draft.commit()
        return self._tally

    def discard(self) -> None:
        # Whatever went wrong may well make these fail too, and is the error to report.
        for each in [*self._sinks, *self._drafts]:
            with suppress(Exception):
                each.discard()
