"""Base classes for a user's own modifiers, for batch modifiers and for native modifiers."""

from abc import ABC, abstractmethod

from nemo_sklearn._native import Texts
from nemo_sklearn._native.edits import Edit
from nemo_sklearn.text.operators import Operator, Settings, derived


class DocumentModifier(Operator, ABC):
    """The base class for your own modifiers, as in NeMo.

    Examples
    --------
    >>> class Shouter(DocumentModifier):
    ...     def modify_document(self, text):
    ...         return text.upper()
    >>> Shouter().name
    'shouter'
    """

    _nemo_base = ("nemo_curator.stages.text.modifiers.doc_modifier", "DocumentModifier")

    @abstractmethod
    def modify_document(self, text: str) -> str:
        """The modified document."""


class BatchModifier(DocumentModifier):
    """A modifier that changes a batch at once."""

    @abstractmethod
    def modify_batch(self, texts: Texts, settings: Settings) -> Texts:
        """The modified documents. Nulls pass through."""


class NativeModifier(BatchModifier):
    """A modifier that runs natively."""

    @abstractmethod
    def edit(self) -> Edit:
        """The native edit that changes the text."""

    def modify_document(self, text: str) -> str:
        return self._edit.one(text)

    def modify_batch(self, texts: Texts, settings: Settings) -> Texts:
        return self.edit().batch(texts, settings.threads)

    def check(self) -> None:
        self.edit()

    @derived
    def _edit(self) -> Edit:
        return self.edit()
