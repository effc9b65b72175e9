"""Filters on the share of characters of some kind. An empty document scores 1.0."""

from dataclasses import dataclass

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.filters.rules import Thresholds


@dataclass
class NonAlphaNumericFilter(NativeFilter, nemo="filters.heuristic"):
    """The share of characters other than ASCII letters, digits, newlines and ``?!,.``.

    Examples
    --------
    >>> NonAlphaNumericFilter().score_document("a+b!")
    0.25
    """

    max_non_alpha_numeric_to_text_ratio: float = 0.25

    thresholds = Thresholds(high="max_non_alpha_numeric_to_text_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("non_alpha_numeric")


@dataclass
class NumbersFilter(NativeFilter, nemo="filters.heuristic"):
    """The share of characters that are ASCII digits.

    Examples
    --------
    >>> NumbersFilter().score_document("R2D2")
    0.5
    """

    max_number_to_text_ratio: float = 0.15

    thresholds = Thresholds(high="max_number_to_text_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("numbers")


@dataclass
class WhiteSpaceFilter(NativeFilter, nemo="filters.heuristic"):
    """The share of characters that are a space, tab, newline, carriage return or backspace.

    Examples
    --------
    >>> WhiteSpaceFilter().score_document("a b\\n")
    0.5
    """

    max_white_space_ratio: float = 0.25

    thresholds = Thresholds(high="max_white_space_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("white_space")


@dataclass
class ParenthesesFilter(NativeFilter, nemo="filters.heuristic"):
    """The share of characters that are one of ``()[]{}⟨⟩``.

    Examples
    --------
    >>> ParenthesesFilter().score_document("f(x)")
    0.5
    """

    max_parentheses_ratio: float = 0.1

    thresholds = Thresholds(high="max_parentheses_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("parentheses")
