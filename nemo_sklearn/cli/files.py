"""The single files that the command writes: the report's page, and the copy of the summary."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from nemo_sklearn.corpus.failures import Unfinished, UsageError, describe
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import STANDARD_STREAM, Local, locate

_MARKS: Final = {
    "report": rb"<title>Corpus report</title>",
    "summary": rb'\A\{\n  "format_version"',
}


class SingleFile:
    """A place that is free, or holds an earlier file of this `kind`. It is checked before work."""

    def __init__(self, path: str, kind: str, overwrite: bool) -> None:
        self.location = location = locate(path)
        location.require_writable()
        entry = location.entry()
        if path == STANDARD_STREAM or (entry and entry.kind != "file"):
            raise UsageError(f"{path} is not a file. Name a file for the {kind}.")
        if entry and entry.size and not overwrite:
            with location.open() as file:
                if not re.search(_MARKS[kind], file.read(1024)):
                    raise UsageError(
                        f"{location} is there already, and is not a {kind}. "
                        "Choose another file, or replace it with --overwrite."
                    )

    def require_not_among(self, sources: Sequence[Source]) -> None:
        if self.location.identity() in {source.identity for source in sources}:
            raise UsageError(f"{self.location} is an input. Choose another file.")

    def write(self, text: str) -> None:
        try:
            if isinstance(self.location, Local):
                (parent := Path(self.location.absolute).parent).mkdir(parents=True, exist_ok=True)
                self.location.write(text.encode(), locate(parent))
            else:
                self.location.put(text.encode(), exclusive=False)
        except OSError as error:
            raise Unfinished(f"cannot write {self.location}: {describe(error)}") from error
