"""The resume plan: which inputs are done, what is out of date, and what is in the way.

An input is done if its receipt has its present stamp and its outputs have the receipt's sizes.
Only such an output is ours to replace: one of another size has been changed by someone else.
"""

import sys
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Final

from nemo_sklearn.corpus.failures import UsageError, redact
from nemo_sklearn.corpus.job import Job
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.state import Receipt, StoredJob, receipt_key
from nemo_sklearn.corpus.storage import Entry, Local, Location, StandardOutput

_IGNORES_CASE: Final = sys.platform in ("darwin", "win32")


class ResumePlan:
    """What one shard of a job finds in its folders. It only reads, and may raise `UsageError`."""

    def __init__(
        self, job: Job, sources: Sequence[Source], share: Sequence[Source], overwrite: bool
    ) -> None:
        self.stored = StoredJob(job.out)
        self.share_size = len(share)
        self.receipts: dict[Source, Receipt] = {}
        """This job's receipts for the share, whether or not they are up to date."""
        self.done: set[Source] = set()
        self.notes: list[str] = []
        """Why work that was done is done again."""
        self.stale: list[Location] = []
        """What to delete, in this order, before work starts. This job's own outputs are not among
        them: each stays until its replacement exists."""
        self._job = job
        self._overwrite = overwrite
        self._skips_empty = skips_empty_outputs(sources)
        self._inputs = {source.identity for source in sources}
        self._ours: set[Location] = set()
        self._listing = cache(lambda folder, parent: (folder / parent).children())

        own = {receipt_key(source.name): source for source in share}
        others = {receipt_key(s.name): s for s in sources if receipt_key(s.name) not in own}
        self._others_targets = {t.location for s in others.values() for t in job.targets(s)}
        is_same_job = self.stored.settings == job.settings
        keys = [key for key in self.stored.receipt_names if not (is_same_job and key in others)]
        for key, receipt in self.stored.receipts(keys).items():
            is_different = receipt.job != job.digest if receipt else self.stored.is_unknown
            if is_different and (receipt is None or receipt.outputs):
                self._refuse(f"{job.out} holds the output of {self._other_job()}")
            if key in others:
                continue
            if receipt and not is_different and key in own:
                self._examine(own[key], receipt)
                continue
            if receipt and receipt.outputs:
                self._refuse_other_input(receipt)
                self._discard(self._intact(receipt))
            self.stale.append(self.stored.folder / self.stored.receipt_names[key])
        for source in share:
            if source not in self.done:
                self._check_free(source)

    def _examine(self, source: Source, receipt: Receipt) -> None:
        self.receipts[source] = receipt
        self._ours.update(intact := self._intact(receipt))
        if not receipt.outputs:
            return
        needed = {folder / name for folder, (name, _) in self._outputs(receipt)}
        if self._skips_empty and receipt.tally and not receipt.tally.kept:
            needed.remove(empty := self._job.out / receipt.outputs[0][0])
            self._discard([empty] if empty in intact else [])
        is_broken_link = not source.entry.stamp and isinstance(source.location, Local)
        if source.entry.kind == "pipe":
            if intact and receipt.tally:
                self._refuse(f"{intact[0]} holds what came through the pipe last time")
        elif receipt.tally is None or is_broken_link:
            pass
        elif source.identity != receipt.input:
            self._refuse_other_input(receipt)
        elif not source.entry.stamp:
            self.notes.append(f"{source.location} has no date or ETag, so it is read again")
        elif source.entry.stamp != receipt.stamp:
            self.notes.append(f"{source.location} has changed, and is read again")
        elif not needed.issubset(intact):
            self.notes.append(f"{source.location} lacks its output, and is read again")
        elif receipt.failure is None:
            self.done.add(source)
            return
        # Format 1 named some outputs differently, and the new file would not replace such a one.
        targets = {target.location for target in self._job.targets(source)}
        self._discard([file for file in intact if file not in targets])

    def _outputs(self, receipt: Receipt) -> list[tuple[Location, tuple[str, int | None]]]:
        # Rejects in a folder that is no part of this job are left alone.
        has_same_rejects = receipt.rejects == self._job.settings["rejects"]
        folders = self._job.folders if has_same_rejects else [self._job.out]
        return list(zip(folders, receipt.outputs, strict=False))

    def _intact(self, receipt: Receipt) -> list[Location]:
        """Those of a receipt's outputs that are as they were written."""
        return [
            folder / name
            for folder, (name, size) in self._outputs(receipt)
            if (entry := self._entry(folder, name)) and size in (None, entry.size)
        ]

    def _discard(self, files: Sequence[Location]) -> None:
        self._ours.update(files)
        self.stale += [
            file
            for file in files
            if file.identity() not in self._inputs and file not in self._others_targets
        ]

    def _check_free(self, source: Source) -> None:
        for target in self._job.targets(source):
            if (entry := self._entry(target.folder, target.name)) is None:
                continue
            if entry.kind != "file" or target.location.identity() in self._inputs:
                what = "an input" if entry.kind == "file" else f"a {entry.kind}"
                raise UsageError(f"{target.location} is {what}. Choose another output folder.")
            if target.location not in self._ours:
                self._refuse(f"{target.location} is there already, and is not what this job wrote")

    def _entry(self, folder: Location, name: str) -> Entry | None:
        parent, _, own = name.rpartition("/")
        listing: dict[str, Entry] = self._listing(folder, parent)
        if own not in listing and listing and _IGNORES_CASE:
            return (folder / name).entry()
        return listing.get(own)

    def _other_job(self) -> str:
        earlier: Mapping[str, Any] = self.stored.settings
        if not earlier:
            return "a job whose record this release cannot read"
        settings = self._job.settings
        keys = [key for key in {**earlier, **settings} if earlier.get(key) != settings.get(key)]
        listed = ", ".join(keys[:3]) + ", ..." * (len(keys) > 3)
        return f"a different job (it differs in: {listed})" if keys else "a different job"

    def _refuse_other_input(self, receipt: Receipt) -> None:
        read = redact(receipt.input)
        self._refuse(f"{self._job.out} holds the output of a different job, which read {read}")

    def _refuse(self, problem: str) -> None:
        if not self._overwrite:
            raise UsageError(f"{problem}. Choose another folder, or replace it with --overwrite.")


def skips_empty_outputs(sources: Sequence[Source]) -> bool:
    """NeMo's readers and pyarrow.dataset fail on a whole folder if one file has no records."""
    return len(sources) > 1


def check_targets(job: Job, sources: Sequence[Source]) -> None:
    """Raise `UsageError` unless every output has a path of its own."""
    roots = {f: f.identity() for f in job.folders if not isinstance(f, StandardOutput)}
    for folder in roots:
        if (entry := folder.entry()) and entry.kind != "folder":
            raise UsageError(f"{folder} is not a folder")
    taken: dict[str, Source] = {}
    for source in sources:
        for target in (each for each in job.targets(source) if each.folder in roots):
            path = f"{roots[target.folder]}/{target.name}"
            if isinstance(target.folder, Local) and _IGNORES_CASE:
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
