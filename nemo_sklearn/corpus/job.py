"""A job: what is done to each chunk of records, and where the results go."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, Final, NamedTuple

import numpy as np

from nemo_sklearn import NEMO_CURATOR_VERSION
from nemo_sklearn._native import Texts
from nemo_sklearn.corpus.advice import script_tally
from nemo_sklearn.corpus.failures import NO_MEMORY, Unfinished, UsageError
from nemo_sklearn.corpus.formats import (
    REJECTED_BY,
    Batch,
    Changes,
    Chunk,
    Conversion,
    FieldSurvey,
    FileFormat,
)
from nemo_sklearn.corpus.monitor import say
from nemo_sklearn.corpus.pieces import Piece, StepError, Verdict
from nemo_sklearn.corpus.recipe import Recipe
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.state import OLD_JOB, STATE, settings_digest
from nemo_sklearn.corpus.storage import Location
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.corpus.tasks import Result
from nemo_sklearn.plan.batch import Fields, Mask

Judge = Callable[[Fields], Verdict]

_UNCONVERTED: Final = Conversion()


class Target(NamedTuple):
    """One output file."""

    folder: Location
    name: str
    format: FileFormat

    @property
    def location(self) -> Location:
        return self.folder / self.name


@dataclass
class Job:
    """Picklable, and threads may share one."""

    recipe: Recipe
    out: Location
    rejects: Location | None = None
    only: Sequence[str] | None = None
    """The fields of a kept record to write, if not all."""
    conversion: Conversion = field(default_factory=Conversion)
    field_option: str | None = None
    """For messages: how the user names another text field."""

    def load(self) -> None:
        """Load the models, check the job, and work out its `settings`."""
        recipe = self.recipe
        if self.rejects is not None:
            self._check_rejects(self.rejects)
        self.settings: dict[str, Any] = {
            "nemo_curator": NEMO_CURATOR_VERSION,
            "hash_seed": recipe.hash_seed,
            "rejects": None if self.rejects is None else self.rejects.identity(),
            "read fields": recipe.plan.inputs,
            "added fields": list(recipe.plan.added),
            "written fields": None if self.only is None else list(self.only),
            "steps": list(recipe.digests),
            "format": self.conversion.format,
            "compression": self.conversion.compression,
            "extension": self.conversion.extension,
            **{f"step {name}": digest for name, digest in recipe.digests.items()},
        }
        """All that decides the output, but for the input. A step's parameters may hold secrets,
        so only their digest is here."""
        if recipe.is_private and self.rejects is not None:
            # Format 1's rejects held personal data, so such a job is not resumed but done again.
            self.settings["cleaned rejects"] = True

    def _check_rejects(self, rejects: Location) -> None:
        if rejects.identity() == self.out.identity():
            raise UsageError("the rejects need a folder other than the output folder")
        if REJECTED_BY in self.recipe.plan.added:
            raise UsageError(f"the rejects need the field {REJECTED_BY!r}, which a step writes")
        if rejects.identity().startswith(f"{self.out.identity()}/"):
            problem = f"{rejects} is inside {self.out}, so other tools will read the rejects too"
            # Release 0.1 allowed this, and its jobs can still be resumed.
            if (rejects / STATE).entry() is None and (self.out / STATE / OLD_JOB).entry() is None:
                raise UsageError(f"{problem}. Choose a folder beside it.")
            say(problem)

    @cached_property
    def digest(self) -> str:
        return settings_digest(self.settings)

    @property
    def folders(self) -> list[Location]:
        return [self.out] if self.rejects is None else [self.out, self.rejects]

    def targets(self, source: Source) -> list[Target]:
        """One file in each of the `folders`."""
        kept = Target(self.out, *self.conversion.apply(source.name, source.format))
        if self.rejects is None:
            return [kept]
        return [kept, Target(self.rejects, *_UNCONVERTED.apply(source.name, source.format))]

    def process(
        self, formats: Sequence[FileFormat], chunk: Chunk, judge: Judge | None = None
    ) -> Result:
        """Depends on nothing but its arguments, so it may run anywhere, and again."""
        try:
            return self._process(formats, chunk, judge or self.recipe.judge)
        except MemoryError:
            if (stand_in := chunk.as_invalid(NO_MEMORY)) is None:
                raise
        return self._process(formats, stand_in, self.recipe.judge)

    def _process(self, formats: Sequence[FileFormat], chunk: Chunk, judge: Judge) -> Result:
        plan, is_private = self.recipe.plan, self.recipe.is_private
        batch = chunk.parse(plan.text_fields)
        records = _ReadOnce(batch)
        verdict = self._judged(batch, records, judge)
        batch.mark_invalid(verdict.faults)
        # After `KEPT`, which is -1, come the reasons and then the invalid rows.
        reasons = ["", *plan.reasons, "invalid"]
        fates = verdict.rejected_by + 1
        fates[list(batch.faults)] = len(reasons) - 1
        kept = fates == 0
        # An earlier job's rejects with all of these fields have that job's scores in them.
        replaces = bool(verdict.added) and all(map(batch.has, [REJECTED_BY, *verdict.added]))
        changes = Changes(verdict.added, verdict.modified, self.only, replaces=replaces)
        parts = [batch.part(kept, changes, formats[0])]
        if self.rejects is not None:
            why = np.ma.array(np.array(reasons, object)[fates])
            added = {**verdict.added, **verdict.rejects_added, REJECTED_BY: why}
            changes = Changes(
                added, verdict.rejects_modified, hide_invalid=is_private, replaces=replaces
            )
            parts.append(batch.part(~kept, changes, formats[1]))
        tally = Tally.of_faults(batch)
        tally.kept, *counts, _ = np.bincount(fates, minlength=len(reasons)).tolist()
        tally.rejected_by = Counter(dict(compress(zip(plan.reasons, counts, strict=True), counts)))
        self._count_text(tally, records, verdict, kept, valid=fates != len(reasons) - 1)
        if tally.rejected and plan.text_fields and _is_sampled(batch.place(0)):
            tally.scripts = script_tally(
                plan, records.texts(plan.text_fields[0]), verdict.rejected_by
            )
        return Result(parts, tally, FieldSurvey.of(batch, plan.inputs))

    def _judged(self, batch: Batch, records: Fields, judge: Judge) -> Verdict:
        """The verdict on a batch. A record that is too much for a step is marked invalid."""
        while True:
            try:
                return judge(records)
            except StepError as error:
                row, fault = error.row, error.fault
                if fault == NO_MEMORY and (row is None or row in batch.faults or len(batch) == 1):
                    raise MemoryError from None
                if fault is None or row is None or row in batch.faults:
                    place = "" if row is None else f"{batch.unit} {batch.place(row)}: "
                    raise Unfinished(place + error.cause) from error.__cause__
            batch.faults[row] = fault
            records = Piece.of(records, self.recipe.plan)
            for values in records.columns.values():
                values[row] = None

    def _count_text(
        self, tally: Tally, records: Fields, verdict: Verdict, kept: Mask, valid: Mask
    ) -> None:
        tally.changed_by = +Counter(verdict.changed)
        for name, rows in verdict.routed.items():
            tally.routed[name] = int(np.count_nonzero(rows & valid))
            tally.routed_kept[name] = int(np.count_nonzero(rows & kept))
        for name in self.recipe.plan.text_fields:
            sizes = records.texts(name).sizes(1)
            tally.text_bytes_read += int(sizes[valid].sum())
            if (texts := verdict.modified.get(name)) is not None:
                changed = texts.changed() & kept
                sizes = np.where(changed, texts.only(changed).sizes(1), sizes)
            tally.text_bytes_kept += int(sizes[kept].sum())


class _ReadOnce:
    """A batch whose fields of text are decoded once, for the steps and for the counts."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._texts: dict[str, Texts] = {}

    def __len__(self) -> int:
        return len(self._batch)

    def texts(self, field: str) -> Texts:
        if field not in self._texts:
            self._texts[field] = self._batch.texts(field)
        return self._texts[field]

    def values(self, field: str) -> list[Any]:
        return self._batch.values(field)


def _is_sampled(first_line: int) -> bool:
    """Whether to count a chunk's scripts: at the start of each file, and for one chunk in 7."""
    return first_line < 100 or first_line % 7 == 0
