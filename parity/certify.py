"""Run the cases against one NeMo, in a child process for each hash seed."""

import platform
import queue
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import nemo_sklearn
from parity.cases import LISTED, UNCERTIFIED, Case
from parity.certificate import Certificate, Result
from parity.divergences import DIVERGENCES
from parity.examination import Effort, Examination
from parity.reference import Reference, Seed, child
from parity.reference.releases import release_of
from parity.workers import Progress, run_all

_MAX_SEED = 2**32 - 1
# Our side and the generators run in this process, which cannot keep more children busy.
_MOST_USEFUL_PROCESSES = 4


def hash_seeds(count: int, seed: int) -> list[Seed]:
    """The lowest seed, one that CPython picks, the highest, and then ones drawn from `seed`."""
    drawn = Random(seed).sample(range(1, _MAX_SEED), count)
    seeds: list[Seed] = [0, "random", _MAX_SEED, *drawn]
    return seeds[:count]


def certify(
    cases: Sequence[Case],
    path: Sequence[str],
    effort: Effort,
    scratch: Path,
    corpus_files: Sequence[str] = (),
    progress: Progress = lambda done, total: None,
) -> Certificate:
    """Compare `cases` with the NeMo on `path`. Their models are written below `scratch`."""
    seeds = hash_seeds(effort.hash_seeds, effort.seed)
    seeded = [case for case in cases if case.seeded]
    # Any process can take a case that does not depend on the seed. The slow ones start first.
    shared: queue.SimpleQueue[Case] = queue.SimpleQueue()
    for case in sorted((case for case in cases if not case.seeded), key=lambda case: not case.slow):
        shared.put(case)
    total = len(seeded) * len(seeds) + shared.qsize()
    results: list[Result] = []
    useful = min(effort.jobs, _MOST_USEFUL_PROCESSES, shared.qsize() + bool(seeded))
    # Without a case that depends on the seed, further seeds would only be further processes.
    all_seeds = [*seeds] if seeded else seeds[:1]
    all_seeds += seeds[:1] * (useful - len(all_seeds))

    def work(reference: Reference) -> None:
        def examine(case: Case, first: bool) -> None:
            # A slow splitter reads the corpus under one seed only.
            own = effort if first or not case.slow else replace(effort, corpus=())
            results.append(Examination(case, nemo, reference, own).run(scratch, first))
            progress(len(results), total)

        for case in seeded if reference in references[: len(seeds)] else ():
            examine(case, first=reference.seed == seeds[0])
        with suppress(queue.Empty):
            # Under a seed that nobody knows, a snippet might not show its mismatch again.
            while reference.seed != "random":
                examine(shared.get_nowait(), first=True)

    with ThreadPoolExecutor(len(all_seeds)) as pool, ExitStack() as processes:
        references = [processes.enter_context(Reference(seed, path)) for seed in all_seeds]
        nemo = references[0].call(child.installation)
        release_of(nemo.version)
        details = {
            divergence.name: detail
            for divergence in DIVERGENCES
            if any(divergence.applies(case.kind, nemo, references[0]) for case in cases)
            and (detail := divergence.detail(references[0]))
        }
        run_all(pool, work, references)

    merged = {case.name: Result(case.name, library=case.library) for case in cases}
    for result in results:
        merged[result.name].add(result)
    ours = {"nemo-sklearn": nemo_sklearn.__version__, "python": platform.python_version()}
    return Certificate(
        nemo.version,
        {**ours, "nemo-curator": nemo.version, **nemo.libraries},
        nemo_sklearn.INSTRUCTION_SET,
        seeds,
        effort.seed,
        effort.examples,
        list(corpus_files),
        list(merged.values()),
        sorted(kind for kind in nemo.modules if kind not in LISTED or kind in UNCERTIFIED),
        details,
        list(UNCERTIFIED),
    )
