"""Reads files into a `Report`, with the same file tasks that a job uses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any, Final

from nemo_sklearn.corpus.failures import ReadFailed, Unfinished, describe_step_error, usage_errors
from nemo_sklearn.corpus.formats import Batch, Chunk, FieldSurvey
from nemo_sklearn.corpus.monitor import Monitor, say
from nemo_sklearn.corpus.pieces import Piece
from nemo_sklearn.corpus.privacy import Cleaner, hide_values
from nemo_sklearn.corpus.search import Search
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.summary import summarize
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.corpus.tasks import Ending, FileTask, Result
from nemo_sklearn.corpus.threads import ThreadPool
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.report import Report
from nemo_sklearn.text.hash_order import hash_key

_NULLS_AT_ONCE: Final = 1 << 16
# One thread reads the next chunk while the other adds to the report, which has threads of its own.
_THREADS: Final = 2


def report_files(
    steps: Sequence[Step],
    search: Search,
    monitor: Monitor,
    hash_seed: int,
    threads: int | None,
    field_option: str,
) -> tuple[Report, dict[str, Any]]:
    """The report on the valid records of some files, and the summary of what was read."""
    with usage_errors():
        report = Report(plan := Plan(steps, hash_key(hash_seed), threads=threads))
        is_private = bool(Cleaner(plan))
    tallies: dict[Source, Tally] = {}

    def start(source: Source) -> FileTask:
        feeder = _Feeder(report, plan, field_option, is_private)
        return FileTask(source, partial(_parse, plan), feeder, _THREADS, monitor.advance)

    def done(source: Source, ending: Ending) -> None:
        if isinstance(ending, ReadFailed):
            raise Unfinished(f"{source.location}: {ending}")
        if not isinstance(ending, Tally):
            ending = Tally(problem=hide_values(str(ending)) if is_private else str(ending))
        tallies[source] = ending
        monitor.finish(source, ending)

    monitor.list_skipped(search.skipped)
    monitor.begin(search.sources)
    ThreadPool(start, min(threads or _THREADS, _THREADS), done).run(search.sources, in_order=True)
    if advice := report.scripts.advice():
        say(advice)
    counted = Tally(
        kept=report.kept.documents,
        text_bytes_read=report.total.bytes,
        text_bytes_kept=report.output_bytes,
        routed=Counter({name: each.total.documents for name, each in report.routes.items()}),
        routed_kept=Counter({name: each.kept.documents for name, each in report.routes.items()}),
    )
    if report.total.documents:
        counted.rejected_by.update({name: lost.documents for name, lost, _ in report.funnel()})
    tallies[search.sources[0]].add(counted)  # the report counts the files together
    return report, summarize(tallies, plan, hash_seed, search.skipped) | {"changed_by": None}


def _parse(plan: Plan, chunk: Chunk) -> Result:
    batch = chunk.parse(plan.text_fields)
    return Result([batch], Tally(), FieldSurvey.of(batch, plan.inputs))


class _Feeder:
    """Adds the batches of one file to a report."""

    def __init__(self, report: Report, plan: Plan, field_option: str, is_private: bool) -> None:
        self._is_private = is_private
        self._report = report
        self._plan = plan
        self._field_option = field_option
        self._has_field = not plan.inputs
        self._held = 0

    def add(self, result: Result) -> None:
        (batch,) = result.parts
        self._has_field |= bool(result.survey.found)
        # Records with no text count only if the file turns out to have the field.
        if self._has_field:
            self._count(batch)
        else:
            self._held += len(batch) - len(batch.faults)
        result.tally.add(Tally.of_faults(batch))  # only now, because a step may find more

    def _count(self, batch: Batch) -> None:
        while self._held:
            self._held -= (count := min(self._held, _NULLS_AT_ONCE))
            self._report.add(Piece(defaultdict(partial(list, [None] * count)), count))
        try:
            self._report.add(batch, invalid=batch.faults)
        except Exception as error:
            if (row := vars(error).get("row")) is None:
                raise
            cause = describe_step_error(error, self._is_private)
            raise Unfinished(f"{batch.unit} {batch.place(row)}: {cause}") from error

    def finish(self, tally: Tally, survey: FieldSurvey) -> None:
        survey.check(self._plan.inputs, self._plan.text_fields, self._field_option)

    def discard(self) -> None:
        pass
