"""What became of the records of a chunk, a file or a corpus."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Final, Self

from nemo_sklearn.corpus.formats import Batch

NAMED_LINES: Final = 100
"""How many invalid lines of a file are named. The rejects hold them all."""


@dataclass(slots=True)
class Tally:
    kept: int = 0
    invalid: int = 0
    rejected_by: Counter[str] = field(default_factory=Counter)
    invalid_lines: list[tuple[int, str]] = field(default_factory=list)
    """The first few, each with what is wrong."""
    problem: str | None = None
    """Why a file was not read to its end, or gave no output."""

    @classmethod
    def of_faults(cls, batch: Batch) -> Self:
        rows = sorted(batch.faults)
        named = [(batch.place(row), batch.faults[row]) for row in rows[:NAMED_LINES]]
        return cls(invalid=len(rows), invalid_lines=named)

    @property
    def rejected(self) -> int:
        return self.rejected_by.total()

    @property
    def documents(self) -> int:
        return self.kept + self.rejected + self.invalid

    def add(self, other: "Tally") -> None:
        self.kept += other.kept
        self.invalid += other.invalid
        self.rejected_by.update(other.rejected_by)
        self.invalid_lines += other.invalid_lines[: NAMED_LINES - len(self.invalid_lines)]

    def problems(self) -> Iterator[tuple[int | None, str]]:
        """What could not be read of a file, with the line if it is one."""
        yield from self.invalid_lines
        if more := self.invalid - len(self.invalid_lines):
            yield None, f"has {more:,} more invalid lines; --rejects names them all"
        if self.problem:
            yield None, self.problem

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        lines = [(line, problem) for line, problem in stored["invalid_lines"]]
        rejected_by = Counter(stored["rejected_by"])
        return cls(stored["kept"], stored["invalid"], rejected_by, lines, stored["problem"])
