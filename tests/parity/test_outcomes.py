import math

import pytest

from parity.outcomes import attempt, same


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (0.0, -0.0),
        (1, 1.0),
        (1, True),
        (0.3, 0.1 + 0.2),
        ("a", "a "),
        ([1], [1.0]),
        ({"a": 0.0}, {"a": -0.0}),
    ],
)
def test_outcomes_that_python_calls_equal_or_close_may_differ(one, other):
    assert not same(one, other)


def test_nan_is_the_same_as_itself():
    assert same(math.nan, float("nan"))


def test_errors_are_compared_by_type_alone():
    assert same(attempt(int, "a"), attempt(int, "b"))
    assert not same(attempt(int, "a"), attempt(int, None))
