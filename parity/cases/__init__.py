"""The cases: at least one for each of our filters and modifiers that NeMo has too."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nemo_sklearn import functional
from nemo_sklearn.plan.classes import CLASS_NAMES, class_named
from nemo_sklearn.text.operators import Operator, default_name
from parity.cases import code, heuristics, learned, modifiers, tokens
from parity.cases.case import Case
from parity.cases.default import default_case
from parity.outcomes import CannotCompare

__all__ = ["CASES", "LISTED", "ON_REQUEST", "UNCERTIFIED", "Case", "default_case", "select"]

_WRITTEN = [*heuristics.CASES, *learned.CASES, *tokens.CASES, *code.CASES, *modifiers.CASES]
_AGAINST_LIBRARIES = [replace(case, library=case.needs[0]) for case in learned.AGAINST_LIBRARIES]
_CLASSES = [class_named(name) for name in CLASS_NAMES]


def cases_of(classes: Iterable[type[Operator]]) -> list[Case]:
    """The cases of those `classes` that NeMo has, with a default case for any that has none."""
    shared = {kind.__name__: kind for kind in classes if kind.nemo_path}
    cases = [case for case in _WRITTEN if case.kind in shared]
    for kind in sorted(shared.keys() - {case.kind for case in cases}):
        name = _name_of(shared[kind])
        cases.append(default_case(name, kind, name if hasattr(functional, name) else None))
    return cases


def _name_of(kind: type[Operator]) -> str:
    declared = vars(kind).get("name")
    return declared if isinstance(declared, str) else default_name(object.__new__(kind))


LISTED = [kind.__name__ for kind in _CLASSES]
CASES = [*cases_of(_CLASSES), *_AGAINST_LIBRARIES]
ON_REQUEST = tokens.ON_REQUEST
"""Cases that download a model, and run only when their `part` is named."""
UNCERTIFIED = {
    kind.__name__: _name_of(kind)
    for kind in _CLASSES
    if all(case.kind != kind.__name__ for case in CASES)
}
"""The listed classes that have nothing to be compared with, each with its name as a step."""


def select(names: Sequence[str]) -> list[Case]:
    """The cases with these names, or those of these classes, functions or languages."""
    chosen: dict[str, Case] = {}
    for name in names:
        found = [case for case in CASES if name in _names(case)] or _other_ngrams(name)
        found += [case for case in ON_REQUEST if case.part == name]
        if not found:
            raise CannotCompare(_unknown(name))
        chosen |= {case.label: case for case in found}
    return list(chosen.values())


def _names(case: Case) -> set[str]:
    return {case.name, case.kind, case.function or case.name, case.part or case.name}


def _other_ngrams(name: str) -> list[Case]:
    if not (match := re.fullmatch(r"repeating_(top|duplicate)_([1-9]\d?)grams", name)):
        return []
    make = heuristics.top_ngrams if match[1] == "top" else heuristics.duplicate_ngrams
    return [make(int(match[2]))]


def _unknown(name: str) -> str:
    for kind, own in {"LanguageFilter": "language", **UNCERTIFIED}.items():
        if name in (kind, own):
            return f"{kind} cannot be certified, because NeMo has no such class"
    known = sorted({case.name for case in CASES})
    close = difflib.get_close_matches(name, known, 1)
    hint = f"Did you mean {close[0]}?" if close else f"The names are: {', '.join(known)}."
    return f"no filter or modifier is named {name!r}. {hint}"
