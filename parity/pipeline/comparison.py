"""Compare NeMo's stages with our executor on one chunk of a corpus."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from parity.certificate import Finding, PipelineResult
from parity.compare import SURROGATE, as_number
from parity.divergences import BY_NAME, MISSING_TEXT, SURROGATE_IN_A_COLUMN, TOO_LONG_FOR_MECAB
from parity.examination import Effort, Examination
from parity.outcomes import Raised, same
from parity.pipeline.recipe import Pair, Recipe
from parity.pipeline.steps import case_of
from parity.pipeline.trace import Done, Nemo, Ours, Table, Trace, contrast, run_plan, trace
from parity.reference.child import Installation
from parity.reference.stages import Row

RANDOM = "FastTextQualityFilter"
"""The class whose decisions are random draws, which the two sides make differently."""


@dataclass
class Findings:
    pipeline: PipelineResult = field(default_factory=PipelineResult)
    reached: Counter[str] = field(default_factory=Counter)
    """For each step, how many documents NeMo ran it on without an error."""


@dataclass(frozen=True)
class _Parting:
    """Where the two sides first differ on a document."""

    step: str
    nemo: str
    ours: str
    cause: str | None = None


@dataclass(frozen=True)
class Comparison:
    recipe: Recipe
    installation: Installation
    nemo: Nemo
    ours: Ours

    def run(self, table: Table) -> tuple[Findings, Trace]:
        """The findings, and what NeMo did."""
        theirs = trace(self.recipe.pairs, self._on_nemo, table)
        ours = trace(self.recipe.pairs, self.ours, table)
        # The whole plan fuses neighbouring steps and skips work, so it is run as well.
        kept, written = run_plan(self.recipe.plan, table)
        partings: dict[int, _Parting] = {}
        found = Findings(PipelineResult(len(table), sum(kept), len(table) - len(theirs.stopped_at)))
        for pair in self.recipe.pairs:
            if pair.stage:
                partings = self._partings(pair, theirs, ours, partings) | partings
                results = theirs.steps[pair.name].values()
                found.reached[pair.name] = sum(not isinstance(r.value, Raised) for r in results)
        for row, document in enumerate(table.documents):
            parting = partings.get(row)
            output = self._output_difference(row, theirs, kept[row], written)
            if parting and parting.cause and not BY_NAME[parting.cause].remedy:
                findings = found.pipeline.crashes
            elif output or theirs.error(row):
                findings = found.pipeline.differences
            else:
                findings = found.pipeline.step_differences
            if parting := parting or output:
                findings.append(Finding(*document[:3], **vars(parting)))
        return found, theirs

    def _on_nemo(self, pair: Pair, table: Table) -> Done:
        done = self.nemo(pair, table)
        if pair.stage and pair.stage.subject.kind == RANDOM:
            rows = zip(done.rows, self.ours(pair, table).rows, strict=True)
            drawn = [a if isinstance(a.value, Raised) else replace(a, keep=b.keep) for a, b in rows]
            return Done(drawn, done.written)
        return done

    def _partings(
        self, pair: Pair, theirs: Trace, ours: Trace, earlier: dict[int, _Parting]
    ) -> dict[int, _Parting]:
        assert pair.stage
        nemo, own = theirs.steps[pair.name], ours.steps[pair.name]
        rows = [r for r in nemo if r not in earlier and not _agree(pair, nemo[r], own.get(r))]
        causes = self._causes(pair, {r: (theirs.inputs[pair.name][r], nemo[r].value) for r in rows})
        found = {}
        for row in rows:
            cause = causes.get(row)
            unseen = cause and BY_NAME[cause].in_score_field_only and not pair.stage.stores
            if not (unseen and row in own and nemo[row].keep == own[row].keep):
                shown = contrast(nemo[row], own.get(row), pair.step.rejects)
                found[row] = _Parting(pair.name, *shown, cause)
        return found

    def _causes(self, pair: Pair, rows: dict[int, tuple[Any, Any]]) -> dict[int, str]:
        """The known divergence behind each row's difference, given its input and NeMo's value."""
        assert pair.stage
        causes = {
            row: cause
            for row, (text, value) in rows.items()
            if isinstance(value, Raised) and (cause := _stated_rule(pair, text, value))
        }
        if not rows or pair.stage.module or pair.stage.kind == "Filter":
            return causes
        case = case_of(pair.stage, has_corpus=True)
        examination = Examination(case, self.installation, self.nemo.reference, Effort())
        methods = ["score_document", "modify_document"]
        for crashed, through in ((True, ["default mask"]), (False, methods)):
            chosen = [
                row
                for row, (text, value) in rows.items()
                if row not in causes and text is not None and isinstance(value, Raised) == crashed
            ]
            known = examination.explain([rows[row][0] for row in chosen], through) if chosen else []
            for row, divergence in zip(chosen, known, strict=True):
                # An error is explained by one of our rules, and another result by the release.
                if divergence and bool(divergence.remedy) != crashed:
                    causes[row] = divergence.name
        return causes

    def _output_difference(
        self, row: int, theirs: Trace, kept: bool, written: dict[str, list[Any]]
    ) -> _Parting | None:
        compared = [pair.name for pair in self.recipe.pairs if pair.stage]
        step = theirs.stopped_at[row] if theirs.stopped_at.get(row) in compared else compared[-1]
        if kept != (row not in theirs.stopped_at):
            return _Parting(step, *contrast(Row(keep=not kept), Row(keep=kept), decides=True))
        for name, column in written.items() if kept else ():
            value = theirs.columns[name][row] if name in theirs.columns else None
            if not _same_value(value, column[row]):
                shown = contrast(Row(value), Row(column[row]), decides=False)
                return _Parting(step, *(f"{name} is {each}" for each in shown))
        return None


def _agree(pair: Pair, theirs: Row, ours: Row | None) -> bool:
    if ours is None or isinstance(theirs.value, Raised) or theirs.keep != ours.keep:
        return False
    assert pair.stage
    # Our executor does not reveal a user's own score unless the pipeline stores it.
    is_hidden = pair.stage.module and pair.step.is_filter and not pair.stage.stores
    return bool(is_hidden) or _same_value(theirs.value, ours.value)


def _same_value(theirs: Any, ours: Any) -> bool:
    """Equal as the values of a field, in which 1 is 1.0 and NaN is null."""
    if isinstance(theirs, str) or isinstance(ours, str):
        return same(theirs, ours)
    one, other = as_number(theirs), as_number(ours)
    return same(one, other) or all(isinstance(n, float) and math.isnan(n) for n in (one, other))


def _stated_rule(pair: Pair, text: Any, error: Raised) -> str | None:
    """The rule by which we continue, for an error that the filters' methods alone do not show."""
    assert pair.stage
    if text is None:
        return MISSING_TEXT.name
    if not isinstance(text, str):
        return None
    if error.type == "UnicodeEncodeError" and not pair.step.is_filter and SURROGATE.search(text):
        return SURROGATE_IN_A_COLUMN.name
    is_japanese = str(pair.stage.subject.params.get("lang")).lower() == "ja"
    if is_japanese and error.type == "AttributeError" and "'NoneType'" in error.message:
        return TOO_LONG_FOR_MECAB.name
    return None
