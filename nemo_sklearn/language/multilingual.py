"""The non-English cascade, adapted to each script.

Any threshold that is not set here is NeMo's. docs/multilingual.md says where the others come from.
"""

from dataclasses import dataclass
from typing import Any, Final

from nemo_sklearn import filters as f
from nemo_sklearn.filters import DocumentFilter
from nemo_sklearn.language import script_filters as s
from nemo_sklearn.plan.routes import OTHERS


@dataclass(frozen=True)
class _Limits:
    """What a script changes in NeMo's cascade."""

    word_length: tuple[float, float] = (3, 10)
    numbers: float = 0.15
    white_space: float = 0.25
    extra_marks: str = ""
    long_line: int = 300
    marks_optional: bool = False
    ngrams: tuple[float, ...] | None = None
    """The limits for n from 2 to 10: three for the top n-gram, then six for duplicate n-grams."""
    spaced: bool = False
    """Whether to put spaces between syllables before counting words."""
    words: float = 1
    """How many words correspond to one English word. Above 1 they are syllables, and `n` is
    doubled in the n-gram filters."""


# `words` is measured on the Universal Declaration of Human Rights.
# The n-gram limits are FineWeb-2's (Penedo and others, 2025), for cmn_Hani, jpn_Jpan, kor_Hang,
# tha_Thai and bod_Tibt: https://github.com/huggingface/fineweb-2/tree/main/configs
_SCRIPTS: Final = {
    "cyrillic": _Limits(),
    "arabic": _Limits(),
    # Bengali is often typed with its currency numerator, or a bar, in place of the danda.
    "indic": _Limits(word_length=(3, 16), white_space=0.3, extra_marks="\u09f7|"),
    "han": _Limits(
        word_length=(1, 5),
        numbers=0.35,
        long_line=100,
        ngrams=(0.256, 0.201, 0.171, 0.198, 0.182, 0.167, 0.154, 0.14, 0.127),
        spaced=True,
        words=1.5,
    ),
    "kana": _Limits(
        word_length=(1, 6),
        numbers=0.3,
        long_line=130,
        ngrams=(0.239, 0.196, 0.172, 0.243, 0.225, 0.207, 0.19, 0.175, 0.159),
        spaced=True,
        words=2.2,
    ),
    "hangul": _Limits(
        word_length=(2, 10),
        numbers=0.3,
        white_space=0.33,
        long_line=130,
        ngrams=(0.282, 0.228, 0.185, 0.201, 0.184, 0.168, 0.154, 0.14, 0.127),
        words=0.65,
    ),
    "southeast_asian": _Limits(
        word_length=(2, 10),
        white_space=0.33,
        long_line=30,
        marks_optional=True,
        ngrams=(0.221, 0.197, 0.162, 0.185, 0.168, 0.152, 0.137, 0.124, 0.111),
        spaced=True,
        words=1.6,
    ),
    "tibetan": _Limits(
        word_length=(2, 10),
        extra_marks="།༎༏༐༑༔",
        long_line=30,
        marks_optional=True,
        ngrams=(0.206, 0.205, 0.175, 0.174, 0.153, 0.14, 0.129, 0.115, 0.102),
        spaced=True,
        words=1.8,
    ),
    # The full stop is often typed as two word spaces or two colons.
    "ethiopic": _Limits(
        word_length=(2, 10), white_space=0.33, extra_marks="፡:", spaced=True, words=0.6
    ),
    # Greek's question mark is typed as a semicolon, and Armenian's full stop as a colon.
    OTHERS: _Limits(word_length=(1.5, 16), white_space=0.4, extra_marks=";\u037e:"),
}


def routes(cascade: list[DocumentFilter]) -> dict[str, list[Any]]:
    """The steps for each script: NeMo's `cascade` for Latin, and steps of the same names."""
    return {"latin": cascade} | {
        script: [(each.name, _adapted(each, limits)) for each in cascade]
        for script, limits in _SCRIPTS.items()
    }


def _adapted(nemos: DocumentFilter, limits: _Limits) -> DocumentFilter:
    """A new filter that does the work of one of NeMo's for a script."""
    params = nemos.get_params()
    match nemos:
        case f.NumbersFilter():
            return s.UnicodeNumbersFilter(limits.numbers)
        case f.WhiteSpaceFilter():
            return f.WhiteSpaceFilter(limits.white_space)
        case f.PunctuationFilter():
            return s.UnicodePunctuationFilter(
                **params,
                extra_marks=limits.extra_marks,
                long_line=limits.long_line,
                marks_optional=limits.marks_optional,
            )
        case f.WordCountFilter():
            params |= {end: round(limits.words * params[end]) for end in ("min_words", "max_words")}
        case f.MeanWordLengthFilter():
            params["min_mean_word_length"], params["max_mean_word_length"] = limits.word_length
        case f.RepeatingTopNGramsFilter() | f.RepeatingDuplicateNGramsFilter() if limits.ngrams:
            params["n"] *= 2 if limits.words > 1 else 1
            params[str(nemos.thresholds.high)] = limits.ngrams[nemos.n - 2]
    params.pop("lang", None)
    kind = type(nemos)
    return (_SPACED.get(kind, kind) if limits.spaced else kind)(**params)


_SPACED: Final[dict[type[DocumentFilter], type[DocumentFilter]]] = {
    f.SymbolsToWordsFilter: s.SpacedSymbolsToWordsFilter,
    f.WordCountFilter: s.SpacedWordCountFilter,
    f.MeanWordLengthFilter: s.SpacedMeanWordLengthFilter,
    f.LongWordFilter: s.SpacedLongWordFilter,
    f.RepeatingTopNGramsFilter: s.SpacedTopNGramsFilter,
    f.RepeatingDuplicateNGramsFilter: s.SpacedDuplicateNGramsFilter,
}
