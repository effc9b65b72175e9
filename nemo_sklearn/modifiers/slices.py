"""Modifiers that keep one part of a document."""

import sys
from dataclasses import dataclass

from nemo_sklearn._native.edits import Edit
from nemo_sklearn.modifiers.base import NativeModifier


@dataclass
class QuotationRemover(NativeModifier, nemo="modifiers"):
    """Remove the double quotes around a document, unless the first of its lines ends in one.

    Examples
    --------
    >>> QuotationRemover().modify_document('"All of it."')
    'All of it.'
    """

    name = "remove_quotation"

    def edit(self) -> Edit:
        return Edit.quotation()


@dataclass
class Slicer(NativeModifier, nemo="modifiers"):
    """Keep the text between two indices or marker strings, or nothing if a marker is missing.

    Parameters
    ----------
    left, right : int, str or None
        An index as in a Python slice; or a marker, of which `left` is the first occurrence and
        `right` the last; or `None` for that end of the document.
    include_left, include_right : bool
        Whether that marker is part of the result.
    strip : bool
        Whether to strip white space from the result.

    Examples
    --------
    >>> Slicer("Answer:", include_left=False).modify_document("Let me see. Answer: 42")
    '42'
    """

    left: int | str | None = 0
    right: int | str | None = None
    include_left: bool = True
    include_right: bool = True
    strip: bool = True

    name = "slice_text"

    def edit(self) -> Edit:
        return Edit.slice(
            _bound(self.left, default=0),
            _bound(self.right, default=sys.maxsize),
            bool(self.include_left),
            bool(self.include_right),
            bool(self.strip),
        )

    def check(self) -> None:
        # NeMo silently treats any other bound as None, even a NumPy integer.
        for bound in (self.left, self.right):
            if not isinstance(bound, int | str | None):
                raise ValueError(f"a bound of {self!r} is {bound!r}; give an int, a str or None")


def _bound(bound: object, default: int) -> int | str:
    if isinstance(bound, int):
        return max(-sys.maxsize, min(bound, sys.maxsize))
    return bound if isinstance(bound, str) else default
