"""Filters that count a language model's tokens."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar, Final, Self

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.errors import import_extra
from nemo_sklearn.filters.library import TokenizingFilter
from nemo_sklearn.filters.rules import Thresholds
from nemo_sklearn.text.operators import UNSET, Settings, copy_whole, derived
from nemo_sklearn.text.secrets import Secret
from nemo_sklearn.text.token_counts import TokenCounter, backend_of, snapshot

# transformers counts a shorter text in the time that it takes to check a tokenizer for edits.
_LONG_TEXT: Final = 1000


@dataclass
class TokenizerFertilityFilter(TokenizingFilter, nemo="filters.heuristic.code"):
    """Characters per SentencePiece token; -1 if there is no token.

    Parameters
    ----------
    path_to_tokenizer : path or sentencepiece.SentencePieceProcessor
        Required. ``"???"``, as in NeMo's pipeline files, leaves it to be set before use.
    min_char_to_token_ratio : float, default=2.5

    Examples
    --------
    >>> TokenizerFertilityFilter("???").keep_document(3.1)
    True
    """

    path_to_tokenizer: Any = None
    min_char_to_token_ratio: float = 2.5

    # NeMo keeps the loaded model, not its path.
    nemo_attributes: ClassVar[dict[str, str]] = {
        "path_to_tokenizer": "_tokenizer",
        "min_char_to_token_ratio": "_threshold",
    }

    holds_gil = True
    thresholds = Thresholds(low="min_char_to_token_ratio")

    def __post_init__(self) -> None:
        if self.path_to_tokenizer != UNSET:
            self.load_tokenizer()

    def load_tokenizer(self) -> None:
        """Load the model now, rather than at the first document."""
        _ = self._model

    def score_document(self, source: str) -> float:
        return _fertility(source, self._model.encode(source))

    def score_many(self, documents: list[str], threads: int) -> Sequence[float]:
        return list(map(_fertility, documents, self._model.encode(documents, num_threads=threads)))

    @derived
    def _model(self) -> Any:
        if self.path_to_tokenizer in (None, UNSET):
            raise ValueError(
                "TokenizerFertilityFilter needs path_to_tokenizer, a SentencePiece model. In a "
                "preset, give it with set_params(tokenizer_fertility__path_to_tokenizer=FILE) or "
                "--set tokenizer_fertility.path_to_tokenizer=FILE."
            )
        processor = import_extra("sentencepiece", "code").SentencePieceProcessor
        if isinstance(self.path_to_tokenizer, processor):
            return self.path_to_tokenizer
        model = processor()
        model.Load(os.fspath(self.path_to_tokenizer))
        return model


def _fertility(source: str, tokens: list[int]) -> float:
    return len(source) / len(tokens) if tokens else -1


@dataclass
class TokenCountFilter(TokenizingFilter, nemo="filters.token"):
    """The number of tokens from a Hugging Face tokenizer, special tokens included.

    Parameters
    ----------
    tokenizer : object with an ``encode`` method, optional
    hf_model_name : str, optional
        A model on the Hugging Face Hub, or a folder. Give either this or `tokenizer`.
    hf_token : str, optional
        For a gated model. It reads back as ``***`` and is never saved, so a saved filter needs
        ``HF_TOKEN``.
    min_tokens, max_tokens : float, default=0 and infinity
    transformers_init_kwargs : dict, optional
        For ``AutoTokenizer.from_pretrained``, but not ``local_files_only``.

    Examples
    --------
    >>> class Words:
    ...     def encode(self, text):
    ...         return text.split()
    >>> TokenCountFilter(Words()).score_document("three short words")
    3
    """

    tokenizer: Any = None
    hf_model_name: str | None = None
    hf_token: str | None = None
    min_tokens: float = 0
    max_tokens: float = inf
    transformers_init_kwargs: dict[str, Any] | None = None

    score_type = int
    thresholds = Thresholds(low="min_tokens", high="max_tokens")

    def __post_init__(self) -> None:
        if (self.tokenizer is None) == (self.hf_model_name is None):
            raise ValueError("TokenCountFilter needs either tokenizer or hf_model_name, not both")

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "hf_token":
            value = Secret.hide(value)
        elif name == "transformers_init_kwargs" and value and "token" in value:
            value = {**value, "token": Secret.hide(value["token"])}
        kept = self._reusable() if name in self.thresholds else {}
        super().__setattr__(name, value)
        vars(self).update(kept)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy_whole(self, memo)
        # Nobody can edit a tokenizer that was loaded by name, so clones share it.
        vars(twin).update(self._reusable() if self.tokenizer is None else {})
        return twin

    def _reusable(self) -> dict[str, Any]:
        """The cached values that take seconds to load."""
        return {name: vars(self)[name] for name in ("_loaded", "_built") if name in vars(self)}

    @classmethod
    def from_nemo(cls, theirs: Any, **known: Any) -> Self:
        # Once it has loaded a named model, NeMo's object holds both.
        tokenizer = None if theirs._hf_model_name else theirs._token_count_filter_tokenizer
        options = theirs._transformers_init_kwargs or None
        return super().from_nemo(
            theirs, tokenizer=tokenizer, transformers_init_kwargs=options, **known
        )

    def load_tokenizer(self) -> None:
        """Load the tokenizer now, downloading it if need be, rather than at the first document."""
        self._counter()

    model_check_or_download = load_tokenizer

    @property
    def holds_gil(self) -> bool:
        """Whether the tokenizer counts in Python."""
        return self._counter() is None

    def score_document(self, text: str) -> int:
        worthwhile = isinstance(text, str) and (self.tokenizer is None or len(text) >= _LONG_TEXT)
        count = counter.count_one(text) if worthwhile and (counter := self._counter()) else None
        return len(self._loaded.encode(text)) if count is None else count

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        if (counter := self._counter()) is None:
            return super().score_batch(texts, settings)
        limits = None if settings.exact else (self._rule.low, self._rule.high)
        counts = counter.count(texts, settings.threads, limits)
        if (left := np.isnan(counts) & texts.present()).any():
            counts[left] = super().score_batch(texts.only(left), settings)[left]
        return counts

    def score_many(self, documents: list[str], threads: int) -> Sequence[float]:
        backend = backend_of(self._loaded)
        # A bare backend may pad a batch to its longest document.
        if not hasattr(backend, "encode_batch_fast") or backend is self._loaded:
            return [len(self._loaded.encode(document)) for document in documents]
        # This resets the truncation and padding that the backend keeps from its last call.
        self._loaded.encode("")
        # The backend has no setting for threads, but uses one thread for one document.
        batches = [documents] if threads > 1 else ([document] for document in documents)
        return [len(tokens) for batch in batches for tokens in backend.encode_batch_fast(batch)]

    def _counter(self) -> TokenCounter | None:
        """The native counter, built again if the user has edited their tokenizer."""
        state = snapshot(self.tokenizer)
        if not (built := self._built) or built[0][0] != state:
            built[:] = [(state, TokenCounter.of(self._loaded))]
        return built[0][1]

    @derived
    def _built(self) -> list[tuple[object, TokenCounter | None]]:
        """Holds the last counter, with the state of the tokenizer that it was built from."""
        return []

    @derived
    def _loaded(self) -> Any:
        self.__post_init__()
        if self.hf_model_name is None:
            return self.tokenizer
        options = {"token": self.hf_token, **(self.transformers_init_kwargs or {})}
        if "local_files_only" in options:
            raise ValueError("local_files_only is not allowed; set HF_HUB_OFFLINE=1 instead")
        token = options["token"] = getattr(options["token"], "value", options["token"])
        load = import_extra("transformers", "tokens").AutoTokenizer.from_pretrained
        try:
            return load(self.hf_model_name, **options)
        except Exception as error:
            import traceback

            # An HTTP client quotes a header that it cannot send.
            report = "".join(traceback.format_exception(error))
            if not isinstance(token, str) or not any(part in report for part in token.split()):
                raise
        raise OSError(f"could not load the tokenizer of {self.hf_model_name}; check hf_token")
