"""The trials of one case, cheapest first."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from typing import Self

from hypothesis import strategies as st

from parity import documents, strategies
from parity.cases import Case
from parity.compare import Comparison, Trial, as_number
from parity.interfaces import is_filter
from parity.outcomes import Subject
from parity.reference.constants import Constants

SHORT = 8
"""Lengths up to this are reached by short sequences of pieces."""

_DECISIONS = ("keep_document", "keep mask", "default mask", "cascade")
_ONE_AND_MANY = ("score_document", "modify_document", "estimator")
# A plan of 29 filters has nothing more to show on a sweep, and would take most of its time.
_UNFUSED = (*_ONE_AND_MANY, "string", "list", "Arrow", "keep mask")
# Under a further hash seed: one of each way to settle a tie.
_SEEDED = ("list", "estimator", "default mask")
_CHUNK = 2_000_000
_SAMPLE = 200_000
_LONGEST = 3_000_000


@dataclass(frozen=True)
class Trials:
    case: Case
    subjects: Sequence[Subject]
    """The case's settings. The first meets every kind of document."""
    constants: Constants
    examples: int
    random: Random
    thresholds: Sequence[str]
    """The parameters that bound the score."""

    @classmethod
    def of(
        cls,
        case: Case,
        parameters: Mapping[str, str],
        constants: Constants,
        examples: int,
        seed: int | str,
        scratch: Path,
    ) -> Self:
        """The trials for a NeMo whose class has these `parameters` and `constants`."""
        settings = case.settings
        settings = settings(Path(mkdtemp(dir=scratch))) if callable(settings) else settings
        required = {name for name, default in parameters.items() if default == "required"}
        subjects = [
            Subject(case.kind, p) for p in settings if required <= set(p) <= set(parameters)
        ]
        bounds = [name for name in parameters if name.startswith(("min_", "max_"))]
        thresholds = (case.thresholds or bounds) if is_filter(case.kind) else []
        return cls(case, subjects, constants, examples, Random(f"{seed} {case.label}"), thresholds)

    def generated(self) -> Iterator[tuple[str, list[Trial]]]:
        """Each kind of generated document, and its trials."""
        case, random, first = self.case, self.random, self.subjects[0]
        thrift = 10 if case.slow else 1
        own = [*case.atoms, *case.pieces]
        # A table of the NeMo under test may hold an entry of which ours know nothing.
        pieces = list(dict.fromkeys([*own, *filter(None, self.constants.strings)]))
        texts = documents.combinations(case.atoms, 3000 // thrift) + documents.framed(pieces)
        special = case.documents(random) if case.documents else []
        yield "pieces", [Trial(first, texts)]

        short = ["", " ", *pieces, *texts[: 400 // thrift], *(t for t in special if len(t) < 2000)]
        yield "parameters", [Trial(subject, short) for subject in self.subjects[1:]]
        yield "special documents", [Trial(first, special)]

        matches = [
            match
            for pattern in self.constants.patterns
            for match in strategies.matches(pattern, 25, random.getrandbits(32))
        ]
        texts = [text for match in matches for text in (match, f"a {match}porn b\nc")]
        texts += documents.across_vectors(own)[::thrift]
        texts += [documents.jumble(pieces, random) for _ in range(10 * self.examples // thrift)]
        for _ in range(self.examples // thrift):
            texts.append(documents.prose(own, random.choice((20, 60, 150, 600)), random))
        yield "random documents", [Trial(first, texts), *self._spread(self.subjects[1:], texts)]

        count = math.ceil(self.examples / (3 if case.slow else 1))
        texts = strategies.draw(strategies.texts(pieces), count, random.getrandbits(32))
        drawn = []
        if case.drawn:
            params = st.fixed_dictionaries(dict(case.drawn))
            drawn = strategies.draw(params, math.ceil(count / 3), random.getrandbits(32))
        subjects = [first.changed(**params) for params in drawn]
        yield "Hypothesis", [Trial(first, texts), *self._spread(subjects, texts + short)]

        # A number in NeMo's code may be the length at which a rule changes.
        sizes = {1100, 5000} if case.slow else {1100, 5000, 20_000}
        sizes |= {n for n in self.constants.numbers if SHORT < n <= _LONGEST}
        texts = [text for size in sorted(sizes) for text in documents.long(own, size, random)]
        texts.append(documents.prose((), 200_000 // thrift, random) + "\n\n".join(own))
        yield "long documents", [Trial(first, texts, _ONE_AND_MANY if case.slow else None)]
        page = documents.prose((), max(sizes) // 4, random) + " ".join(own)
        yield "long documents", [Trial(each, [page], _ONE_AND_MANY) for each in self.subjects[1:]]

        for sweep in case.sweeps:
            through = _ONE_AND_MANY if case.slow else _UNFUSED
            yield "Unicode sweep", [Trial(first, sweep.documents(), through)]

    def for_another_seed(self) -> Iterator[tuple[str, list[Trial]]]:
        """The documents whose scores the hash seed decides."""
        case, random = self.case, self.random
        texts = case.documents(random) if case.documents else []
        for _ in range(self.examples // (10 if case.slow else 1) + 1):
            texts.append(documents.jumble([*case.atoms, *case.pieces], random))
            texts.append(documents.prose(case.pieces, random.choice((20, 60, 150, 600)), random))
        yield "ties", [Trial(self.subjects[0], texts)]

    def of_corpus(
        self, corpus: Sequence[str], whole: bool, first: bool
    ) -> Iterator[tuple[str, list[Trial]]]:
        """The corpus in chunks. A slow case reads a sample of it, unless told otherwise."""
        case = self.case
        texts = list(filter(case.suits, corpus) if case.suits and not whole else corpus)
        sampled = case.slow and not (whole or case.whole_corpus)
        if sampled:
            texts = [t for t in self.random.sample(texts, len(texts)) if len(t) < _SAMPLE // 4]
        for chunk in _chunks(texts, _SAMPLE if sampled else _CHUNK):
            through = (*_ONE_AND_MANY, "Arrow") if case.slow else None if first else _SEEDED
            yield "corpus", [Trial(self.subjects[0], chunk, through)]
            if sampled:
                break

    def at_thresholds(self, results: Sequence[Comparison]) -> list[Trial]:
        """Thresholds at, just below and just above the scores that some documents were given."""
        if not (names := self.thresholds):
            return []
        scored = {
            (index, score): (result.trial.subject, text)
            for index, result in enumerate(results)
            for text, score in zip(result.trial.texts, map(as_number, result.values), strict=True)
            if isinstance(score, float) and math.isfinite(score) and len(text) < 100_000
        }
        # The keep mask settles most n-gram filters by a bound, without their score.
        count = 2 if self.case.slow else 12 if "NGrams" in self.case.kind else 4
        chosen = Random(len(scored)).sample(
            list(scored), min(len(scored), math.ceil(count * self.examples / 100))
        )
        wide = {n: -math.inf if n.startswith("min_") else math.inf for n in names}
        return [
            Trial(scored[key][0].changed(**{**wide, name: value}), [scored[key][1]], _DECISIONS)
            for key in chosen
            for name in names
            for value in (
                math.nextafter(key[1], -math.inf),
                key[1],
                math.nextafter(key[1], math.inf),
            )
        ]

    def _spread(self, subjects: Sequence[Subject], texts: Sequence[str]) -> list[Trial]:
        count = min(len(texts), 20 if self.case.slow else 100)
        return [Trial(subject, self.random.sample(texts, count)) for subject in subjects]


def _chunks(texts: Sequence[str], characters: int) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in texts:
        chunk.append(text)
        if (size := size + len(text)) >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
