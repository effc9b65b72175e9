"""Keeps personal data out of the rejects and the messages of a recipe that removes it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Final

from nemo_sklearn._native import Texts
from nemo_sklearn.modifiers import PiiModifier
from nemo_sklearn.plan.batch import Column, Fields, Mask, strings
from nemo_sklearn.plan.layout import Place
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step, resolve_steps

# How libraries quote a value in an error, and a number too long to be a line's.
_QUOTED: Final = re.compile(r"(?<!\w)'.*'|(?<!line )(?<!row )\b\d{9,}\b", re.DOTALL)
_FIELD: Final = re.compile(r'"((?:[^"\\]|\\.)*)"')


def hide_values(message: str) -> str:
    """The message without values quoted from the data, or field names that may be data."""
    message = _FIELD.sub(lambda key: key[0] if key[1].isidentifier() else "[hidden]", message)
    return _QUOTED.sub("[hidden]", message)


class Cleaner:
    """Applies every `PiiModifier` of a plan to rejected records, whichever steps they reached."""

    def __init__(self, plan: Plan) -> None:
        modifiers = [place for place in plan.places if not place.step.is_filter]
        self._passes: list[tuple[set[str], Plan, list[Any]]] = []
        seen = set()
        for position, place in enumerate(modifiers):
            operator = place.step.operator
            if isinstance(operator, PiiModifier) and (id(operator), place.step.field) not in seen:
                seen.add((id(operator), place.step.field))
                fields = _related(place.step.field, modifiers)
                earlier = [p.step for p in modifiers[:position] if p.step.field in fields]
                repairs = [s.operator for s in earlier if not isinstance(s.operator, PiiModifier)]
                alone = plan.with_steps(resolve_steps([Step(operator)]))
                self._passes.append((fields, alone, repairs))

    def __bool__(self) -> bool:
        """Whether the plan removes personal data."""
        return bool(self._passes)

    def clean(
        self, records: Fields, added: Mapping[str, Column], rejected: Mask
    ) -> tuple[dict[str, Texts], dict[str, Column]]:
        """The records' own fields, and the added ones, as the `rejected` rows are to have them."""
        cleaned: dict[str, Texts] = {}
        for fields, plan, repairs in self._passes:
            for field in sorted(fields):
                if (texts := cleaned.get(field)) is None:
                    texts = Texts(added[field].tolist()) if field in added else records.texts(field)
                cleaned[field] = _cleaned(texts.only(rejected), plan, repairs)
        own = {field: texts for field, texts in cleaned.items() if field not in added}
        return own, {field: strings(texts) for field, texts in cleaned.items() if field in added}


def _related(field: str, modifiers: Sequence[Place]) -> set[str]:
    """`field`, and the fields that modifiers have made it from or made from it."""
    fields = {field}
    for _ in modifiers:
        for step in (place.step for place in modifiers):
            if step.output_field and fields & {step.field, step.output_field}:
                fields |= {step.field, step.output_field}
    return fields


def _cleaned(texts: Texts, plan: Plan, repairs: Sequence[Any]) -> Texts:
    """The texts as they were read, less their personal data.

    Some data is found only after the modifiers that come first, such as an address with a
    full-width ``@``. A text with such data is given in its modified form.
    """
    texts = plan.select(texts).texts
    if not repairs:
        return texts
    repaired = Texts([text and _repaired(text, repairs) for text in texts.to_list()])
    pairs = zip(repaired.to_list(), plan.select(repaired).texts.to_list(), strict=True)
    return texts.replace([None if after == before else after for before, after in pairs])


def _repaired(text: str, modifiers: Sequence[Any]) -> str | None:
    """The text after the modifiers, or `None` if they leave it as it is."""
    changed = text
    for modifier in modifiers:
        with suppress(Exception):  # it may count on the filter that rejected this text
            changed = str(modifier.modify_document(changed))
    return None if changed == text else changed
