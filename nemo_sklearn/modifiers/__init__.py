"""NeMo's modifiers, under NeMo's names."""

from nemo_sklearn.modifiers.base import BatchModifier, DocumentModifier
from nemo_sklearn.modifiers.fasttext import FastTextLabelModifier
from nemo_sklearn.modifiers.lines import BoilerPlateStringModifier, LineRemover, NewlineNormalizer
from nemo_sklearn.modifiers.markup import MarkdownRemover, UrlRemover
from nemo_sklearn.modifiers.pii import PiiModifier
from nemo_sklearn.modifiers.slices import QuotationRemover, Slicer
from nemo_sklearn.modifiers.unicode import UnicodeReformatter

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

MODIFIERS: tuple[type[BatchModifier], ...] = tuple(
    globals()[name] for name in __all__ if name != "DocumentModifier"
)
