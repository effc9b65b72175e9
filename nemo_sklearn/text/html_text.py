"""How many characters of text Beautiful Soup finds in a page."""

from math import inf
from typing import Any

from bs4 import BeautifulSoup
from bs4.element import CData, NavigableString

from nemo_sklearn.errors import LimitError

# A step takes about 15 ns. A page may take ten times as long as usual, and any page 0.3 seconds.
_STEPS_A_CHARACTER = 1000
_STEPS_A_PAGE = 20_000_000
_STEPS_TO_READ_A_CHARACTER = 4


def count_text(page: str, is_limited: bool) -> int:
    """The length of the page's text, without scripts and styles.

    If `is_limited`, raise `LimitError` where the parser's time grows with the square of the length.
    """
    steps = _STEPS_A_PAGE + _STEPS_A_CHARACTER * len(page) if is_limited else inf
    return _Counter(page, steps).chars


class _Counter(BeautifulSoup):
    """Counts strings instead of linking them into the tree, which is quadratic in its depth."""

    def __init__(self, page: str, steps: float) -> None:
        self.chars = self.void_tags = 0
        self.steps_left, self.steps_to_read = steps, _STEPS_TO_READ_A_CHARACTER * len(page)
        super().__init__(page, "html.parser")

    def object_was_parsed(self, o: Any, *args: Any, **kwargs: Any) -> None:
        # Comments, scripts and styles are of subclasses.
        if type(o) in (NavigableString, CData):
            self.chars += len(o)

    def handle_data(self, data: str) -> None:
        # The parser takes markup for text once it has read to the end of the page to close it.
        if data[:1] == "<" and len(data) > 1 and self._open_tag() not in ("script", "style"):
            self._spend(self.steps_to_read)
        super().handle_data(data)

    def handle_endtag(self, name: str, nsprefix: str | None = None) -> None:
        # Beautiful Soup closes a tag such as <br> itself, and looks for each end tag among those.
        if name == self._open_tag() and self.builder.can_be_empty_element(name):
            self.void_tags += 1
        else:
            self._spend(self.void_tags)
        super().handle_endtag(name, nsprefix)

    def _open_tag(self) -> str | None:
        return None if self.currentTag is None else self.currentTag.name

    def _spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise LimitError("the page has too many unfinished or void tags to parse in time")
