"""The order of the layers in docs/architecture.md is that of the imports."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_module_begins_by_importing_a_layer_above_it():
    diagram = re.search(r"```text\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1]
    rows = [line.partition("  ")[0].split(", ") for line in diagram.splitlines()]
    depths = {name: depth for depth, names in enumerate(rows) for name in names}
    edges = set()
    for path in (ROOT / "nemo_sklearn").rglob("*.py"):
        layer = path.relative_to(ROOT / "nemo_sklearn").parts[0].removesuffix(".py")
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("nemo_sklearn"):
                names = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                edges |= {(layer, name) for name in names if name in depths}
    assert ("cli", "corpus") in edges
    entry_points = {"__init__": 0, "__main__": 0}
    assert not {(top, low) for top, low in edges if (depths | entry_points)[top] > depths[low]}
