"""Finding personal data, and writing the text without it."""

import os
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, Final

from presidio_analyzer import EntityRecognizer, RecognizerResult
from presidio_anonymizer.entities import OperatorConfig

from nemo_sklearn.modifiers.pii import actions, patterns
from nemo_sklearn.modifiers.pii.language_model import KIND_OF_LABEL, LanguageModel
from nemo_sklearn.text.operators import each_row

# What is searched has one character for each of the text's, so positions carry over.
_PLAIN: Final = {
    **dict.fromkeys(range(0xD800, 0xE000), 0xFFFD),  # spaCy refuses a lone surrogate
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000], ord(" ")),
    **dict.fromkeys([0x2010, 0x2011, 0x2012, 0x2013, 0x2212], ord("-")),
    **{full_width: full_width - 0xFEE0 for full_width in range(0xFF01, 0xFF5F)},
}


class PiiDeidentifier:
    """What `PiiModifier.load_deidentifier` gives, with the methods of NeMo's class."""

    def __init__(
        self,
        language: str,
        supported_entities: Sequence[str] | None,
        anonymize_action: str,
        device: str,
        model: str | os.PathLike[str],
        **options: Any,
    ) -> None:
        if device not in ("gpu", "cpu"):
            raise ValueError(f'device must be "gpu" or "cpu", not {device!r}')
        known = patterns.finders()
        kinds = _checked(supported_entities, known)
        self._finders = {kind: list(known[kind]) for kind in kinds}
        self._operators: dict[str, OperatorConfig] = {}
        self._actions: dict[str, Callable[[str, str], str]] = {}
        self.add_custom_operator("DEFAULT", actions.operator_config(anonymize_action, options))
        learnt = set(kinds).intersection(KIND_OF_LABEL.values())
        self._model = LanguageModel(model, language, learnt, device) if learnt else None

    def list_supported_entities(self) -> list[str]:
        """The kinds that are looked for."""
        return list(self._finders)

    def list_operators(self) -> dict[str, OperatorConfig]:
        """The operator for each kind that has its own, and under ``DEFAULT`` for the rest."""
        return dict(self._operators)

    def add_custom_recognizer(self, recognizer: EntityRecognizer) -> None:
        """Look for what one of Presidio's recognisers finds, too. It gets no NLP artifacts."""
        for kind in recognizer.get_supported_entities():
            self._finders.setdefault(kind, []).append(patterns.adapt(recognizer, kind))

    def add_custom_operator(self, entity: str, operator: OperatorConfig) -> None:
        """Treat one kind with one of Presidio's operators."""
        self._actions[entity] = actions.bind(operator)
        self._operators[entity] = operator

    def analyze_text(
        self, text: str, entities: Sequence[str] | None = None
    ) -> list[RecognizerResult]:
        """Where the personal data is, in order. Finds that overlap are joined."""
        return self.analyze_text_batch([text], entities)[0]

    def analyze_text_batch(
        self, texts: Iterable[str], entities: Sequence[str] | None = None, *, batch_size: int = 32
    ) -> list[list[RecognizerResult]]:
        """`analyze_text` for each text."""
        kinds = _checked(entities, self._finders)
        finders = [finder for kind in kinds for finder in self._finders[kind]]
        plain = [text.translate(_PLAIN) for text in texts]
        with _without_quoting():
            learnt = self._model.find(plain, batch_size) if self._model else [[]] * len(plain)

        def analyze(row: int) -> list[RecognizerResult]:
            with _without_quoting():
                found = chain(learnt[row], *(find(plain[row]) for find in finders))
                return _joined(each for each in found if each.entity_type in kinds)

        return [found or [] for found in each_row(analyze, range(len(plain)))]

    def deidentify_text(self, text: str) -> str:
        """The text, cleaned."""
        return self.deidentify_text_batch([text])[0]

    def deidentify_text_batch(self, texts: Sequence[str], batch_size: int = 32) -> list[str]:
        """Each text, cleaned."""
        pairs = zip(texts, self.analyze_text_batch(texts, batch_size=batch_size), strict=True)
        return [text or "" for text in each_row(lambda pair: self._rewrite(*pair), pairs)]

    def _rewrite(self, text: str, found: list[RecognizerResult]) -> str:
        pieces: list[str] = []
        done = 0
        with _without_quoting():
            for each in found:
                act = self._actions.get(each.entity_type, self._actions["DEFAULT"])
                pieces += (
                    text[done : each.start],
                    act(text[each.start : each.end], each.entity_type),
                )
                done = each.end
        return "".join([*pieces, text[done:]])


def _checked(kinds: Sequence[str] | None, known: Iterable[str]) -> list[str]:
    if isinstance(kinds, str):
        raise ValueError(f"expected a list of kinds, such as [{kinds!r}]")
    if unknown := [kind for kind in kinds or () if kind not in known]:
        raise ValueError(f"unknown kind {unknown[0]!r}; the kinds are {', '.join(known)}")
    return list(kinds or known)


def _joined(found: Iterable[RecognizerResult]) -> list[RecognizerResult]:
    """One span for each run of overlapping ones, of the kind that scores highest."""
    spans: list[RecognizerResult] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not spans or each.start >= spans[-1].end:
            spans.append(each)
            continue
        last = spans[-1]
        last.end = max(last.end, each.end)
        if each.score > last.score:
            last.entity_type, last.score = each.entity_type, each.score
    return spans


@contextmanager
def _without_quoting() -> Iterator[None]:
    """Keep the message of a library's or a user's error, which may quote the text, out of logs."""
    try:
        yield
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise RuntimeError(
            f"PiiModifier met a {type(error).__name__} at {frame.filename}:{frame.lineno}. "
            "Its message is withheld, since it may quote personal data."
        ) from None
