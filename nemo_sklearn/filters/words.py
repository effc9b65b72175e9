"""Filters on a document's words."""

from dataclasses import dataclass
from math import inf
from typing import ClassVar

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter, WordFilter
from nemo_sklearn.filters.rules import Thresholds


@dataclass
class WordCountFilter(WordFilter, nemo="filters.heuristic"):
    """The number of words.

    Examples
    --------
    >>> WordCountFilter().score_document("three short words")
    3
    """

    min_words: int = 50
    max_words: int = 100_000
    lang: str = "en"

    thresholds = Thresholds(low="min_words", high="max_words")

    def kernel(self) -> Kernel:
        return Kernel.word_count(self.splitter())


@dataclass
class MeanWordLengthFilter(WordFilter, nemo="filters.heuristic"):
    """The mean length of a word, in characters.

    Examples
    --------
    >>> MeanWordLengthFilter().score_document("a tree")
    2.5
    """

    min_mean_word_length: float = 3
    max_mean_word_length: float = 10
    lang: str = "en"

    nemo_attributes: ClassVar[dict[str, str]] = {
        "min_mean_word_length": "_min_cutoff",
        "max_mean_word_length": "_max_cutoff",
    }

    thresholds = Thresholds(low="min_mean_word_length", high="max_mean_word_length")

    def kernel(self) -> Kernel:
        return Kernel.mean_word_length(self.splitter())


@dataclass
class LongWordFilter(WordFilter, nemo="filters.heuristic"):
    """The length of the longest word, in characters.

    Examples
    --------
    >>> LongWordFilter().score_document("a tree")
    4
    """

    max_word_length: int = 1000
    lang: str = "en"

    thresholds = Thresholds(high="max_word_length")

    def kernel(self) -> Kernel:
        return Kernel.long_word(self.splitter())


@dataclass
class SymbolsToWordsFilter(WordFilter, nemo="filters.heuristic"):
    """The share of words that are an ellipsis or mostly ``#``.

    Examples
    --------
    >>> SymbolsToWordsFilter().score_document("so ... # on")
    0.5
    """

    max_symbol_to_word_ratio: float = 0.1
    lang: str = "en"

    thresholds = Thresholds(high="max_symbol_to_word_ratio")

    def kernel(self) -> Kernel:
        return Kernel.symbols_to_words(self.splitter())


@dataclass
class WordsWithoutAlphabetsFilter(WordFilter, nemo="filters.heuristic"):
    """The share of words that have an alphabetic character, in any script.

    Examples
    --------
    >>> WordsWithoutAlphabetsFilter().score_document("café 42")
    0.5
    """

    min_words_with_alphabets: float = 0.8
    lang: str = "en"

    thresholds = Thresholds(low="min_words_with_alphabets")

    def kernel(self) -> Kernel:
        return Kernel.words_without_alphabets(self.splitter())


@dataclass
class CommonEnglishWordsFilter(NativeFilter, nemo="filters.heuristic"):
    """The number of words that are the, be, to, of, and, that, have or with.

    With `stop_at_false`, counting stops at `min_num_common_words`.

    Examples
    --------
    >>> CommonEnglishWordsFilter().score_document("to be or not to be")
    2
    """

    min_num_common_words: int = 2
    stop_at_false: bool = True

    thresholds = Thresholds(low="min_num_common_words")

    def kernel(self) -> Kernel:
        return Kernel.common_english_words(self.min_num_common_words if self.stop_at_false else inf)
