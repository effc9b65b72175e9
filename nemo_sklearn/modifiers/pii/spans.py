"""Where personal data is in a text."""

from collections.abc import Iterable

Span = tuple[int, int, str, float]
"""The start, the end, the kind, and the strength of the evidence from 0 to 1."""


def joined(found: Iterable[Span]) -> list[Span]:
    """One span for each run of overlapping ones, in order, of the kind that scores highest."""
    spans: list[Span] = []
    for span in sorted(found):
        if spans and span[0] < (last := spans[-1])[1]:
            _, _, kind, score = span if span[3] >= last[3] else last
            spans[-1] = last[0], max(last[1], span[1]), kind, score
        else:
            spans.append(span)
    return spans
