"""What a job keeps in the hidden folder of its output, and how format 1's files are read.

No name here has a data file's extension, because some readers search hidden folders too.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Final, NamedTuple

from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import Location
from nemo_sklearn.corpus.tally import Tally

STATE: Final = ".nemo-sklearn"
JOB: Final = "job"
SUMMARY: Final = "summary"
REJECTS_MARK: Final = "rejects"
FORMAT_VERSION: Final = 2

OLD_JOB: Final = ".job.json"
OLD_SUMMARY: Final = "_summary.json"
"""Format 1 wrote the summary among the data files."""


@dataclass(frozen=True)
class Shard:
    """Share `index`, from 0, of `count`. A whole job is share 0 of 1."""

    index: int = 0
    count: int = 1

    def __str__(self) -> str:
        return f"{self.index}-of-{self.count}"

    def of(self, sources: Sequence[Source]) -> list[Source]:
        """This share of the inputs, which does not depend on the order in which they were given."""
        own = set(sorted(sources, key=lambda source: source.name)[self.index :: self.count])
        return [source for source in sources if source in own]


class Receipt(NamedTuple):
    """What was done with one input."""

    job: str
    """The digest of the job's settings."""
    rejects: str | None
    input: str
    stamp: str = ""
    outputs: tuple[tuple[str, int | None], ...] = ()
    """The name and size of the kept file and of the rejects. While they are being published, the
    sizes are `None` and there is no tally."""
    tally: Tally | None = None
    failure: str | None = None
    """Why the last attempt gave no output. The other fields then describe the attempt before it."""

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"tally": self.tally and self.tally.to_json()}

    def reported(self) -> Tally:
        """The input's part of the summary."""
        if self.failure is None and self.tally:
            return self.tally
        if self.tally is None:
            return Tally(problem=self.failure)
        return replace(self.tally, problem=f"{self.failure}; its earlier output is kept")


class StoredJob:
    """A job's hidden folder as it is now, in either format."""

    def __init__(self, out: Location) -> None:
        self.folder = out / STATE
        self.names = set(self.folder.children())
        records = [name for name in (OLD_JOB, JOB) if name in self.names]
        stored = dict(zip(records, map(_parse, self.folder.read_each(records)), strict=True))
        self._old_settings = stored.get(OLD_JOB, {}).get("settings", {})
        self.settings: dict[str, Any] = stored.get(JOB, {}).get("settings", self._old_settings)
        """Empty if there are none, or if they cannot be read."""
        self.is_unknown = bool(records) and not self.settings
        self.receipt_names = {
            name.lstrip(".").removesuffix(".json"): name
            for name in sorted(self.names)  # a migrated receipt sorts after its original
            if name.startswith(("done-", ".done-"))
        }
        """For each receipt, the name under which it is stored."""

    def receipts(self, keys: Iterable[str]) -> dict[str, Receipt | None]:
        """Those of these receipts that exist, with `None` for one that cannot be read."""
        keys = [key for key in keys if key in self.receipt_names]
        stored = self.folder.read_each([self.receipt_names[key] for key in keys])
        return dict(zip(keys, map(self._receipt, stored), strict=True))

    def _receipt(self, stored: bytes) -> Receipt | None:
        if not (fields := _parse(stored)):
            return None
        if fields.pop("format_version") == 1:
            old = self._old_settings
            fields |= {"job": settings_digest(old), "rejects": old.get("rejects")}
        fields["outputs"] = tuple(map(tuple, fields["outputs"]))
        fields["tally"] = fields["tally"] and Tally.from_json(fields["tally"])
        return Receipt(**fields)


def receipt_key(source_name: str) -> str:
    return f"done-{hashlib.sha256(source_name.encode(errors='surrogatepass')).hexdigest()[:32]}"


def settings_digest(settings: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def _parse(stored: bytes) -> dict[str, Any]:
    """Empty for a file that a power cut has damaged, or that a later release wrote."""
    with suppress(ValueError):
        content = json.loads(stored)
        if isinstance(content, dict) and content.get("format_version") in (1, FORMAT_VERSION):
            return content
    return {}
