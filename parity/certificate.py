"""What a certification found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from parity.reference import Seed


@dataclass(frozen=True)
class Mismatch:
    summary: str
    nemo: str
    ours: str
    snippet: str
    """Shell commands that show it."""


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
    not_compared: list[str] = field(default_factory=list)
    """What was left out, and why."""
    examples: list[Mismatch] = field(default_factory=list)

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
        self.not_compared += [why for why in other.not_compared if why not in self.not_compared]
        self.examples += other.examples[: 3 - len(self.examples)]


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

    @property
    def compared(self) -> int:
        return sum(case.compared for case in self.cases)

    @property
    def mismatches(self) -> int:
        return sum(case.mismatches for case in self.cases)

    @property
    def verdict(self) -> Literal["pass", "fail"]:
        return "pass" if self.compared and not self.mismatches else "fail"
