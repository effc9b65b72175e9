"""What a NeMo offers: its classes with their defaults, and its stock pipeline files."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from parity.outcomes import CannotCompare, Raised, attempt
from parity.reference import child, loader


@dataclass(frozen=True)
class Inventory:
    defaults: dict[str, dict[str, str]]
    """For each filter and modifier class, each parameter's default as source code."""
    pipelines: dict[str, list[str]]
    """For each stock text pipeline, one line per setting or stage."""


def inventory() -> Inventory:
    """Runs in NeMo's process."""
    root = Path(sys.modules[loader.PACKAGE].__path__[0]) / "config/text"
    return Inventory(
        {kind: _defaults(kind) for kind in loader.modules()},
        {str(f.relative_to(root)): list(_lines(f)) for f in sorted(root.rglob("*.yaml"))},
    )


def _defaults(kind: str) -> dict[str, str]:
    """Read from the source where that is enough, since importing some classes takes seconds."""
    body = loader.definitions()[kind].node.body
    init = next((n for n in body if isinstance(n, ast.FunctionDef) and n.name == "__init__"), None)
    written: dict[str, ast.expr | None] = {}
    if init:
        args = init.args
        positional = [*args.posonlyargs, *args.args][1:]
        defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
        pairs = zip([*positional, *args.kwonlyargs], defaults + args.kw_defaults, strict=True)
        written = {arg.arg: default for arg, default in pairs}
    found = {name: _literal(default) for name, default in written.items()}
    if init and all(found.values()):
        return found
    imported = attempt(lambda: child.parameters(loader.load(kind)))
    if isinstance(imported, Raised):  # a library is missing
        return {name: found[name] or ast.unparse(written[name] or ast.Pass()) for name in found}
    return dict(imported)


def _literal(default: ast.expr | None) -> str:
    """The default as `child.parameters` gives it; an empty string if it must be evaluated."""
    match default:
        case None:
            return "required"
        case ast.Call(ast.Name("float"), [ast.Constant(str(number))]):
            return repr(float(number))
    value = attempt(ast.literal_eval, default)
    return "" if isinstance(value, Raised) else repr(value)


def _lines(file: Path) -> Iterator[str]:
    try:
        content = yaml.safe_load(file.read_bytes())
    except yaml.YAMLError as error:
        raise CannotCompare(f"NeMo's stock pipeline {file.name} is not YAML: {error}") from None
    for key, value in content.items() if isinstance(content, dict) else ():
        if key in ("stages", "workflow") and isinstance(value, list):
            yield from map(_described, value)
        elif key != "documentation":
            yield f"{key}: {_described(value)}"


def _described(node: Any) -> str:
    if isinstance(node, list):
        return f"[{', '.join(map(_described, node))}]"
    if not isinstance(node, dict):
        return repr(node)
    arguments = (f"{key}={_described(v)}" for key, v in node.items() if key != "_target_")
    return f"{str(node.get('_target_', 'dict')).rpartition('.')[2]}({', '.join(arguments)})"
