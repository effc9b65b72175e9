"""Filters that look for fixed phrases."""

from dataclasses import dataclass
from typing import Literal

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.filters.rules import Between, Thresholds


@dataclass
class BoilerPlateStringFilter(NativeFilter, nemo="filters.heuristic"):
    """The share of paragraphs with a policy phrase such as "terms of use"; 1.0 for lorem ipsum.

    As in NeMo, `remove_if_at_top_or_bottom` has no effect.

    Examples
    --------
    >>> BoilerPlateStringFilter().score_document("News.\\n\\nWe use cookies.")
    0.5
    """

    remove_if_at_top_or_bottom: bool = True
    max_boilerplate_string_ratio: float = 0.4

    name = "boilerplate_string"
    thresholds = Thresholds(high="max_boilerplate_string_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("boilerplate_string")


@dataclass
class SubstringFilter(NativeFilter, nemo="filters.heuristic"):
    """1 if the document starts with, ends with or contains `substring`, else 0.

    Examples
    --------
    >>> SubstringFilter("Dear", "prefix").score_document("Dear all,")
    1
    """

    substring: str
    position: Literal["prefix", "suffix", "any"]

    def __post_init__(self) -> None:
        if self.position not in ("prefix", "suffix", "any"):
            raise ValueError(
                f"Invalid position: {self.position}. Must be one of: prefix, suffix, any."
            )

    def check(self) -> None:
        super().check()
        self.__post_init__()

    def kernel(self) -> Kernel:
        return Kernel.substring(self.substring, self.position)

    def rule(self) -> Between:
        return Between(1, 1)
