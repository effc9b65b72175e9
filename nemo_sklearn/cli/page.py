"""The file that ``report`` writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

from nemo_sklearn.corpus.failures import Unfinished, UsageError, describe
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import STDIN, Local, Location

_MARK: Final = b"<title>Corpus report</title>"


class Page:
    """A place for a report: free, or held by an earlier report. Checked before the work starts."""

    def __init__(self, path: str, sources: Sequence[Source], overwrite: bool) -> None:
        self._location = location = Location.parse(path)
        entry = location.entry()
        if path == STDIN or (entry and entry.kind != "file"):
            raise UsageError(f"{path} is not a file. Name one, such as report.html.")
        if location.identity() in {source.identity for source in sources}:
            raise UsageError(f"{location} is an input. Choose another file.")
        if entry and not overwrite:
            with location.open() as file:
                if _MARK not in file.read(1024):
                    raise UsageError(
                        f"{location} is there already, and is not a report. "
                        "Choose another file, or replace it with --overwrite."
                    )

    def write(self, html: str) -> None:
        scratch = self._location
        try:
            if isinstance(scratch, Local):
                (folder := Path(scratch.absolute).parent).mkdir(parents=True, exist_ok=True)
                scratch = Local(str(folder), str(folder))
            self._location.write(html.encode(), scratch)
        except OSError as error:
            raise Unfinished(f"cannot write {self._location}: {describe(error)}") from error
