"""A bound on ftfy's time. It passes over a whole line for each level of nested escapes in it."""

import re
from collections.abc import Iterator

from ftfy import TextFixerConfig, fixes

from nemo_sklearn.errors import LimitError

MOST_LEVELS = 1000
"""Text that is escaped again at each visit of a crawler has tens of levels."""

_DEEP_AMPERSAND = re.compile(rf"&(?:amp;){{{MOST_LEVELS},}}+")
_SHALLOW = 50
_CHEAP_FIXERS = (
    "unescape_html",
    "fix_character_width",
    "remove_terminal_escapes",
    "remove_control_chars",
)


def may_be_deep(text: str) -> bool:
    """Whether `text` has enough semicolons or escape characters to be nested too deeply."""
    return len(text) > MOST_LEVELS and sum(map(text.count, ";\uff1b\x1b")) >= MOST_LEVELS


def segments(text: str, config: TextFixerConfig) -> Iterator[tuple[int, int]]:
    """The parts that ftfy repairs one by one: lines, split at its `max_decode_length`."""
    start = 0
    while start < len(text):
        limit = min(start + config.max_decode_length, len(text))
        end = text.find("\n", start, limit) + 1 or limit
        yield start, end
        start = end


def flattened(segment: str, config: TextFixerConfig) -> str:
    """A segment that ftfy repairs to the same text as `segment`, in a bounded number of passes."""
    if not may_be_deep(segment):
        return segment
    runs = _DEEP_AMPERSAND.findall(segment) if config.unescape_html else []
    if runs and _settles(_DEEP_AMPERSAND.sub("?", segment), config, _SHALLOW):
        # Once all else has settled, a pass only takes one "amp;" from each run. Those are skipped.
        skipped = min(map(len, runs)) - len("&" + "amp;" * 2 * _SHALLOW)
        segment = _DEEP_AMPERSAND.sub(lambda run: run[0][:-skipped], segment)
    if not _settles(segment, config, MOST_LEVELS):
        raise LimitError(
            f"a line has HTML entities or terminal escapes nested over {MOST_LEVELS} deep; "
            "remove the document"
        )
    return segment


def _settles(segment: str, config: TextFixerConfig, levels: int) -> bool:
    fixers = [getattr(fixes, name) for name in _CHEAP_FIXERS if getattr(config, name)]
    for _ in range(levels + 1):
        before = segment
        for fix in fixers:
            segment = fix(segment)
        if segment == before:
            return True
    return False
