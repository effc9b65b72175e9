import ctypes
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nemo_curator.stages.text.filters.heuristic.repetition import RepeatingTopNGramsFilter

from nemo_sklearn._native import Texts
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps
from nemo_sklearn.text import hash_order

WORDS = st.text("abé\x00ж茶\ud83d🍵", min_size=1, max_size=40)


def test_this_interpreter_takes_the_native_path():
    assert hash_order.process_key() is not None


@pytest.mark.parametrize("seed", [0, 1, 7, 2**32 - 1])
def test_a_seed_gives_the_key_that_cpython_takes_from_it(seed):
    program = "from nemo_sklearn.text.hash_order import process_key; print(process_key())"
    env = os.environ | {"PYTHONHASHSEED": str(seed)}
    said = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
    assert said.strip() == str(hash_order.hash_key(seed))


# Each size on both sides of a resize, and past 50,000, where sets grow more slowly.
@pytest.mark.parametrize("size", [4, 5, 18, 19, 76, 77, 306, 307, 1229, 78_642, 78_643, 157_286])
def test_the_native_order_is_a_real_sets(size):
    words = [f"{'aé茶🍵'[i % 4]}{i}" for i in range(size + 1)]
    expected = [int(first[1:]) for first, _ in set(zip(words, words[1:], strict=False))]  # noqa: RUF007
    assert hash_order.set_order(hash_order.process_key()).of_ngrams(words, 2) == expected


@pytest.mark.parametrize("key", [hash_order.process_key(), None], ids=["native", "real set"])
@given(
    words=st.lists(WORDS, min_size=1, max_size=6),
    picks=st.lists(st.integers(0, 5), max_size=40),
    n=st.integers(1, 4),
)
def test_ties_fall_as_in_nemo(key, words, picks, n):
    text = " ".join(words[pick % len(words)] for pick in picks)
    nemo = RepeatingTopNGramsFilter(n)
    assert Plan(resolve_steps(nemo), key).scores(Texts([text]))[0, 0] == nemo.score_document(text)


def test_a_key_that_does_not_give_the_interpreters_order_is_not_used(monkeypatch):
    real = hash_order._real_order
    monkeypatch.setattr(hash_order, "_real_order", lambda words, n: real(words, n)[::-1])
    assert hash_order.process_key.__wrapped__() is None


def test_an_interpreter_that_hides_its_key_gets_real_sets(monkeypatch):
    monkeypatch.delattr(ctypes, "pythonapi")
    assert hash_order.process_key.__wrapped__() is None


@pytest.mark.parametrize(("variable", "seed"), [("12", 12), ("random", 0), ("", 0)])
def test_the_default_seed_is_a_numeric_pythonhashseed_or_zero(monkeypatch, variable, seed):
    monkeypatch.setenv("PYTHONHASHSEED", variable)
    assert hash_order.settle_seed(None) == seed


@pytest.mark.parametrize("seed", [-1, 2**32, 1.5, "7", True])
def test_a_seed_that_python_would_refuse_is_refused(seed):
    with pytest.raises(ValueError, match="hash_seed must be"):
        hash_order.hash_key(seed)
