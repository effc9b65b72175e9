"""Finds the files that paths, folders and globs stand for, each file once."""

import os
import re
from collections import deque
from collections.abc import Sequence
from contextlib import closing, suppress
from fnmatch import fnmatch
from functools import partial
from typing import TYPE_CHECKING, Final

from nemo_sklearn.corpus.failures import Damaged, Unreadable, UsageError, describe, redact
from nemo_sklearn.corpus.formats import FileFormat, Kind, side_files, why_not_read
from nemo_sklearn.corpus.formats.compression import SUFFIXES
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.state import JOB, OLD_JOB, OLD_SUMMARY, STATE, StoredJob
from nemo_sklearn.corpus.storage import Entry, Local, Location, locate

if TYPE_CHECKING:
    from nemo_sklearn.corpus.pipeline import NemoRules

_WILDCARD: Final = re.compile(r"[*?[]")
_ANY_DEPTH: Final = ("**",)
_FILES_ONLY: Final = ("/",)
COMPRESSED: Final = re.compile(
    "(?i)({})$".format("|".join(re.escape(each) for names in SUFFIXES.values() for each in names))
)

_Pattern = tuple[str, ...]
"""The parts of a glob that are still to be matched."""


class Search:
    """The `sources` among some inputs, and the files that are `skipped`, each with the reason.

    Nothing is read from the `outputs` folders. Those that the search came upon are in `avoided`
    rather than in `skipped`, because a job's first run may not meet them.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        outputs: Sequence[Location | None] = (),
        nemo: "NemoRules | None" = None,
    ) -> None:
        self.skipped: dict[str, str] = {}
        self.avoided: dict[str, str] = {}
        self._found: list[Source] = []
        self._earlier_jobs: list[Location] = []
        self._outputs = {output.identity() + "/": output for output in outputs if output}
        self._visited: dict[tuple[str, frozenset[_Pattern]], Location] = {}
        self._nemo = nemo
        self._contents = _ANY_DEPTH if nemo is None or nemo.recursive else _FILES_ONLY
        self._locate = partial(locate, options=nemo.storage_options if nemo else None)
        for text in inputs:
            start = len(self._found)
            try:
                self._add_input(text)
            except OSError as error:
                raise UsageError(f"{error.filename or redact(text)}: {describe(error)}") from error
            self._found[start:] = sorted(self._found[start:], key=lambda s: s.name.split("/"))
        self.skipped = dict(sorted(self.skipped.items()))
        for format in {source.format for source in self._found}:
            format.load()
        self.sources = self._without_copies(self._without_outputs(self._without_links(self._found)))
        if not self.sources:
            reasons = [f"\n  {path}: {why}" for path, why in (self.avoided | self.skipped).items()]
            named = ", ".join(map(redact, inputs)) or "an empty list of inputs"
            raise UsageError(f"nothing to read in {named}{''.join(reasons[:20])}")

    def _add_input(self, text: str) -> None:
        location = self._locate(text)
        # In a web address, `?` starts the query, and only `*` makes a glob.
        is_web = bool(re.match("(?i)https?://", text))
        parts = (text.partition("?")[0] if is_web else text).replace(os.sep, "/").split("/")
        wild = (n for n, p in enumerate(parts) if ("*" in p if is_web else _WILDCARD.search(p)))
        fixed = next(wild, None)
        entry = None if is_web and fixed else location.entry()
        if entry is None and fixed is not None:
            root = self._locate("/".join([*parts[:fixed], ""]) or ".")
            if not self._walk(root, tuple(filter(None, parts[fixed:]))):
                raise UsageError(f"{redact(text)}: no file matches")
        elif entry is None:
            raise UsageError(f"{redact(text)}: no such file or folder")
        elif entry.kind != "pipe" and (output := self._output_holding(location.identity())):
            raise UsageError(
                f"{location} is within the output folder {output}, and input is never "
                "overwritten. Choose another output folder."
            )
        elif entry.kind == "folder":
            self._walk(location, self._contents)
        elif entry.kind == "pipe":
            name = location.name
            name += "" if FileFormat.of(name) or COMPRESSED.search(name) else ".jsonl"
            if format := FileFormat.of(name, self._nemo.format if self._nemo else "jsonl"):
                self._found.append(Source(location, name, entry, format, str(location)))
        elif not self._is_hidden(location, location.name):
            self._add_file(location, location.name, entry, location.identity(), default="jsonl")

    def _walk(self, root: Location, pattern: _Pattern) -> bool:
        """Add what matches a glob below `root`, and return whether anything did.

        `glob` is not used, because it follows a loop of links until the path is too long.
        """
        has_matched = False
        folders = deque([(root, "", frozenset([pattern]), True)])
        while folders:
            folder, prefix, patterns, is_named = folders.pop()
            place = folder.identity()
            first = self._visited.setdefault((place, patterns), folder)
            if first is not folder:
                has_matched = True
                if first != folder:
                    self.skipped[str(folder)] = f"it is the same folder as {first}"
                continue
            children = folder.children()
            if STATE in children:
                if {JOB, OLD_JOB} & (folder / STATE).children().keys():
                    self._earlier_jobs.append(folder)
                elif not is_named:
                    self.skipped[str(folder)] = "it holds an earlier job's rejects"
                    has_matched = True
                    continue
            not_data = side_files(children)
            for name, entry in sorted(children.items()):
                is_record = name == STATE or (name == OLD_SUMMARY and STATE in children)
                rests = _after(patterns, name)
                is_match = bool(rests & {(), _ANY_DEPTH})
                if is_record or not (is_match or (rests and entry.kind == "folder")):
                    continue
                has_matched |= is_match
                child = folder / name
                identity = _identity(child, name, place)
                if self._is_output(child, identity) or self._is_hidden(child, name):
                    continue
                if entry.kind == "folder" and patterns == {_FILES_ONLY}:
                    self.skipped[str(child)] = "NeMo searches no subfolders for a list of paths"
                elif entry.kind == "folder":
                    rests = frozenset(rest or self._contents for rest in rests)
                    # Links wait until the end, so that a folder is read under its real name.
                    add = folders.appendleft if _is_link(child) else folders.append
                    add((child, f"{prefix}{name}/", rests, name in pattern))
                elif entry.kind == "pipe":
                    self.skipped[str(child)] = "a pipe is read only if it is named as an input"
                elif name in not_data:
                    self.skipped[str(child)] = not_data[name]
                else:
                    self._add_file(child, prefix + name, entry, identity, default=None)
        return has_matched

    def _add_file(
        self, location: Location, name: str, entry: Entry, identity: str, default: Kind | None
    ) -> None:
        wanted = self._nemo.format if self._nemo else None
        if self._nemo and not self._nemo.takes(name):
            listed = ", ".join(self._nemo.extensions)
            self.skipped[str(location)] = f"its extension is not among the reader's: {listed}"
            return
        format = FileFormat.of(name, wanted or default, partial(_first_bytes, location))
        if format is None or wanted not in (None, format.kind):
            self.skipped[str(location)] = why_not_read(name, wanted)
        else:
            self._found.append(Source(location, name, entry, format, identity))

    def _is_hidden(self, location: Location, name: str) -> bool:
        if is_hidden := self._nemo is None and name.startswith(("_", ".")):
            self.skipped[str(location)] = f"a name that starts with {name[0]} is never read"
        return is_hidden

    def _is_output(self, location: Location, identity: str) -> bool:
        if not (output := self._output_holding(identity)):
            return False
        if _is_link(location):
            self.avoided[str(location)] = f"it links to the output folder {output}"
        else:
            self.avoided[str(output)] = "it is an output folder"
        return True

    def _output_holding(self, identity: str) -> Location | None:
        holding = (out for start, out in self._outputs.items() if f"{identity}/".startswith(start))
        return next(holding, None)

    def _without_links(self, sources: Sequence[Source]) -> list[Source]:
        """Of several names for one file, keep the first that is not a symbolic link."""
        firsts: dict[object, Source] = {}
        for source in sorted(sources, key=lambda source: _is_link(source.location)):
            entry, location = source.entry, source.location
            # Two signed URLs may differ only in their queries, and yet give different files.
            path = source.identity if isinstance(location, Local) else location
            first = firsts.setdefault((entry.inode, entry.stamp) if entry.inode else path, source)
            if str(first.location) != str(location):
                self.skipped[str(location)] = f"it is the same file as {first.location}"
        kept = set(firsts.values())
        return [source for source in dict.fromkeys(sources) if source in kept]

    def _without_outputs(self, sources: Sequence[Source]) -> list[Source]:
        """Leave out what an earlier job made of a file that is itself among the inputs."""
        roots = tuple(f"{folder.identity()}/" for folder in self._earlier_jobs)
        originals = {s.identity: s for s in sources if not s.identity.startswith(roots)}
        derived: dict[str, Source] = {}
        for root, folder in zip(roots, self._earlier_jobs if originals else (), strict=False):
            stored = StoredJob(folder)
            for receipt in filter(None, stored.receipts(stored.receipt_names).values()):
                if original := originals.get(receipt.input):
                    places = zip((root, f"{receipt.rejects}/"), receipt.outputs, strict=False)
                    derived |= {place + name: original for place, (name, _) in places}
        for source in sources:
            if original := derived.get(source.identity):
                why = f"an earlier job wrote it from {original.location}, which is read"
                self.skipped[str(source.location)] = why
        return [source for source in sources if source.identity not in derived]

    def _without_copies(self, sources: Sequence[Source]) -> list[Source]:
        """Leave out ``a.jsonl.gz`` beside ``a.jsonl``, unless they start with different records."""
        firsts: dict[str, Source] = {}
        copies = set()
        for source in sorted(sources, key=lambda source: len(source.name)):
            first = firsts.setdefault(COMPRESSED.sub("", str(source.location)), source)
            if first.name != source.name and _start_alike(first, source):
                self.skipped[str(source.location)] = f"it is a compressed copy of {first.location}"
                copies.add(source)
        return [source for source in sources if source not in copies]


def _after(patterns: frozenset[_Pattern], name: str) -> frozenset[_Pattern]:
    """What is left to match below a child of that name. An empty pattern is a full match."""
    rests: set[_Pattern] = set()
    for first, *rest in patterns:
        if first == "**":
            rests |= {(first, *rest)} | _after(frozenset([tuple(rest)] if rest else []), name)
        elif first in (name, *_FILES_ONLY) or fnmatch(name, first):
            rests.add(tuple(rest))
    return frozenset(rests)


def _identity(child: Location, name: str, folder_identity: str) -> str:
    """`child.identity()`, without following each link above a local file once more."""
    if os.name == "posix" and isinstance(child, Local) and not _is_link(child):
        return f"{folder_identity.rstrip('/')}/{name}"
    return child.identity()


def _is_link(location: Location) -> bool:
    return isinstance(location, Local) and os.path.islink(location.absolute)  # noqa: PTH114


def _first_bytes(location: Location, count: int) -> bytes:
    try:
        with location.open() as file:
            return file.read(count)
    except OSError:
        # After a store's failure, skipping the file would leave its records out of the job.
        if isinstance(location, Local):
            return b""
        raise


def _start_alike(first: Source, second: Source) -> bool:
    if "pipe" in (first.entry.kind, second.entry.kind):
        return False
    with (
        suppress(Unreadable, Damaged),
        closing(first.chunks(lambda size: None)) as ones,
        closing(second.chunks(lambda size: None)) as others,
    ):
        return next(ones) == next(others)
    return False
