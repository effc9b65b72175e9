"""A Hugging Face tokenizer's counts, from the native counter wherever that gives the same.

transformers runs tokenizers 0.x, and the native counter runs the crate's 1.0, a rewrite. It is
built from the loaded tokenizer's own configuration, since transformers does not always follow the
``tokenizer.json`` that it was given.
"""

import json
import string
import sys
from dataclasses import dataclass
from math import ceil, floor
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn._native.tokens import Counter

_Config = dict[str, Any]

_NO_LIMIT: Final = 2 * sys.maxsize + 1
_VISIBLE: Final = string.ascii_letters + string.digits + string.punctuation
_PROBE: Final = (
    "It's 10:45,  and 1234567 FERRIES don't\tleave\r\n\r\n  the Café's  pier_(north) \n at dawn… "
    f"Cafe\u0301 ﬁn ½ Straße ΟΔΟΣ 茶馆 한국어 हिन्दी 🍵\u200b\u00a0\0 ▁x {_VISIBLE} end "
)
# A class that overrides one of these, as Code Llama's does, has Python logic of its own.
_ENCODING_METHODS: Final = (
    *("encode", "encode_plus", "_encode_plus", "_batch_encode_plus", "_convert_encoding"),
    *("set_truncation_and_padding", "_get_padding_truncation_strategies"),
)
_MODEL_SETTINGS: Final = (
    *("dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix", "fuse_unk"),
    *("byte_fallback", "ignore_merges", "max_input_chars_per_word", "alpha", "nbest_size"),
)
_CHARACTER_NORMALIZERS: Final = {
    *("NFC", "NFD", "NFKC", "NFKD", "Nmt", "Precompiled"),
    *("BertNormalizer", "Lowercase", "StripAccents"),
}


@dataclass(frozen=True)
class TokenCounter:
    """Gives ``len(tokenizer.encode(text))``, without the GIL."""

    native: Counter
    special_tokens: int
    """How many tokens are added to every text."""

    @classmethod
    def of(cls, tokenizer: Any) -> Self | None:
        """The counter for a tokenizer as it is now; `None` if its counts might differ."""
        if (backend := backend_of(tokenizer)) is None:
            return None
        try:
            # transformers sets the backend's options at each call, so this comes first.
            special_tokens = len(tokenizer.encode(""))
            config = json.loads(backend.to_str())
            if not _is_supported(backend, config):
                return None
            counter = cls(_load(backend, config), special_tokens)
            probes = _probes([token["content"] for token in config["added_tokens"]])
            agrees = all(counter.count_one(text) == len(tokenizer.encode(text)) for text in probes)
        # tokenizers raises plain `Exception`, as for a component that is written in Python.
        except Exception:
            return None
        return counter if agrees else None

    def count_one(self, text: str) -> int | None:
        """The count, or `None` if the tokenizer itself must be asked."""
        count = self.native.count_one(text)
        return None if count is None else count + self.special_tokens

    def count(
        self, texts: Texts, threads: int | None, limits: tuple[float, float] | None = None
    ) -> NDArray[np.float64]:
        """`count_one` for each row, with NaN for `None`.

        With `limits`, counting stops as soon as it is known whether the count is within them.
        """
        wanted = None
        if limits:
            low, high = (min(max(limit - self.special_tokens, 0), _NO_LIMIT) for limit in limits)
            wanted = (min(ceil(low), _NO_LIMIT), min(floor(high), _NO_LIMIT))
        return self.native.count(texts, wanted, threads) + self.special_tokens


def backend_of(tokenizer: Any) -> Any:
    """The ``tokenizers.Tokenizer`` that does all the work of ``encode``, if there is one."""
    # Neither library is imported for an object that cannot be theirs.
    if type(tokenizer) is getattr(sys.modules.get("tokenizers"), "Tokenizer", None):
        return None if "encode" in getattr(tokenizer, "__dict__", ()) else tokenizer
    backend = getattr(tokenizer, "backend_tokenizer", None)
    if backend is None or "transformers" not in sys.modules or backend_of(backend) is not backend:
        return None
    stock, kind = sys.modules["transformers"].PreTrainedTokenizerFast, type(tokenizer)
    for name in _ENCODING_METHODS:
        if name in vars(tokenizer) or getattr(kind, name, None) is not getattr(stock, name, None):
            return None
    return backend


def snapshot(tokenizer: Any) -> object:
    """A value that changes when the tokenizer is edited, and costs far less than its JSON."""
    if (backend := backend_of(tokenizer)) is None:
        return None
    model, parts = (
        backend.model,
        (backend.normalizer, backend.pre_tokenizer, backend.post_processor),
    )
    try:
        return (
            # This tells one vocabulary from another, and it sets the options that are read below.
            getattr(encoded := tokenizer.encode(_PROBE), "ids", encoded),
            [part and part.__getstate__() for part in parts],
            [getattr(model, name, None) for name in _MODEL_SETTINGS],
            backend.get_added_tokens_decoder(),
            backend.get_vocab_size(with_added_tokens=False),
            (backend.encode_special_tokens, backend.padding, backend.truncation),
        )
    except Exception:
        return None


def _load(backend: Any, config: _Config) -> Counter:
    model, unigram = config["model"], None
    # The crate's JSON reader may be one bit out in a score, which would break a tie differently.
    if model["type"] == "Unigram":
        unigram = (list(map(tuple, model["vocab"])), model["unk_id"], model["byte_fallback"])
        model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    return Counter(
        json.dumps(config | {"model": model, "decoder": None}),
        unigram,
        backend.encode_special_tokens,
        _is_additive(backend, config),
        _tokens_per_byte(config),
    )


def _probes(added_tokens: list[str]) -> list[str]:
    """Texts that show a difference in configuration, in few enough tokens to raise no warning."""
    groups = [added_tokens[start : start + 4] for start in range(0, len(added_tokens), 4)]
    return [_PROBE, *("".join(f"{t}a {t} b  {t}\n" for t in group) for group in groups)]


def _members(config: _Config, part: str) -> list[_Config]:
    """The normalizers or the pre-tokenizers, with sequences flattened."""

    def flatten(node: _Config) -> list[_Config]:
        if node["type"] != "Sequence":
            return [node]
        children = node.get("normalizers") or node.get("pretokenizers") or []
        return [member for child in children for member in flatten(child)]

    return flatten(config[part]) if config[part] else []


def _normalized(backend: Any, text: str) -> str:
    return str(backend.normalizer.normalize_str(text)) if backend.normalizer else text


def _as_matched(backend: Any, token: _Config) -> str:
    """The text that is searched for, to find an added token."""
    return _normalized(backend, token["content"]) if token["normalized"] else str(token["content"])


def _is_supported(backend: Any, config: _Config) -> bool:
    """False where the crate loads a configuration, but does not follow it as 0.x does."""
    if config["padding"] or config["truncation"] or getattr(backend.model, "alpha", None):
        return False
    # The two resume their search at different places after a match within a word.
    if any(token["single_word"] for token in config["added_tokens"]):
        return False
    # 0.x finds a token even in the white space that the token before it has stripped.
    if any(token["rstrip"] for token in config["added_tokens"]) and any(
        _as_matched(backend, token)[:1].isspace() for token in config["added_tokens"]
    ):
        return False
    has_normalizer = bool(_members(config, "normalizer"))
    for member in _members(config, "pre_tokenizer"):
        # 0.x asks whether a piece comes first in the text before normalization.
        if member.get("prepend_scheme") == "first" and has_normalizer:
            return False
        # The crate groups digits by three for both of these.
        pattern = member.get("pattern", {}).get("Regex", "")
        if r"|\p{N}{1,2}|" in pattern or r"|\p{N}+|" in pattern:
            return False
    return True


def _is_additive(backend: Any, config: _Config) -> bool:
    """Whether a text can be cut before any space that follows a visible ASCII character."""
    for member in _members(config, "normalizer"):
        if member["type"] not in _CHARACTER_NORMALIZERS and member.get("strip_left", True):
            return False
    if _normalized(backend, spaced := " ".join(_VISIBLE)).lower() != spaced.lower():
        return False
    for token in config["added_tokens"]:
        if token["rstrip"] or " " in _as_matched(backend, token).lstrip(" "):
            return False
    # Later pre-tokenizers only divide the pieces further.
    members = [m for m in _members(config, "pre_tokenizer") if m["type"] != "Digits"]
    return bool(members) and _cuts_before_spaces(members[0], config["model"])


def _cuts_before_spaces(pre_tokenizer: _Config, model: _Config) -> bool:
    match pre_tokenizer:
        case {"type": "BertPreTokenizer" | "Whitespace" | "WhitespaceSplit"}:
            return True
        case {"type": "ByteLevel", "use_regex": True} | {"type": "Metaspace", "split": True}:
            return True
        # Built without a regex engine, the crate runs only GPT-2's pattern and its descendants.
        case {"type": "Split", "pattern": {"Regex": _}}:
            return True
        # As in Llama 2: the text stays whole, but no merge reaches back over a space.
        case {"type": "Metaspace", "replacement": space} if model["type"] == "BPE":
            settings = ("continuing_subword_prefix", "end_of_word_suffix", "ignore_merges")
            return (
                space in model["vocab"]
                # An unknown character that is dropped would let two spaces merge.
                and (model["unk_token"] is not None and not any(map(model.get, settings)))
                and not any(space in token.lstrip(space) for token in model["vocab"])
            )
    return False


def _tokens_per_byte(config: _Config) -> int | None:
    """The most tokens that a byte of text can become, if the model works on bytes."""
    if config["model"].get("byte_fallback"):
        return None
    members = _members(config, "pre_tokenizer")
    if [m["type"] for m in members].count("ByteLevel") != 1 or any(
        m.get("add_prefix_space") or m["type"] == "Metaspace" for m in members
    ):
        return None
    # NFC makes UTF-8 at most three times as long.
    growth = {(): 1, ("NFC",): 3}
    return growth.get(tuple(member["type"] for member in _members(config, "normalizer")))
