"""Transfers, run on Ray.

A file is one task, which reads and writes it where it runs. A file that is more than one core's
share of the corpus hands its chunks on to further tasks. Ray runs a task again if its worker or
node dies, and that is safe: a chunk's result depends on the chunk alone, and an output appears
whole.
"""

import logging
import math
import os
import pickle
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Final

from nemo_sklearn.corpus.failures import Unfinished, Unreadable, UsageError
from nemo_sklearn.corpus.formats import CHUNK_BYTES, Chunk, FileFormat, Progress
from nemo_sklearn.corpus.job import Result
from nemo_sklearn.corpus.ledger import Ledger
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import Local
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.corpus.threads import Crew, Done
from nemo_sklearn.errors import import_extra

# Under `uv run`, Ray would upload the working folder, corpus and all, to every node.
os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
ray = import_extra("ray", "ray")

_RETRIES: Final = 10
# One process reads and writes a file, and cannot keep more chunks than this under way.
_MAX_THREADS: Final = 256


@contextmanager
def connected(address: str, cores: int | None) -> Iterator[None]:
    """Join the cluster at `address`, or for ``"local"`` start one that ends with the block."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    local = {"num_cpus": cores, "include_dashboard": False} if address == "local" else {}
    try:
        ray.init(address, logging_level=logging.WARNING, **local)
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(f"cannot reach Ray at {address}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


def run(ledger: Ledger, sources: Sequence[Source], advance: Progress, done: Done) -> None:
    """Return when all `sources` are done."""
    cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
    share = max(CHUNK_BYTES, sum(source.entry.size for source in sources) / cores)
    packed = pickle.dumps((Path.cwd(), pickle.dumps(ledger)))

    def submit(source: Source) -> Any:
        shares = math.ceil(source.entry.size / share)
        # A task that only feeds others must not hold a core that they need.
        task = (
            _transfer.options(num_cpus=0, scheduling_strategy="SPREAD") if shares > 1 else _transfer
        )
        return task.remote(packed, source, shares)

    here = [source for source in sources if source.entry.kind == "pipe"]
    queue = deque(source for source in sources if source.entry.kind != "pipe")
    running: dict[Any, Source] = {}
    try:
        # More are waiting than can run, which tells an autoscaler to add nodes.
        while running or queue:
            while queue and len(running) < 4 * cores + 64:
                source = queue.popleft()
                running[submit(source)] = source
            ready, _ = ray.wait(list(running), num_returns=min(len(running), cores), timeout=0.2)
            for reference in ready:
                source = running.pop(reference)
                if (tally := _get(reference)) is None:
                    here.append(source)
                else:
                    advance(source.entry.size)
                    done(source, tally)
    finally:
        for reference in running:
            ray.cancel(reference, force=True)
    Crew(ledger, partial(_hand_on, packed), _threads(cores), advance, done).run(here)


@ray.remote(num_cpus=1, max_retries=_RETRIES)  # type: ignore[untyped-decorator]
def _transfer(packed: bytes, source: Source, shares: int) -> Tally | Exception | None:
    """`None` if this node does not see the driver's own files."""
    ledger = _unpack(packed)
    scratches = [ledger.scratch(folder) for folder in ledger.job.folders]
    if any(isinstance(each, Local) and each.entry() is None for each in scratches) or (
        isinstance(source.location, Local) and source.location.entry() != source.entry
    ):
        return None
    tallies: dict[Source, Tally] = {}
    process = partial(_hand_on, packed) if shares > 1 else ledger.job.process
    threads = _threads(shares) if shares > 1 else 1
    try:
        Crew(ledger, process, threads, lambda size: None, tallies.__setitem__).run([source])
    except Unfinished as error:
        return error
    return tallies[source]


@ray.remote(num_cpus=1, max_retries=_RETRIES)  # type: ignore[untyped-decorator]
def _process(packed: bytes, chunk: Chunk, formats: Sequence[FileFormat]) -> Result | Exception:
    try:
        return _unpack(packed).job.process(chunk, formats)
    except (Unreadable, Unfinished) as error:
        return error


def _hand_on(packed: bytes, chunk: Chunk, formats: Sequence[FileFormat]) -> Result:
    result: Result = _get(_process.remote(packed, chunk, formats))
    return result


def _get(reference: Any) -> Any:
    # Our own errors come back as values, because Ray puts a traceback into what a task raises.
    try:
        value = ray.get(reference)
    except ray.exceptions.RayError as error:
        raise Unfinished(f"Ray gave up: {error}") from error
    if isinstance(value, Exception):
        raise value
    return value


def _threads(cores: int) -> int:
    """Enough to keep a second chunk on its way to each core."""
    return min(2 * cores, _MAX_THREADS)


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Ledger:
    """Once a worker, as this loads the models. Their paths may be relative to the driver's."""
    folder, ledger = pickle.loads(packed)
    with suppress(OSError):
        os.chdir(folder)
    unpacked: Ledger = pickle.loads(ledger)
    return unpacked
