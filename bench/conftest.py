"""The benchmark harness: corpora from the command line, and one table of ratios.

    pytest bench --corpus pages.jsonl.gz [--corpus ...] [-k JOB]

A benchmark is a test that calls `race` once, for one contender at one job.
"""

import gzip
import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import pytest

OURS = "ours"
_RESULTS = pytest.StashKey[dict]()


@dataclass
class Corpus:
    path: Path

    @property
    def name(self):
        return self.path.name.partition(".")[0]

    @cached_property
    def lines(self):
        data = self.path.read_bytes()
        data = gzip.decompress(data) if self.path.suffix.lower() == ".gz" else data
        return [line for line in data.split(b"\n") if line.strip()]

    def fresh(self):
        """Newly decoded strings, in which CPython has cached neither a hash nor a UTF-8 form."""
        return [json.loads(line)["text"] for line in self.lines]

    @cached_property
    def megabytes(self):
        return sum(len(text.encode(errors="surrogatepass")) for text in self.fresh()) / 1e6


def pytest_addoption(parser):
    parser.addoption(
        "--corpus", action="append", type=Path, help="JSONL or JSONL.gz with a text field"
    )
    parser.addoption("--datamap", type=Path, help="a built allenai/datamap-rs, to time as a peer")
    parser.addoption("--peers", type=Path, help="a Python in which the other peers are installed")


def pytest_generate_tests(metafunc):
    if "corpus" in metafunc.fixturenames:
        paths = metafunc.config.getoption("corpus") or [files("nemo_sklearn") / "sample.jsonl"]
        corpora = [Corpus(Path(path)) for path in paths]
        metafunc.parametrize("corpus", corpora, ids=lambda each: each.name, scope="session")


@pytest.fixture
def report(request):
    """Enter a speed in the table."""

    def enter(job, text, contender, megabytes_a_second):
        results = request.config.stash.setdefault(_RESULTS, defaultdict(dict))
        results[job, text][contender] = megabytes_a_second

    return enter


@pytest.fixture
def race(benchmark, report):
    """Time ``run(make_input())``, with a new input each round, and keep the best round.

    Our contenders are named ``"ours"`` or ``"ours, <how>"``; each is compared with all the others
    at the same `job` and `text`. `megabytes` is the size of one input.
    """

    def time(job, contender, run, make_input, *, text, megabytes, rounds=7):
        benchmark.group = f"{job}, {text}"
        result = benchmark.pedantic(run, setup=lambda: ((make_input(),), {}), rounds=rounds)
        if benchmark.enabled:
            report(job, text, contender, megabytes / benchmark.stats.stats.min)
        return result

    return time


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    write = terminalreporter.write_line
    terminalreporter.section("ratios")
    write("| job | text | how | MB/s | against (their MB/s) |\n|---|---|---|--:|---|")
    for (job, text), speeds in sorted(config.stash.get(_RESULTS, {}).items()):
        others = {name: speed for name, speed in speeds.items() if not name.startswith(OURS)}
        for name in sorted(speeds.keys() - others.keys()):
            how = name.removeprefix(OURS).strip(", ")
            ratios = (
                f"{_figure(speeds[name] / speed)}x {other} ({_figure(speed)})"
                for other, speed in others.items()
            )
            write(f"| {job} | {text} | {how} | {_figure(speeds[name])} | {', '.join(ratios)} |")


def _figure(number):
    return f"{number:,.0f}" if number >= 20 else f"{number:.2g}" if number < 10 else f"{number:.1f}"
