"""The modifier that writes fastText's training format."""

from dataclasses import dataclass

from nemo_sklearn._native.edits import Edit
from nemo_sklearn.modifiers.base import NativeModifier


@dataclass
class FastTextLabelModifier(NativeModifier, nemo="modifiers.fasttext"):
    """Make each document one line of fastText training data, with `label` in front.

    Each newline and each ``__label__`` in the text becomes a space.

    Parameters
    ----------
    label : object
        Written as an f-string writes it. fastText expects it to start with ``__label__``.

    Examples
    --------
    >>> FastTextLabelModifier("__label__hq").modify_document("Two\\nlines")
    '__label__hq Two lines'
    """

    label: object

    name = "fasttext_label"

    def edit(self) -> Edit:
        return Edit.label(f"{self.label}")
