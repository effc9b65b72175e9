"""The result of ``diff``, for a terminal, and as JSON and Markdown."""

import json

from rich.console import Console
from rich.table import Table
from rich.text import Text

from parity.pipeline.catalogue import CatalogueChanges
from parity.pipeline.diff import Change, Diff, StepChanges
from parity.reports.text import FORMAT_VERSION, block, code, fields_of, one_line, printable

_EXAMPLES = 10
_HEADINGS = ("step", "changed", "newly kept", "newly rejected")


def show(diff: Diff, console: Console) -> None:
    table = Table(box=None)
    for heading in _HEADINGS:
        table.add_column(heading, justify="left" if heading == "step" else "right")
    for step in diff.changes.steps:
        style = "yellow" if step.documents else "dim"
        table.add_row(Text(one_line(step.name)), *_counts(step), style=style)
    console.out(printable(f"{_heading(diff)}\n"), highlight=False)
    console.print(table)
    parts = ["\n  ".join([f"{title}:", *lines]) for title, lines in _sections(diff)]
    console.out(printable("\n" + "\n\n".join([*parts, _summary(diff)])), highlight=False)


def as_json(diff: Diff) -> str:
    content = {"format_version": FORMAT_VERSION, **fields_of(diff)}
    content |= fields_of(content.pop("changes")) | fields_of(content.pop("catalogue"))
    return json.dumps(content, indent=2, default=fields_of) + "\n"


def as_markdown(diff: Diff) -> str:
    lines = [f"### NeMo Curator {code(diff.old.title)} → {code(diff.new.title)}", ""]
    lines += [f"**{_summary(diff)}**", ""]
    shown = [step for step in diff.changes.steps if step.documents or step.not_compared]
    if shown:
        lines += [f"| {' | '.join(_HEADINGS)} |", "|---|--:|--:|--:|"]
        lines += [f"| {code(step.name)} | {' | '.join(_counts(step))} |" for step in shown]
        lines.append("")
    lines += [f"Steps with no change: {len(diff.changes.steps) - len(shown)}.", ""]
    for title, body in _sections(diff):
        lines += [f"#### {title}", *block(body)]
    return printable("\n".join(lines))


def _heading(diff: Diff) -> str:
    return f"NeMo Curator {one_line(diff.old.title)} → {one_line(diff.new.title)}"


def _counts(step: StepChanges) -> list[str]:
    counts = [f"{n:,}" for n in (step.changed, step.newly_kept, step.newly_rejected)]
    return ["not compared", *counts[1:]] if step.not_compared and not step.changed else counts


def _summary(diff: Diff) -> str:
    found = diff.changes
    return (
        f"Documents: {found.documents:,}. Changed score or text: {found.changed:,}. "
        f"Flipped: {len(found.flipped):,}. Kept: {found.kept_by_old:,} → {found.kept_by_new:,}."
    )


def _sections(diff: Diff) -> list[tuple[str, list[str]]]:
    """Each heading that has something under it, with its lines."""
    steps, old, new = diff.changes.steps, diff.old.versions, diff.new.versions
    libraries = [f"{name}: {old[name]} → {new[name]}" for name in old if old[name] != new[name]]
    left_out = [step for step in steps if step.not_compared]
    sections = [
        ("Examples", [line for step in steps for line in _examples(step.documents)]),
        ("Documents on which NeMo raises an error", _examples(diff.changes.crashes)),
        (
            "Not compared (nemo-sklearn ran these steps on both sides)",
            [one_line(f"{step.name}: {step.not_compared}") for step in left_out],
        ),
        *_catalogue(diff.catalogue),
        ("Changed libraries", libraries),
        ("This run", [*map(one_line, diff.notes), f"hash seed {diff.hash_seed} on both sides"]),
    ]
    return [(title, lines) for title, lines in sections if lines]


def _examples(changes: list[Change]) -> list[str]:
    flips_first = sorted(changes, key=lambda change: not change.kept_by)
    flips = {None: "", "old": " (newly rejected)", "new": " (newly kept)"}
    lines = [
        one_line(f"{c.step}, {c.id}: {c.old} → {c.new}{flips[c.kept_by]}")
        for c in flips_first[:_EXAMPLES]
    ]
    more = len(changes) - _EXAMPLES
    return lines + [f"... and {more:,} more, which --json lists"] * (more > 0)


def _catalogue(found: CatalogueChanges) -> list[tuple[str, list[str]]]:
    defaults = [
        f"{each.kind}.{each.parameter}: {each.old or 'absent'} → {each.new or 'absent'}"
        for each in found.defaults
    ]
    wording = {"added": "only the new NeMo ships it", "removed": "only the old NeMo ships it"}
    pipelines = [
        line
        for each in found.stock_pipelines
        for line in (
            f"{each.file}: {wording.get(each.change, each.change)}",
            *(f"  {changed}" for changed in each.lines),
        )
    ]
    return [
        ("Changed defaults", defaults),
        ("Added classes", found.added_classes),
        ("Removed classes", found.removed_classes),
        ("Stock pipelines", pipelines),
    ]
