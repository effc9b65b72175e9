from collections.abc import Sequence
from typing import TypeVar, final

from . import Texts

_X = TypeVar("_X")

@final
class Edit:
    """A native modifier. A document that it leaves as it is stays the same object."""

    @staticmethod
    def boilerplate(at_ends_only: bool) -> Edit: ...
    @staticmethod
    def label(label: str) -> Edit: ...
    @staticmethod
    def lines(lines: Sequence[str]) -> Edit: ...
    @staticmethod
    def lines_within(whole: str) -> Edit:
        """Drop each line that is a substring of `whole`."""
    @staticmethod
    def markdown() -> Edit: ...
    @staticmethod
    def newlines() -> Edit: ...
    @staticmethod
    def quotation() -> Edit: ...
    @staticmethod
    def slice(
        left: int | str, right: int | str, include_left: bool, include_right: bool, strip: bool
    ) -> Edit: ...
    @staticmethod
    def urls() -> Edit: ...
    def one(self, text: str, /) -> str: ...
    def direct(self, x: _X, surrogates: bool, /) -> _X | None:
        """Edit a `str` or a list of them directly, without building a `Texts`.

        `None` for anything else, for a lone surrogate unless `surrogates`, and for a list that
        `batch` would do sooner.
        """
    def batch(self, texts: Texts, threads: int | None) -> Texts: ...

@final
class Screen:
    """Finds the lines that hold a shape: a run of characters, each from its own class."""

    @staticmethod
    def of(
        shapes: Sequence[tuple[Sequence[tuple[Sequence[tuple[int, int]], bool]], bool]],
    ) -> Screen | None:
        """`None` if a shape can be printable ASCII with no ``&``, which the search passes over.

        A shape is its classes, and whether it counts only before the first ``<``. A class is
        ranges of code points, and whether it is negated.
        """
    def one(self, text: str, /) -> list[tuple[int, int]]:
        """The start and end of each run of such lines."""
    def batch(self, texts: Texts, threads: int | None) -> list[tuple[int, list[tuple[int, int]]]]:
        """The row and the result of `one`, for each document that has such lines."""
