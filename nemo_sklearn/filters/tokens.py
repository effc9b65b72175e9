"""Filters that count a language model's tokens."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar, Final, Self

from nemo_sklearn.errors import import_extra
from nemo_sklearn.filters.library import TokenizingFilter
from nemo_sklearn.filters.rules import Thresholds
from nemo_sklearn.text.operators import copy_whole, derived

UNSET: Final = "???"
"""How NeMo's pipeline files mark a value that is still to be given."""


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


class Secret(str):
    """A credential that reads ``***`` wherever it is shown or written, JSON included."""

    value: str

    @classmethod
    def hide(cls, value: Any) -> Any:
        """`value` as a secret, if it is a plain string."""
        if type(value) is not str:
            return value
        secret = cls("***")
        secret.value = value
        return secret


@dataclass
class TokenCountFilter(TokenizingFilter, nemo="filters.token"):
    """The number of a Hugging Face tokenizer's tokens, special ones included.

    Parameters
    ----------
    tokenizer : object with an ``encode`` method, optional
    hf_model_name : str, optional
        A model on the Hugging Face Hub, or a folder. Give either this or `tokenizer`.
    hf_token : str, optional
        For a gated model. It reads back as ``***`` and is never saved, so another process needs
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
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"hf_token": None}
        if isinstance((options := self.transformers_init_kwargs or {}).get("token"), Secret):
            state["transformers_init_kwargs"] = options | {"token": None}
        return state

    __deepcopy__ = copy_whole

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
        _ = self._loaded

    model_check_or_download = load_tokenizer

    def score_document(self, text: str) -> int:
        return len(self._loaded.encode(text))

    def score_many(self, documents: list[str], threads: int) -> Sequence[float]:
        if not _encodes_by_backend_alone(self._loaded):
            return list(map(self.score_document, documents))
        # This resets the truncation and padding that the backend keeps from its last call.
        self._loaded.encode("")
        encode = self._loaded.backend_tokenizer.encode_batch_fast
        # The backend has no setting for threads, but gives one document only one.
        batches = [documents] if threads > 1 else ([document] for document in documents)
        return [len(tokens) for batch in batches for tokens in encode(batch)]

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


def _encodes_by_backend_alone(tokenizer: Any) -> bool:
    """Whether ``encode`` adds nothing to the Rust tokenizer within, as Code Llama's does."""
    if not hasattr(getattr(tokenizer, "backend_tokenizer", None), "encode_batch_fast"):
        return False
    stock = import_extra("transformers", "tokens").PreTrainedTokenizerFast
    methods = ("encode", "encode_plus", "_encode_plus", "_batch_encode_plus")
    return all(getattr(type(tokenizer), m, None) is getattr(stock, m, None) for m in methods)
