"""``diff``: what changes for a pipeline, on a corpus, from one NeMo to another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from parity.corpus import Corpus
from parity.outcomes import CannotCompare, same
from parity.pipeline.catalogue import CatalogueChanges, catalogue_changes
from parity.pipeline.recipe import Pair, Recipe
from parity.pipeline.sharing import over_corpus
from parity.pipeline.trace import Answered, Nemo, Ours, Table, Trace, contrast, obstacle, trace
from parity.reference import Reference, child
from parity.reference.inventory import Inventory, inventory
from parity.reference.sources import Source, title
from parity.workers import Progress

Which = Literal["old", "new"]


@dataclass(frozen=True)
class Side:
    nemo: str
    source: str | None
    versions: dict[str, str | None]

    @property
    def title(self) -> str:
        return title(self.nemo, self.source)


@dataclass(frozen=True)
class Change:
    """One step's result for one document, on each side."""

    id: Any
    file: str
    line: int
    step: str
    old: str
    new: str
    kept_by: Which | None = None
    """The one side that keeps the document, if this step is why the other does not."""


@dataclass
class StepChanges:
    name: str
    not_compared: str = ""
    changed: int = 0
    """Documents with another score or text, whether or not an earlier step rejects them."""
    newly_kept: int = 0
    newly_rejected: int = 0
    documents: list[Change] = field(default_factory=list)


@dataclass
class Changes:
    """The findings on some or all of a corpus."""

    documents: int = 0
    kept_by_old: int = 0
    kept_by_new: int = 0
    changed: int = 0
    """Documents with another score or text at any step."""
    flipped: list[Change] = field(default_factory=list)
    crashes: list[Change] = field(default_factory=list)
    """Documents at which either NeMo's pipeline stops with an error."""
    steps: list[StepChanges] = field(default_factory=list)

    def add(self, other: "Changes") -> None:
        for mine, theirs in ((self, other), *zip(self.steps, other.steps, strict=True)):
            for name in vars(theirs).keys() - {"steps", "name", "not_compared"}:
                vars(mine)[name] += vars(theirs)[name]


@dataclass(frozen=True)
class Diff:
    old: Side
    new: Side
    hash_seed: int
    corpus: list[str]
    notes: list[str]
    changes: Changes
    catalogue: CatalogueChanges


def diff(
    recipe: Recipe,
    corpus: Corpus,
    sources: Sequence[Source],
    hash_seed: int,
    jobs: int,
    progress: Progress = lambda *_: None,
) -> Diff:
    """Run `recipe` over `corpus` with the old and the new NeMo, under one hash seed."""
    recipe.require_a_stage()
    sides, inventories = zip(*(_examine(source, recipe) for source in sources), strict=True)
    ours = Ours(recipe)
    answered = Answered(), Answered()

    def start(references: list[Reference]) -> Callable[[Table], Changes]:
        nemos = [Nemo(r, recipe, s.title, ours) for r, s in zip(references, sides, strict=True)]
        for nemo in nemos:
            nemo.wait_until_ready()

        def compare(table: Table) -> Changes:
            old, new = (trace(recipe.pairs, nemo, table, rejected_too=True) for nemo in nemos)
            answered[0].add(old)
            answered[1].add(new)
            return _changes(recipe.pairs, table, old, new)

        return compare

    paths = [source.path for source in sources]
    changes, *others = over_corpus(corpus.documents, paths, hash_seed, jobs, start, progress)
    for other in others:
        changes.add(other)
    for each, side in zip(answered, sides, strict=True):
        each.require(side.title)
    if len(changes.crashes) == changes.documents and not changes.flipped:
        raise CannotCompare(f"NeMo raised an error on every document: {changes.crashes[0].new}")
    catalogue = catalogue_changes(*inventories)
    return Diff(sides[0], sides[1], hash_seed, corpus.files, corpus.notes, changes, catalogue)


def _examine(source: Source, recipe: Recipe) -> tuple[Side, Inventory]:
    with Reference(0, source.path) as reference:
        nemo = reference.call(child.installation)
        source.require(nemo.version)
        side = Side(nemo.version, source.origin, nemo.libraries)
        for pair in recipe.pairs:
            if reason := obstacle(pair, nemo, reference, releases_only=True):
                raise CannotCompare(f"NeMo {side.title} cannot run the step {pair.name}. {reason}")
        return side, reference.call(inventory)


def _changes(pairs: Sequence[Pair], table: Table, old: Trace, new: Trace) -> Changes:
    count = len(table)
    found = Changes(count, count - len(old.stopped_at), count - len(new.stopped_at))
    flips = old.stopped_at.keys() ^ new.stopped_at.keys()
    changed: set[int] = set()
    flipped: dict[int, Change] = {}
    crashes: dict[int, Change] = {}
    for pair in pairs:
        found.steps.append(step := StepChanges(pair.name, pair.reason))
        for row, document in enumerate(table.documents):
            before, after = old.steps[pair.name][row], new.steps[pair.name][row]
            stopped = [side for side in (old, new) if side.stopped_at.get(row) == pair.name]
            differs = not same(before.value, after.value)
            if not (differs or stopped):
                continue
            kept_by: Which | None = None
            if stopped and row in flips:
                kept_by = "new" if stopped[0] is old else "old"
            shown = contrast(before, after, pair.step.rejects)
            change = Change(*document[:3], pair.name, *shown, kept_by)
            if differs:
                step.changed += 1
                changed.add(row)
            if differs or kept_by:
                step.documents.append(change)
            if kept_by:
                flipped[row] = change
            step.newly_kept += kept_by == "new"
            step.newly_rejected += kept_by == "old"
            if any(side.error(row) for side in stopped):
                crashes.setdefault(row, change)
    found.changed = len(changed)
    found.flipped, found.crashes = ([by[row] for row in sorted(by)] for by in (flipped, crashes))
    return found
