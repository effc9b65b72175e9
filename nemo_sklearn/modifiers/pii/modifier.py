"""`PiiModifier`: its parameters, and its place in a plan."""

import os
import warnings
from collections.abc import Sequence
from typing import Any, Final, Self

from nemo_sklearn._native import Texts
from nemo_sklearn.modifiers.base import BatchModifier
from nemo_sklearn.modifiers.pii import keys
from nemo_sklearn.modifiers.pii.deidentifier import MODEL_KINDS, PiiDeidentifier
from nemo_sklearn.text.containers import read_texts, write_texts
from nemo_sklearn.text.operators import Settings, derived
from nemo_sklearn.text.secrets import is_for_workers

_OPTIONS: Final = ("new_value", "chars_to_mask", "masking_char", "hash_type", "hash_key", "lambda")
_KNOWS_KEYS: Final = "knows_hash_key"
"""An entry of the pickled state that those of release 0.1 lack."""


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
        ``hash_key`` and ``hash_type`` for "hash"; ``lambda``, a function from text to text, for
        "lambda". "hash" is an HMAC whose key is ``hash_key``, or else the environment variable
        ``NEMO_SKLEARN_HASH_KEY``. The key reads back as ``***`` and is never saved.
        ``hash_key=""`` gives NeMo's unkeyed digests.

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
        if "hash_key" in options:
            options["hash_key"] = keys.hidden(options["hash_key"])
        super().set_params(**params)
        self.kwargs = self.kwargs | options
        return self

    @classmethod
    def from_nemo(cls, theirs: Any, **known: Any) -> Self:
        return super().from_nemo(theirs, **theirs.kwargs, **known)

    def check(self) -> None:
        _ = self._deidentifier

    @property
    def holds_gil(self) -> bool:
        """Whether a kind needs spaCy. All others are found natively, with the GIL released."""
        return not MODEL_KINDS.isdisjoint(self.supported_entities or MODEL_KINDS)

    def key_fingerprint(self) -> str | None:
        """A short digest by which a resumed job notices a changed key; `None` if none is used."""
        if self.anonymize_action != "hash":
            return None
        key = keys.key_bytes(self.kwargs.get("hash_key"))
        return keys.fingerprint(key) if key else None

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {_KNOWS_KEYS: True}
        if self.anonymize_action == "hash" and is_for_workers():
            # A worker on another machine does not have this process's environment.
            state["kwargs"] = self.kwargs | {"hash_key": keys.resolved(self.kwargs.get("hash_key"))}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not vars(self).pop(_KNOWS_KEYS, False) and self.anonymize_action == "hash":
            warnings.warn(
                "This PiiModifier was saved by release 0.1, and keeps that release's unkeyed "
                "digests, which can be reversed. Set hash_key to a secret key, or set it to None "
                f"to read {keys.VARIABLE}.",
                stacklevel=2,
            )
            self.set_params(hash_key="")

    def load_deidentifier(self) -> PiiDeidentifier:
        """A new object that finds and removes personal data as this modifier does."""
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
        return self._deidentifier.clean(texts, self.batch_size, settings.threads)

    @derived
    def _deidentifier(self) -> PiiDeidentifier:
        return self.load_deidentifier()
