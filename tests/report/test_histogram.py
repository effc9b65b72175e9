from math import inf

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nemo_sklearn.filters.rules import Between
from nemo_sklearn.report.histogram import Distribution
from nemo_sklearn.report.page import _Chart


def histogram(scores, rule=None):
    scores, distribution = np.array(scores, dtype=float), Distribution()
    distribution.add(scores, (rule or Between()).keeps(scores))
    return distribution.histogram(rule)


DRAW = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("scores", "scale"),
    [
        (DRAW.beta(2, 9, 2000), "linear"),
        (DRAW.integers(0, 100, 2000) / 100, "linear"),
        (DRAW.normal(-40, 30, 2000), "linear"),
        (DRAW.lognormal(5, 2, 2000).round(), "log"),
        (DRAW.integers(-3, 9, 2000), "whole"),
    ],
)
def test_bins_count_exactly_what_numpy_counts(scores, scale):
    found = histogram(scores)
    expected, _ = np.histogram(scores.clip(found.edges[0], found.edges[-1]), found.edges)
    assert (found.scale, found.passed.tolist()) == (scale, expected.tolist())


@pytest.mark.parametrize("outside", [False, True])
@pytest.mark.parametrize(("low", "high", "unit"), [(15, 25, 100), (2, 5, 1), (3, 10, 2)])
def test_a_score_on_a_threshold_is_drawn_on_its_own_side_of_the_line(low, high, unit, outside):
    rule = Between(low / unit, high / unit, outside)
    found = histogram(np.arange(2 * high) / unit, rule)
    (_, left), (_, right) = found.lines
    between = (left <= found.edges[:-1]) & (found.edges[1:] <= right)
    assert not found.rejected[between != outside].any()
    assert not found.passed[between == outside].any()


def test_a_few_outliers_fall_into_the_last_bin():
    found = histogram([*np.linspace(3, 8, 1000), 5000, inf])
    assert found.edges[-1] < 10
    assert (found.spills, found.passed.sum()) == ((False, True), 1002)


def test_a_threshold_that_stands_for_none_leaves_the_scores_their_room():
    found = histogram(np.linspace(3, 8, 100), Between(4, 1e9))
    assert found.lines == [(4, 4)]
    assert found.edges[-1] < 10


NUMBERS = st.floats(allow_nan=False) | st.integers(-5, 2000) | st.floats(0, 1)


@settings(max_examples=200)
@given(st.lists(NUMBERS, min_size=1, max_size=4), NUMBERS, NUMBERS)
@example([0], -inf, 0.1)
@example([1], 0.7, inf)
@example([123456.7], -inf, inf)
def test_any_scores_and_thresholds_give_a_chart_of_them_all(scores, low, high):
    found = histogram(scores, Between(low, high))
    assert 2 <= len(found.edges) < 130
    assert (np.diff(found.edges) > 0).all()
    chart = _Chart(found)
    assert sum(bar.passed + bar.rejected for bar in chart.bars()) == len(scores)
    assert all(0 <= place <= 100 for place, _ in chart.ticks())
