"""NeMo's actions, as Presidio's operators."""

import hashlib
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from presidio_anonymizer.entities import InvalidParamError, OperatorConfig
from presidio_anonymizer.operators import OperatorsFactory, OperatorType

_HASH_TYPES = ("sha256", "sha512", "md5")


def operator_config(action: str, options: Mapping[str, Any]) -> OperatorConfig:
    """The operator that does `action`."""
    given = {name: value for name, value in options.items() if value is not None}
    match action:
        case "redact" | "replace":
            return OperatorConfig(action, given)
        case "mask":
            # NeMo's default of 100 characters leaves the end of a long address or URL.
            defaults = {"chars_to_mask": sys.maxsize, "masking_char": "*", "from_end": False}
            count = given.get("chars_to_mask", 1)
            if not isinstance(count, int) or count < 1:
                raise ValueError(f"chars_to_mask must be at least 1, not {count!r}")
            return OperatorConfig("mask", defaults | given)
        case "hash":
            # Presidio's own now salts each value at random, so equal values no longer match.
            if (name := given.get("hash_type", "sha256")) not in _HASH_TYPES:
                raise ValueError(f"hash_type must be one of {', '.join(_HASH_TYPES)}, not {name!r}")
            return OperatorConfig("custom", {"lambda": partial(_digest, name)})
        case "lambda":
            if not callable(given.get("lambda")):
                raise ValueError('the action "lambda" needs a function: **{"lambda": function}')
            return OperatorConfig("custom", given)
    raise ValueError(
        f"anonymize_action must be one of redact, replace, mask, hash, lambda, not {action!r}"
    )


def bind(config: OperatorConfig) -> Callable[[str, str], str]:
    """`config`, checked, as a function from a value and its kind to what stands in for it."""
    factory = OperatorsFactory()  # type: ignore[no-untyped-call]
    operator = factory.create_operator_class(config.operator_name, OperatorType.Anonymize)
    try:
        operator.validate(config.params)
    except InvalidParamError as error:
        raise ValueError(f"the action {config.operator_name!r}: {error}") from None
    return lambda value, kind: operator.operate(value, config.params | {"entity_type": kind})


def _digest(name: str, value: str) -> str:
    return hashlib.new(name, value.encode(errors="surrogatepass")).hexdigest()
