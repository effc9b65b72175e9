"""NeMo's modifiers, under NeMo's names."""

from typing import TYPE_CHECKING

from nemo_sklearn.lazy import on_first_use

if TYPE_CHECKING:
    from nemo_sklearn.modifiers.base import DocumentModifier
    from nemo_sklearn.modifiers.fasttext import FastTextLabelModifier
    from nemo_sklearn.modifiers.lines import (
        BoilerPlateStringModifier,
        LineRemover,
        NewlineNormalizer,
    )
    from nemo_sklearn.modifiers.markup import MarkdownRemover, UrlRemover
    from nemo_sklearn.modifiers.pii import PiiModifier
    from nemo_sklearn.modifiers.slices import QuotationRemover, Slicer
    from nemo_sklearn.modifiers.unicode import UnicodeReformatter
else:
    __getattr__, __dir__ = on_first_use(
        __name__, ["base", "pii", "unicode", "markup", "lines", "slices", "fasttext"]
    )

__all__ = [
    "BoilerPlateStringModifier",
    "DocumentModifier",
    "FastTextLabelModifier",
    "LineRemover",
    "MarkdownRemover",
    "NewlineNormalizer",
    "PiiModifier",
    "QuotationRemover",
    "Slicer",
    "UnicodeReformatter",
    "UrlRemover",
]
"""Every built-in modifier. Pipeline files, NeMo's objects, the docs' table and parity use it."""
