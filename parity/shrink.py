"""Reduce a mismatch to the few characters that cause it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from parity.compare import Difference, Trial

_SECONDS = 3

_Item = TypeVar("_Item")


def shrink(found: Difference, recheck: Callable[[Trial], Sequence[Difference]]) -> Difference:
    """The smallest trial, found in a few seconds, that still differs through the same interface."""
    deadline = time.monotonic() + _SECONDS

    def differs(texts: Sequence[str]) -> bool:
        nonlocal found
        again = recheck(replace(found.trial, texts=texts, through=[found.way.name]))
        found = again[0] if again else found
        return bool(again)

    # A fault that needs its neighbours in the batch keeps as many of them as it needs.
    if not differs([found.text]):
        _reduce(list(found.trial.texts), differs, deadline)
    if len(found.trial.texts) == 1:
        _reduce(list(found.text), lambda characters: differs(["".join(characters)]), deadline)
    return found


def shrink_text(text: str, differs: Callable[[str], bool]) -> str:
    """The shortest part of `text`, found in a few seconds, that still `differs`."""
    deadline = time.monotonic() + _SECONDS
    return "".join(_reduce(list(text), lambda characters: differs("".join(characters)), deadline))


def _reduce(
    items: list[_Item], holds: Callable[[list[_Item]], bool], deadline: float
) -> list[_Item]:
    """Delta debugging: drop ever shorter runs of items, for as long as `holds` stays true."""
    size = max(len(items) // 2, 1)
    while size and time.monotonic() < deadline:
        start, before = 0, len(items)
        while start < len(items) and time.monotonic() < deadline:
            if holds(rest := items[:start] + items[start + size :]):
                items = rest
            else:
                start += size
        if size > 1 or len(items) == before:
            size //= 2
    return items
