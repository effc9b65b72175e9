from typing import Final

import numpy as np
from numpy.typing import NDArray

from . import Kernel, Texts

NAMES: Final[tuple[str, ...]]

def main_scripts(texts: Texts, threads: int | None, prefix: int | None = None) -> NDArray[np.uint8]:
    """The main script of each row, or of its first characters, as a position in `NAMES`.

    A null, or a text with no letters, counts as Latin.
    """

def prepared(texts: Texts, threads: int | None) -> Texts:
    """Each text with its white space collapsed, and in lower case if it is mostly capitals."""

def folded(texts: Texts, threads: int | None) -> Texts:
    """Each row in lower case if most of its letters are capitals."""

def is_shorter(texts: Texts, length: int) -> NDArray[np.bool_]:
    """The rows that have fewer than `length` characters. A null is not one."""

def spaced(kernel: Kernel) -> Kernel:
    """`kernel`, reading the document with a space between its syllables."""

def numbers() -> Kernel: ...
def punctuation(extra_marks: str, long_line: float, marks_optional: bool) -> Kernel: ...
