"""Modifiers that drop lines or paragraphs."""

from collections.abc import Collection
from dataclasses import dataclass

from nemo_sklearn._native.edits import Edit
from nemo_sklearn.modifiers.base import NativeModifier


@dataclass
class BoilerPlateStringModifier(NativeModifier, nemo="modifiers"):
    """Drop policy paragraphs ("terms of use") from the top or bottom; empty lorem ipsum pages.

    Parameters
    ----------
    remove_if_at_top_or_bottom : bool
        If true, policy paragraphs are removed when they form one block at either end, and are not
        the whole document. If false, one of them anywhere empties the document.

    Examples
    --------
    >>> BoilerPlateStringModifier().modify_document("News.\\n\\nWe use cookies.")
    'News.'
    """

    remove_if_at_top_or_bottom: bool = True

    name = "remove_boilerplate_strings"

    def edit(self) -> Edit:
        return Edit.boilerplate(bool(self.remove_if_at_top_or_bottom))


@dataclass
class LineRemover(NativeModifier, nemo="modifiers"):
    """Drop the lines that equal one of `patterns`.

    Parameters
    ----------
    patterns : list of str
        Whole lines, not regular expressions. The estimators and the command refuse a bare `str`,
        with which NeMo drops every line that is a substring of it, empty lines too.

    Examples
    --------
    >>> LineRemover(["Share", "Print"]).modify_document("News.\\nShare\\nShare prices fell.")
    'News.\\nShare prices fell.'
    """

    patterns: Collection[str]

    name = "remove_lines"

    def check(self) -> None:
        super().check()
        if isinstance(self.patterns, str):
            raise ValueError(f"patterns must be a list of lines: write [{self.patterns!r}]")

    def edit(self) -> Edit:
        patterns: object = self.patterns
        if isinstance(patterns, str):
            return Edit.lines_within(patterns)
        if not isinstance(patterns, Collection) or isinstance(patterns, bytes | bytearray):
            raise TypeError(f"patterns must be a list of lines, not {type(patterns).__name__}")
        return Edit.lines([line for line in patterns if isinstance(line, str)])


@dataclass
class NewlineNormalizer(NativeModifier, nemo="modifiers"):
    """Shorten each run of three or more newlines, Unix or Windows, to two.

    Examples
    --------
    >>> NewlineNormalizer().modify_document("Title\\n\\n\\n\\nText")
    'Title\\n\\nText'
    """

    name = "normalize_newlines"

    def edit(self) -> Edit:
        return Edit.newlines()
