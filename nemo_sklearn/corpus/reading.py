"""One input as chunks, whatever its form, and the check that it has the fields to be read."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field

from nemo_sklearn.corpus.batches import Batch, Chunk, quoted
from nemo_sklearn.corpus.failures import Unreadable, describe
from nemo_sklearn.corpus.lines import Overlong, read_lines
from nemo_sklearn.corpus.sources import Source

Progress = Callable[[int], object]
"""Told of each further run of input bytes that has been read."""


def read_chunks(source: Source, advance: Progress) -> Generator[Chunk | Overlong, None, None]:
    """At least one chunk, then perhaps `Damaged`; or `Unreadable` at any point."""
    done = 0
    try:
        with source.location.open() as file:
            if source.form.format == "parquet":
                from nemo_sklearn.corpus.parquet import read_rows

                for rows, share in read_rows(file):
                    advance(-done + (done := int(share * source.entry.size)))
                    yield rows
                return
            for lines in read_lines(file, source.form.compression or "none"):
                step = len(lines.data) if source.entry.kind == "pipe" else file.tell() - done
                done += step
                advance(step)
                yield lines
    except OSError as error:
        raise Unreadable(f"cannot be read: {describe(error)}") from error


@dataclass
class FieldSurvey:
    """Which of the wanted fields have turned up, and what else has."""

    found: set[str] = field(default_factory=set)
    others: dict[str, int] | None = None
    """The fields of records that lack a wanted one, with the size of their text."""

    @classmethod
    def of(cls, batch: Batch, wanted: Sequence[str]) -> "FieldSurvey":
        found = {name for name in wanted if batch.has(name)}
        is_lacking = len(found) < len(wanted) and len(batch) > len(batch.faults)
        return cls(found, batch.field_sizes() if is_lacking else None)

    def add(self, other: "FieldSurvey") -> None:
        self.found |= other.found
        self.others = self.others or (self.others if other.others is None else other.others)

    def check(self, wanted: Sequence[str], option: str | None) -> None:
        """Raise if no record has some wanted field. `option` is how a user names the text field."""
        absent = [name for name in wanted if name not in self.found]
        if not absent or self.others is None:
            return
        problem = f"no record has the field {quoted(absent[:1])}; "
        problem += f"they have {quoted(self.others) or 'none'}."
        if option and self.others:
            likely = max(self.others, key=self.others.__getitem__)
            is_plain = self.others[likely] and likely.isidentifier()
            problem += f" Use {option}{likely if is_plain else 'FIELD'}."
        raise Unreadable(problem)
