"""Filters on how lines start and end. Lines end at ``\\n`` only, and blank ones do not count."""

from dataclasses import dataclass

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.filters.rules import Between


@dataclass
class BulletsFilter(NativeFilter):
    """The share of lines that start with a bullet.

    Examples
    --------
    >>> BulletsFilter().score_document("• eggs\\nmilk")
    0.5
    """

    max_bullet_lines_ratio: float = 0.9

    def kernel(self) -> Kernel:
        return Kernel.bullets()

    def rule(self) -> Between:
        return Between(high=self.max_bullet_lines_ratio)


@dataclass
class PunctuationFilter(NativeFilter):
    """The share of lines that end with no full stop, ``?``, ``!`` or straight quote.

    Examples
    --------
    >>> PunctuationFilter().score_document("Home\\nIt rained.")
    0.5
    """

    max_num_sentences_without_endmark_ratio: float = 0.85

    def kernel(self) -> Kernel:
        return Kernel.punctuation()

    def rule(self) -> Between:
        return Between(high=self.max_num_sentences_without_endmark_ratio)


@dataclass
class EllipsisFilter(NativeFilter):
    """The share of lines that end with an ellipsis or "read more".

    Examples
    --------
    >>> EllipsisFilter().score_document("Wait...\\nGo.")
    0.5
    """

    max_num_lines_ending_with_ellipsis_ratio: float = 0.3

    def kernel(self) -> Kernel:
        return Kernel.ellipsis()

    def rule(self) -> Between:
        return Between(high=self.max_num_lines_ending_with_ellipsis_ratio)
