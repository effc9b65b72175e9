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
    return _most_repeated(_LINE, text)


@_cause.register
def _repeated_paragraph(
    operator: f.RepeatedParagraphsFilter | f.RepeatedParagraphsByCharFilter, text: str
) -> Span | None:
    return _most_repeated(_PARAGRAPH, text)


@_cause.register
def _top_ngram(operator: f.RepeatingTopNGramsFilter, text: str) -> Span | None:
    words, ngrams = _ngrams(operator, text)
    start = _second_occurrence(ngrams, lambda _: 1)
    return None if start is None else (words[start].start(), words[start + operator.n - 1].end())


@_cause.register
def _repeated_passage(operator: f.RepeatingDuplicateNGramsFilter, text: str) -> Span | None:
    """The longest run of n-grams that all came earlier."""
    if not _scores(operator, [text])[0]:
        return None
    words, ngrams = _ngrams(operator, text)
    firsts: dict[tuple[str, ...], int] = {}
    longest = run = (0, 0)
    for at in [at for at, ngram in enumerate(ngrams) if firsts.setdefault(ngram, at) != at]:
        start, end = words[at].start(), words[at + operator.n - 1].end()
        run = (run[0] if start < run[1] else start), end
        longest = max(longest, run, key=lambda span: span[1] - span[0])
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


def _ngrams(operator: Any, text: str) -> tuple[list[re.Match[str]], list[tuple[str, ...]]]:
    """The words, and the n-gram that starts at each."""
    # Characters stand in for the words of a language that is written without spaces.
    pattern = _CHARACTER if operator.lang in ("zh", "ja") else _WORD
    words = pattern.findall(text)
    ngrams = zip(
        *(words[skipped:] for skipped in range(min(operator.n, len(words) + 1))), strict=False
    )
    return list(pattern.finditer(text)), list(ngrams)


def _most_repeated(pattern: re.Pattern[str], text: str) -> Span | None:
    """The second occurrence of the line or paragraph whose repeats have the most characters."""
    parts = list(pattern.finditer(text))
    at = _second_occurrence([" ".join(part[0].split()) for part in parts], len)
    return None if at is None else parts[at].span()


def _second_occurrence(items: list[Any], weight: Callable[[Any], int]) -> int | None:
    """Where the item whose repeats have the greatest total `weight` is first repeated."""
    repeats = {item: count - 1 for item, count in Counter(items).items() if count > 1}
    item = max(repeats, key=lambda each: repeats[each] * weight(each), default=None)
    return None if item is None else items.index(item, items.index(item) + 1)
