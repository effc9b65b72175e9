"""Finding personal data, and writing the text without it."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Final

from nemo_sklearn._native import Texts, pii
from nemo_sklearn.errors import at_row, import_extra
from nemo_sklearn.modifiers.pii import presidio
from nemo_sklearn.modifiers.pii.actions import action_named
from nemo_sklearn.modifiers.pii.spans import Span, joined

if TYPE_CHECKING:
    from presidio_analyzer import EntityRecognizer, RecognizerResult
    from presidio_anonymizer.entities import OperatorConfig

    from nemo_sklearn.modifiers.pii.language_model import LanguageModel

MODEL_KINDS: Final = frozenset({"DATE_TIME", "LOCATION", "PERSON"})
"""The kinds that need a spaCy model."""
_KINDS: Final = sorted(MODEL_KINDS.union(pii.KINDS))

# What the model and a user's recognisers read. Each character stays one, so positions carry over.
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
        kinds = _checked(supported_entities, _KINDS)
        self._built_in = frozenset(kinds)
        self._custom_finders: dict[str, list[presidio.Finder]] = {kind: [] for kind in kinds}
        self._default = anonymize_action, options, action_named(anonymize_action, options)
        self._actions = {"DEFAULT": self._default[-1]}
        self._custom_operators: dict[str, OperatorConfig] = {}
        self._model: LanguageModel | None = None
        if model_kinds := MODEL_KINDS.intersection(kinds):
            import_extra("spacy", "pii")
            from nemo_sklearn.modifiers.pii import language_model

            self._model = language_model.LanguageModel(model, language, model_kinds, device)

    def list_supported_entities(self) -> list[str]:
        """The kinds that are looked for."""
        return list(self._custom_finders)

    def list_operators(self) -> "dict[str, OperatorConfig]":
        """The operator for each kind that has its own, and under ``DEFAULT`` for the rest."""
        return {"DEFAULT": presidio.operator_config(*self._default)} | self._custom_operators

    def add_custom_recognizer(self, recognizer: "EntityRecognizer") -> None:
        """Look for what one of Presidio's recognisers finds, too. It gets no NLP artifacts."""
        for kind in recognizer.get_supported_entities():
            self._custom_finders.setdefault(kind, []).append(presidio.finder(recognizer, kind))

    def add_custom_operator(self, entity: str, operator: "OperatorConfig") -> None:
        """Treat one kind with one of Presidio's operators."""
        self._actions[entity] = presidio.action(operator)
        self._custom_operators[entity] = operator

    def analyze_text(
        self, text: str, entities: Sequence[str] | None = None
    ) -> "list[RecognizerResult]":
        """Where the personal data is, in order. Values that overlap are joined."""
        return self.analyze_text_batch([text], entities)[0]

    def analyze_text_batch(
        self, texts: Iterable[str], entities: Sequence[str] | None = None, *, batch_size: int = 32
    ) -> "list[list[RecognizerResult]]":
        """`analyze_text` for each text."""
        batch = Texts(list(texts))
        found = self._find(batch, _checked(entities, self._custom_finders), batch_size, None)
        return [presidio.results(joined(found.get(row, ()))) for row in range(len(batch))]

    def deidentify_text(self, text: str) -> str:
        """The text, cleaned."""
        return self.deidentify_text_batch([text])[0]

    def deidentify_text_batch(self, texts: Iterable[str], batch_size: int = 32) -> list[str]:
        """Each text, cleaned."""
        return [text or "" for text in self.clean(Texts(list(texts)), batch_size, None).to_list()]

    def clean(self, texts: Texts, batch_size: int, threads: int | None) -> Texts:
        """A batch, cleaned. Nulls pass through."""
        cleaned: list[str | None] = [None] * len(texts)
        for row, spans in self._find(texts, self._custom_finders, batch_size, threads).items():
            text = texts[row] or ""
            try:
                new = self._rewrite(text, joined(spans))
            except Exception as error:
                raise _withheld(error, row) from None
            cleaned[row] = None if new == text else new
        return texts.replace(cleaned)

    def _find(
        self, texts: Texts, kinds: Iterable[str], batch_size: int, threads: int | None
    ) -> dict[int, list[Span]]:
        """The spans of each row that has any. They may overlap."""
        built_in = self._built_in.intersection(kinds)
        found = dict(pii.find(texts, list(built_in.intersection(pii.KINDS)), threads))
        finders = [finder for kind in kinds for finder in self._custom_finders[kind]]
        model = self._model if built_in & MODEL_KINDS else None
        if not model and not finders:
            return found
        plain = [(text or "").translate(_PLAIN) for text in texts.to_list()]
        try:
            labelled = model.find(plain, batch_size) if model else [[]] * len(plain)
        except Exception as error:
            raise _withheld(error) from None
        for row, text in enumerate(plain):
            spans = [span for span in labelled[row] if span[2] in built_in]
            try:
                spans += (span for find in finders for span in find(text))
            except Exception as error:
                raise _withheld(error, row) from None
            if spans:
                found.setdefault(row, []).extend(spans)
        return found

    def _rewrite(self, text: str, spans: list[Span]) -> str:
        actions, default = self._actions, self._actions["DEFAULT"]
        pieces: list[str] = []
        done = 0
        for start, end, kind, _ in spans:
            pieces += text[done:start], actions.get(kind, default)(text[start:end], kind)
            done = end
        pieces.append(text[done:])
        return "".join(pieces)


def _checked(kinds: Sequence[str] | None, known: Iterable[str]) -> list[str]:
    if isinstance(kinds, str):
        raise ValueError(f"expected a list of kinds, such as [{kinds!r}]")
    if unknown := [kind for kind in kinds or () if kind not in known]:
        raise ValueError(f"unknown kind {unknown[0]!r}; the kinds are {', '.join(known)}")
    return list(kinds or known)


def _withheld(error: Exception, row: int | None = None) -> RuntimeError:
    """An error to raise in place of a library's or a user's, whose message may quote the text."""
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    safe = RuntimeError(
        f"PiiModifier met a {type(error).__name__} at {frame.filename}:{frame.lineno}. "
        "Its message is withheld, since it may quote personal data."
    )
    if row is not None:
        at_row(safe, row)
    return safe
