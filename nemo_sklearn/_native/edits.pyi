from collections.abc import Callable, Sequence
from typing import Any, TypeVar, final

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
    def of_list(self, items: list[Any], surrogates: bool) -> list[str] | None:
        """A shortcut past `Texts`. `None` if an item is no string, or `batch` would be quicker."""
    def call(
        self, x: _X, threads: int | None, otherwise: Callable[[Edit, Any, int | None], Any], /
    ) -> _X:
        """What a function gives. A valid `str` or list is done here; all else by `otherwise`."""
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
        """Likewise, with its row, for each document that has any."""
