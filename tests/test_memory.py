"""Long documents: how much memory they take, and what happens when there is too little."""

import subprocess
import sys

import pytest

from nemo_sklearn import ScoreTransformer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import random, resource
from nemo_sklearn import Modifier, ScoreTransformer, filters, functional, modifiers

def allow(more):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + more, resource.RLIM_INFINITY))

scorer = ScoreTransformer(threads=1).fit()
"""
# Resident memory, because the address space in use depends on what the allocator has left over.
PEAK = """
def resident(key):
    return 1024 * int(open("/proc/self/status").read().split(key)[1].split()[0])

draw = random.Random(0).choices
text = "".join("".join(draw({pieces!r}, k=1000)) for _ in range(1500))
scorer.transform([text[:1000]])
before = resident("VmRSS:")
scorer.transform([text])
print((resident("VmHWM:") - before) / len(text))
"""
TOO_LITTLE = """
text = "é **b** http://c\\n" * 3 * 10**6
remover = Modifier([modifiers.MarkdownRemover()], threads=1)
before = scorer.transform(["a b"])
allow(len(text) // 2)
for run, row in [
    (lambda: scorer.transform(["a", text]), 1),
    (lambda: remover.transform(["a", "b", text]), 2),
    (lambda: functional.remove_lines(["a", text], ["é **b** http://c"]), 1),
    (lambda: functional.remove_urls(text), None),
    (lambda: filters.WordCountFilter().score_document(text), None),
]:
    try:
        run()
    except MemoryError as error:
        assert getattr(error, "row", None) == row
    else:
        raise AssertionError(row)
assert (scorer.transform(["a b"]) == before).all()
"""


def run(script):
    done = subprocess.run([sys.executable, "-c", PRELUDE + script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    "pieces",
    [["a "], ["a\n"], ["\n\n"], [f"{letter} " for letter in "abcdefghijklmnop"]],
    ids=["one word", "one line", "newlines", "random letters"],
)
def test_the_scores_take_at_most_30_bytes_a_character(pieces):
    assert 1 < float(run(PEAK.format(pieces=pieces))) <= 30


def test_too_little_memory_is_an_error_that_names_the_row_and_breaks_nothing():
    assert run(TOO_LITTLE) == ""


def test_a_long_document_scores_alike_whichever_parts_of_its_index_were_dropped():
    text = "".join(f"w{n * n % 977} {n % 13}" + ".\n "[n % 3] for n in range(300_000))
    together = ScoreTransformer().fit()
    apart = [step.operator for step in together.steps_]
    scores = [ScoreTransformer([each]).fit().transform([text])[0, 0] for each in apart]
    assert list(together.transform([text])[0]) == scores
