"""What an output folder remembers: its job's settings, and a receipt for each input that is done.

An input is done if its receipt has its present stamp and its outputs have the receipt's sizes.
Only such an output is ours to delete: one of another size has been changed by someone else.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Final

from nemo_sklearn.corpus.failures import UsageError, describe
from nemo_sklearn.corpus.job import Job, Target
from nemo_sklearn.corpus.locks import locked
from nemo_sklearn.corpus.sources import STATE, SUMMARY, Source
from nemo_sklearn.corpus.storage import Entry, Local, Location
from nemo_sklearn.corpus.tally import Tally

FORMAT_VERSION: Final = 1
_JOB: Final = ".job.json"
_RECEIPT: Final = ".done-"
_SCRATCH: Final = ".drafts-"


@dataclass(frozen=True)
class Ledger:
    """One run's means to write. It pickles."""

    job: Job
    run: str = field(default_factory=lambda: os.urandom(8).hex())

    def scratch(self, folder: Location) -> Location:
        """Where this run's drafts for `folder` wait. The next run removes it, so that a worker
        which outlives this one can finish nothing."""
        return folder / f"{STATE}/{_SCRATCH}{self.run}"

    def record(
        self, source: Source, targets: Sequence[Target], sizes: Sequence[int], tally: Tally
    ) -> None:
        receipt = {
            "input": source.identity,
            "stamp": source.entry.stamp,
            "outputs": [[target.name, size] for target, size in zip(targets, sizes, strict=True)],
            "tally": tally.to_json(),
        }
        # To lose a receipt costs only that input's work, so the disk is not waited for again.
        self.write(f"{STATE}/{_receipt_name(source)}", receipt, durable=False)

    def write(self, name: str, content: dict[str, Any], durable: bool = True) -> None:
        indent = 2 if name == SUMMARY else None
        text = json.dumps({"format_version": FORMAT_VERSION, **content}, indent=indent) + "\n"
        (self.job.out / name).write(text.encode(), self.scratch(self.job.out), durable)


@contextmanager
def opened(
    job: Job, sources: Sequence[Source], overwrite: bool
) -> Iterator[tuple[Ledger, "Review"]]:
    """Hold the job's folders, cleared of what is out of date; or raise `UsageError`."""
    ledger = Ledger(job)
    with ExitStack() as stack:
        try:
            _check_targets(job, sources)
            # Locking a new folder would make it, and a wrong call must write nothing.
            new = [folder for folder in job.folders if (folder / STATE).entry() is None]
            for folder in job.folders:
                if folder not in new:
                    stack.enter_context(locked(folder))
            review = Review(job, sources, overwrite)
            with _made(new):
                for folder in sorted(new, key=lambda folder: isinstance(folder, Local)):
                    stack.enter_context(locked(folder))
            if job.out in new and (job.out / STATE / _JOB).entry():  # another run came between
                review = Review(job, sources, overwrite)
        except OSError as error:
            raise UsageError(f"{error.filename or job.out}: {describe(error)}") from error
        for folder in job.folders:
            if isinstance(scratch := ledger.scratch(folder), Local):
                _remove_drafts(folder)
                Path(scratch.absolute).mkdir()
                stack.callback(_remove_drafts, folder)
        for location in review.stale:
            location.remove()
        ledger.write(f"{STATE}/{_JOB}", {"settings": job.settings})
        yield ledger, review


class Review:
    """What a job finds in its folders. This only reads."""

    def __init__(self, job: Job, sources: Sequence[Source], overwrite: bool) -> None:
        self.done: dict[Source, Tally] = {}
        self.notes: list[str] = []
        """Why work that was done is done again."""
        self.stale = [job.out / SUMMARY]
        """What to delete, in this order, before work starts."""
        self._job = job
        self._overwrite = overwrite
        self._inputs = {source.identity for source in sources}
        self._ours: set[Location] = set()
        self._listing = cache(lambda folder, parent: (folder / parent).children())

        state = job.out / STATE
        names = sorted(state.children())
        earlier = self._earlier_settings() if _JOB in names else None
        names = [name for name in names if name.startswith(_RECEIPT)]
        settings = job.settings
        if earlier is None and self._entry(job.out, SUMMARY):
            self._refuse(f"{job.out / SUMMARY} is there already")
        if is_different := bool(names) and earlier != settings:
            self._refuse(f"{job.out} holds the output of {_difference(earlier or {}, settings)}")
        # Rejects in a folder that is no part of this job are left alone.
        same_rejects = earlier is not None and earlier.get("rejects") == settings["rejects"]
        folders = job.folders if same_rejects else [job.out]

        by_receipt = {_receipt_name(source): source for source in sources}
        for name, stored in zip(names, state.read_each(names), strict=True):
            receipt, source = _parse(stored), by_receipt.get(name)
            intact = self._intact(folders, receipt.get("outputs", ()))
            self._ours.update(intact)
            if receipt and not is_different and self._holds(receipt, source, intact) and source:
                self.done[source] = Tally.from_json(receipt["tally"])
                continue
            self.stale += [file for file in intact if file.identity() not in self._inputs]
            self.stale.append(state / name)
        for source in sources:
            if source not in self.done:
                self._check_free(source)

    def _intact(self, folders: Sequence[Location], outputs: Sequence[Any]) -> list[Location]:
        """Those of a receipt's outputs that are as they were written."""
        return [
            folder / name
            for folder, (name, size) in zip(folders, outputs, strict=False)
            if (entry := self._entry(folder, name)) and entry.size == size
        ]

    def _holds(
        self, receipt: dict[str, Any], source: Source | None, intact: list[Location]
    ) -> bool:
        """Whether a receipt for these same settings shows `source` as done."""
        if source is None or source.identity != receipt["input"]:
            other = f"a different job, which read {receipt['input']}"
            self._refuse(f"{self._job.out} holds the output of {other}")
        elif source.entry.kind == "pipe":
            if intact:
                self._refuse(f"{intact[0]} holds what came through the pipe last time")
        elif source.entry.stamp != receipt["stamp"]:
            self.notes.append(f"{source.location} has changed, and is read again")
        elif len(intact) < len(self._job.folders):
            self.notes.append(f"{source.location} lacks its output, and is read again")
        else:
            return True
        return False

    def _check_free(self, source: Source) -> None:
        for target in self._job.targets(source):
            if (entry := self._entry(target.folder, target.name)) is None:
                continue
            if entry.kind != "file" or target.location.identity() in self._inputs:
                what = "an input" if entry.kind == "file" else f"a {entry.kind}"
                raise UsageError(f"{target.location} is {what}. Choose another output folder.")
            if target.location not in self._ours:
                self._refuse(f"{target.location} is there already, and is not what this job wrote")
                self.stale.append(target.location)

    def _entry(self, folder: Location, name: str) -> Entry | None:
        parent, _, own = name.rpartition("/")
        listing: dict[str, Entry] = self._listing(folder, parent)
        if own not in listing and listing and sys.platform in ("darwin", "win32"):
            return (folder / name).entry()  # it may be there in other letter case
        return listing.get(own)

    def _earlier_settings(self) -> dict[str, Any]:
        (stored,) = (self._job.out / STATE).read_each([_JOB])
        return dict(_parse(stored).get("settings", {}))

    def _refuse(self, problem: str) -> None:
        if not self._overwrite:
            raise UsageError(f"{problem}. Choose another folder, or replace it with --overwrite.")


def _check_targets(job: Job, sources: Sequence[Source]) -> None:
    roots = {folder: folder.identity() for folder in job.folders}
    for folder in job.folders:
        if (entry := folder.entry()) and entry.kind != "folder":
            raise UsageError(f"{folder} is not a folder")
    taken: dict[str, Source] = {}
    for source in sources:
        for target in job.targets(source):
            path = f"{roots[target.folder]}/{target.name}"
            if isinstance(target.folder, Local) and sys.platform in ("darwin", "win32"):
                path = path.casefold()
            if (first := taken.setdefault(path, source)) is not source:
                raise UsageError(
                    f"{first.location} and {source.location} would both be written to "
                    f"{target.location}. Give a folder above both as the input, or rename one."
                )
    for path, source in taken.items():
        while path := path.rpartition("/")[0]:
            if path in taken:
                raise UsageError(
                    f"{taken[path].location} would be written where {source.location} needs a "
                    "folder. Give a folder above both as the input, or rename one."
                )


@contextmanager
def _made(folders: Sequence[Location]) -> Iterator[None]:
    """Make the local folders. After an error, those that are still empty go again."""

    def unmake(path: Path) -> None:
        with suppress(OSError):
            path.rmdir()

    with ExitStack() as undo:
        for state in (Path(each.absolute, STATE) for each in folders if isinstance(each, Local)):
            for path in [*reversed(state.parents), state]:
                if not path.exists():
                    path.mkdir(exist_ok=True)
                    undo.callback(unmake, path)
        yield
        undo.pop_all()


def _receipt_name(source: Source) -> str:
    digest = hashlib.sha256(source.name.encode(errors="surrogatepass")).hexdigest()
    return f"{_RECEIPT}{digest[:32]}.json"


def _parse(stored: bytes) -> dict[str, Any]:
    """Empty for a file that a power cut has spoilt, or that a later release wrote."""
    with suppress(ValueError):
        content = json.loads(stored)
        if isinstance(content, dict) and content.get("format_version") == FORMAT_VERSION:
            return content
    return {}


def _difference(earlier: dict[str, Any], settings: dict[str, Any]) -> str:
    if not earlier:
        return "a job whose record this release cannot read"
    keys = [key for key in earlier | settings if earlier.get(key) != settings.get(key)]
    return f"a different job (it differs in: {', '.join(keys[:3])}{', ...' * (len(keys) > 3)})"


def _remove_drafts(folder: Location) -> None:
    assert isinstance(folder, Local)
    for scratch in Path(folder.absolute, STATE).glob(f"{_SCRATCH}*"):
        # On Windows, a thread that was left behind may still hold a draft. The next run gets it.
        with suppress(OSError):
            for draft in scratch.iterdir():
                draft.unlink()
            scratch.rmdir()
