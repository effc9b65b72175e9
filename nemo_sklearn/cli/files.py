"""The single files that the command writes: the report's page, and the copy of the summary."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from nemo_sklearn.corpus.failures import Unfinished, UsageError, describe
from nemo_sklearn.corpus.formats import FileFormat
from nemo_sklearn.corpus.job import Job
from nemo_sklearn.corpus.monitor import say
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.state import STATE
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

    def require_apart(self, sources: Sequence[Source], job: Job | None = None) -> None:
        """Raise if this is one of the inputs, or a file that `job` writes."""
        path = self.location.identity()
        if path in {source.identity for source in sources}:
            raise UsageError(f"{self.location} is an input. Choose another file.")
        if job is None:
            return
        for position, folder in enumerate(job.folders):
            if (name := f"{path}/".removeprefix(f"{folder.identity()}/")) == f"{path}/":
                continue
            written = (job.targets(source)[position].name for source in sources)
            if not name or any(f"{each}/".startswith(name) for each in (STATE, *written)):
                raise UsageError(f"{self.location} is part of the output. Choose another file.")
            if FileFormat.of(self.location.name):
                say(f"{self.location} is inside {folder}, so other tools may read it as data")

    def write(self, text: str) -> None:
        try:
            if isinstance(self.location, Local):
                path = Path(self.location.absolute).resolve()  # a link stays a link
                path.parent.mkdir(parents=True, exist_ok=True)
                locate(path).write(text.encode(), locate(path.parent))
            else:
                self.location.put(text.encode(), exclusive=False)
        except OSError as error:
            raise Unfinished(f"cannot write {self.location}: {describe(error)}") from error
