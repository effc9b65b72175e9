"""One input file, and how it is read."""

from collections.abc import Generator
from typing import NamedTuple

from nemo_sklearn.corpus.failures import Damaged, ReadFailed, Unreadable, describe
from nemo_sklearn.corpus.formats import Chunk, FileFormat, Progress, read_chunks
from nemo_sklearn.corpus.storage import Entry, Local, Location


class Source(NamedTuple):
    """One input file."""

    location: Location
    name: str
    """Its path below its input folder, and so its output's path below the output folder."""
    entry: Entry
    format: FileFormat
    identity: str

    def chunks(self, advance: Progress) -> Generator[Chunk, None, None]:
        """Yield at least one chunk, and then perhaps raise `Damaged`.

        `Unreadable` or `ReadFailed` may come at any point.
        """
        is_open = False
        try:
            with self.location.open() as file:
                is_open = True
                try:
                    yield from read_chunks(file, self.format, advance)
                except (Damaged, Unreadable):
                    self._require_unchanged()
                    raise
            self._require_unchanged()
        except OSError as error:
            # A local file that does not open will be no different in the next run.
            kind = Unreadable if isinstance(self.location, Local) and not is_open else ReadFailed
            raise kind(f"cannot be read: {describe(error)}") from error

    def _require_unchanged(self) -> None:
        if self.entry.kind == "file" and self.location.has_changed(self.entry):
            raise ReadFailed("changed during the run")
