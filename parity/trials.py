"""The trials of one case, cheapest first."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from typing import Self

import numpy as np
from hypothesis import strategies as st

from parity import documents, strategies
from parity.cases import Case
from parity.compare import Comparison, Trial, as_number
from parity.interfaces import is_filter
from parity.outcomes import Subject
from parity.reference.constants import Constants
from parity.workers import chunks

SHORT = 8
"""Lengths up to this are reached by short sequences of pieces."""

_DECISIONS = ("keep_document", "keep mask", "default mask", "cascade")
_ONE_AND_MANY = ("score_document", "modify_document", "estimator")
# A plan of 29 filters has nothing more to show on a sweep, and would take most of its time.
_UNFUSED = (*_ONE_AND_MANY, "string", "list", "Arrow", "keep mask")
# Under further hash seeds, one interface is run for each way of breaking a tie.
_SEEDED = ("list", "estimator", "default mask")
# A pipeline's step is compared on its own here, and with the other steps on the corpus.
_IN_A_PIPELINE = (*_ONE_AND_MANY, "keep_document", "default mask")
_CHUNK = 2_000_000
_SAMPLE = 200_000
_LONGEST = 3_000_000
_LONG_PAGE = 200_000


@dataclass(frozen=True)
class Trials:
    case: Case
    subjects: Sequence[Subject]
    """The case's settings. The first is tried on every kind of document."""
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
        settings = () if case.subject else case.settings
        settings = settings(Path(mkdtemp(dir=scratch))) if callable(settings) else settings
        required = {name for name, default in parameters.items() if default == "required"}
        subjects = [
            Subject(case.kind, p) for p in settings if required <= set(p) <= set(parameters)
        ]
        subjects = [case.subject] if case.subject else subjects
        bounds = [name for name in parameters if name.startswith(("min_", "max_"))]
        thresholds = (case.thresholds or bounds) if is_filter(case.kind) else []
        return cls(case, subjects, constants, examples, Random(f"{seed} {case.label}"), thresholds)

    def generated(self) -> Iterator[tuple[str, list[Trial]]]:
        """Each kind of generated document, and its trials."""
        for source, trials in self._generated():
            yield source, [self._narrowed(trial) for trial in trials]

    def _narrowed(self, trial: Trial) -> Trial:
        if not self.case.subject:
            return trial
        return replace(trial, through=[n for n in _IN_A_PIPELINE if n in (trial.through or [n])])

    def _generated(self) -> Iterator[tuple[str, list[Trial]]]:
        case, random, first = self.case, self.random, self.subjects[0]
        thrift = 10 if case.slow else 1
        own = [*case.atoms, *case.pieces]
        # A table in the NeMo under test may have an entry that ours lacks.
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

        # A pipeline has dozens of steps, and Hypothesis and long documents take most of the time.
        brief = case.slow or case.subject
        count = math.ceil(self.examples / (3 if brief else 1))
        texts = strategies.draw(strategies.texts(pieces), count, random.getrandbits(32))
        drawn = []
        if case.drawn:
            params = st.fixed_dictionaries(dict(case.drawn))
            drawn = strategies.draw(params, math.ceil(count / 3), random.getrandbits(32))
        subjects = [first.changed(**params) for params in drawn]
        yield "Hypothesis", [Trial(first, texts), *self._spread(subjects, texts + short)]

        # A number in NeMo's code may be the length at which a rule changes.
        sizes = {1100, 5000} if brief else {1100, 5000, 20_000}
        sizes |= {n for n in self.constants.lengths if SHORT < n <= _LONGEST}
        texts = [text for size in sorted(sizes) for text in documents.long(own, size, random)]
        texts.append(
            _long_page(_LONG_PAGE // (10 if case.slow else 5 if brief else 1)) + "\n\n".join(own)
        )
        yield "long documents", [Trial(first, texts, _ONE_AND_MANY if case.slow else None)]
        page = _long_page(max(sizes) // 4) + " ".join(own)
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
        yield "ties", [self._narrowed(Trial(self.subjects[0], texts))]

    def of_corpus(
        self, corpus: Sequence[str], whole: bool, first: bool
    ) -> Iterator[tuple[str, list[Trial]]]:
        """The corpus in chunks. A slow case reads a sample of it, unless told otherwise."""
        case = self.case
        texts = list(filter(case.suits, corpus) if case.suits and not whole else corpus)
        sampled = case.slow and not (whole or case.whole_corpus)
        if sampled:
            texts = [t for t in self.random.sample(texts, len(texts)) if len(t) < _SAMPLE // 4]
        for chunk in chunks(texts, len, _SAMPLE if sampled else _CHUNK):
            through = (*_ONE_AND_MANY, "Arrow") if case.slow else None if first else _SEEDED
            yield "corpus", [Trial(self.subjects[0], chunk, through)]
            if sampled:
                break

    def at_thresholds(self, results: Sequence[Comparison]) -> list[Trial]:
        """Thresholds at, just below and just above the scores that some documents were given."""
        names, draws = self.thresholds, self.case.kind == "FastTextQualityFilter"
        if not (names or draws):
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
        if draws:
            found = (_at_the_draw(*scored[key], key[1]) for key in scored)
            return list(itertools.islice(filter(None, found), 2))
        wide = {n: -math.inf if n.startswith("min_") else math.inf for n in names}
        trials = [
            Trial(scored[key][0].changed(**{**wide, name: value}), [scored[key][1]], _DECISIONS)
            for key in chosen
            for name in names
            for value in (
                math.nextafter(key[1], -math.inf),
                key[1],
                math.nextafter(key[1], math.inf),
            )
        ]
        return list(map(self._narrowed, trials))

    def _spread(self, subjects: Sequence[Subject], texts: Sequence[str]) -> list[Trial]:
        count = min(len(texts), 20 if self.case.slow else 100)
        return [Trial(subject, self.random.sample(texts, count)) for subject in subjects]


@cache
def _long_page(words: int) -> str:
    return documents.prose((), words, Random(words))


def _at_the_draw(subject: Subject, text: str, score: float) -> Trial | None:
    """The quality filter with an `alpha` for which its first Pareto draw equals ``1 - score``."""
    if not 0 < score < 1:
        return None
    seed = 0
    # A Pareto draw is exp(E / alpha) - 1, where E is the seed's first exponential draw.
    alpha = np.random.RandomState(seed).standard_exponential() / math.log1p(1 - score)
    if np.random.RandomState(seed).pareto(alpha) != 1 - score:
        return None
    return Trial(subject.changed(alpha=alpha, seed=seed), [text], ["keep_document"])
