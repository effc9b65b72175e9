"""Find NeMo's classes, and import them without starting up the rest of NeMo.

NeMo's ``__init__`` files import Ray, Dask and torch. One that is still as it was published is
skipped, and its names are imported on demand. One that somebody has changed runs, except for the
statements that need a library that is not installed. Every other module runs as it is.
"""

import __future__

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
from types import CodeType, ModuleType
from typing import Any, NamedTuple

PACKAGE = "nemo_curator"
LIBRARIES = "parity.reference.libraries"

_FOLDERS = (
    *("filters", "modifiers"),  # NeMo 0.9
    *("stages/text/modules", "stages/text/filters", "stages/text/modifiers"),
)
_BASES = {"DocumentFilter", "DocumentModifier"}


def install() -> None:
    """Make imports of NeMo in this process skip its published ``__init__`` files."""
    sys.meta_path.insert(0, _Finder())


class Definition(NamedTuple):
    module: str
    node: ast.ClassDef

    @property
    def bases(self) -> set[str]:
        return {ast.unparse(base).rpartition(".")[2] for base in self.node.bases}


@cache
def definitions() -> dict[str, Definition]:
    """Each class in the folders of filters, modifiers and their stages. None is imported."""
    classes = {}
    for root in map(Path, reversed(import_module(PACKAGE).__path__)):
        for file in sorted(f for folder in _FOLDERS for f in (root / folder).rglob("*.py")):
            module = ".".join((PACKAGE, *file.relative_to(root).with_suffix("").parts))
            for node in ast.parse(file.read_bytes(), file).body:
                if isinstance(node, ast.ClassDef):
                    classes[node.name] = Definition(module.removesuffix(".__init__"), node)
    return classes


@cache
def modules() -> dict[str, str]:
    """The module of each filter and modifier class."""
    found: dict[str, str] = {}
    while new := {
        name: definition.module
        for name, definition in definitions().items()
        if name not in found and definition.bases & {*_BASES, *found}
    }:
        found |= new
    return found


def load(kind: str) -> type:
    """NeMo's class of this name, or else the one that wraps another library."""
    module = import_module(modules().get(kind, LIBRARIES))
    # An `__init__` that did run may export something else under the name.
    found: type = vars(sys.modules[module.__package__ or PACKAGE]).get(kind, getattr(module, kind))
    return found


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] != PACKAGE or not (spec := PathFinder.find_spec(name, path)):
            return None
        if spec.origin and isinstance(spec.loader, SourceFileLoader):
            kind = _Package if spec.submodule_search_locations else _Module
            spec.loader = kind(name, spec.origin)
        return spec


class _Module(SourceFileLoader):
    """Ignores cached bytecode, which can miss a quick edit, and writes none to a user's folder."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Package(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        statements = ast.parse(self.get_data(self.path), self.path).body

        def exported(name: str) -> Any:
            for node in statements:
                if isinstance(node, ast.ImportFrom) and name in (a.name for a in node.names):
                    source = import_module("." * node.level + (node.module or ""), self.name)
                    if source is not module:
                        return getattr(source, name)
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = exported
        if not _is_published(self.name, self.path):
            self._run(statements, vars(module))

    def _run(self, statements: Sequence[ast.stmt], names: dict[str, Any]) -> None:
        skipped: set[str] = set()
        flags = 0
        for node in statements:
            code = compile(ast.Module([node], []), self.path, "exec", flags, dont_inherit=True)
            flags = code.co_flags & __future__.annotations.compiler_flag
            try:
                exec(code, names)
            except ModuleNotFoundError as error:
                if (error.name or PACKAGE).partition(".")[0] == PACKAGE:
                    raise
                skipped.update(code.co_names)
            except NameError as error:
                if error.name not in skipped:
                    raise
                skipped.update(code.co_names)


def _is_published(package: str, file: str) -> bool:
    digest = base64.urlsafe_b64encode(hashlib.sha256(Path(file).read_bytes()).digest())
    entry = f"{package.replace('.', '/')}/__init__.py,sha256={digest.decode().rstrip('=')},"
    return entry in _records()


@cache
def _records() -> str:
    return "".join(each.read_text("RECORD") or "" for each in metadata.distributions(name=PACKAGE))
