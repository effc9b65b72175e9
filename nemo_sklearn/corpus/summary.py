"""What became of a whole corpus: the content of ``_summary.json``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nemo_sklearn import __version__
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.tally import Tally


@dataclass(frozen=True)
class Summary:
    """It has no times in it, so a resumed run's is an unbroken run's."""

    tallies: Mapping[Source, Tally]
    reasons: Sequence[str]
    hash_seed: int
    skipped: Mapping[str, str]

    @cached_property
    def total(self) -> Tally:
        total = Tally()
        for tally in self.tallies.values():
            total.add(tally)
        return total

    @property
    def rejected_by(self) -> dict[str, int]:
        """In the order of the cascade, without the filters that rejected nothing."""
        return {name: count for name in self.reasons if (count := self.total.rejected_by[name])}

    @property
    def troubled_files(self) -> int:
        """How many files could not be read in full."""
        return sum(any(tally.problems()) for tally in self.tallies.values())

    def to_json(self) -> dict[str, Any]:
        return {
            "version": __version__,
            "documents": self.total.documents,
            "kept": self.total.kept,
            "rejected": self.total.rejected,
            "invalid": self.total.invalid,
            "hash_seed": self.hash_seed,
            "rejected_by": self.rejected_by,
            "files": len(self.tallies),
            "problems": [
                {"file": str(source.location), "line": line, "problem": problem}
                for source, tally in self.tallies.items()
                for line, problem in tally.problems()
            ],
            "skipped": [{"file": file, "reason": why} for file, why in self.skipped.items()],
        }
