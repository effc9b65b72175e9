"""Filters on how lines start and end. Lines end at ``\\n`` only, and blank ones do not count."""

from dataclasses import dataclass

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.filters.rules import Thresholds


@dataclass
class BulletsFilter(NativeFilter, nemo="filters.heuristic"):
    """The share of lines that start with a bullet.

    Examples
    --------
    >>> BulletsFilter().score_document("• eggs\\nmilk")
    0.5
    """

    max_bullet_lines_ratio: float = 0.9

    thresholds = Thresholds(high="max_bullet_lines_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("bullets")


@dataclass
class PunctuationFilter(NativeFilter, nemo="filters.heuristic"):
    """The share of lines that end with no full stop, ``?``, ``!`` or straight quote.

    Examples
    --------
    >>> PunctuationFilter().score_document("Home\\nIt rained.")
    0.5
    """

    max_num_sentences_without_endmark_ratio: float = 0.85

    thresholds = Thresholds(high="max_num_sentences_without_endmark_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("punctuation")


@dataclass
class EllipsisFilter(NativeFilter, nemo="filters.heuristic"):
    """The share of lines that end with an ellipsis or "read more".

    Examples
    --------
    >>> EllipsisFilter().score_document("Wait...\\nGo.")
    0.5
    """

    max_num_lines_ending_with_ellipsis_ratio: float = 0.3

    thresholds = Thresholds(high="max_num_lines_ending_with_ellipsis_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("ellipsis")
