"""The base of modifiers."""

from abc import ABC, abstractmethod

from nemo_sklearn._native import Texts
from nemo_sklearn.operators import Operator, Settings


class DocumentModifier(Operator, ABC):
    """The base of your own modifier, as in NeMo.

    Examples
    --------
    >>> class Shouter(DocumentModifier):
    ...     def modify_document(self, text):
    ...         return text.upper()
    >>> Shouter().name
    'shouter'
    """

    @abstractmethod
    def modify_document(self, text: str) -> str:
        """The document, changed."""


class BatchModifier(DocumentModifier):
    """A modifier that changes a batch at once."""

    @abstractmethod
    def modify_batch(self, texts: Texts, settings: Settings) -> Texts:
        """The documents, changed. Nulls pass through."""
