"""Find NeMo's filter and modifier classes, and import them without Ray, Dask or torch.

Those come in through NeMo's ``__init__`` files. One that is still as it was published is passed
over; one that somebody has changed runs, as does every other module.
"""

import ast
import base64
import hashlib
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module, metadata
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = "nemo_curator"

_FOLDERS = ("filters", "modifiers", "stages/text/filters", "stages/text/modifiers")
_BASES = {"DocumentFilter", "DocumentModifier"}


def install() -> None:
    """Make imports of NeMo in this process pass over its published ``__init__`` files."""
    sys.meta_path.insert(0, _Finder())


@cache
def modules() -> dict[str, str]:
    """The module of each filter and modifier class, found without importing any."""
    classes = {}
    for root in map(Path, reversed(import_module(PACKAGE).__path__)):
        for file in sorted(f for folder in _FOLDERS for f in (root / folder).rglob("*.py")):
            module = ".".join((PACKAGE, *file.relative_to(root).with_suffix("").parts))
            for node in ast.parse(file.read_bytes(), file).body:
                if isinstance(node, ast.ClassDef):
                    bases = {ast.unparse(base).rpartition(".")[2] for base in node.bases}
                    classes[node.name] = module.removesuffix(".__init__"), bases
    found: dict[str, str] = {}
    while new := {
        name: module
        for name, (module, bases) in classes.items()
        if name not in found and bases & {*_BASES, *found}
    }:
        found |= new
    return found


def load(kind: str) -> type:
    """NeMo's class of this name."""
    module = import_module(modules()[kind])
    # An `__init__` that did run may export something else under the name.
    found: type = vars(sys.modules[module.__package__ or PACKAGE]).get(kind, getattr(module, kind))
    return found


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] != PACKAGE or not (spec := PathFinder.find_spec(name, path)):
            return None
        if spec.origin and spec.submodule_search_locations and _is_published(name, spec.origin):
            spec.loader = _OnDemand(name, spec.origin)
        return spec


class _OnDemand(SourceFileLoader):
    """Loads a package that imports each name of its ``__init__`` only when asked for it."""

    def exec_module(self, module: ModuleType) -> None:
        def exported(name: str) -> Any:
            for node in ast.parse(self.get_data(self.path)).body:
                if isinstance(node, ast.ImportFrom) and name in (a.name for a in node.names):
                    source = import_module("." * node.level + (node.module or ""), self.name)
                    if source is not module:
                        return getattr(source, name)
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = exported


def _is_published(package: str, file: str) -> bool:
    digest = base64.urlsafe_b64encode(hashlib.sha256(Path(file).read_bytes()).digest())
    entry = f"{package.replace('.', '/')}/__init__.py,sha256={digest.decode().rstrip('=')},"
    return entry in _records()


@cache
def _records() -> str:
    return "".join(each.read_text("RECORD") or "" for each in metadata.distributions(name=PACKAGE))
