"""NeMo's filters, under NeMo's names."""

from nemo_sklearn.filters.base import BatchFilter, DocumentFilter
from nemo_sklearn.filters.characters import (
    NonAlphaNumericFilter,
    NumbersFilter,
    ParenthesesFilter,
    WhiteSpaceFilter,
)
from nemo_sklearn.filters.lines import BulletsFilter, EllipsisFilter, PunctuationFilter
from nemo_sklearn.filters.phrases import BoilerPlateStringFilter, SubstringFilter
from nemo_sklearn.filters.repetition import (
    RepeatedLinesByCharFilter,
    RepeatedLinesFilter,
    RepeatedParagraphsByCharFilter,
    RepeatedParagraphsFilter,
    RepeatingDuplicateNGramsFilter,
    RepeatingTopNGramsFilter,
)
from nemo_sklearn.filters.urls import PornographicUrlsFilter, UrlsFilter
from nemo_sklearn.filters.words import (
    CommonEnglishWordsFilter,
    LongWordFilter,
    MeanWordLengthFilter,
    SymbolsToWordsFilter,
    WordCountFilter,
    WordsWithoutAlphabetsFilter,
)

__all__ = [
    "BoilerPlateStringFilter",
    "BulletsFilter",
    "CommonEnglishWordsFilter",
    "DocumentFilter",
    "EllipsisFilter",
    "LongWordFilter",
    "MeanWordLengthFilter",
    "NonAlphaNumericFilter",
    "NumbersFilter",
    "ParenthesesFilter",
    "PornographicUrlsFilter",
    "PunctuationFilter",
    "RepeatedLinesByCharFilter",
    "RepeatedLinesFilter",
    "RepeatedParagraphsByCharFilter",
    "RepeatedParagraphsFilter",
    "RepeatingDuplicateNGramsFilter",
    "RepeatingTopNGramsFilter",
    "SubstringFilter",
    "SymbolsToWordsFilter",
    "UrlsFilter",
    "WhiteSpaceFilter",
    "WordCountFilter",
    "WordsWithoutAlphabetsFilter",
]
"""The one list: pipeline files, NeMo's objects, the docs' table and parity all go by it."""

FILTERS: tuple[type[BatchFilter], ...] = tuple(
    globals()[name] for name in __all__ if name != "DocumentFilter"
)
