"""Language detection with Lingua: in full, or approximately in far less time and memory."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from math import ceil
from typing import Any, Final

from nemo_sklearn._native import default_threads
from nemo_sklearn.errors import import_extra
from nemo_sklearn.text.surrogates import replace_surrogates

Opinion = tuple[str, float] | tuple[None, None]
"""Lingua's best language and its confidence, unless it has none or there is a tie."""

_LONG_TEXT: Final = 120
"""From this many letters on, Lingua reads trigrams only, and loads none of its larger models."""
_TEMPERATURE: Final = 3.5
"""Trigrams alone are overconfident. This root of their probabilities matches Lingua's accuracy."""
_SAMPLES: Final = 80, 320
"""The sizes in characters of a long text's samples. The next is read if one leaves doubt."""
_SURE: Final = 0.97
"""The lowest confidence at which a sample's result is used for the whole text."""


def full_opinions(texts: Sequence[str], threads: int | None) -> list[Opinion]:
    """Lingua's result for each text, choosing among all its languages."""
    return [_opinion(ranking) for ranking in _rankings(texts, threads)]


def fast_opinions(
    texts: Sequence[str], expected: Sequence[str | None], min_confidence: float, threads: int | None
) -> list[Opinion]:
    """An approximation of `full_opinions`, for texts that are probably in `expected` languages.

    A short text is judged by its trigrams. A long one is read whole only if no sample of its words
    confirms the expected language. Where none is expected, Lingua is not asked.
    """
    opinions: list[Opinion] = [(None, None)] * len(texts)
    pending = {row: _lengthened(texts[row]) for row, language in enumerate(expected) if language}
    for size in _SAMPLES:
        rows = [row for row in pending if len(texts[row]) >= 3 * size]
        rankings = _rankings((_lengthened(_sample(texts[row], size)) for row in rows), threads)
        for row, ranking in zip(rows, rankings, strict=True):
            language, confidence = opinion = _opinion(ranking)
            if language == expected[row] and (confidence or 0) >= max(_SURE, min_confidence):
                opinions[row] = opinion
                del pending[row]
    for row, ranking in zip(pending, _rankings(pending.values(), threads), strict=True):
        opinions[row] = _opinion(ranking, 1 if pending[row] == texts[row] else _TEMPERATURE)
    return opinions


@cache
def lingua_detector() -> tuple[Any, int]:
    """Lingua's detector, which loads a model when it first needs it, and the process it is in."""
    lingua = import_extra("lingua", "language")
    return lingua.LanguageDetectorBuilder.from_all_languages().build(), os.getpid()


@cache
def lingua_code(label: str) -> str | None:
    """Lingua's code for a fastText label, or for its macrolanguage, if Lingua knows either.

    Examples
    --------
    >>> lingua_code("de"), lingua_code("deu_Latn"), lingua_code("arb_Arab"), lingua_code("ceb")
    ('de', 'de', 'ar', None)
    """
    code, _, script = label.lower().partition("_")
    known = {
        name.name.lower(): language.iso_code_639_1.name.lower()
        for language in import_extra("lingua", "language").Language.all()
        for name in (language.iso_code_639_1, language.iso_code_639_3)
    }
    # lid.176 has Wikipedia's codes, in which "no" is Bokmål, and "als" is not Albanian.
    known |= {"no": "nb"}
    if code in known or label == "als":
        return known.get(code)

    import langcodes  # slow to import
    from langcodes.data_dicts import MACROLANGUAGES

    if not langcodes.tag_is_valid(code):
        return None
    usual = langcodes.Language.get(code).prefer_macrolanguage().language
    alike = (each for each in known.values() if langcodes.Language.get(each).language == usual)
    # Lingua's "ar" says nothing for lid.176's "arz", since that model also has "ar" itself.
    return next(alike, known.get(MACROLANGUAGES.get(code, "")) if script else None)


def _rankings(texts: Iterable[str], threads: int | None) -> Iterable[Any]:
    """Lingua's confidence in each language, best first, for each text."""
    detector, owner = lingua_detector()
    # Lingua's threads take every core, and a forked process would wait for them for ever.
    parallel = owner == os.getpid() and (threads or default_threads()) >= (os.cpu_count() or 1)
    valid = list(map(replace_surrogates, texts))
    if parallel:
        return list(detector.compute_language_confidence_values_in_parallel(valid))
    return map(detector.compute_language_confidence_values, valid)


def _opinion(ranking: Sequence[Any], temperature: float = 1) -> Opinion:
    best, second = ranking[:2]
    # Lingua adds in another order each time, which shows in the last digits.
    if round(best.value, 10) <= round(second.value, 10):
        return None, None
    confidence = best.value
    if temperature != 1:
        confidence = 1 / sum((each.value / best.value) ** (1 / temperature) for each in ranking)
    return best.language.iso_code_639_1.name.lower(), round(confidence, 10)


def _sample(text: str, size: int) -> str:
    """Words from all over `text`, with about `size` characters."""
    return " ".join(text.split(" ")[:: len(text) // size])


def _lengthened(text: str) -> str:
    """`text`, repeated until Lingua treats it as long. Lingua counts each trigram only once."""
    letters = len(list(islice(filter(str.isalpha, text), _LONG_TEXT)))
    return " ".join([text] * ceil(_LONG_TEXT / letters)) if letters else text
