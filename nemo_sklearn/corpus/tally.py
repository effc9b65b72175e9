"""What became of the records of a chunk, a file or a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Final, Self

from nemo_sklearn.corpus.formats import Batch

if TYPE_CHECKING:
    from nemo_sklearn.language.script_tally import ScriptTally

NAMED_LINES: Final = 100
"""How many invalid lines of a file are named. The rejects hold them all."""
_COUNTERS: Final = ("rejected_by", "changed_by", "routed", "routed_kept")


@dataclass(slots=True)
class Tally:
    kept: int = 0
    invalid: int = 0
    rejected_by: Counter[str] = field(default_factory=Counter)
    invalid_lines: list[tuple[int, str]] = field(default_factory=list)
    """The first few, each with what is wrong."""
    problem: str | None = None
    """Why a file was not read to its end, or gave no output."""
    text_bytes_read: int = 0
    text_bytes_kept: int = 0
    changed_by: Counter[str] = field(default_factory=Counter)
    routed: Counter[str] = field(default_factory=Counter)
    routed_kept: Counter[str] = field(default_factory=Counter)
    counts_text: bool = True
    """False if some of the work is format 1's, which counted neither bytes nor changes."""
    scripts: "ScriptTally | None" = None
    """A sample for this run's advice. It is not stored."""

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> Self:
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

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
        self.invalid_lines += other.invalid_lines[: NAMED_LINES - len(self.invalid_lines)]
        self.text_bytes_read += other.text_bytes_read
        self.text_bytes_kept += other.text_bytes_kept
        if other.scripts:
            self.scripts = self.scripts + other.scripts if self.scripts else other.scripts
        self.counts_text &= other.counts_text
        for name in _COUNTERS:
            if counts := getattr(other, name):
                getattr(self, name).update(counts)

    def problems(self) -> Iterator[tuple[int | None, str]]:
        """What could not be read of a file, with the line number if it is one line."""
        yield from self.invalid_lines
        if more := self.invalid - len(self.invalid_lines):
            yield None, f"has {more:,} more invalid lines; --rejects names them all"
        if self.problem:
            yield None, self.problem

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__ if name != "scripts"}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        fields: dict[str, Any] = {"counts_text": False} | stored
        fields |= {name: Counter(stored.get(name, ())) for name in _COUNTERS}
        fields["invalid_lines"] = list(map(tuple, stored["invalid_lines"]))
        return cls(**fields)
