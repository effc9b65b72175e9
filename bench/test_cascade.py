"""The presets through the estimators: every container and size, beside NeMo."""

import json
import math
import os
import random
import re
import subprocess
import sys
import timeit
from functools import cache
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bench.conftest import Corpus
from bench.twins import nemo_twin
from nemo_sklearn import INSTRUCTION_SET, FilterSelector, ScoreTransformer, instruction_sets
from nemo_sklearn.presets import PRESETS

CONTAINERS = {
    "list": list,
    "pandas": pd.Series,
    "pandas object": lambda texts: pd.Series(texts, dtype=object),
    "Polars": pl.Series,
    "Arrow": pa.array,
}
JOBS = ["scores", "mask"]


def ours(job, preset="english", threads=1):
    if job == "scores":
        return ScoreTransformer(preset, threads=threads).fit().transform
    return FilterSelector(preset, threads=threads).fit().mask


def nemo(job, preset="english"):
    filters = [nemo_twin(each) for each in PRESETS[preset]()]

    def score(each, text):
        try:
            return each.score_document(text)
        except (ZeroDivisionError, ValueError):  # a blank document
            return math.nan

    if job == "scores":
        return lambda texts: [[score(each, text) for each in filters] for text in texts]
    return lambda texts: [
        all(each.keep_document(score(each, text)) for each in filters) for text in texts
    ]


def whole(race, corpus, job, contender, run, container=list, rounds=15):
    def make():
        return container(corpus.fresh())

    race(job, contender, run, make, text=corpus.name, megabytes=corpus.megabytes, rounds=rounds)


@pytest.mark.parametrize("preset", ["english", "non_english"])
@pytest.mark.parametrize("job", JOBS)
class TestPreset:
    def test_nemo(self, race, corpus, job, preset):
        whole(race, corpus, f"{preset} {job}", "NeMo", nemo(job, preset), rounds=2)

    def test_ours(self, race, corpus, job, preset):
        whole(race, corpus, f"{preset} {job}", "ours", ours(job, preset))


@pytest.mark.parametrize("job", JOBS)
class TestEnglish:
    @pytest.mark.parametrize("container", [name for name in CONTAINERS if name != "list"])
    def test_container(self, race, corpus, job, container):
        whole(
            race, corpus, f"english {job}", f"ours, {container}", ours(job), CONTAINERS[container]
        )

    def test_two_threads(self, race, corpus, job):
        whole(race, corpus, f"english {job}", "ours, 2 threads", ours(job, threads=2))

    def test_avx2(self, report, corpus, job):
        """The instruction set is chosen at import, so this one is timed in a child."""
        if INSTRUCTION_SET == "avx2" or "avx2" not in instruction_sets():
            pytest.skip("AVX2 is this processor's best, or it has none")
        seconds = subprocess.check_output(
            [sys.executable, "-m", "bench.test_cascade", corpus.path, job],
            env=os.environ | {"NEMO_SKLEARN_SIMD": "avx2"},
        )
        report(f"english {job}", corpus.name, "ours, AVX2", corpus.megabytes / float(seconds))


def test_merely_reading(race, corpus):
    """The floor: CPython turning the same strings into UTF-8."""

    def read(texts):
        for text in texts:
            text.encode(errors="surrogatepass")

    whole(race, corpus, "english mask", "str.encode", read)


@cache
def shaped(path, shape, count):
    """JSON of `count` documents of some shape, cut from the corpus."""
    texts, draw = Corpus(path).fresh(), random.Random(0)
    if shape == "short sentences":
        sentences = re.findall(r"[^.!?。\n]{20,120}[.!?。]", "\n".join(texts))
        return json.dumps(draw.choices(sentences, k=count))
    # Runs of three words, so that the document does not repeat itself as a whole.
    words = re.findall(r"\S+\s*", "\n".join(texts))
    runs = ["".join(words[at : at + 3]) for at in range(len(words))]
    mean = sum(len(run.encode()) for run in runs) / len(runs)
    return json.dumps(["".join(draw.choices(runs, k=int(count * 1e6 / mean)))])


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("shape", "contender", "count"),
    [
        ("short sentences", "ours", 1_000_000),
        ("short sentences", "NeMo", 10_000),
        ("one 50 MB document", "ours", 50),
        ("one 50 MB document", "NeMo", 50),
    ],
)
def test_shape(race, corpus, job, shape, contender, count):
    data = shaped(corpus.path, shape, count)
    race(
        f"english {job}",
        contender,
        (ours if contender == "ours" else nemo)(job),
        lambda: json.loads(data),
        text=f"{corpus.name}, {shape}",
        megabytes=sum(len(text.encode()) for text in json.loads(data)) / 1e6,
        rounds=3 if contender == "ours" else 1,
    )


@pytest.mark.parametrize("contender", ["ours", "NeMo"])
def test_one_page_a_call(race, corpus, contender):
    run = (ours if contender == "ours" else nemo)("scores")

    def page_by_page(texts):
        for text in texts:
            run([text])

    rounds = 7 if contender == "ours" else 1
    whole(race, corpus, "english scores, one page a call", contender, page_by_page, rounds=rounds)


if __name__ == "__main__":  # the child of test_avx2
    names = {"corpus": Corpus(Path(sys.argv[1])), "run": ours(sys.argv[2])}
    print(min(timeit.repeat("run(X)", "X = corpus.fresh()", number=1, repeat=15, globals=names)))
