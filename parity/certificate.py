"""What a certification found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from parity.reference import Seed
from parity.reference.sources import title


@dataclass(frozen=True)
class Mismatch:
    summary: str
    nemo: str
    ours: str
    snippet: str
    """Shell commands that reproduce it."""
    cause: str = ""
    """The known divergence behind it, and the setting that removes it."""


@dataclass
class Result:
    """The findings on one filter or modifier."""

    name: str
    compared: int = 0
    """One for each document, set of parameters and interface."""
    mismatches: int = 0
    corpus_documents: int = 0
    divergences: Counter[str] = field(default_factory=Counter)
    """How many differences each known divergence explained."""
    corpus_divergences: Counter[str] = field(default_factory=Counter)
    """How many documents of the corpus differ through each divergence of the release."""
    not_compared: list[str] = field(default_factory=list)
    """What was left out, and why."""
    examples: list[Mismatch] = field(default_factory=list)
    library: str = ""
    """What it was compared with, if NeMo has no such class."""

    @property
    def status(self) -> str:
        if self.mismatches:
            return "FAIL"
        if not self.compared:
            return "not compared"
        return "pass, in part" if self.not_compared else "pass"

    def add(self, other: "Result") -> None:
        self.compared += other.compared
        self.mismatches += other.mismatches
        self.corpus_documents = max(self.corpus_documents, other.corpus_documents)
        self.divergences += other.divergences
        self.corpus_divergences |= other.corpus_divergences
        self.not_compared += [why for why in other.not_compared if why not in self.not_compared]
        self.examples += other.examples[: 3 - len(self.examples)]


@dataclass(frozen=True)
class Finding:
    """A document of the corpus on which the two sides differ."""

    id: Any
    file: str
    line: int
    step: str
    """The first step at which they differ."""
    nemo: str
    ours: str
    cause: str | None
    """The name of the known divergence behind it."""


@dataclass
class PipelineResult:
    """The findings on a whole pipeline, run over a corpus."""

    documents: int = 0
    kept: int = 0
    """By our executor."""
    kept_by_nemo: int = 0
    differences: list[Finding] = field(default_factory=list)
    """Documents that only one side keeps, or that are kept with another text or score field."""
    step_differences: list[Finding] = field(default_factory=list)
    """Documents with the same output, but another score, decision or text at some step."""
    crashes: list[Finding] = field(default_factory=list)
    """Documents on which NeMo raises an error, and we continue by a stated rule."""

    def add(self, other: "PipelineResult") -> None:
        for name, value in vars(other).items():
            vars(self)[name] += value


@dataclass(frozen=True)
class Certificate:
    """The findings on one release of NeMo."""

    nemo: str
    versions: dict[str, str | None]
    instruction_set: str
    hash_seeds: list[Seed]
    seed: int
    examples: int
    corpus: list[str]
    cases: list[Result]
    not_covered: list[str]
    """NeMo's classes that we lack, or cannot be compared with."""
    details: dict[str, str]
    """More about the known divergences that depend on the environment."""
    only_ours: list[str] = field(default_factory=list)
    """Our classes that NeMo lacks."""
    source: str | None = None
    """The folder, or the git URL and commit, if this NeMo is not a release."""
    corpus_notes: list[str] = field(default_factory=list)
    """What was left out of the corpus."""
    pipeline: PipelineResult | None = None

    @property
    def title(self) -> str:
        return title(self.nemo, self.source)

    @property
    def compared(self) -> int:
        return sum(case.compared for case in self.cases)

    @property
    def mismatches(self) -> int:
        return sum(case.mismatches for case in self.cases)

    @property
    def verdict(self) -> Literal["pass", "fail"]:
        return "pass" if self.compared and not self.mismatches else "fail"
