"""Runs a job, from its inputs to its summary."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from typing import Any, Final, NamedTuple

from nemo_sklearn._native import default_threads
from nemo_sklearn.corpus.failures import ReadFailed, Unfinished, Unreadable, describe, usage_errors
from nemo_sklearn.corpus.job import Job, Judge
from nemo_sklearn.corpus.ledger import Ledger, opened
from nemo_sklearn.corpus.monitor import Monitor, say
from nemo_sklearn.corpus.privacy import hide_values
from nemo_sklearn.corpus.resume import ResumePlan
from nemo_sklearn.corpus.search import Search
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.state import Shard
from nemo_sklearn.corpus.storage import StandardOutput
from nemo_sklearn.corpus.summary import summarize
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.corpus.tasks import Ending
from nemo_sklearn.corpus.threads import write_files

# After this many failed reads in a row the store is taken to be down.
_MOST_FAILURES: Final = 20
# Less input than this for each worker does not repay the time and memory of its spaCy model.
_BYTES_PER_SPACY: Final = 64 << 10


class Execution(NamedTuple):
    """How a job is run. None of this changes its output."""

    shard: Shard
    threads: int | None
    ray_address: str | None
    overwrite: bool


def run_job(job: Job, search: Search, how: Execution, monitor: Monitor) -> dict[str, Any]:
    """Do what is left of one shard of `job`, and return that shard's summary.

    Raises `UsageError` before anything is written, and `Unfinished` after.
    """
    monitor.list_skipped(search.avoided | search.skipped)
    share, cores = how.shard.of(search.sources), how.threads or default_threads()

    def summary(tallies: Mapping[Source, Tally]) -> dict[str, Any]:
        return summarize(tallies, job.recipe.plan, job.recipe.hash_seed, search.skipped)

    try:
        with ExitStack() as stack:
            stack.callback(job.recipe.keep_digests)
            stack.enter_context(interrupted_by_sigterm())
            if is_stream := isinstance(job.out, StandardOutput):
                stack.enter_context(redirect_stdout(sys.stderr))  # a user's step may print
            with usage_errors():
                judge = _load(job, share, cores if how.ray_address is None else 1, stack)
                if how.ray_address is not None:
                    from nemo_sklearn.corpus import cluster

                    stack.enter_context(cluster.connected(how.ray_address, how.threads, job.recipe))
            held = stack.enter_context(opened(job, search.sources, how.shard, how.overwrite))
            ledger, plan, _ = held
            progress = _Progress(*held, monitor)
            left = [source for source in share if source not in plan.done]
            if not is_stream:
                left.sort(key=lambda source: -source.entry.size)  # so that all cores end together
            monitor.begin(left, is_slow=job.recipe.holds_gil)
            if how.ray_address is not None:
                cluster.run(ledger, left, monitor.advance, progress.done)
            else:
                # With workers, these threads mostly wait, and each worker has room for two pieces.
                process, threads = partial(job.process, judge=judge), 2 * cores if judge else cores
                write_files(ledger, left, process, threads, monitor.advance, progress.done)
            progress.require_complete()
            tallies = {source: progress.tallies[source] for source in share}
            total = Tally.total(tallies.values())
            if total.scripts and (advice := total.scripts.advice(total.documents)):
                say(advice)
            if how.shard.count == 1:
                ledger.write_summary(whole := summary(tallies))
                return whole
            if all_tallies := ledger.all_tallies(search.sources):
                ledger.write_summary(summary(all_tallies))
            return summary(tallies) | {"shard": [how.shard.index, how.shard.count]}
    except OSError as error:
        raise Unfinished(f"cannot write to {job.out}: {describe(error)}") from error


@contextmanager
def interrupted_by_sigterm() -> Iterator[None]:
    """Let SIGTERM, by which schedulers stop a task, act as Ctrl-C does, unless it has a handler."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


class _Progress:
    """Collects how each input of a shard has ended."""

    def __init__(
        self,
        ledger: Ledger,
        plan: ResumePlan,
        lock_checks: Sequence[Callable[[], None]],
        monitor: Monitor,
    ) -> None:
        self.tallies = {
            s: receipt.reported() for s, receipt in plan.receipts.items() if s in plan.done
        }
        self._ledger = ledger
        self._receipts = plan.receipts
        self._lock_checks = lock_checks
        self._monitor = monitor
        self._left_over: list[str] = []
        self._failures_in_a_row = 0
        for source in sorted(self.tallies, key=lambda source: source.name):
            monitor.finish(source, self.tallies[source])
        if self.tallies:
            say(f"{len(self.tallies):,} of {plan.share_size:,} files are done already")
        for note in plan.notes:
            say(note)

    def done(self, source: Source, ending: Ending) -> None:
        for check in self._lock_checks:
            check()
        if isinstance(ending, ReadFailed):
            say(f"{source.location}: {ending}")
            self._left_over.append(f"{source.location}: {ending}")
            self._failures_in_a_row += 1
            if self._failures_in_a_row == _MOST_FAILURES:
                self.require_complete()
            return
        self._failures_in_a_row = 0
        if isinstance(ending, Unreadable):
            problem = (
                hide_values(str(ending)) if self._ledger.job.recipe.is_private else str(ending)
            )
            earlier = self._receipts.get(source) or self._ledger.receipt(source)
            self._ledger.record(source, receipt := earlier._replace(failure=problem))
            ending = receipt.reported()
        self.tallies[source] = ending
        self._monitor.finish(source, ending)

    def require_complete(self) -> None:
        if count := len(self._left_over):
            files = "1 file is" if count == 1 else f"{count:,} files are"
            raise Unfinished(f"{files} left for the next run. The first is {self._left_over[0]}")


def _load(job: Job, sources: Sequence[Source], cores: int, stack: ExitStack) -> Judge | None:
    """Load the job. If its steps need worker processes, return what judges a batch on them."""
    recipe = job.recipe
    if recipe.loads_spacy and all(source.entry.size for source in sources):
        cores = min(cores, 1 + sum(source.entry.size for source in sources) // _BYTES_PER_SPACY)
    if cores == 1 or not recipe.holds_gil:
        job.load()
        return None
    from nemo_sklearn.corpus.processes import ProcessPool

    # spaCy takes seconds to load, so the workers load it while this process does. A user's step
    # may download its model as it loads, which must be over before the workers look for it.
    loads_together = recipe.loads_spacy and not recipe.has_own_steps
    if not loads_together:
        job.load()
    pool = stack.enter_context(ProcessPool(recipe, cores, say))
    if loads_together:
        job.load()
    return pool.judge
