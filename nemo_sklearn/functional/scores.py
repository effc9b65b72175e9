"""The heuristic scores as functions: a number for a `str`, an array for a batch."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn.filters import (
    BoilerPlateStringFilter,
    BulletsFilter,
    CommonEnglishWordsFilter,
    EllipsisFilter,
    LongWordFilter,
    MeanWordLengthFilter,
    NonAlphaNumericFilter,
    NumbersFilter,
    ParenthesesFilter,
    PornographicUrlsFilter,
    PunctuationFilter,
    RepeatedLinesByCharFilter,
    RepeatedLinesFilter,
    RepeatedParagraphsByCharFilter,
    RepeatedParagraphsFilter,
    RepeatingDuplicateNGramsFilter,
    RepeatingTopNGramsFilter,
    SubstringFilter,
    SymbolsToWordsFilter,
    UrlsFilter,
    WhiteSpaceFilter,
    WordCountFilter,
    WordsWithoutAlphabetsFilter,
)
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.functional.batches import valid_texts

__all__ = [
    "boilerplate_string",
    "bullets",
    "common_english_words",
    "ellipsis",
    "long_word",
    "mean_word_length",
    "non_alpha_numeric",
    "numbers",
    "parentheses",
    "pornographic_urls",
    "punctuation",
    "repeated_lines",
    "repeated_lines_by_char",
    "repeated_paragraphs",
    "repeated_paragraphs_by_char",
    "repeating_duplicate_ngrams",
    "repeating_top_ngrams",
    "substring",
    "symbols_to_words",
    "urls",
    "white_space",
    "word_count",
    "words_without_alphabets",
]

_P = ParamSpec("_P")
_One = TypeVar("_One", covariant=True)
_Many = TypeVar("_Many", covariant=True)


class _Score(Protocol[_P, _One, _Many]):
    @overload
    def __call__(self, texts: str, /, *args: _P.args, **kwargs: _P.kwargs) -> _One: ...
    @overload
    def __call__(self, texts: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> _Many: ...


def _floats(
    function: Callable[Concatenate[Any, _P], Any],
) -> _Score[_P, float, NDArray[np.float64]]:
    """Tell type checkers what a function returns for which input."""
    return function


def _counts(function: Callable[Concatenate[Any, _P], Any]) -> _Score[_P, int, NDArray[np.int64]]:
    return function


@lru_cache(maxsize=256)
def _scorer(
    kind: type[NativeFilter], names: str = "", *values: Any
) -> Callable[[Any, int | None], Any]:
    # Not keywords: a cache that is keyed on them takes longer than scoring a short string.
    score_filter = kind(**dict(zip(names.split(), values, strict=True)))
    plan = score_filter.plan_beside_nemo()
    dtype = np.int64 if score_filter.score_type is int else np.float64
    score_valid = plan.score_valid

    def score(texts: Any, threads: int | None) -> Any:
        if isinstance(texts, str):
            return score_valid(texts, threads)
        # The plan looks for surrogates itself, while each document is in the cache.
        scores = plan.scores(valid_texts(texts, surrogates=True), threads, surrogates=False)
        return scores[:, 0].astype(dtype, copy=False)

    return score


@_floats
def non_alpha_numeric(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of characters other than ASCII letters, digits, newlines and ``?!,.``."""
    return _scorer(NonAlphaNumericFilter)(texts, threads)


@_floats
def numbers(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of characters that are ASCII digits."""
    return _scorer(NumbersFilter)(texts, threads)


@_floats
def white_space(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of characters that are a space, tab, newline, carriage return or backspace."""
    return _scorer(WhiteSpaceFilter)(texts, threads)


@_floats
def parentheses(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of characters that are brackets."""
    return _scorer(ParenthesesFilter)(texts, threads)


@_floats
def urls(
    texts: Any, /, *, url_regex: re.Pattern[str] | str | None = None, threads: int | None = None
) -> Any:
    """The share of characters inside URLs."""
    return _scorer(UrlsFilter, "url_regex", url_regex)(texts, threads)


@_counts
def pornographic_urls(
    texts: Any, /, *, url_regex: re.Pattern[str] | str | None = None, threads: int | None = None
) -> Any:
    """1 if a URL contains "porn", else 0."""
    return _scorer(PornographicUrlsFilter, "url_regex", url_regex)(texts, threads)


@_floats
def boilerplate_string(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of paragraphs with a policy phrase; 1.0 for lorem ipsum."""
    return _scorer(BoilerPlateStringFilter)(texts, threads)


@_counts
def substring(
    texts: Any,
    /,
    substring: str,
    position: Literal["prefix", "suffix", "any"],
    *,
    threads: int | None = None,
) -> Any:
    """1 if the document starts with, ends with or contains `substring`, else 0."""
    return _scorer(SubstringFilter, "substring position", substring, position)(texts, threads)


@_counts
def word_count(texts: Any, /, *, lang: str = "en", threads: int | None = None) -> Any:
    """The number of words."""
    return _scorer(WordCountFilter, "lang", lang)(texts, threads)


@_floats
def mean_word_length(texts: Any, /, *, lang: str = "en", threads: int | None = None) -> Any:
    """The mean length of a word."""
    return _scorer(MeanWordLengthFilter, "lang", lang)(texts, threads)


@_counts
def long_word(texts: Any, /, *, lang: str = "en", threads: int | None = None) -> Any:
    """The length of the longest word."""
    return _scorer(LongWordFilter, "lang", lang)(texts, threads)


@_floats
def symbols_to_words(texts: Any, /, *, lang: str = "en", threads: int | None = None) -> Any:
    """The share of words that are an ellipsis or mostly ``#``."""
    return _scorer(SymbolsToWordsFilter, "lang", lang)(texts, threads)


@_floats
def words_without_alphabets(texts: Any, /, *, lang: str = "en", threads: int | None = None) -> Any:
    """The share of words that have an alphabetic character."""
    return _scorer(WordsWithoutAlphabetsFilter, "lang", lang)(texts, threads)


@_counts
def common_english_words(
    texts: Any,
    /,
    *,
    min_num_common_words: int = 2,
    stop_at_false: bool = True,
    threads: int | None = None,
) -> Any:
    """The number of common English words; with `stop_at_false`, counted only up to the minimum."""
    return _scorer(
        CommonEnglishWordsFilter,
        "min_num_common_words stop_at_false",
        min_num_common_words,
        stop_at_false,
    )(texts, threads)


@_floats
def bullets(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of lines that start with a bullet."""
    return _scorer(BulletsFilter)(texts, threads)


@_floats
def punctuation(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of lines with no end mark."""
    return _scorer(PunctuationFilter)(texts, threads)


@_floats
def ellipsis(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of lines that end with an ellipsis."""
    return _scorer(EllipsisFilter)(texts, threads)


@_floats
def repeated_lines(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of lines that are distinct."""
    return _scorer(RepeatedLinesFilter)(texts, threads)


@_floats
def repeated_paragraphs(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of paragraphs that are distinct."""
    return _scorer(RepeatedParagraphsFilter)(texts, threads)


@_floats
def repeated_lines_by_char(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of the lines' characters that are in distinct lines."""
    return _scorer(RepeatedLinesByCharFilter)(texts, threads)


@_floats
def repeated_paragraphs_by_char(texts: Any, /, *, threads: int | None = None) -> Any:
    """The share of the paragraphs' characters that are in distinct paragraphs."""
    return _scorer(RepeatedParagraphsByCharFilter)(texts, threads)


@_floats
def repeating_top_ngrams(
    texts: Any, /, n: int = 2, *, lang: str = "en", threads: int | None = None
) -> Any:
    """The share of characters in the most frequent n-gram, ties broken as in this process."""
    return _scorer(RepeatingTopNGramsFilter, "n lang", n, lang)(texts, threads)


@_floats
def repeating_duplicate_ngrams(
    texts: Any, /, n: int = 2, *, lang: str = "en", threads: int | None = None
) -> Any:
    """The share of characters in n-grams that came earlier."""
    return _scorer(RepeatingDuplicateNGramsFilter, "n lang", n, lang)(texts, threads)
