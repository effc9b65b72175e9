"""Filters on a document's words."""

from dataclasses import dataclass
from math import inf
from typing import ClassVar

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter, WordFilter
from nemo_sklearn.filters.rules import Between


@dataclass
class WordCountFilter(WordFilter):
    """The number of words.

    Examples
    --------
    >>> WordCountFilter().score_document("three short words")
    3
    """

    min_words: int = 50
    max_words: int = 100_000
    lang: str = "en"

    def kernel(self) -> Kernel:
        return Kernel.word_count(self.splitter())

    def rule(self) -> Between:
        return Between(self.min_words, self.max_words)


@dataclass
class MeanWordLengthFilter(WordFilter):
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

    def kernel(self) -> Kernel:
        return Kernel.mean_word_length(self.splitter())

    def rule(self) -> Between:
        return Between(self.min_mean_word_length, self.max_mean_word_length)


@dataclass
class LongWordFilter(WordFilter):
    """The length of the longest word, in characters.

    Examples
    --------
    >>> LongWordFilter().score_document("a tree")
    4
    """

    max_word_length: int = 1000
    lang: str = "en"

    def kernel(self) -> Kernel:
        return Kernel.long_word(self.splitter())

    def rule(self) -> Between:
        return Between(high=self.max_word_length)


@dataclass
class SymbolsToWordsFilter(WordFilter):
    """The share of words that are an ellipsis or mostly ``#``.

    Examples
    --------
    >>> SymbolsToWordsFilter().score_document("so ... # on")
    0.5
    """

    max_symbol_to_word_ratio: float = 0.1
    lang: str = "en"

    def kernel(self) -> Kernel:
        return Kernel.symbols_to_words(self.splitter())

    def rule(self) -> Between:
        return Between(high=self.max_symbol_to_word_ratio)


@dataclass
class WordsWithoutAlphabetsFilter(WordFilter):
    """The share of words that have an alphabetic character, in any script.

    Examples
    --------
    >>> WordsWithoutAlphabetsFilter().score_document("café 42")
    0.5
    """

    min_words_with_alphabets: float = 0.8
    lang: str = "en"

    def kernel(self) -> Kernel:
        return Kernel.words_without_alphabets(self.splitter())

    def rule(self) -> Between:
        return Between(low=self.min_words_with_alphabets)


@dataclass
class CommonEnglishWordsFilter(NativeFilter):
    """The number of words that are the, be, to, of, and, that, have or with.

    With `stop_at_false`, counting stops at `min_num_common_words`.

    Examples
    --------
    >>> CommonEnglishWordsFilter().score_document("to be or not to be")
    2
    """

    min_num_common_words: int = 2
    stop_at_false: bool = True

    def kernel(self) -> Kernel:
        return Kernel.common_english_words(self.min_num_common_words if self.stop_at_false else inf)

    def rule(self) -> Between:
        return Between(low=self.min_num_common_words)
