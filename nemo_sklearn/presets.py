"""NeMo's stock cascades, with its order and thresholds, and a cascade for every script."""

from collections.abc import Callable

from nemo_sklearn import filters as f
from nemo_sklearn.filters import DocumentFilter
from nemo_sklearn.text.operators import UNSET

_TOP_NGRAM_RATIOS = {2: 0.2, 3: 0.18, 4: 0.16}
_DUPLICATE_NGRAM_RATIOS = {5: 0.15, 6: 0.14, 7: 0.13, 8: 0.12, 9: 0.11, 10: 0.10}
_ENGLISH_ONLY = (f.NonAlphaNumericFilter, f.WordsWithoutAlphabetsFilter, f.CommonEnglishWordsFilter)


def english(lang: str = "en") -> list[DocumentFilter]:
    """The 28 filters of NeMo's English pipeline."""
    return [
        f.NonAlphaNumericFilter(),
        f.SymbolsToWordsFilter(lang=lang),
        f.NumbersFilter(),
        f.UrlsFilter(),
        f.WhiteSpaceFilter(),
        f.ParenthesesFilter(),
        f.BoilerPlateStringFilter(),
        f.RepeatedLinesFilter(),
        f.RepeatedParagraphsFilter(),
        f.RepeatedLinesByCharFilter(),
        f.RepeatedParagraphsByCharFilter(),
        f.WordCountFilter(lang=lang),
        f.PunctuationFilter(),
        f.WordsWithoutAlphabetsFilter(lang=lang),
        f.CommonEnglishWordsFilter(),
        f.MeanWordLengthFilter(lang=lang),
        f.LongWordFilter(lang=lang),
        f.EllipsisFilter(),
        *(f.RepeatingTopNGramsFilter(*pair, lang) for pair in _TOP_NGRAM_RATIOS.items()),
        *(
            f.RepeatingDuplicateNGramsFilter(*pair, lang)
            for pair in _DUPLICATE_NGRAM_RATIOS.items()
        ),
        f.BulletsFilter(),
    ]


def non_english(lang: str = "en") -> list[DocumentFilter]:
    """The 25 filters of NeMo's non-English pipeline. Many scripts need `multilingual` instead."""
    return [each for each in english(lang) if not isinstance(each, _ENGLISH_ONLY)]


def multilingual() -> list[DocumentFilter]:
    """The non-English cascade, adapted to each document's script. Latin text gets NeMo's own."""
    # Imported here, so that the other presets do not wait for the language package.
    from nemo_sklearn.language import ByScript
    from nemo_sklearn.language.multilingual import routes

    return [ByScript(routes(non_english()))]


def code(path_to_tokenizer: str = UNSET) -> list[DocumentFilter]:
    """The 3 filters of NeMo's pipeline for Python code. The last needs a SentencePiece model."""
    return [
        f.PythonCommentToCodeFilter(min_comment_to_code_ratio=0.001),
        f.NumberOfLinesOfCodeFilter(min_lines=5),
        f.TokenizerFertilityFilter(path_to_tokenizer, min_char_to_token_ratio=2),
    ]


PRESETS: dict[str, Callable[[], list[DocumentFilter]]] = {
    "english": english,
    "non_english": non_english,
    "multilingual": multilingual,
    "code": code,
}
