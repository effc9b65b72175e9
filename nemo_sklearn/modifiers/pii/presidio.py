"""Presidio's recognisers, operators and results, for the methods of NeMo's class that use them."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from nemo_sklearn.errors import import_extra
from nemo_sklearn.modifiers.pii.actions import Action
from nemo_sklearn.modifiers.pii.spans import Span

if TYPE_CHECKING:
    from presidio_analyzer import EntityRecognizer, RecognizerResult
    from presidio_anonymizer.entities import OperatorConfig

Finder = Callable[[str], Iterable[Span]]


def results(spans: Iterable[Span]) -> "list[RecognizerResult]":
    """Spans as Presidio's objects."""
    result = import_extra("presidio_analyzer", "pii").RecognizerResult
    return [result(kind, start, end, score) for start, end, kind, score in spans]


def finder(recognizer: "EntityRecognizer", kind: str) -> Finder:
    """A finder of what a user's recogniser takes for `kind`."""
    stock = import_extra("presidio_analyzer", "pii").PatternRecognizer
    if type(recognizer).analyze is stock.analyze:
        return _pattern_finder(recognizer, kind)
    return lambda text: [
        (found.start, found.end, kind, found.score)
        for found in recognizer.analyze(text, [kind], cast(Any, None)) or ()
        if found.entity_type == kind
    ]


def _pattern_finder(recognizer: Any, kind: str) -> Finder:
    """Presidio compares each match with every other, and skips a pattern that runs out of time."""
    regex, flags = import_extra("regex", "pii"), recognizer.global_regex_flags or 0
    patterns = [regex.compile(pattern.regex, flags) for pattern in recognizer.patterns]

    def find(text: str) -> Iterator[Span]:
        for match in (match for pattern in patterns for match in pattern.finditer(text)):
            is_valid = match[0] and recognizer.validate_result(match[0]) is not False
            if is_valid and not recognizer.invalidate_result(match[0]):
                yield match.start(), match.end(), kind, 1.0

    return find


def action(config: "OperatorConfig") -> Action:
    """One of Presidio's operators, with its parameters checked."""
    from presidio_anonymizer.entities import InvalidParamError
    from presidio_anonymizer.operators import OperatorsFactory, OperatorType

    factory = OperatorsFactory()  # type: ignore[no-untyped-call]
    operator = factory.create_operator_class(config.operator_name, OperatorType.Anonymize)
    try:
        operator.validate(config.params)
    except InvalidParamError as error:
        raise ValueError(f"the action {config.operator_name!r}: {error}") from None
    return lambda value, kind: operator.operate(value, config.params | {"entity_type": kind})


def operator_config(name: str, options: Mapping[str, Any], ours: Action) -> "OperatorConfig":
    """The operator that does what `ours`, the action `name` with `options`, does."""
    config: type[OperatorConfig] = import_extra("presidio_anonymizer", "pii").OperatorConfig
    if name in ("hash", "lambda"):
        # Presidio's own hash salts each value at random, so equal values would not match.
        return config("custom", {"lambda": lambda value: ours(value, "")})
    defaults = {"chars_to_mask": sys.maxsize, "masking_char": "*", "from_end": False}
    given = {option: value for option, value in options.items() if value is not None}
    given.pop("hash_key", None)
    return config(name, defaults | given if name == "mask" else given)
