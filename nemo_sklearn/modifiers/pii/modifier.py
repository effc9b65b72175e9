"""`PiiModifier`: its parameters, and its place in a plan."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final, Self

from nemo_sklearn._native import Texts
from nemo_sklearn.errors import import_extra
from nemo_sklearn.modifiers.base import BatchModifier
from nemo_sklearn.text.containers import read_texts, write_texts
from nemo_sklearn.text.operators import Settings, derived

if TYPE_CHECKING:
    from nemo_sklearn.modifiers.pii.deidentifier import PiiDeidentifier

_OPTIONS: Final = ("new_value", "chars_to_mask", "masking_char", "hash_type", "lambda")


class PiiModifier(BatchModifier):
    """Remove names, places, dates, contact details and identity numbers.

    Detection is statistical, so some personal data gets through.

    Parameters
    ----------
    language : str, default="en"
        Any other needs its own `model`.
    supported_entities : list of str, default=all
        Of ADDRESS, CREDIT_CARD, DATE_TIME, EMAIL_ADDRESS, IP_ADDRESS, LOCATION, PERSON,
        PHONE_NUMBER, URL, US_DRIVER_LICENSE, US_PASSPORT and US_SSN. Only DATE_TIME, LOCATION and
        PERSON need the model.
    anonymize_action : {"redact", "replace", "mask", "hash", "lambda"}, default="redact"
    batch_size : int, default=2000
        The most texts that the model takes at once.
    device : {"gpu", "cpu"}, default="gpu"
        Without a GPU, both run on the CPU.
    model : str or path, default="en_core_web_lg"
        An installed spaCy pipeline, or its folder. It is never downloaded.
    **kwargs
        ``new_value`` for "replace"; ``chars_to_mask`` and ``masking_char`` for "mask";
        ``hash_type`` for "hash"; ``lambda``, a function from text to text, for "lambda".

    Examples
    --------
    >>> modifier = PiiModifier(supported_entities=["EMAIL_ADDRESS"], anonymize_action="replace")
    >>> modifier.modify_document("Write to ada@example.org.")
    'Write to <EMAIL_ADDRESS>.'
    """

    def __init__(
        self,
        language: str = "en",
        supported_entities: Sequence[str] | None = None,
        anonymize_action: str = "redact",
        batch_size: int = 2000,
        device: str = "gpu",
        *,
        model: str | os.PathLike[str] = "en_core_web_lg",
        **kwargs: Any,
    ) -> None:
        self.language = language
        self.supported_entities = supported_entities
        self.anonymize_action = anonymize_action
        self.batch_size = batch_size
        self.device = device
        self.model = model
        self.kwargs: dict[str, Any] = {}
        self.set_params(**kwargs)

    def __repr__(self) -> str:
        params = (f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({', '.join(params)})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self.kwargs

    def set_params(self, **params: Any) -> Self:
        options = {name: params.pop(name) for name in _OPTIONS if name in params}
        super().set_params(**params)
        self.kwargs = self.kwargs | options
        return self

    @classmethod
    def from_nemo(cls, theirs: Any, **known: Any) -> Self:
        return super().from_nemo(theirs, **theirs.kwargs, **known)

    def check(self) -> None:
        _ = self._deidentifier

    def load_deidentifier(self) -> "PiiDeidentifier":
        """A new object that finds and removes personal data as this modifier does."""
        for library in ("presidio_analyzer", "presidio_anonymizer"):
            import_extra(library, "pii")
        from nemo_sklearn.modifiers.pii.deidentifier import PiiDeidentifier

        if not isinstance(self.batch_size, int) or self.batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {self.batch_size!r}")
        return PiiDeidentifier(
            self.language,
            self.supported_entities,
            self.anonymize_action,
            self.device,
            self.model,
            **self.kwargs,
        )

    def modify_document(self, text: Any) -> Any:
        """One document cleaned or, as in NeMo, a series of them."""
        if isinstance(text, str):
            return self._deidentifier.deidentify_text(text)
        return write_texts(text, self.modify_batch(read_texts(text), Settings()))

    def modify_batch(self, texts: Texts, settings: Settings) -> Texts:
        before = [text or "" for text in texts.to_list()]
        after = self._deidentifier.deidentify_text_batch(before, self.batch_size)
        pairs = zip(before, after, strict=True)
        return texts.replace([None if new == old else new for old, new in pairs])

    @derived
    def _deidentifier(self) -> "PiiDeidentifier":
        return self.load_deidentifier()
