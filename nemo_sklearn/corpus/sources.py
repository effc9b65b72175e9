"""The files that paths, folders and globs stand for, and the name of each below its folder."""

import os
import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Final

from nemo_sklearn.corpus.failures import Unreadable, UsageError, describe
from nemo_sklearn.corpus.formats import Chunk, FileFormat, Kind, Progress, read_chunks, why_not_read
from nemo_sklearn.corpus.storage import STDIN, Entry, Local, Location

SUMMARY: Final = "_summary.json"
STATE: Final = ".nemo-sklearn"


@dataclass(frozen=True, slots=True)
class Source:
    """One input file."""

    location: Location
    name: str
    """Its path below its input folder, and so its output's below the output folder."""
    entry: Entry
    format: FileFormat
    identity: str

    def chunks(self, advance: Progress) -> Generator[Chunk, None, None]:
        """At least one chunk, then perhaps `Damaged`; or `Unreadable` at any point."""
        try:
            with self.location.open() as file:
                yield from read_chunks(file, self.format, advance)
        except OSError as error:
            raise Unreadable(f"cannot be read: {describe(error)}") from error


class Search:
    """The `sources` among some inputs, and the files that are `skipped`, each with the reason.

    Nothing is read from the `outputs` folders. Those that the search came upon are in `avoided`,
    apart from `skipped`, as a job's first run may not meet them. With `format`, or `extensions`, a
    folder gives only such files.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        outputs: Sequence[Location] = (),
        format: Kind | None = None,
        extensions: Sequence[str] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.skipped: dict[str, str] = {}
        self.avoided: dict[str, str] = {}
        self._found: dict[tuple[str, str], Source] = {}
        self._outputs = {output.identity() + "/": output for output in outputs}
        self._format = format
        self._extensions = tuple(extension.lower() for extension in extensions or ())
        self._options = options
        for text in inputs:
            try:
                self._add_input(text)
            except OSError as error:
                raise UsageError(f"{error.filename or text}: {describe(error)}") from error
        self.sources = list(self._found.values())
        for each in {source.format for source in self.sources}:
            each.load()
        if not self.sources:
            reasons = [f"\n  {path}: {why}" for path, why in (self.avoided | self.skipped).items()]
            raise UsageError(f"nothing to read in {', '.join(inputs)}{''.join(reasons[:20])}")

    def _add_input(self, text: str) -> None:
        location = Location.parse(text, self._options)
        entry = location.entry()
        if entry is None:
            return self._add_matches(text)
        if entry.kind != "pipe" and (output := self._output_holding(location.identity())):
            raise UsageError(
                f"{location} is within the output folder {output}, and input is never written "
                "over. Choose another output folder."
            )
        if entry.kind == "folder":
            return self._add_folder(location, "", ())
        name = "stdin" if text == STDIN else PurePath(text).name
        if (
            entry.kind == "pipe"
            and FileFormat.of(name) is None
            and not name.lower().endswith(".gz")
        ):
            name += ".jsonl"
        if not self._is_hidden(location, name):
            self._add_file(location, name, entry, FileFormat.of(name, self._format or "jsonl"))
        return None

    def _add_matches(self, text: str) -> None:
        parts = text.replace(os.sep, "/").split("/")
        fixed = next((n for n, part in enumerate(parts) if re.search(r"[*?[]", part)), None)
        if fixed is None:
            raise UsageError(f"{text}: no such file or folder")
        root = Location.parse("/".join([*parts[:fixed], ""]) or ".", self._options)
        matches = root.matches("/".join(parts[fixed:]))
        if not matches:
            raise UsageError(f"{text}: no file matches")
        for name, entry in sorted(matches.items()):
            self._add_found(root / name, name, entry, ())

    def _add_folder(self, folder: Location, prefix: str, above: tuple[str, ...]) -> None:
        identity = folder.identity()
        if identity in above:
            self.skipped[str(folder)] = "it links to a folder above it"
            return
        for name, entry in sorted(folder.children().items()):
            self._add_found(folder / name, prefix + name, entry, (*above, identity))

    def _add_found(
        self, location: Location, name: str, entry: Entry, above: tuple[str, ...]
    ) -> None:
        if self._outputs and (output := self._output_holding(location.identity())):
            if isinstance(location, Local) and Path(location.absolute).is_symlink():
                self.avoided[str(location)] = f"it links to the output folder {output}"
            else:
                self.avoided[str(output)] = "it is an output folder"
            return
        if self._is_hidden(location, name):
            return
        if entry.kind == "folder":
            self._add_folder(location, f"{name}/", above)
        elif entry.kind == "pipe":
            self.skipped[str(location)] = "a pipe is read only if it is named as an input"
        elif self._extensions:
            if name.lower().endswith(self._extensions):
                self._add_file(location, name, entry, FileFormat.of(name, self._format))
            else:
                self.skipped[str(location)] = f"it does not end in {', '.join(self._extensions)}"
        else:
            self._add_file(location, name, entry, FileFormat.of(name))

    def _add_file(
        self, location: Location, name: str, entry: Entry, form: FileFormat | None
    ) -> None:
        if form is None or self._format not in (None, form.kind):
            self.skipped[str(location)] = why_not_read(name, self._format)
        else:
            identity = str(location) if entry.kind == "pipe" else location.identity()
            self._found[identity, name] = Source(location, name, entry, form, identity)

    def _is_hidden(self, location: Location, name: str) -> bool:
        parts = name.split("/")
        hidden = [part for part in parts if part.startswith(("_", "."))]
        if hidden and hidden[0] not in (SUMMARY, STATE):
            self.skipped[str(location)] = f"a name that starts with {hidden[0][0]} is never read"
        return bool(hidden)

    def _output_holding(self, identity: str) -> Location | None:
        holding = (out for start, out in self._outputs.items() if f"{identity}/".startswith(start))
        return next(holding, None)
