"""Runs file tasks on Ray.

A file is one Ray task, which reads and writes it where it runs. A file that is more than one core's
share of the corpus passes its chunks on to further tasks. Ray runs a task again if its worker or
node dies, and that is safe: a chunk's result depends on the chunk alone, and an output appears
whole.
"""

import logging
import math
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Final

from nemo_sklearn.corpus.failures import Unfinished, Unreadable, UsageError, describe
from nemo_sklearn.corpus.formats import CHUNK_BYTES, Chunk, FileFormat, Progress
from nemo_sklearn.corpus.ledger import Ledger
from nemo_sklearn.corpus.recipe import Recipe
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import Local, StandardOutput
from nemo_sklearn.corpus.tasks import Ending, Result
from nemo_sklearn.corpus.threads import Done, write_files
from nemo_sklearn.errors import import_extra

# Under `uv run`, Ray would upload the working folder, corpus and all, to every node.
os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
ray = import_extra("ray", "ray")

_RETRIES: Final = 10
# One process reads and writes a file, and cannot keep more chunks than this in progress.
_MAX_THREADS: Final = 256


@contextmanager
def connected(address: str, cores: int | None, recipe: Recipe) -> Iterator[None]:
    """Join the cluster at `address`, or for ``"local"`` start one that ends with the block.

    If this process has joined a cluster already, that one is used. Raises `UsageError` unless a
    worker can load the steps.
    """
    steps = dict(zip(recipe.digests, recipe.packed(), strict=True))
    with ExitStack() as stack:
        if not ray.is_initialized():
            os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
            local = {"num_cpus": cores, "include_dashboard": False} if address == "local" else {}
            on_sigterm = signal.getsignal(signal.SIGTERM)
            try:
                ray.init(address, logging_level=logging.WARNING, **local)
            except (OSError, RuntimeError, ValueError) as error:
                raise UsageError(f"cannot reach Ray at {address}: {error}") from error
            stack.callback(ray.shutdown)
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, on_sigterm)  # Ray has put its own handler in place
        if problem := ray.get(_loading_problem.remote(steps)):
            raise UsageError(problem)
        yield


def run(ledger: Ledger, sources: Sequence[Source], advance: Progress, done: Done) -> None:
    """Return when all `sources` are done."""
    cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
    share = max(CHUNK_BYTES, sum(source.entry.size for source in sources) / cores)
    # A fitted model may be large, so it is stored once and not sent with every task.
    packed = _Packed(ledger.run, ray.put((Path.cwd(), pickle.dumps(ledger))))

    def submit(source: Source) -> Any:
        shares = math.ceil(source.entry.size / share)
        # A task that only feeds others must not hold a core that they need.
        feeding = {"num_cpus": 0, "scheduling_strategy": "SPREAD"} if shares > 1 else {}
        return _file_task.options(**feeding).remote(packed, source, shares)

    is_stream = isinstance(ledger.job.out, StandardOutput)
    here = [source for source in sources if is_stream or source.entry.kind == "pipe"]
    queue = deque(source for source in sources if not is_stream and source.entry.kind != "pipe")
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
                if not (endings := _get(reference)):
                    here.append(source)
                else:
                    advance(source.entry.size)
                    done(source, *endings)
    finally:
        for reference in running:
            ray.cancel(reference, force=True)
    write_files(ledger, here, partial(_pass_on, packed), _threads(cores), advance, done)


@dataclass(frozen=True)
class _Packed:
    """A run's ledger in Ray's object store."""

    run: str
    reference: Any = field(compare=False)


@ray.remote(num_cpus=1, max_retries=_RETRIES)  # type: ignore[untyped-decorator]
def _loading_problem(steps: dict[str, bytes]) -> str | None:
    for name, step in steps.items():
        try:
            pickle.loads(step)
        except Exception as error:
            return f"a Ray worker cannot load the step {name}: {describe(error)}"
    return None


@ray.remote(num_cpus=1, max_retries=_RETRIES)  # type: ignore[untyped-decorator]
def _file_task(packed: _Packed, source: Source, shares: int) -> list[Ending] | Exception:
    """How the file ended, or an empty list if this node does not see the driver's own files."""
    ledger = _unpack(packed)
    scratches = [ledger.scratch(folder) for folder in ledger.job.folders]
    if any(isinstance(each, Local) and each.entry() is None for each in scratches) or (
        isinstance(source.location, Local) and source.location.has_changed(source.entry)
    ):
        return []
    endings: dict[Source, Ending] = {}
    process = partial(_pass_on, packed) if shares > 1 else ledger.job.process
    threads = _threads(shares) if shares > 1 else 1
    try:
        write_files(ledger, [source], process, threads, lambda size: None, endings.__setitem__)
    except Unfinished as error:
        return error
    return [endings[source]]


@ray.remote(num_cpus=1, max_retries=_RETRIES)  # type: ignore[untyped-decorator]
def _process(packed: _Packed, formats: Sequence[FileFormat], chunk: Chunk) -> Result | Exception:
    try:
        return _unpack(packed).job.process(formats, chunk)
    except (Unreadable, Unfinished) as error:
        return error


def _pass_on(packed: _Packed, formats: Sequence[FileFormat], chunk: Chunk) -> Result:
    result: Result = _get(_process.remote(packed, formats, chunk))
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
def _unpack(packed: _Packed) -> Ledger:
    """Runs once per worker, as it loads the models. Their paths may be relative to the driver's."""
    folder, ledger = ray.get(packed.reference)
    with suppress(OSError):
        os.chdir(folder)
    unpacked: Ledger = pickle.loads(ledger)
    return unpacked
