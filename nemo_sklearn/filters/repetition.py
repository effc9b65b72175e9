"""Filters on repeated lines, paragraphs and word n-grams."""

from dataclasses import dataclass
from numbers import Integral

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter, WordFilter
from nemo_sklearn.filters.rules import Thresholds


@dataclass
class RepeatedLinesFilter(NativeFilter, nemo="filters.heuristic.repetition"):
    """The share of non-blank lines that are distinct.

    Despite its name, which is NeMo's, the threshold is a minimum.

    Examples
    --------
    >>> RepeatedLinesFilter().score_document("menu\\nmenu")
    0.5
    """

    max_repeated_line_fraction: float = 0.7

    thresholds = Thresholds(low="max_repeated_line_fraction")

    def kernel(self) -> Kernel:
        return Kernel.named("repeated_lines")


@dataclass
class RepeatedParagraphsFilter(NativeFilter, nemo="filters.heuristic.repetition"):
    """The share of paragraphs that are distinct. The threshold is a minimum.

    Examples
    --------
    >>> RepeatedParagraphsFilter().score_document("menu\\n\\nmenu")
    0.5
    """

    max_repeated_paragraphs_ratio: float = 0.7

    thresholds = Thresholds(low="max_repeated_paragraphs_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("repeated_paragraphs")


@dataclass
class RepeatedLinesByCharFilter(NativeFilter, nemo="filters.heuristic.repetition"):
    """The share of the lines' characters that are in distinct lines. The threshold is a minimum.

    Examples
    --------
    >>> RepeatedLinesByCharFilter().score_document("a\\na\\nbb")
    0.75
    """

    max_repeated_lines_char_ratio: float = 0.8

    thresholds = Thresholds(low="max_repeated_lines_char_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("repeated_lines_by_char")


@dataclass
class RepeatedParagraphsByCharFilter(NativeFilter, nemo="filters.heuristic.repetition"):
    """The share of the paragraphs' characters that are in distinct ones.

    The threshold is a minimum.

    Examples
    --------
    >>> RepeatedParagraphsByCharFilter().score_document("a\\n\\na\\n\\nbb")
    0.75
    """

    max_repeated_paragraphs_char_ratio: float = 0.8

    thresholds = Thresholds(low="max_repeated_paragraphs_char_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("repeated_paragraphs_by_char")


class _NGramFilter(WordFilter):
    n: int

    def check(self) -> None:
        super().check()
        if not isinstance(self.n, Integral) or self.n < 1:
            raise ValueError(f"n must be a whole number of at least 1 in {self!r}")


@dataclass
class RepeatingTopNGramsFilter(_NGramFilter, nemo="filters.heuristic.repetition"):
    """The share of characters in occurrences of the most frequent word n-gram.

    As in NeMo, a tie goes to the n-gram that a Python set yields first, so the score can depend
    on the hash seed.

    Examples
    --------
    >>> RepeatingTopNGramsFilter(n=2).score_document("a b cc a b")
    0.6
    """

    n: int = 2
    max_repeating_ngram_ratio: float = 0.2
    lang: str = "en"

    thresholds = Thresholds(high="max_repeating_ngram_ratio")

    @property
    def name(self) -> str:
        return f"repeating_top_{self.n}grams"

    def kernel(self) -> Kernel:
        return Kernel.repeating_top_ngrams(self.splitter(), self.n)


@dataclass
class RepeatingDuplicateNGramsFilter(_NGramFilter, nemo="filters.heuristic.repetition"):
    """The share of characters in word n-grams that came earlier in the document.

    Examples
    --------
    >>> RepeatingDuplicateNGramsFilter(n=2).score_document("a b cc a b")
    0.3
    """

    n: int = 2
    max_repeating_duplicate_ngram_ratio: float = 0.2
    lang: str = "en"

    thresholds = Thresholds(high="max_repeating_duplicate_ngram_ratio")

    @property
    def name(self) -> str:
        return f"repeating_duplicate_{self.n}grams"

    def kernel(self) -> Kernel:
        return Kernel.repeating_duplicate_ngrams(self.splitter(), self.n)
