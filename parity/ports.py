"""`assert_same`: compare two filters or two modifiers in the running process."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from parity.cases import CASES, default_case
from parity.compare import brief
from parity.examination import Effort
from parity.outcomes import Raised, Subject, attempt, loaded, plain, same
from parity.reference.child import answers_of
from parity.reference.constants import Constants, constants, package_of
from parity.shrink import shrink_text
from parity.trials import Trials

_DOCUMENTS_AT_ONCE = 200
_CONTINUOUS = 20
"""With more distinct fractional scores than this, any score between them is taken as possible."""


def assert_same(reference: Any, candidate: Any, texts: Iterable[str] = ()) -> None:
    """Assert that two filters, or two modifiers, give the same results.

    They are compared on `texts`, and then on the documents that a certification generates, which
    are the same on every run. Floats are compared by their bits, and errors by their type.

    Parameters
    ----------
    reference, candidate : filter or modifier
        Objects with ``score_document`` and ``keep_document``, or with ``modify_document``.
    texts : iterable of str
        Your own documents.

    Raises
    ------
    AssertionError
        If they differ. The message shows the document, shrunk to what causes the difference.
    TypeError
        If they are not two filters or two modifiers.
    """
    __tracebackhide__ = True  # pytest then points at the caller
    _require_pair(reference, candidate)
    texts = _documents(texts)
    pair = _Pair(loaded(reference), loaded(candidate))
    found = _constants(reference, candidate)
    for batch in _batches(pair, texts, found):
        if differing := [text for text, how in zip(batch, pair.on(batch), strict=True) if how]:
            shortest = min(differing, key=len)
            text = shrink_text(shortest, lambda text: bool(pair.on([text])[0]))
            how = pair.on([text])[0] or "the difference depends on earlier calls"
            raise AssertionError(f"{pair} differ on {_shown(text)}\n{how}")
    if not pair.answered:
        error = answers_of(reference, ["a"]).values[0]
        raise AssertionError(f"{pair} both raise an error on every document: {error}")
    for score in _scores_near_thresholds(pair.scores, found):
        keeps = (_decision(attempt(side.keep_document, score)) for side in (reference, candidate))
        if how := _difference("keep_document", *keeps):
            raise AssertionError(f"{pair} differ on a document whose score is {score!r}\n{how}")


class _Pair:
    def __init__(self, reference: Any, candidate: Any) -> None:
        self.sides = reference, candidate
        self.method = _method(reference)
        self.answered = False
        self.scores: set[float] = set()
        """The finite numeric scores that the reference has given."""

    def __str__(self) -> str:
        return " and ".join(type(side).__name__ for side in self.sides)

    def on(self, texts: Sequence[str]) -> list[str]:
        """How the two differ on each document: an empty string where they agree."""
        theirs, ours = (answers_of(side, texts) for side in self.sides)
        found = []
        for row, value in enumerate(map(plain, theirs.values)):
            how = _difference(self.method, value, plain(ours.values[row]))
            if theirs.keeps and not how:
                keeps = _decision(theirs.keeps[row]), _decision(ours.keeps[row])
                how = _difference("keep_document", *keeps)
            found.append(how)
            self.answered |= not isinstance(value, Raised)
            if type(value) in (int, float) and abs(value) < 2**53:
                self.scores.add(value)
        return found


def _require_pair(reference: Any, candidate: Any) -> None:
    for side in (reference, candidate):
        if isinstance(side, type):
            raise TypeError(f"expected an object, not a class: write {side.__name__}()")
    if _method(reference) != _method(candidate):
        raise TypeError("expected two filters or two modifiers, not one of each")


def _method(operator: Any) -> str:
    if hasattr(operator, "modify_document"):
        return "modify_document"
    if hasattr(operator, "score_document") and hasattr(operator, "keep_document"):
        return "score_document"
    raise TypeError(
        "expected a filter, with score_document and keep_document, or a modifier, with "
        f"modify_document, not {brief(operator)}"
    )


def _documents(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("texts must be a list of documents, not one string: write [text]")
    documents = list(texts)
    for row, text in enumerate(documents):
        if not isinstance(text, str):
            raise TypeError(f"texts[{row}] is {brief(text)}, not a string")
    return documents


def _constants(*operators: Any) -> Constants:
    """The strings, numbers and patterns in the operators' code and attributes."""
    kinds = [type(operator) for operator in operators]
    packages = {package_of(base.__module__) for kind in kinds for base in kind.__mro__}
    # Our own classes keep their rules in native code, and name most of this package.
    packages -= {*sys.stdlib_module_names, "nemo_sklearn"}
    values = [value for each in operators for value in getattr(each, "__dict__", {}).values()]
    return constants([*kinds, *values], packages)


def _batches(pair: _Pair, texts: Sequence[str], found: Constants) -> Iterator[Sequence[str]]:
    names = [base.__name__ for side in pair.sides for base in type(side).__mro__]
    known = (case for name in names for case in CASES if case.kind == name)
    case = replace(next(known, default_case("port", names[0])), drawn={})
    trials = Trials(case, [Subject(case.kind)], found, Effort.examples, Random(Effort.seed), [])
    generated = (trial.texts for _, each in trials.generated() for trial in each)
    for source in ([texts], generated):
        for documents in source:
            for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
                yield documents[start : start + _DOCUMENTS_AT_ONCE]


def _scores_near_thresholds(scores: set[float], found: Constants) -> list[float]:
    """Scores that no generated document may have hit, at and beside each number in the code."""
    near: list[float] = []
    if len(scores) > _CONTINUOUS:
        for number in found.numbers:
            if all(score == int(score) for score in scores):
                near += map(type(min(scores)), range(int(number) - 1, int(number) + 2))
            else:
                near += (math.nextafter(number, to) for to in (-math.inf, number, math.inf))
    low, high = min(scores, default=0), max(scores, default=0)
    return [score for score in near if low <= score <= high]


def _decision(keep: Any) -> Any:
    return keep if isinstance(keep, Raised) else attempt(bool, keep)


def _difference(method: str, theirs: Any, ours: Any) -> str:
    if attempt(same, theirs, ours) is True:
        return ""
    return f"  reference.{method}: {brief(theirs)}\n  candidate.{method}: {brief(ours)}"


def _shown(text: str) -> str:
    return brief(text) + (f" ({len(text):,} characters)" if len(text) > 150 else "")
