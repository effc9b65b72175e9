"""The cases: at least one for each listed filter and modifier."""

import difflib
import re
from collections.abc import Sequence

from nemo_sklearn.filters import FILTERS
from nemo_sklearn.modifiers import MODIFIERS
from parity.cases import code, heuristics, learned, modifiers, tokens
from parity.cases.case import Case
from parity.outcomes import CannotCompare

__all__ = ["CASES", "LISTED", "UNCERTIFIED", "Case", "select"]

LISTED = [kind.__name__ for kind in (*FILTERS, *MODIFIERS)]

CASES = [
    case
    for case in (*heuristics.CASES, *learned.CASES, *tokens.CASES, *code.CASES, *modifiers.CASES)
    if case.kind in LISTED
]

UNCERTIFIED = {
    "LanguageFilter": "NeMo has no such class.",
    "PiiModifier": "Only NeMo 0.9 has it, and that one never looks for URLs, passports or driving "
    "licences, which it lists. Ours finds them, so it is measured and not certified.",
}
"""Our classes that have no twin in NeMo 1.4.0 to be compared with."""


def select(names: Sequence[str]) -> list[Case]:
    """The cases with these names, or those of these classes, functions or languages."""
    chosen: dict[str, Case] = {}
    for name in names:
        found = [case for case in CASES if name in _names(case)] or _other_ngrams(name)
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
    for kind, reason in UNCERTIFIED.items():
        if name.replace("_", "").lower() in (kind.lower(), kind.lower().removesuffix("filter")):
            return f"{kind} cannot be certified. {reason}"
    known = sorted({case.name for case in CASES})
    close = difflib.get_close_matches(name, known, 1)
    hint = f"Did you mean {close[0]}?" if close else f"The names are: {', '.join(known)}."
    return f"no filter or modifier is named {name!r}. {hint}"
