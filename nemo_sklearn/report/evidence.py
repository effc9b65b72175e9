"""Finds the part of a document that caused a filter's score, for the report to quote.

Where it can, the search asks the filter itself, so that no phrase list or pattern is repeated here.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from functools import singledispatch
from typing import Any, Final

import numpy as np

from nemo_sklearn import filters as f
from nemo_sklearn._native import Texts
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.text.operators import Settings

EXCERPT_CHARS: Final = 400

Span = tuple[int, int]
_LINE: Final = re.compile(r"\S[^\n]*")
_PARAGRAPH: Final = re.compile(r"\S.*?(?=\n\n|\Z)", re.DOTALL)
_WORD: Final = re.compile(r"\S+")
_CHARACTER: Final = re.compile(r"\S")


def evidence(operator: Any, text: str) -> Span:
    """The start and end of what caused the score. An empty span is just the place to quote from."""
    if span := _cause(operator, text):
        return span
    # A page starts with its menu, and its longest line is more likely to be its content.
    longest = max(_LINE.finditer(text), key=lambda line: len(line[0]), default=None)
    start = longest.start() if longest and len(text) > EXCERPT_CHARS else 0
    return start, start


@singledispatch
def _cause(operator: Any, text: str) -> Span | None:
    return None


@_cause.register
def _worst_passage(operator: NativeFilter, text: str) -> Span | None:
    """For a share, such as that of digits, the passage in which it is furthest the wrong way."""
    low, high = operator.thresholds
    if operator.score_type is not float or bool(low) == bool(high) or len(text) <= EXCERPT_CHARS:
        return None
    starts = range(0, len(text) - EXCERPT_CHARS // 2, EXCERPT_CHARS // 2)
    scores = _scores(operator, (text[start : start + EXCERPT_CHARS] for start in starts))
    if np.isnan(scores).all() or np.nanmin(scores) == np.nanmax(scores):
        return None
    start = starts[int(np.nanargmax(scores if high else -scores))]
    return start, start


@_cause.register
def _offending_line(
    operator: f.BulletsFilter | f.EllipsisFilter | f.PunctuationFilter, text: str
) -> Span | None:
    lines = list(_LINE.finditer(text))
    offending = np.flatnonzero(_scores(operator, (line[0] for line in lines)) > 0)
    return lines[offending[len(offending) // 2]].span() if offending.size else None


@_cause.register
def _phrase(operator: f.BoilerPlateStringFilter, text: str) -> Span | None:
    return _shortest(text, lambda part: _scores(operator, [part])[0] > 0)


@_cause.register
def _substring(operator: f.SubstringFilter, text: str) -> Span | None:
    start = (text.rfind if operator.position == "suffix" else text.find)(operator.substring)
    return None if start < 0 else (start, start + len(operator.substring))


@_cause.register
def _url(operator: f.UrlsFilter | f.PornographicUrlsFilter, text: str) -> Span | None:
    span = _shortest(text, lambda part: _scores(operator, [part])[0] > 0)
    rest = span and _WORD.match(text, span[1] - 1)
    return (span[0], rest.end()) if span and rest else None


@_cause.register
def _longest_word(operator: f.LongWordFilter, text: str) -> Span | None:
    [length] = _scores(operator, [text])
    return _shortest(text, lambda part: _scores(operator, [part])[0] >= length)


@_cause.register
def _repeated_line(
    operator: f.RepeatedLinesFilter | f.RepeatedLinesByCharFilter, text: str
) -> Span | None:
    return _most_repeated(text, [line.span() for line in _LINE.finditer(text)], len)


@_cause.register
def _repeated_paragraph(
    operator: f.RepeatedParagraphsFilter | f.RepeatedParagraphsByCharFilter, text: str
) -> Span | None:
    return _most_repeated(text, [each.span() for each in _PARAGRAPH.finditer(text)], len)


@_cause.register
def _top_ngram(operator: f.RepeatingTopNGramsFilter, text: str) -> Span | None:
    return _most_repeated(text, _ngrams(operator, text), lambda _: 1)


@_cause.register
def _repeated_passage(operator: f.RepeatingDuplicateNGramsFilter, text: str) -> Span | None:
    """The longest run of n-grams that all came earlier."""
    seen: set[str] = set()
    longest = run = (0, 0)
    for start, end in _ngrams(operator, text):
        if (ngram := _normalised(text[start:end])) in seen:
            run = (run[0] if start < run[1] else start), end
            longest = max(longest, run, key=lambda span: span[1] - span[0])
        seen.add(ngram)
    return longest if longest[1] else None


def _scores(operator: NativeFilter, parts: Iterable[str]) -> Any:
    return operator.score_batch(Texts(list(parts)), Settings(threads=1))


def _shortest(text: str, holds: Callable[[str], bool]) -> Span | None:
    """The first minimal part for which `holds` is true. It must stay true as the part grows."""
    if not holds(text):
        return None
    end = bisect_left(range(len(text)), True, key=lambda end: holds(text[:end]))
    start = bisect_left(range(end), True, key=lambda start: not holds(text[start:end])) - 1
    return max(start, 0), end


def _ngrams(operator: Any, text: str) -> list[Span]:
    # Characters stand in for the words of a language that is written without spaces.
    has_spaces = operator.lang not in ("zh", "ja")
    words = [word.span() for word in (_WORD if has_spaces else _CHARACTER).finditer(text)]
    return [
        (first[0], last[1]) for first, last in zip(words, words[operator.n - 1 :], strict=False)
    ]


def _most_repeated(text: str, spans: list[Span], weight: Callable[[str], int]) -> Span | None:
    """The second occurrence of the part whose repeats have the greatest total `weight`."""
    parts = [_normalised(text[start:end]) for start, end in spans]
    counts = Counter(parts)
    part = max(counts, key=lambda each: (counts[each] - 1) * weight(each), default="")
    return spans[parts.index(part, parts.index(part) + 1)] if counts[part] > 1 else None


def _normalised(part: str) -> str:
    return " ".join(part.split())
