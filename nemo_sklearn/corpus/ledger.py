"""Writes a job's outputs and records, in an order that survives a kill at any point."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from nemo_sklearn.corpus.failures import UsageError, describe
from nemo_sklearn.corpus.formats import FieldSurvey, Sink, open_sink
from nemo_sklearn.corpus.job import Job
from nemo_sklearn.corpus.locks import locked
from nemo_sklearn.corpus.resume import ResumePlan, check_targets, skips_empty_outputs
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.state import (
    FORMAT_VERSION,
    JOB,
    OLD_JOB,
    OLD_SUMMARY,
    REJECTS_MARK,
    STATE,
    SUMMARY,
    Receipt,
    Shard,
    StoredJob,
    receipt_key,
)
from nemo_sklearn.corpus.storage import Draft, Local, Location, StandardOutput
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.corpus.tasks import Result


class Ledger(NamedTuple):
    """Writes receipts and the summary. Picklable, so Ray workers can use it."""

    job: Job
    shard: Shard
    skips_empty: bool
    run: str
    """A name that no other run has."""

    def scratch(self, folder: Location) -> Location:
        """Where this run's drafts for `folder` wait. The next run removes it, so that a worker
        which outlives this run can finish nothing."""
        return folder / f"{STATE}/drafts-{self.shard}-{self.run}"

    def receipt(self, source: Source) -> Receipt:
        """A receipt for an input of which nothing has been written."""
        rejects = self.job.settings["rejects"]
        return Receipt(self.job.digest, rejects, source.identity, source.entry.stamp)

    def record(self, source: Source, receipt: Receipt, durable: bool = False) -> None:
        # Losing a receipt costs only that input's work, so by default the disk is not waited for.
        self._write(receipt_key(source.name), receipt.to_json(), durable)

    def write_summary(self, summary: dict[str, Any]) -> None:
        data = (json.dumps(summary, indent=2) + "\n").encode()
        (self.job.out / STATE / SUMMARY).write(data, self.scratch(self.job.out))

    def all_tallies(self, sources: Sequence[Source]) -> dict[Source, Tally] | None:
        """What became of each input, if every shard is done."""
        stored = StoredJob(self.job.out)
        keys = {receipt_key(source.name): source for source in sources}
        if not keys.keys() <= stored.receipt_names.keys():
            return None
        tallies = {}
        for key, receipt in stored.receipts(keys).items():
            if receipt is None or receipt.job != self.job.digest:
                return None
            if not receipt.failure and not (
                receipt.tally and receipt.stamp == keys[key].entry.stamp
            ):
                return None
            tallies[keys[key]] = receipt.reported()
        return tallies

    def prepare(self, plan: ResumePlan) -> None:
        """Clear what is out of date, migrate what format 1 left, and record the job."""
        out, stored = self.job.out, plan.stored
        is_old = OLD_JOB in stored.names
        for location in [stored.folder / SUMMARY, *[out / OLD_SUMMARY] * is_old, *plan.stale]:
            location.remove()
        self._write(JOB, {"settings": self.job.settings})
        if (rejects := self.job.rejects) is not None:
            (rejects / STATE / REJECTS_MARK).write(b"", self.scratch(rejects), durable=False)
        if not is_old:
            return
        for source, receipt in plan.receipts.items():
            if (old := f".{receipt_key(source.name)}.json") in stored.names:
                self.record(source, receipt, durable=True)
                (stored.folder / old).remove()
        # Other shards need the old settings until they have migrated their own receipts.
        if not any(name.startswith(".done-") for name in stored.folder.children()):
            (stored.folder / OLD_JOB).remove()

    def remove_drafts(self, folder: Location) -> None:
        """Remove all drafts but those of the other shards, which may be running."""
        # On Windows, a thread that was left behind may still hold a draft. The next run removes it.
        with suppress(OSError):
            for name in (folder / STATE).children():
                is_sibling = f"-of-{self.shard.count}-" in name and f"-{self.shard}-" not in name
                if name.startswith(("drafts-", ".drafts-")) and not is_sibling:
                    (folder / STATE / name).remove_folder()

    def _write(self, name: str, content: dict[str, Any], durable: bool = True) -> None:
        data = (json.dumps({"format_version": FORMAT_VERSION, **content}) + "\n").encode()
        (self.job.out / STATE / name).write(data, self.scratch(self.job.out), durable)


class Outputs:
    """The drafts of one input's outputs. They appear at `finish`, or never."""

    def __init__(self, ledger: Ledger, source: Source) -> None:
        self._targets = ledger.job.targets(source)
        self._source = source
        self._ledger = ledger
        self._drafts: list[Draft] = []
        self._sinks: list[Sink] = []

    def __str__(self) -> str:
        return str(self._targets[0].location)

    def add(self, result: Result) -> None:
        for target in self._targets[len(self._drafts) :]:
            self._drafts.append(target.location.draft(self._ledger.scratch(target.folder)))
            self._sinks.append(open_sink(self._drafts[-1], target.format))
        for sink, part in zip(self._sinks, result.parts, strict=True):
            sink.write(part)

    def finish(self, tally: Tally, survey: FieldSurvey) -> None:
        job = self._ledger.job
        survey.check(job.recipe.plan.inputs, job.recipe.plan.text_fields, job.field_option)
        outputs = []
        for target, sink, draft in zip(self._targets, self._sinks, self._drafts, strict=True):
            sink.close()
            outputs.append((target.name, draft.tell()))
            draft.close()
        ledger, source = self._ledger, self._source
        receipt = ledger.receipt(source)._replace(outputs=tuple(outputs), tally=tally)
        # A receipt comes first, so that an output of ours is never taken for someone else's. Where
        # an old output could pass for the new one, or another shard could write the summary too
        # soon, that first receipt only claims the names.
        claims = ledger.shard.count > 1 or any(each.location.entry() for each in self._targets)
        claim = receipt._replace(outputs=tuple((name, None) for name, _ in outputs), tally=None)
        ledger.record(source, claim if claims else receipt)
        kept, *rejects = self._drafts
        for draft in rejects:
            draft.commit()
        if ledger.skips_empty and not tally.kept:
            kept.discard()
            self._targets[0].location.remove()
        else:
            kept.commit()
        if claims:
            ledger.record(source, receipt)

    def discard(self) -> None:
        # Whatever went wrong may well make these fail too, and is the error to report.
        for sink in self._sinks:
            with suppress(Exception):
                sink.discard()
        for draft in self._drafts:
            with suppress(Exception):
                draft.discard()


@contextmanager
def opened(
    job: Job, sources: Sequence[Source], shard: Shard, overwrite: bool
) -> Iterator[tuple[Ledger, ResumePlan, Sequence[Callable[[], None]]]]:
    """Hold the job's folders, ready for work, or raise `UsageError` and leave them as they were.

    Also yields, for each lock, a function that raises if the lock has been lost.
    """
    ledger = Ledger(job, shard, skips_empty_outputs(sources), os.urandom(8).hex())
    folders = [folder for folder in job.folders if not isinstance(folder, StandardOutput)]
    with ExitStack() as stack:
        try:
            check_targets(job, sources)
            undo = stack.enter_context(ExitStack())
            for folder in folders:
                _make(folder / STATE, undo)
            checks = [stack.enter_context(locked(each, shard, job.digest)) for each in folders]
            plan = ResumePlan(job, sources, shard.of(sources), overwrite)
        except OSError as error:
            raise UsageError(f"{error.filename or job.out}: {describe(error)}") from error
        undo.pop_all()
        for folder in folders:
            ledger.remove_drafts(folder)
            stack.callback(ledger.remove_drafts, folder)
            if isinstance(scratch := ledger.scratch(folder), Local):
                Path(scratch.absolute).mkdir()
        ledger.prepare(plan)
        yield ledger, plan, checks


def _make(folder: Location, undo: ExitStack) -> None:
    """Make a local folder and its parents. `undo` removes those that are still empty."""

    def unmake(path: Path) -> None:
        with suppress(OSError):
            path.rmdir()

    if isinstance(folder, Local):
        for path in [*reversed(Path(folder.absolute).parents), Path(folder.absolute)]:
            if not path.exists():
                path.mkdir(exist_ok=True)
                undo.callback(unmake, path)
