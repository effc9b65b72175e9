"""A pytest plugin, ``-p tests.without_nemo``, that leaves out the tests that need NeMo.

Those are the modules that import one of `ORACLE`, directly or through a ``conftest.py`` or a module
of `tests`, and the tests marked ``needs_nemo``. The choice is made from the source, never from a
failed import. So without this plugin a missing NeMo is an error, and with it so is an import of
NeMo by the package itself.
"""

import ast
from functools import cache
from pathlib import Path

from hypothesis import settings

ORACLE = {"fasttext", "nemo_curator", "parity"}
ROOT = Path(__file__).parents[1]


def imported_modules(file):
    """The names that `file` imports when it is imported itself."""
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def needs_nemo(file):
    if not file.is_file():
        return False
    return any(
        name.partition(".")[0] in ORACLE
        or (name.startswith("tests.") and needs_nemo(ROOT / f"{name.replace('.', '/')}.py"))
        for name in imported_modules(file)
    )


def pytest_ignore_collect(collection_path):
    file = collection_path / "conftest.py" if collection_path.is_dir() else collection_path
    return (file.suffix == ".py" and needs_nemo(file)) or None


def pytest_sessionstart():
    # These runs look for a library that behaves differently, which a few examples show.
    settings.register_profile("brief", settings.default, max_examples=10)
    settings.load_profile("brief")


def pytest_collection_modifyitems(config, items):
    marked = [item for item in items if item.get_closest_marker("needs_nemo")]
    config.hook.pytest_deselected(items=marked)
    items[:] = [item for item in items if not item.get_closest_marker("needs_nemo")]
