"""Give the same documents to NeMo and to us, and list where the outcomes differ."""

import math
import re
import reprlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from parity.interfaces import NOT_REACHED, Interface, interfaces, observe
from parity.outcomes import Raised, Subject, same
from parity.reference import Reference, child

SURROGATE = re.compile("[\ud800-\udfff]")

_PROBABILITY_AND_LANGUAGE = re.compile(r"\[(\d\.?\d*(?:e-\d+)?), ")

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 200
brief = _BRIEF.repr


@dataclass(frozen=True)
class Trial:
    subject: Subject
    texts: Sequence[str]
    through: Collection[str] | None = None
    """The names of the interfaces to use, or `None` for all."""


@dataclass(frozen=True)
class Difference:
    trial: Trial
    row: int
    way: Interface
    theirs: Any
    ours: Any

    @property
    def text(self) -> str:
        return self.trial.texts[self.row]

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.trial.subject.params)


@dataclass
class Comparison:
    """The result of one trial."""

    trial: Trial
    values: list[Any]
    """NeMo's scores, or changed texts."""
    compared: int = 0
    differences: list[Difference] = field(default_factory=list)


@dataclass(frozen=True)
class Comparer:
    """Compares one class, and the function that goes with it, with one NeMo process."""

    reference: Reference
    function: str | None
    seeded: bool
    explanation: Callable[[Difference], object] = lambda _: None
    """Gives the known divergence behind a difference, if there is one."""

    def run(self, trials: Sequence[Trial]) -> list[Comparison]:
        answers = self.reference.call(child.answer, [(t.subject, t.texts) for t in trials])
        seed = self.reference.seed if self.seeded else None
        here, beside = [], []
        for trial, answer in zip(trials, answers, strict=True):
            ways = interfaces(trial.subject, self.function, seed)
            ways = [way for way in ways if trial.through is None or way.name in trial.through]
            alone = [
                row
                for row, (text, value) in enumerate(zip(trial.texts, answer.values, strict=True))
                if isinstance(value, Raised) or SURROGATE.search(text)
            ]
            here.append((trial.subject, [w for w in ways if not w.beside], trial.texts, alone))
            beside.append((trial.subject, [w for w in ways if w.beside], trial.texts, alone))
        observed_beside = self.reference.start(observe_each, beside) if self.seeded else None
        sides = [(here, observe_each(here))]
        if observed_beside:
            sides.append((beside, observed_beside()))
        results = [Comparison(t, answer.values) for t, answer in zip(trials, answers, strict=True)]
        for requests, observed in sides:
            for result, answer, request, rows in zip(
                results, answers, requests, observed, strict=True
            ):
                for way, ours in zip(request[1], rows, strict=True):
                    _compare(result, way, _expected(way, answer), ours)
        return results

    def agrees_on(self, difference: Difference, text: str) -> bool:
        """Whether the two sides agree on another text, known divergences aside."""
        trial = replace(difference.trial, texts=[text], through=[difference.way.name])
        return all(map(self.explanation, self.run([trial])[0].differences))

    def ours(self, difference: Difference, text: str, **params: Any) -> Any:
        """Our outcome on `text`, given `params` as well, all else being as in `difference`."""
        subject = difference.trial.subject.changed(**params)
        ways = interfaces(subject, self.function, None)
        way = next(way for way in ways if way.name == difference.way.name)
        return observe(subject, [way], [text], [])[0][0]


def observe_each(requests: Sequence[tuple[Any, ...]]) -> list[list[list[Any]]]:
    return [observe(*request) for request in requests]


def as_number(score: Any) -> Any:
    """One of NeMo's scores as a float array would hold it. Any other value is unchanged."""
    if isinstance(score, str) and (pair := _PROBABILITY_AND_LANGUAGE.match(score)):
        return float(pair[1])
    if score is None:
        return math.nan
    return float(score) if isinstance(score, int) else score


def _expected(way: Interface, answer: child.Answers) -> list[Any]:
    if way.gives == "number":
        return list(map(as_number, answer.values))
    return answer.values if way.gives == "value" else answer.keeps


def _compare(result: Comparison, way: Interface, theirs: list[Any], ours: list[Any]) -> None:
    result.compared += len(ours) - ours.count(NOT_REACHED)
    result.differences += [
        Difference(result.trial, row, way, theirs[row], ours[row])
        for row, agree in enumerate(map(same, theirs, ours))
        if not agree and ours[row] is not NOT_REACHED
    ]
