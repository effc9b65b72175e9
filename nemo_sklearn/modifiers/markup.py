"""Modifiers that take markup out of running text."""

from dataclasses import dataclass

from nemo_sklearn._native.edits import Edit
from nemo_sklearn.modifiers.base import NativeModifier


@dataclass
class MarkdownRemover(NativeModifier, nemo="modifiers"):
    """Remove Markdown's bold, italic and underline marks, and cut each link down to its target.

    As in NeMo, any two asterisks or underscores in a line count: ``a_b_c`` becomes ``abc``.

    Examples
    --------
    >>> MarkdownRemover().modify_document("**Read** [the guide](guide.html).")
    'Read guide.html.'
    """

    name = "remove_markdown"

    def edit(self) -> Edit:
        return Edit.markdown()


@dataclass
class UrlRemover(NativeModifier, nemo="modifiers"):
    """Delete URLs: from ``http://``, ``https://`` or ``www.``, in any case, to the next space.

    Examples
    --------
    >>> UrlRemover().modify_document("See www.example.com, or call.")
    'See  or call.'
    """

    name = "remove_urls"

    def edit(self) -> Edit:
        return Edit.urls()
