"""The class that a ``_target_`` names, and the ``_target_`` that names a class.

A pipeline file never causes a user's module to be imported, so it cannot run code of its own.
"""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Final

from nemo_sklearn.plan.classes import CLASS_NAMES, class_named
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.operators import Operator

# Classes have moved between modules from release to release, but have kept their names.
_KNOWN_PACKAGES: Final = (
    "nemo_curator.stages.text.",
    "nemo_curator.filters.",
    "nemo_curator.modifiers.",
    "nemo_sklearn.",
)
# The last loads scikit-learn, so it is searched only for a name that the others lack.
_PUBLIC_MODULES: Final = (
    "nemo_sklearn.filters",
    "nemo_sklearn.modifiers",
    "nemo_sklearn.language",
    "nemo_sklearn",
)


def import_modules(names: Iterable[str]) -> list[ModuleType]:
    """Import each ``FILE.py`` or module, so that a pipeline file may name its classes.

    As with ``python FILE.py`` and ``python -m MODULE``, the file's folder or the working folder is
    searched for modules. Whatever goes wrong is an `ImportError` that names the module.
    """
    modules = []
    for name in names:
        try:
            modules.append(_import(name))
        except (Exception, SystemExit) as error:
            raise ImportError(f"cannot import {name}: {type(error).__name__}: {error}") from error
    return modules


def stage_named(target: str, stages: Mapping[str, Any]) -> str:
    """Which of `stages` a ``_target_`` names."""
    name = target.rpartition(".")[2]
    if target.startswith(_KNOWN_PACKAGES) and name in stages:
        return name
    raise ValueError(
        f"unknown _target_ {target}.{_did_you_mean(name, stages)} A stage must be one of "
        f"{', '.join(stages)}. To run other stages, use nemo_sklearn.nemo.accelerate inside NeMo."
    )


def operator_class(target: str) -> Callable[..., Any]:
    """The filter or modifier that `target` names: one of ours, or of an imported module."""
    module, _, name = target.rpartition(".")
    if target.startswith(_KNOWN_PACKAGES):
        if name in CLASS_NAMES:
            return class_named(name)
        for public in _PUBLIC_MODULES if target.startswith("nemo_sklearn.") else ():
            kind: Any = getattr(import_module(public), name, None)
            if kind is Step or (_is_operator(kind) and not inspect.isabstract(kind)):
                return kind  # type: ignore[no-any-return]
        raise ValueError(
            f"unknown _target_ {target}: no text filter or modifier has that name."
            + _did_you_mean(name, CLASS_NAMES)
        )
    if module not in sys.modules:
        raise ValueError(
            f"unknown _target_ {target}. A pipeline file imports nothing by itself: give the "
            f"command --import {module or 'MODULE'} or --import FILE.py, or in Python import the "
            "module first."
        )
    members = vars(sys.modules[module])
    if name not in members:
        own = [key for key, kind in members.items() if _is_operator(kind)]
        raise ValueError(
            f"unknown _target_ {target}: {module} has no {name}.{_did_you_mean(name, own)}"
        )
    if not _is_operator(members[name]):
        raise TypeError(
            f"{target} is not a filter or a modifier. A filter is a class with the methods "
            "score_document and keep_document, and a modifier is a class with modify_document."
        )
    return members[name]  # type: ignore[no-any-return]


def target_of(kind: type, nemos: bool = True) -> str:
    """The ``_target_`` for a class: NeMo's own class if it has one, unless `nemos` is false."""
    if nemos and issubclass(kind, Operator) and kind.nemo_path:
        return kind.nemo_path
    name, module = kind.__qualname__, kind.__module__
    for public in _PUBLIC_MODULES if module.startswith("nemo_sklearn.") else ():
        if getattr(import_module(public), name, None) is kind:
            return f"{public}.{name}"
    if module == "__main__" or getattr(sys.modules.get(module), name, None) is not kind:
        raise ValueError(
            f"a file can only name a class that can be imported, unlike {module}.{name}. "
            "Define it at the top level of a module of its own."
        )
    return f"{module}.{name}"


def _import(name: str) -> ModuleType:
    if not name.lower().endswith(".py"):
        _search_in(Path.cwd())
        return import_module(name)
    path = Path(name).absolute()
    path.stat()  # a missing file is reported as such
    module = sys.modules.get(path.stem)
    if (file := getattr(module, "__file__", None)) and module and path.samefile(file):
        return module
    if module is not None or _hides_a_library(path):
        raise ImportError(f"another module is named {path.stem}. Rename the file.")
    _search_in(path.parent)
    spec = spec_from_file_location(path.stem, path, loader=SourceFileLoader(path.stem, str(path)))
    assert spec is not None
    assert spec.loader is not None
    sys.modules[path.stem] = module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[path.stem]
        raise
    return module


def _hides_a_library(path: Path) -> bool:
    """Whether the file has the name of a module that a job may import later."""
    spec = find_spec(path.stem) if path.stem.isidentifier() else None
    origin = Path(spec.origin if spec and spec.origin else path)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(origin.parts)
    return path.stem in sys.stdlib_module_names or (is_installed and not path.samefile(origin))


def _search_in(folder: Path) -> None:
    # Last, so that a user's file cannot take the place of a library that we import later.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _is_operator(kind: object) -> bool:
    is_filter = hasattr(kind, "score_document") and hasattr(kind, "keep_document")
    return isinstance(kind, type) and (is_filter or hasattr(kind, "modify_document"))


def _did_you_mean(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, set(known) - {name}, n=1, cutoff=0.85)
    return f" Did you mean {close[0]}?" if close else ""
