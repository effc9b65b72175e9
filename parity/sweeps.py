"""Every Unicode code point in a given position, packed into about a thousand documents."""

import sys
import unicodedata
from dataclasses import dataclass
from functools import cache

_STRIDE = 256


@dataclass(frozen=True)
class Sweep:
    unit: str
    """What is repeated, with ``@`` for the code point."""
    frame: str = "@"
    """The document, with ``@`` for the units."""
    assigned_only: bool = False
    """Leave out private and unassigned code points above U+FFFF, for a slow library's sake."""

    def documents(self) -> list[str]:
        before, _, after = self.unit.partition("@")
        head, _, tail = self.frame.partition("@")
        return [
            f"{head}{before}{(after + before).join(pack)}{after}{tail}"
            for pack in _packs(self.assigned_only)
        ]


IN_A_ROW = Sweep("@")
ALONE = Sweep("@ ")
IN_A_WORD = Sweep("a@", "@a")
LINE_START = Sweep("@a\n")
LINE_END = Sweep("a@\n")
WHOLE_LINE = Sweep("@\n", "a\n@")


@cache
def _packs(assigned_only: bool) -> list[str]:
    """The code points, in groups that CPython stores with one, two or four bytes per character.

    A score sums over its document, so one code point wrongly counted could cancel a neighbour
    wrongly left out. Neighbours therefore go to different groups, and Latin-1 goes one by one.
    """
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    basic, astral = every[0x100:0xD800] + every[0xE000:0x10000], every[0x10000:]
    if assigned_only:
        astral = "".join(c for c in astral if unicodedata.category(c) not in ("Cn", "Co"))
    strided = [plane[start::_STRIDE] for plane in (basic, astral) for start in range(_STRIDE)]
    return [*every[:0x100], *strided, every[0xD800:0xDC00], every[0xDC00:0xE000]]
