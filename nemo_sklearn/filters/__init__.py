"""NeMo's filters, under NeMo's names."""

from typing import TYPE_CHECKING

from nemo_sklearn.lazy import on_first_use

if TYPE_CHECKING:
    from nemo_sklearn.filters.base import DocumentFilter
    from nemo_sklearn.filters.characters import (
        NonAlphaNumericFilter,
        NumbersFilter,
        ParenthesesFilter,
        WhiteSpaceFilter,
    )
    from nemo_sklearn.filters.code import (
        AlphaFilter,
        NumberOfLinesOfCodeFilter,
        PerExtensionFilter,
        XMLHeaderFilter,
    )
    from nemo_sklearn.filters.code_parsing import (
        GeneralCommentToCodeFilter,
        HTMLBoilerplateFilter,
        PythonCommentToCodeFilter,
    )
    from nemo_sklearn.filters.fasttext import (
        FastTextLangId,
        FastTextProbabilityFilter,
        FastTextQualityFilter,
    )
    from nemo_sklearn.filters.histogram import HistogramFilter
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
    from nemo_sklearn.filters.tokens import TokenCountFilter, TokenizerFertilityFilter
    from nemo_sklearn.filters.urls import PornographicUrlsFilter, UrlsFilter
    from nemo_sklearn.filters.values import RangeFilter
    from nemo_sklearn.filters.words import (
        CommonEnglishWordsFilter,
        LongWordFilter,
        MeanWordLengthFilter,
        SymbolsToWordsFilter,
        WordCountFilter,
        WordsWithoutAlphabetsFilter,
    )
else:
    _OF_PRESETS = ["base", "characters", "words", "urls", "phrases", "repetition", "lines"]
    _OTHERS = ["fasttext", "tokens", "values", "code", "code_parsing", "histogram"]
    __getattr__, __dir__ = on_first_use(__name__, _OF_PRESETS + _OTHERS)

__all__ = [
    "AlphaFilter",
    "BoilerPlateStringFilter",
    "BulletsFilter",
    "CommonEnglishWordsFilter",
    "DocumentFilter",
    "EllipsisFilter",
    "FastTextLangId",
    "FastTextProbabilityFilter",
    "FastTextQualityFilter",
    "GeneralCommentToCodeFilter",
    "HTMLBoilerplateFilter",
    "HistogramFilter",
    "LongWordFilter",
    "MeanWordLengthFilter",
    "NonAlphaNumericFilter",
    "NumberOfLinesOfCodeFilter",
    "NumbersFilter",
    "ParenthesesFilter",
    "PerExtensionFilter",
    "PornographicUrlsFilter",
    "PunctuationFilter",
    "PythonCommentToCodeFilter",
    "RangeFilter",
    "RepeatedLinesByCharFilter",
    "RepeatedLinesFilter",
    "RepeatedParagraphsByCharFilter",
    "RepeatedParagraphsFilter",
    "RepeatingDuplicateNGramsFilter",
    "RepeatingTopNGramsFilter",
    "SubstringFilter",
    "SymbolsToWordsFilter",
    "TokenCountFilter",
    "TokenizerFertilityFilter",
    "UrlsFilter",
    "WhiteSpaceFilter",
    "WordCountFilter",
    "WordsWithoutAlphabetsFilter",
    "XMLHeaderFilter",
]
"""Every built-in filter. Pipeline files, NeMo's objects, the docs' table and parity use it."""
