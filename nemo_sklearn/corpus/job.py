"""A job: what is done to each chunk of records, and where the results go."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nemo_sklearn import NEMO_CURATOR_VERSION
from nemo_sklearn.corpus.batches import REJECTED_BY, Batch, Changes, Chunk
from nemo_sklearn.corpus.failures import Unfinished, WrongCall
from nemo_sklearn.corpus.forms import Conversion, Form
from nemo_sklearn.corpus.jsonl import compressed, invalid_record
from nemo_sklearn.corpus.lines import MAX_RECORD_BYTES, Overlong
from nemo_sklearn.corpus.reading import FieldSurvey
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.storage import Location
from nemo_sklearn.corpus.tally import NAMED_LINES, Tally
from nemo_sklearn.pipelines import Action, Program


@dataclass(frozen=True)
class Target:
    """One output file."""

    folder: Location
    name: str
    form: Form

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

    program: Program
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
            raise WrongCall("the rejects need a folder other than the output folder")
        if self.rejects is not None and REJECTED_BY in self.program.added:
            raise WrongCall(f"the rejects need the field {REJECTED_BY!r}, which a stage writes")

    @property
    def folders(self) -> list[Location]:
        return [self.out] if self.rejects is None else [self.out, self.rejects]

    def targets(self, source: Source) -> list[Target]:
        """A file in each of the `folders`."""
        kept = Target(self.out, *self.conversion.apply(source.name, source.form))
        return [kept, *(Target(folder, source.name, source.form) for folder in self.folders[1:])]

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
            "steps": [action.step.name for action in self.program.actions],
            **asdict(self.conversion),
            **{f"step {action.step.name}": _digest(action) for action in self.program.actions},
        }

    def process(self, chunk: Chunk | Overlong, forms: Sequence[Form]) -> Result:
        """Depends on nothing but its arguments, so it may run anywhere, and again."""
        if isinstance(chunk, Overlong):
            return _overlong(chunk, forms)
        batch = chunk.parse(self._text_fields)
        with placing_errors(batch):
            outcome = self.program.run(batch)
        # After `KEPT`, which is -1, come the reasons and then the invalid rows.
        reasons = ["", *self.program.reasons, "invalid"]
        fates = outcome.rejected_by + 1
        fates[list(batch.faults)] = len(reasons) - 1
        changes = Changes(outcome.added, outcome.modified, self.only)
        parts = [batch.part(fates == 0, changes, forms[0])]
        if self.rejects is not None:
            added = outcome.added | {REJECTED_BY: np.ma.array(np.array(reasons, object)[fates])}
            parts.append(batch.part(fates != 0, Changes(added), forms[1]))
        kept, *counts, invalid = np.bincount(fates, minlength=len(reasons)).tolist()
        rejected_by = +Counter(dict(zip(self.program.reasons, counts, strict=True)))
        return Result(
            parts,
            Tally(kept, invalid, rejected_by, invalid_lines(batch)),
            FieldSurvey.of(batch, self.program.inputs),
        )

    @cached_property
    def _text_fields(self) -> list[str]:
        read = {action.source for action in self.program.actions if action.kind != "Filter"}
        return [name for name in self.program.inputs if name in read]


@contextmanager
def placing_errors(batch: Batch) -> Iterator[None]:
    """Raise a filter's error as `Unfinished`, with the place of its record."""
    try:
        yield
    except Exception as error:
        if (row := vars(error).get("row")) is None:
            raise
        notes = [note for note in getattr(error, "__notes__", ()) if note != f"in row {row}"]
        cause = "; ".join([f"{type(error).__name__}: {error}", *notes])
        raise Unfinished(f"line {batch.place(row)}: {cause}") from error


def invalid_lines(batch: Batch) -> list[tuple[int, str]]:
    return [(batch.place(row), batch.faults[row]) for row in sorted(batch.faults)[:NAMED_LINES]]


def overlong_tally(piece: Overlong) -> Tally:
    """The line counts once, at its first piece."""
    return Tally(invalid=1, invalid_lines=[(piece.line, _OVERLONG)]) if piece.starts else Tally()


_OVERLONG = f"the record is over the limit of {MAX_RECORD_BYTES >> 20} MiB"


def _overlong(piece: Overlong, forms: Sequence[Form]) -> Result:
    parts = [None]
    for form in forms[1:]:
        record = invalid_record(
            piece.data, piece.line, _OVERLONG, starts=piece.starts, ends=piece.ends
        )
        parts.append(compressed(record, form))
    return Result(parts, overlong_tally(piece))


def _digest(action: Action) -> str:
    step = action.step
    params = step.operator.get_params()
    paths = (Path(value) for name, value in params.items() if "path" in name and _is_path(value))
    models = [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()]
    whole = [action.kind, action.source, action.target, type(step.operator).__name__, step.invert]
    text = json.dumps([*whole, params, models], default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _plain(value: object) -> object:
    return sorted(map(repr, value)) if isinstance(value, set | frozenset) else repr(value)
