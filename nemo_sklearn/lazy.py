"""Lets a package import its modules only when one of their names is used.

The command's start would otherwise go mostly to defining classes that its job does not use. A
package that imports some modules at once could deadlock with a thread that imports one of those.
"""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any


def on_first_use(
    package: str, modules: Sequence[str], **places: str
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The ``__getattr__`` and ``__dir__`` of a package whose ``__all__`` has names of `modules`.

    They are imported in order until one has the name, unless `places` gives that name's module.
    """
    members = vars(sys.modules[package])

    def get(name: str) -> Any:
        searched = [places[name]] if name in places else modules
        for module in searched if name in members["__all__"] else ():
            if found := getattr(import_module(f"{package}.{module}"), name, None):
                return members.setdefault(name, found)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get, lambda: sorted({*members, *members["__all__"]})
