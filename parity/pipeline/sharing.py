"""Share a corpus among workers, a chunk at a time."""

import queue
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import TypeVar

from parity.corpus import Document
from parity.pipeline.trace import Table
from parity.reference import Reference, Seed
from parity.workers import Progress, chunks, run_all

_Result = TypeVar("_Result")

# NeMo needs about a quarter of a second for this much text, against 2 ms for each call of a stage.
_CHUNK_CHARACTERS = 250_000
_RECORD_OVERHEAD = 100


def over_corpus(
    documents: Sequence[Document],
    paths: Sequence[Sequence[str]],
    seed: Seed,
    jobs: int,
    start: Callable[[list[Reference]], Callable[[Table], _Result]],
    progress: Progress,
) -> list[_Result]:
    """The result for each chunk, in order.

    Each worker has one process for each NeMo in `paths`. `start` is given those, and returns the
    function that the worker then applies to chunks.
    """
    parts = list(chunks(documents, _size, _CHUNK_CHARACTERS))
    waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
    for number in range(len(parts)):
        waiting.put(number)
    results: dict[int, _Result] = {}

    def work(references: list[Reference]) -> None:
        apply = start(references)
        with suppress(queue.Empty):
            while True:
                number = waiting.get_nowait()
                results[number] = apply(Table.of(parts[number]))
                progress(len(results), len(parts))

    # Starting NeMo takes as long as a few chunks do.
    count = min(jobs, len(parts) // 3 + 1)
    with ThreadPoolExecutor(count) as pool, ExitStack() as processes:
        workers = [
            [processes.enter_context(Reference(seed, p)) for p in paths] for _ in range(count)
        ]
        run_all(pool, work, workers)
    return [results[number] for number in range(len(parts))]


def _size(document: Document) -> int:
    texts = (value for value in document.fields.values() if isinstance(value, str))
    return sum(map(len, texts)) + _RECORD_OVERHEAD
