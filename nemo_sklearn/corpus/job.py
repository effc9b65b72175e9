"""A job: what is done to each chunk of records, and where the results go."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nemo_sklearn import NEMO_CURATOR_VERSION
from nemo_sklearn.corpus.failures import UsageError
from nemo_sklearn.corpus.formats import (
    REJECTED_BY,
    Changes,
    Chunk,
    Conversion,
    FieldSurvey,
    FileFormat,
    placing_errors,
)
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import Location
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step


@dataclass(frozen=True)
class Target:
    """One output file."""

    folder: Location
    name: str
    format: FileFormat

    @property
    def location(self) -> Location:
        return self.folder / self.name


@dataclass(frozen=True)
class Result:
    """What became of one chunk."""

    parts: Sequence[Any]
    """For each target, what to write, or `None`."""
    tally: Tally
    survey: FieldSurvey = field(default_factory=FieldSurvey)


@dataclass(frozen=True)
class Job:
    """It pickles, and threads may share one."""

    program: Plan
    hash_seed: int
    out: Location
    rejects: Location | None = None
    only: Sequence[str] | None = None
    """The fields of a kept record to write, if not all."""
    conversion: Conversion = field(default_factory=Conversion)
    field_option: str | None = None
    """For messages: how the user names another text field."""

    def __post_init__(self) -> None:
        if self.rejects is not None and self.rejects.identity() == self.out.identity():
            raise UsageError("the rejects need a folder other than the output folder")
        if self.rejects is not None and REJECTED_BY in self.program.added:
            raise UsageError(f"the rejects need the field {REJECTED_BY!r}, which a stage writes")

    @property
    def folders(self) -> list[Location]:
        return [self.out] if self.rejects is None else [self.out, self.rejects]

    def targets(self, source: Source) -> list[Target]:
        """A file in each of the `folders`."""
        kept = Target(self.out, *self.conversion.apply(source.name, source.format))
        rejects = Conversion().apply(source.name, source.format)
        return [kept, *(Target(folder, *rejects) for folder in self.folders[1:])]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that decides the output, but for the input. A step's parameters may hold secrets,
        so only their digest is here."""
        return {
            "nemo_curator": NEMO_CURATOR_VERSION,
            "hash_seed": self.hash_seed,
            "rejects": None if self.rejects is None else self.rejects.identity(),
            "read fields": self.program.inputs,
            "added fields": list(self.program.added),
            "written fields": None if self.only is None else list(self.only),
            "steps": [step.name for step in self.program.steps],
            **asdict(self.conversion),
            **{f"step {step.name}": _digest(step) for step in self.program.steps},
        }

    def process(self, chunk: Chunk, formats: Sequence[FileFormat]) -> Result:
        """Depends on nothing but its arguments, so it may run anywhere, and again."""
        batch = chunk.parse(self.program.text_fields)
        with placing_errors(batch, range(len(batch))):
            outcome = self.program.run(batch)
        # After `KEPT`, which is -1, come the reasons and then the invalid rows.
        reasons = ["", *self.program.reasons, "invalid"]
        fates = outcome.rejected_by + 1
        fates[list(batch.faults)] = len(reasons) - 1
        changes = Changes(outcome.added, outcome.modified, self.only)
        parts = [batch.part(fates == 0, changes, formats[0])]
        if self.rejects is not None:
            added = outcome.added | {REJECTED_BY: np.ma.array(np.array(reasons, object)[fates])}
            parts.append(batch.part(fates != 0, Changes(added), formats[1]))
        tally = Tally.of_faults(batch)
        tally.kept, *counts, _ = np.bincount(fates, minlength=len(reasons)).tolist()
        tally.rejected_by = +Counter(dict(zip(self.program.reasons, counts, strict=True)))
        return Result(parts, tally, FieldSurvey.of(batch, self.program.inputs))


def _digest(step: Step) -> str:
    params = {name: _content(name, value) for name, value in step.operator.get_params().items()}
    written = step.output_field or (None if step.is_filter else step.field)
    whole = [step.kind, step.field, written, type(step.operator).__name__, step.invert]
    return hashlib.sha256(json.dumps([*whole, params], default=_plain).encode()).hexdigest()[:16]


def _content(parameter: str, value: Any) -> object:
    """A model or table counts by what is in it, wherever it lies."""
    names_a_file = {"path", "file"} & set(parameter.split("_"))
    if names_a_file and isinstance(value, str | os.PathLike) and Path(value).is_file():
        with Path(value).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return value


def _plain(value: object) -> object:
    return sorted(map(repr, value)) if isinstance(value, set | frozenset) else repr(value)
