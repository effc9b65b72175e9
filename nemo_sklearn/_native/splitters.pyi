from collections.abc import Callable

from . import Splitter

def from_tables(
    dictionary: bytes,
    start: dict[str, float],
    transitions: dict[str, dict[str, float]],
    emissions: dict[str, dict[str, float]],
) -> Splitter:
    """`jieba.cut`, from jieba's dict.txt and the tables of its hidden Markov model."""

def from_tagger(tag: Callable[[str, bool], tuple[bytes, bytes] | None]) -> Splitter:
    """`tag(text, strict)` gives the UTF-8 that it read, and its words, one per line.

    Unless `strict`, it may refuse the text with `None`. Each score over its words is then NaN.
    """
