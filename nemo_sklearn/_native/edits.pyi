from collections.abc import Sequence
from typing import final

from . import Texts

@final
class Edit:
    """A native modifier. A document that it leaves as it is stays the same object."""

    @staticmethod
    def boilerplate(at_ends_only: bool) -> Edit: ...
    @staticmethod
    def label(prefix: str) -> Edit: ...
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
    def one_valid(self, text: str, threads: int | None, /) -> str:
        """Likewise, refusing what the functions refuse."""
    def batch(self, texts: Texts, threads: int | None) -> Texts: ...
