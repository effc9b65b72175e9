"""Spreads the steps that hold the GIL over worker processes.

Reading, parsing and writing release the GIL, so they stay on this process's threads. Only the text
goes to the workers, in pieces, so that even one small file uses every core.
"""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import Any, Final, Self

from nemo_sklearn.corpus.failures import Unfinished, describe
from nemo_sklearn.corpus.pieces import Piece, Verdict, join, split
from nemo_sklearn.corpus.recipe import Recipe
from nemo_sklearn.plan.batch import Fields

_START_SECONDS: Final = 0.2
"""A job that is over sooner than this is spared the workers' start."""
_PIECE_SECONDS: Final = 0.15
# With more cores, feeding the workers needs all of this process's GIL.
_MOST_CORES_TO_HELP: Final = 4
_ONE_THREAD: Final = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "RAYON")}

_Timed = tuple[Verdict, float]
_Slot = Callable[[Piece], "Future[_Timed]"]
"""Room for one piece, in this process or in a worker."""

_recipe: Recipe
"""In a worker, the recipe that it runs."""


class ProcessPool:
    """Judges batches as `Recipe.judge` does. The workers end with the ``with`` block.

    This process starts on the pieces at once, and each worker joins in when it has loaded the
    steps. So a small job does not wait for the workers, and a worker that fails to load costs only
    speed.
    """

    def __init__(self, recipe: Recipe, cores: int, note: Callable[[str], object]) -> None:
        self._recipe = recipe
        self._note = note
        self._helps = cores <= _MOST_CORES_TO_HELP
        self._worker_count = cores - self._helps
        self._here = ThreadPoolExecutor(1)
        self._own_slot: _Slot = lambda piece: self._here.submit(_timed, recipe, piece)
        self._free: SimpleQueue[_Slot] = SimpleQueue()
        self._free.put(self._own_slot)
        self._workers: list[Any] = []
        self._has_workers = self._has_warned = self._is_closed = False
        # Between two pieces, because while a step holds the GIL each system call waits 5 ms for it.
        self._starter = threading.Timer(_START_SECONDS, self._here.submit, [self._start])
        self._starting = threading.Lock()
        self._piece_bytes = 1

    def __enter__(self) -> Self:
        try:
            # Before any step has run, while a cache or a counter is still as the user left it.
            self._packed = pickle.dumps(self._recipe)
        except pickle.PicklingError as error:
            self._note(f"only one core is used, as {error}")
        else:
            self._starter.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._is_closed = True
        self._starter.cancel()
        if self._starter.is_alive():
            self._starter.join()
        with self._starting:
            for worker in self._workers:
                worker.shutdown(kill_workers=True)
        self._here.shutdown(wait=False)

    def judge(self, records: Fields) -> Verdict:
        futures: list[Future[_Timed]] = []
        try:
            for piece in split(records, self._recipe.plan, self._next_size):
                slot = self._free.get()
                try:
                    futures.append(future := slot(piece))
                except BaseException:
                    self._free.put(slot)  # so that the other threads fail too, and do not wait
                    raise
                future.add_done_callback(partial(self._release, slot, piece.weight))
                if any(each.done() and each.exception() for each in futures):
                    break
            return join(records, [future.result()[0] for future in futures])
        except BrokenExecutor as error:
            raise Unfinished(
                "a worker process died, perhaps for lack of memory. Fewer --threads need less."
            ) from error

    def _next_size(self) -> int:
        return self._recipe.piece_bytes or self._piece_bytes

    def _release(self, slot: _Slot, weight: int, future: "Future[_Timed]") -> None:
        if not future.cancelled() and future.exception() is None and weight:
            fitting = weight * _PIECE_SECONDS / max(future.result()[1], 1e-6)
            self._piece_bytes = int(min(fitting, 8 * max(weight, self._piece_bytes), 1 << 30)) + 1
        if slot is not self._own_slot or self._helps or not self._has_workers:
            self._free.put(slot)

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        # Each worker has an executor of its own, so that it is known which of them are ready.
        try:
            with self._starting:
                while len(self._workers) < self._worker_count and not self._is_closed:
                    self._workers.append(worker := ProcessPoolExecutor(1, env=_ONE_THREAD))
                    loading = worker.submit(_load, self._packed, os.getpid())
                    loading.add_done_callback(partial(self._admit, worker))
        except Exception as error:  # as where there is no shared memory, or a limit on processes
            self._warn(error)

    def _admit(self, worker: Any, loading: "Future[None]") -> None:
        if (error := loading.exception()) is not None:
            return self._warn(error)
        self._has_workers = True
        for _ in range(2):  # a second piece waits in the worker while the first is returned
            self._free.put(partial(worker.submit, _judge))
        return None

    def _warn(self, error: BaseException) -> None:
        if not self._has_warned and not self._is_closed:
            self._has_warned = True
            self._note(f"fewer cores are used, as a worker failed to start: {describe(error)}")


def _load(packed: bytes, parent: int) -> None:
    global _recipe

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets Ctrl-C too, and ends the workers
    os.dup2(2, 1)  # standard output may be the job's data
    _recipe = pickle.loads(packed)


def _judge(piece: Piece) -> _Timed:
    return _timed(_recipe, piece)


def _timed(recipe: Recipe, piece: Piece) -> _Timed:
    start = time.perf_counter()
    return recipe.judge_piece(piece), time.perf_counter() - start
