"""A prefilter for the lines that ftfy could change, built from the installed ftfy's tables.

ftfy runs its fixers on a line until none changes it. So a line on which no single fixer acts stays
as it is, and each fixer acts only where one of its patterns matches.
"""

import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

import ftfy
from ftfy import TextFixerConfig, badness, chardata, fixes

from nemo_sklearn._native.edits import Screen

_KNOWN_SERIES = "6.3."
"""The versions of ftfy whose use of these tables has been checked against its source."""


class _Class(NamedTuple):
    ranges: list[tuple[int, int]]
    negated: bool = False


_Shape = tuple[_Class, ...]
_ANY = _Class([], negated=True)


@lru_cache(maxsize=32)
def screen_for(config: TextFixerConfig) -> Screen | None:
    """The prefilter for these options, or `None` if ftfy has to read every line."""
    if not ftfy.__version__.startswith(_KNOWN_SERIES):
        return None
    line_breaks = (c for c in map(chr, range(0x3000)) if c.isspace())
    triggers: dict[str, list[Any]] = {
        "unescape_html": [chardata.HTML_ENTITY_RE],
        "remove_terminal_escapes": [fixes.ANSI_RE],
        # The options that refine this one act only on a line that `is_bad`.
        "fix_encoding": [badness.BADNESS_RE],
        "fix_c1_controls": [chardata.C1_CONTROL_RE],
        "fix_latin_ligatures": [chardata.LIGATURES],
        "fix_character_width": [chardata.WIDTH_MAP],
        "uncurl_quotes": [chardata.SINGLE_QUOTE_RE, chardata.DOUBLE_QUOTE_RE],
        "fix_line_breaks": [[ord(c) for c in line_breaks if fixes.fix_line_breaks(c) != c]],
        "fix_surrogates": [fixes.SURROGATE_RE],
        "remove_control_chars": [chardata.CONTROL_CHARS],
    }
    shapes = [
        (shape, option == "unescape_html" and config.unescape_html == "auto")
        for option, tables in triggers.items()
        if getattr(config, option)
        for table in tables
        for shape in _shapes(table)
    ]
    if config.normalization is not None:
        shapes.append(((_unsettled(config.normalization),), False))
    return Screen.of(shapes)


def _shapes(table: re.Pattern[str] | Iterable[int]) -> list[_Shape]:
    """Runs of character classes, one of which occurs wherever the pattern or table matches."""
    if not isinstance(table, re.Pattern):
        return [(_Class([(point, point) for point in table]),)]
    if table.flags & re.IGNORECASE:
        return [()]
    return [shape for shape, _ in _expanded(_parser.parse(table.pattern, table.flags))]


def _expanded(nodes: Iterable[tuple[Any, Any]]) -> list[tuple[_Shape, bool]]:
    """The shapes that a parsed pattern's matches start with, and whether each is a whole match."""
    shapes: list[tuple[_Shape, bool]] = [((), True)]
    for operator, argument in nodes:
        tails = _node(operator.name, argument)
        cut_short = [(shape, False) for shape, whole in shapes if not whole]
        heads = (shape for shape, whole in shapes if whole)
        shapes = cut_short + [(head + tail, whole) for head, (tail, whole) in product(heads, tails)]
    return shapes


def _node(operator: str, argument: Any) -> list[tuple[_Shape, bool]]:
    match operator, argument:
        case "LITERAL", point:
            return [((_Class([(point, point)]),), True)]
        case "IN", items:
            return [((_class(items),), True)]
        case "ANY" | "NOT_LITERAL", _:
            return [((_ANY,), True)]
        case "AT", _:
            return [((), True)]
        case "BRANCH", (_, branches):
            return [shape for branch in branches for shape in _expanded(branch)]
        case "MAX_REPEAT", (least, most, nodes) if most < 32:
            return [shape for n in range(least, most + 1) for shape in _expanded([*nodes] * n)]
        case _:  # Where a pattern is not understood, the shape ends, which only lets more through.
            return [((), False)]


def _class(items: list[tuple[Any, Any]]) -> _Class:
    for escape in (r"\d", r"\s", r"\w"):
        if items == _parser.CATEGORIES[escape][1]:  # Exact for ASCII, and takes all the rest.
            others = [(n, n) for n in range(128) if not re.match(escape, chr(n))]
            return _Class(others, negated=True)
    kinds = {operator.name for operator, _ in items}
    if not kinds <= {"LITERAL", "RANGE", "NEGATE"}:
        return _ANY
    ranges = [(x, x) if isinstance(x, int) else x for _, x in items if x is not None]
    return _Class(ranges, negated="NEGATE" in kinds)


@lru_cache
def _unsettled(form: Any) -> _Class:
    """The characters that can keep a text from being in this normal form."""
    # The planes from here on are rare in text, and are not worth the time to go through.
    beyond = 0x20000
    parts = {c: unicodedata.normalize("NFD", c) for c in map(chr, range(beyond))}
    joiners = {part for each in parts.values() for part in each[1:]}
    points = (
        ord(c)
        for c, each in parts.items()
        if each[0] in joiners
        or unicodedata.combining(each[0])
        or not unicodedata.is_normalized(form, c)
    )
    return _Class([*((point, point) for point in points), (beyond, sys.maxunicode)])
