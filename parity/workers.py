"""Share work among threads, each of which drives its own NeMo processes."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

_Item = TypeVar("_Item")
_Worker = TypeVar("_Worker")

Progress = Callable[[int, int], None]
"""A callback that takes the number of parts that are done, and the total."""


def cores() -> int:
    """The number of cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def chunks(
    items: Iterable[_Item], size: Callable[[_Item], int], limit: int
) -> Iterator[list[_Item]]:
    """Runs of `items`, each of which ends as soon as its total size reaches `limit`."""
    chunk: list[_Item] = []
    total = 0
    for item in items:
        chunk.append(item)
        if (total := total + size(item)) >= limit:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def run_all(
    pool: ThreadPoolExecutor, work: Callable[[_Worker], None], workers: Iterable[_Worker]
) -> None:
    """Call `work` for each worker at once, and raise the first error as soon as it occurs.

    The caller then ends the NeMo processes, which stops the other threads.
    """
    for finished in wait([pool.submit(work, each) for each in workers], None, FIRST_EXCEPTION).done:
        finished.result()
