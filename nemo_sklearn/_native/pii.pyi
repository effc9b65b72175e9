from collections.abc import Sequence
from typing import Final

from . import Texts

KINDS: Final[list[str]]
"""The kinds of personal data that have patterns, under Presidio's names."""

def find(
    texts: Texts, kinds: Sequence[str], threads: int | None
) -> list[tuple[int, list[tuple[int, int, str, float]]]]:
    """Each row that has values, with their start, end, kind and score. Values may overlap."""
