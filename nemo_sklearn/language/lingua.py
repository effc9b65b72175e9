"""Lingua's opinion of a text: in full, or at a fraction of the time and memory."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import exp
from typing import Any, Final

from nemo_sklearn._native import default_threads
from nemo_sklearn.errors import import_extra

Opinion = tuple[str, float] | tuple[None, None]
"""Lingua's best language and its confidence, unless it has none or there is a tie."""

_LONG_TEXT: Final = 120
"""From this many letters on, Lingua reads trigrams only, and loads none of its larger models."""
_TEMPERATURE: Final = 3.5
"""Trigrams alone are overconfident. This root of their probabilities matches Lingua's accuracy."""
_SAMPLE: Final = 200
"""The characters of a longer text that are read first."""
_SURE: Final = 1 - exp(-10)
"""The confidence at which a sample stands for its text."""


def full_opinions(texts: Sequence[str], threads: int | None) -> list[Opinion]:
    """What Lingua makes of each text, choosing among all its languages."""
    return [_opinion(ranking) for ranking in _ranker(threads)(texts)]


def fast_opinions(
    texts: Sequence[str], expected: Sequence[str | None], threads: int | None
) -> list[Opinion]:
    """Nearly `full_opinions`, for texts that are thought to be in the `expected` languages.

    A short text is judged by its trigrams. A long one is read whole only if a sample of its words
    leaves any doubt that it is in the expected language. If none is expected, Lingua is not asked.
    """
    rank = _ranker(threads)
    opinions: list[Opinion] = [(None, None)] * len(texts)
    pending = [row for row, language in enumerate(expected) if language]
    samples = {row: _sample(texts[row]) for row in pending if len(texts[row]) >= 2 * _SAMPLE}
    rankings = rank([_lengthened(sample) for sample in samples.values()])
    for row, ranking in zip(samples, rankings, strict=True):
        language, confidence = opinion = _opinion(ranking)
        if language == expected[row] and (confidence or 0) >= _SURE:
            opinions[row] = opinion
    whole = {row: _lengthened(texts[row]) for row in pending if opinions[row][0] is None}
    for row, ranking in zip(whole, rank(list(whole.values())), strict=True):
        opinions[row] = _opinion(ranking, 1 if whole[row] == texts[row] else _TEMPERATURE)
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


def _ranker(threads: int | None) -> Callable[[Sequence[str]], Iterable[Any]]:
    """The function that gives Lingua's confidence in each language, best first, for each text."""
    detector, owner = lingua_detector()
    # Lingua's threads take every core, and a forked process would wait for them for ever.
    if owner == os.getpid() and (threads or default_threads()) >= (os.cpu_count() or 1):
        return lambda texts: detector.compute_language_confidence_values_in_parallel(texts)
    return lambda texts: map(detector.compute_language_confidence_values, texts)


def _opinion(ranking: Sequence[Any], temperature: float = 1) -> Opinion:
    best, second = ranking[:2]
    # Lingua adds in another order each time, which shows in the last digits.
    if round(best.value, 10) <= round(second.value, 10):
        return None, None
    confidence = best.value
    if temperature != 1:
        confidence = 1 / sum((each.value / best.value) ** (1 / temperature) for each in ranking)
    return best.language.iso_code_639_1.name.lower(), round(confidence, 10)


def _sample(text: str) -> str:
    """Words from all over `text`, with about `_SAMPLE` characters."""
    return " ".join(text.split(" ")[:: len(text) // _SAMPLE])


def _lengthened(text: str) -> str:
    """`text`, repeated until Lingua takes it for long. Lingua counts each trigram only once."""
    letters = sum(map(str.isalpha, text[: 4 * _LONG_TEXT]))
    if letters < _LONG_TEXT:
        letters = sum(map(str.isalpha, text))
    return " ".join([text] * -(-_LONG_TEXT // letters)) if letters else text
