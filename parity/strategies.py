"""Hypothesis strategies for documents, and a way to draw a whole batch from one."""

import re
import threading
from collections.abc import Sequence
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from parity.documents import LETTERS, ODDITIES, SPACES, VECTOR_EDGES

_Value = TypeVar("_Value")

# Cases run in threads, and older releases of Hypothesis keep global state.
_ONE_AT_A_TIME = threading.Lock()


def texts(pieces: Sequence[str]) -> st.SearchStrategy[str]:
    """Documents of a rule's pieces, white space, any character, and runs that cross a vector."""
    part = st.one_of(
        st.sampled_from(pieces),
        st.sampled_from((*pieces, *SPACES)),
        st.sampled_from((*SPACES, *LETTERS, *ODDITIES)),
        st.integers(0, 0x10FFFF).map(chr),
        st.builds(str.__mul__, st.sampled_from((*LETTERS, " ")), st.sampled_from(VECTOR_EDGES)),
    )
    passages = st.lists(part, min_size=1, max_size=16).map("".join)
    return st.builds(lambda a, times, b: a * times + b, passages, st.integers(1, 4), passages)


def matches(pattern: re.Pattern[str], count: int, random_seed: int) -> list[str]:
    """Strings that `pattern` matches, or none if Hypothesis cannot follow it."""
    try:
        return draw(st.from_regex(pattern, fullmatch=True), count, random_seed)
    except (HypothesisException, NotImplementedError):
        return []


def draw(strategy: st.SearchStrategy[_Value], count: int, random_seed: int) -> list[_Value]:
    """Up to `count` values. NeMo is asked about them all at once, and shrinking comes after."""
    values: list[_Value] = []

    @seed(random_seed)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(strategy)
    def collect(value: _Value) -> None:
        values.append(value)

    with _ONE_AT_A_TIME:
        collect()
    return values
