"""A job, from its inputs to its summary."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Protocol

from nemo_sklearn._native import default_threads
from nemo_sklearn.corpus.failures import Unfinished, describe
from nemo_sklearn.corpus.job import Job
from nemo_sklearn.corpus.ledger import opened
from nemo_sklearn.corpus.sources import SUMMARY, Search, Source
from nemo_sklearn.corpus.summary import Summary
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.corpus.threads import Crew


class Watcher(Protocol):
    """Is told how a run goes, from any thread."""

    def note(self, message: str) -> None: ...
    def begin(self, sources: Sequence[Source]) -> None: ...
    def advance(self, size: int) -> None: ...
    def finish(self, source: Source, tally: Tally) -> None: ...


def run_job(
    job: Job,
    search: Search,
    watcher: Watcher,
    *,
    overwrite: bool = False,
    threads: int | None = None,
    ray_address: str | None = None,
) -> Summary:
    """Do what is left of `job`, here or on Ray, and write its summary.

    Raises `UsageError` before anything is written, and `Unfinished` after.
    """
    tallies: dict[Source, Tally] = {}

    def done(source: Source, tally: Tally) -> None:
        tallies[source] = tally
        watcher.finish(source, tally)

    try:
        with ExitStack() as stack:
            if ray_address is not None:
                from nemo_sklearn.corpus import cluster

                stack.enter_context(cluster.connected(ray_address, threads))
            ledger, review = stack.enter_context(opened(job, search.sources, overwrite))
            for source, tally in review.done.items():
                done(source, tally)
            if tallies:
                watcher.note(f"{len(tallies):,} of {len(search.sources):,} files are done already")
            for note in review.notes:
                watcher.note(note)
            left = [source for source in search.sources if source not in tallies]
            left.sort(key=lambda source: -source.entry.size)  # so that all cores end together
            watcher.begin(left)
            if ray_address is not None:
                cluster.run(ledger, left, watcher.advance, done)
            else:
                cores = threads or default_threads()
                Crew(ledger, job.process, cores, watcher.advance, done).run(left)
            in_order = {source: tallies[source] for source in search.sources}
            summary = Summary(in_order, job.program.reasons, job.hash_seed, search.skipped)
            ledger.write(SUMMARY, summary.to_json())
            return summary
    except OSError as error:
        raise Unfinished(f"cannot write to {job.out}: {describe(error)}") from error
