"""Threads, forks, signals and instruction sets."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

from nemo_sklearn import InputError, ScoreTransformer, functional, instruction_sets

SAMPLE = files("nemo_sklearn").joinpath("sample.jsonl").read_text("utf-8")
PAGES = [json.loads(line)["text"] for line in SAMPLE.splitlines()]
# Enough for several threads, in every width of string, with one long document among them.
BATCH = [f"{page} {mark * i}" for i in range(20) for page in PAGES for mark in "aé茶🍵"]
BATCH.insert(7, " ".join(BATCH))


def python(program, **env):
    return subprocess.run(
        [sys.executable, "-c", program], env=os.environ | env, capture_output=True, text=True
    )


def scores(threads=None):
    return ScoreTransformer(hash_seed=1, threads=threads).transform(BATCH)


@pytest.mark.parametrize("threads", [2, 7, None])
def test_the_number_of_threads_changes_no_score(threads):
    np.testing.assert_array_equal(scores(threads), scores(1))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_scores_after_its_parent_has():
    expected = scores(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(scores, [2]).get(120), expected)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_long_batch_and_other_threads_run_meanwhile(threads):
    # The batch would take an hour. The signal comes from a Python thread, which can send it only
    # while the GIL is free.
    program = f"""
import os, signal, sys, threading, time, traceback
from nemo_sklearn import functional
def interrupt(main=threading.get_ident()):
    while "plan.scores" not in traceback.format_stack(sys._current_frames()[main])[-1]:
        time.sleep(0.05)
    time.sleep(0.3)
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
functional.repeating_top_ngrams([" ".join(map(str, range(10**5)))] * 10**6, threads={threads})
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert ended.returncode == -signal.SIGINT
    assert b"KeyboardInterrupt" in ended.stderr


def test_every_instruction_set_gives_the_same_bits(tmp_path):
    (tmp_path / "batch.json").write_text(json.dumps(BATCH))
    program = f"""
import hashlib, json, nemo_sklearn
from nemo_sklearn._native import Texts
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps
plan = Plan(resolve_steps("english"))
texts = Texts(json.load(open({str(tmp_path / "batch.json")!r})))
results = plan.scores(texts).tobytes() + plan.select(texts).rejected_by.tobytes()
print(nemo_sklearn.INSTRUCTION_SET, hashlib.sha256(results).hexdigest())
"""
    said = [python(program, NEMO_SKLEARN_SIMD=name).stdout.split() for name in instruction_sets()]
    assert [name for name, _ in said] == instruction_sets()
    assert len({digest for _, digest in said}) == 1


def test_an_unknown_instruction_set_is_refused_with_the_choices():
    assert (
        "NEMO_SKLEARN_SIMD must be one of"
        in python("import nemo_sklearn", NEMO_SKLEARN_SIMD="mmx").stderr
    )


def test_the_functions_load_no_heavy_library():
    loaded = python("import sys, nemo_sklearn.functional; print(*sys.modules)").stdout.split()
    assert "nemo_sklearn.functional" in loaded
    assert not {"sklearn", "pandas", "nemo_curator", "pyarrow"} & set(loaded)


def test_scoring_leaves_no_utf8_copy_in_a_string():
    text = "".join(["thé vert "] * 100)
    size = sys.getsizeof(text)
    functional.word_count([text])
    functional.word_count(text)
    assert sys.getsizeof(text) == size


def test_a_document_past_the_limit_is_refused_with_its_row():
    with pytest.raises(InputError, match=r"row 1: .* over the limit"):
        functional.word_count(["fine", "a" * (2**29 + 1)])
