"""NeMo's actions: what is written in place of a value."""

import hashlib
import hmac
from collections.abc import Callable, Mapping
from typing import Any, Final

from nemo_sklearn.modifiers.pii.keys import key_bytes

Action = Callable[[str, str], str]
"""A function from a value and its kind to the text that replaces the value."""

_HASH_TYPES: Final = ("sha256", "sha512", "md5")


def action_named(name: str, options: Mapping[str, Any]) -> Action:
    """The action `name`, with its options checked. An option that is `None` has its default."""
    given = {option: value for option, value in options.items() if value is not None}
    match name:
        case "redact":
            return lambda value, kind: ""
        case "replace":
            return _replace(given.get("new_value", ""))
        case "mask":
            return _mask(given.get("masking_char", "*"), given.get("chars_to_mask"))
        case "hash":
            return _hash(given.get("hash_type", "sha256"), given.get("hash_key"))
        case "lambda":
            if not callable(function := given.get("lambda")):
                raise ValueError('the action "lambda" needs a function: **{"lambda": function}')
            return lambda value, kind: function(value)
    raise ValueError(
        f"anonymize_action must be one of redact, replace, mask, hash, lambda, not {name!r}"
    )


def _replace(new_value: object) -> Action:
    if not isinstance(new_value, str):
        raise ValueError(f"new_value must be a string, not {new_value!r}")
    return lambda value, kind: new_value or f"<{kind}>"


def _mask(character: object, count: object) -> Action:
    if not isinstance(character, str) or len(character) > 1:
        raise ValueError(f"masking_char must be one character, not {character!r}")
    # NeMo's default of 100 characters leaves the end of a long address or URL.
    if count is None:
        return lambda value, kind: character * len(value)
    if not isinstance(count, int) or count < 1:
        raise ValueError(f"chars_to_mask must be at least 1, not {count!r}")
    return lambda value, kind: character * min(count, len(value)) + value[count:]


def _hash(name: str, hash_key: object) -> Action:
    if name not in _HASH_TYPES:
        raise ValueError(f"hash_type must be one of {', '.join(_HASH_TYPES)}, not {name!r}")
    key = key_bytes(hash_key)
    empty = hmac.new(key, digestmod=name) if key else hashlib.new(name)

    def digest(value: str, kind: str) -> str:
        state = empty.copy()
        state.update(value.encode(errors="surrogatepass"))
        return state.hexdigest()

    return digest
