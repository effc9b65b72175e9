"""The command, start to exit: against the in-memory mask, NeMo's own pipeline and NeMo's import.

Files are the corpus, repeated. The memory test prints its figures, needs twice its size in
scratch space, and takes its sizes from ``BENCH_GIGABYTES``, as in ``BENCH_GIGABYTES="1 10"``.
"""

import gzip
import itertools
import json
import os
import shutil
import subprocess
import sys
from importlib.resources import files

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nemo_sklearn import FilterSelector
from tests.network import LOOPBACK_ONLY
from tests.pipelines.nodes import stage

COMMAND = [sys.executable, "-m", "nemo_sklearn"]
ENGLISH = files("nemo_curator") / "config" / "text" / "heuristic_filter_english_pipeline.yaml"

# Ray's start and NeMo's imports come before "ready", and are not timed.
NEMO_PIPELINE = """
import sys, ray
from nemo_curator.backends.ray_data import RayDataExecutor
from nemo_curator.config.run import create_pipeline_from_yaml
from omegaconf import OmegaConf

paths = {"input_path": sys.argv[2], "output_path": sys.argv[3]}
config = OmegaConf.merge(OmegaConf.load(sys.argv[1]), paths)
pipeline = create_pipeline_from_yaml(config, log_config=False)
ray.init("local", include_dashboard=False)
print("ready", flush=True)
input()
pipeline.run(RayDataExecutor())
print("done", flush=True)
"""
# A child of this large process would start with its peak memory, so a small one stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
OWN_FILTER = """
class Entropy:
    def score_document(self, text):
        import math
        counts = {}
        for start in range(len(text)):
            for size in (2, 3, 4, 5):
                gram = text[start : start + size]
                counts[gram] = counts.get(gram, 0) + 1
        return -sum(n * math.log(n / (4 * len(text))) for n in counts.values())

    def keep_document(self, score):
        return score > 0
"""
GIL_STAGES = {
    "own filter": stage("ScoreFilter", {"_target_": "own.Entropy"}),
    "PiiModifier": stage("Modify", {"_target_": "nemo_sklearn.modifiers.PiiModifier"}),
}


@pytest.fixture
def scratch(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


def write_corpus(corpus, folder, megabytes, count=1, suffix=".jsonl"):
    """Fill `count` files. Gives the megabytes of text in them."""
    folder.mkdir()
    lines, written = itertools.cycle([line + b"\n" for line in corpus.lines]), 0
    share = max(1, round(megabytes / corpus.megabytes * len(corpus.lines) / count))
    for number in range(count):
        path, own = folder / f"{number}{suffix}", itertools.islice(lines, share)
        if suffix == ".parquet":
            table = pa.Table.from_pylist([json.loads(line) for line in own])
            pq.write_table(table, path, use_dictionary=False)
        else:
            with gzip.open(path, "wb", 1) if suffix.endswith(".gz") else path.open("wb") as file:
                file.writelines(own)
        written += share
    return written / len(corpus.lines) * corpus.megabytes


def time_command(race, job, how, scratch, arguments, **figures):
    """Time a command that writes to ``out``. Gives its summary."""
    race(
        job,
        f"ours, {how}",
        lambda _: subprocess.run([*COMMAND, *arguments], cwd=scratch, check=True),
        lambda: shutil.rmtree(scratch / "out", ignore_errors=True),
        **figures,
    )
    return json.loads((scratch / "out" / ".nemo-sklearn" / "summary").read_text())


@pytest.mark.parametrize(
    ("how", "suffix", "megabytes"),
    [
        ("filter", ".jsonl", 2000),
        ("filter", ".jsonl.gz", 500),
        ("filter", ".parquet", 500),
        ("score", ".jsonl", 500),
    ],
)
def test_one_file_on_one_core(race, corpus, scratch, how, suffix, megabytes):
    figures = {"megabytes": write_corpus(corpus, scratch / "in", megabytes, suffix=suffix)}
    arguments = [how, "in", "-o", "out", "--threads", "1"]
    figures |= {"text": corpus.name, "rounds": 3}
    job = "command, one core"
    assert time_command(race, job, f"{how} {suffix}", scratch, arguments, **figures)["kept"]


def test_one_file_on_two_cores(race, corpus, scratch):
    figures = {"megabytes": write_corpus(corpus, scratch / "in", 2000), "text": corpus.name}
    arguments = ["filter", "in", "-o", "out", "--threads", "2"]
    job = "command, two cores"
    assert time_command(race, job, "filter .jsonl", scratch, arguments, rounds=3, **figures)["kept"]


def test_many_small_files(race, corpus, scratch):
    """The figure in the column for MB/s is files per second."""
    write_corpus(corpus, scratch / "in", 2, count=1000)
    arguments = ["filter", "in", "-o", "out", "--threads", "1"]
    figures = {"text": corpus.name, "megabytes": 1000, "rounds": 3}
    summary = time_command(race, "command, 1,000 files", "filter", scratch, arguments, **figures)
    assert summary["files"] == 1000


@pytest.mark.parametrize(("threads", "cores"), [(1, "one core"), (2, "two cores")])
def test_the_mask_in_memory(race, corpus, threads, cores):
    mask = FilterSelector(threads=threads).fit([""]).mask
    figures = {"text": corpus.name, "megabytes": corpus.megabytes}
    assert race(f"command, {cores}", "the mask in memory", mask, corpus.fresh, **figures).any()


@pytest.mark.parametrize("contender", ["ours", "NeMo"])
def test_nemos_english_pipeline_on_every_core(race, corpus, scratch, contender):
    job = "NeMo's pipeline file, every core"
    megabytes = write_corpus(corpus, scratch / "in", 100, count=2 * os.cpu_count())
    figures = {"text": corpus.name, "megabytes": megabytes}
    if contender == "ours":
        arguments = ["run", str(ENGLISH), "input_path=in", "output_path=out"]
        assert time_command(race, job, "run", scratch, arguments, rounds=3, **figures)["kept"]
        return
    with subprocess.Popen(
        [
            *LOOPBACK_ONLY,
            sys.executable,
            "-c",
            NEMO_PIPELINE,
            ENGLISH,
            scratch / "in",
            scratch / "out",
        ],
        env=os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "PYTHONHASHSEED": "0"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as child:

        def run(_):
            print(file=child.stdin, flush=True)
            return "done\n" in child.stdout

        assert "ready\n" in child.stdout
        assert race(job, contender, run, lambda: None, rounds=1, **figures)
        child.stdout.read()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("steps", "megabytes"), [("own filter", 8), ("PiiModifier", 3)])
def test_steps_that_hold_the_gil(race, corpus, scratch, steps, megabytes, threads):
    """One small file, on one core and then with a worker process. Loading is timed too."""
    figures = {"megabytes": write_corpus(corpus, scratch / "in", megabytes), "text": corpus.name}
    (scratch / "own.py").write_text(OWN_FILTER)
    (scratch / "p.yaml").write_text(json.dumps({"stages": [GIL_STAGES[steps]]}))
    arguments = f"filter in -o out --config p.yaml --import own.py --threads {threads}".split()
    job = f"command, {steps}"
    assert time_command(race, job, f"{threads} cores", scratch, arguments, rounds=1, **figures)[
        "kept"
    ]


@pytest.mark.parametrize("contender", ["ours", "importing NeMo's filters"])
def test_start_to_exit_on_a_tiny_file(race, scratch, contender):
    """The figure in the column for MB/s is runs per second."""
    job, figures = "command, start to exit", {"text": "sample", "megabytes": 1, "rounds": 5}
    if contender == "ours":
        arguments = ["filter", str(files("nemo_sklearn") / "sample.jsonl"), "-o", "out"]
        assert time_command(race, job, "filter", scratch, arguments, **figures)["kept"]
    else:
        code = [sys.executable, "-c", "import nemo_curator.stages.text.filters.heuristic"]
        assert race(job, contender, subprocess.call, lambda: code, **figures) == 0


@pytest.mark.parametrize("count", [1, 10_000])
@pytest.mark.parametrize("gigabytes", os.environ.get("BENCH_GIGABYTES", "1").split())
def test_peak_memory(corpus, scratch, capsys, gigabytes, count):
    write_corpus(corpus, scratch / "in", 1000 * float(gigabytes), count)
    command = [sys.executable, "-c", PEAK, *COMMAND, "filter", "in", "-o", "out"]
    peak = int(subprocess.check_output(command, cwd=scratch))
    peak *= 1e-6 if sys.platform == "darwin" else 1024e-6
    with capsys.disabled():
        print(f"\n{corpus.name}, {gigabytes} GB in {count:,} files: peak memory {peak:.0f} MB")
    assert peak < 500
