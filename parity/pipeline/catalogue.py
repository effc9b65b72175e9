"""What differs between two NeMos, whatever the pipeline: classes, defaults and stock pipelines."""

import difflib
from dataclasses import dataclass
from typing import Literal

from parity.reference.inventory import Inventory


@dataclass(frozen=True)
class ChangedDefault:
    """A default as source code, ``"required"``, or `None` if that side lacks the parameter."""

    kind: str
    parameter: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class ChangedPipeline:
    file: str
    change: Literal["added", "removed", "changed"]
    lines: list[str]
    """The settings and stages that differ: ``-`` before the old, and ``+`` before the new."""


@dataclass(frozen=True)
class CatalogueChanges:
    defaults: list[ChangedDefault]
    added_classes: list[str]
    removed_classes: list[str]
    stock_pipelines: list[ChangedPipeline]


def catalogue_changes(old: Inventory, new: Inventory) -> CatalogueChanges:
    defaults = [
        ChangedDefault(kind, name, before.get(name), after.get(name))
        for kind in sorted(old.defaults.keys() & new.defaults.keys())
        for before, after in [(old.defaults[kind], new.defaults[kind])]
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    pipelines = [
        _pipeline(file, old.pipelines.get(file), new.pipelines.get(file))
        for file in sorted(old.pipelines | new.pipelines)
        if old.pipelines.get(file) != new.pipelines.get(file)
    ]
    added, removed = (sorted(a.defaults.keys() - b.defaults) for a, b in ((new, old), (old, new)))
    return CatalogueChanges(defaults, added, removed, pipelines)


def _pipeline(file: str, old: list[str] | None, new: list[str] | None) -> ChangedPipeline:
    if old is None or new is None:
        return ChangedPipeline(file, "added" if old is None else "removed", [])
    lines = [line for line in difflib.ndiff(old, new) if line.startswith(("-", "+"))]
    return ChangedPipeline(file, "changed", lines)
