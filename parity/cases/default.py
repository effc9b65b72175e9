"""The case for a class that has none of its own."""

from dataclasses import replace

from parity.cases.case import Case
from parity.sweeps import ALONE, IN_A_ROW, IN_A_WORD, LINE_END, LINE_START

_POSITIONS = [replace(s, assigned_only=True) for s in (ALONE, IN_A_WORD, LINE_START, LINE_END)]


def default_case(name: str, kind: str, function: str | None = None) -> Case:
    """Default parameters, on words, lines and every code point.

    The strings and patterns in the reference's own code are added to it, as to every case.
    """
    return Case(
        name,
        kind,
        atoms=("a", "1", " ", "\n", "é"),
        pieces=("A", ".", ",", "?", "#", "\n\n", "the", "http://a.b", "茶", "🍵"),
        sweeps=[IN_A_ROW, *_POSITIONS],
        function_name=function,
    )
