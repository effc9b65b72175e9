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
WITHIN_THE_BOUND = """
letters = "".join(random.Random(0).choices([f"{c} " for c in "abcdefghijklmnop"], k=10**6))
for text in ["a " * 10**6, "a\\n" * 10**6, "\\n" * 2 * 10**6, letters]:
    allow(30 * len(text))
    scorer.transform([text])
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


@pytest.mark.parametrize("script", [WITHIN_THE_BOUND, TOO_LITTLE], ids=["30 bytes", "MemoryError"])
def test_under_a_limit_on_address_space(script):
    done = subprocess.run([sys.executable, "-c", PRELUDE + script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_long_document_scores_alike_whichever_parts_of_its_index_were_dropped():
    text = "".join(f"w{n * n % 977} {n % 13}" + ".\n "[n % 3] for n in range(300_000))
    together = ScoreTransformer().fit()
    apart = [step.operator for step in together.steps_]
    scores = [ScoreTransformer([each]).fit().transform([text])[0, 0] for each in apart]
    assert list(together.transform([text])[0]) == scores
