"""A digest of each step, which tells a resumed job from a changed one.

It is the same in every process, which a pickle is not: a pickle names a class without its code, and
lists a set in the order of that process's string hashes.
"""

import copyreg
import hashlib
import json
import os
import site
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Final

import numpy as np

from nemo_sklearn.modifiers import PiiModifier
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.checksums import file_digest, names_a_file
from nemo_sklearn.text.operators import Operator
from nemo_sklearn.text.secrets import Secret

_MAX_DEPTH: Final = 100
_SCALARS: Final = (type(None), bool, int, float, complex, str, bytes)
# Their objects describe the process, not the step.
_AMBIENT_PACKAGES: Final = {"logging", "loguru", "os", "threading", "_abc", "_io", "_thread"}


def step_digest(step: Step) -> str:
    """For a built-in step with plain parameters, this is the digest that format 1 stored."""
    operator = step.operator
    fingerprint = _Fingerprint(type(operator))
    content = _parameters(operator) if is_built_in(operator) else fingerprint.of(operator)
    target = step.output_field or (None if step.is_filter else step.field)
    whole = [step.kind, step.field, target, type(operator).__name__, step.invert, content]

    def plain(value: object) -> object:
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        return step_digest(value) if isinstance(value, Step) else fingerprint.of(value)

    return hashlib.sha256(json.dumps(whole, default=plain).encode()).hexdigest()[:16]


def is_built_in(operator: object) -> bool:
    """Whether a filter or modifier is of one of our own classes, with no method replaced."""
    return (
        isinstance(operator, Operator)
        and type(operator).__module__.startswith("nemo_sklearn.")
        and not any(name.endswith("_document") for name in vars(operator))
    )


def is_library(module_name: str | None) -> bool:
    """Whether a module is installed, rather than a user's own file, script or notebook."""
    package = (module_name or "").partition(".")[0]
    if package in ("nemo_sklearn", "nemo_curator", *sys.stdlib_module_names):
        return package != "__main__"
    file = getattr(sys.modules.get(module_name or ""), "__file__", None)
    if package == "__main__" or file is None:
        return False
    return not file.endswith(".py") or os.path.realpath(file).startswith(_library_folders())


@cache
def _library_folders() -> tuple[str, ...]:
    import sysconfig

    folders = [sysconfig.get_path("purelib"), *site.getsitepackages(), site.getusersitepackages()]
    folders += [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
    return tuple(os.path.realpath(folder) + os.sep for folder in folders)


def _parameters(operator: Operator) -> dict[str, Any]:
    """A model or table counts by its content, wherever it lies."""
    parameters = {
        name: file_digest(value) or value if names_a_file(name) else value
        for name, value in operator.get_params(deep=False).items()
        if name != "hash_key"
    }
    # A token counts by its value, as in format 1. It is too long to be guessed from a digest.
    parameters |= {name: each.value for name, each in parameters.items() if type(each) is Secret}
    return parameters | _key_digest(operator)


def _key_digest(operator: object) -> dict[str, str]:
    digest = getattr(operator, "key_fingerprint", lambda: None)()
    return {"hash_key": digest} if digest else {}


class _Fingerprint:
    """Digests any object: a library's code by its name, and a user's code by what it does.

    A user's function counts with the global values and the functions that it refers to. The package
    of the step's own class counts as the user's, even if it is installed.
    """

    def __init__(self, step_class: type) -> None:
        self._package = step_class.__module__.partition(".")[0]
        self._known: dict[int, tuple[object, str]] = {}
        self._depth = 0

    def of(self, value: object) -> str:
        if type(value) in _SCALARS:
            return ascii(value)
        if isinstance(value, np.generic):
            return ascii(value.item())
        if id(value) not in self._known:
            # The value is kept so that its id is not reused. This entry also ends any cycle.
            self._known[id(value)] = value, "cycle"
            digest = hashlib.sha256(type(value).__name__.encode())
            self._depth += 1
            # An object that cannot be looked into, or that lies too deep, counts by its type.
            with suppress(Exception):
                for part in self._parts(value) if self._depth < _MAX_DEPTH else ():
                    digest.update(b"\0" + (part.encode() if isinstance(part, str) else part))
            self._depth -= 1
            self._known[id(value)] = value, digest.hexdigest()
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Iterable[str | bytes]:
        if type(value) in (list, tuple):
            return map(self.of, value)
        if type(value) is dict:
            return sorted(f"{self.of(key)}:{self.of(item)}" for key, item in value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(self.of, value))
        if isinstance(value, np.ndarray):
            if value.dtype.names:  # the padding between the fields is not initialised
                return [self.of(value[name]) for name in value.dtype.names]
            data = self.of(value.tolist()) if value.dtype.hasobject else value.tobytes()
            return [f"{value.dtype} {value.shape}", data]
        if isinstance(value, ModuleType):
            return [value.__name__]
        if isinstance(value, type | FunctionType) and not self._is_users(value.__module__):
            return [f"{value.__module__.partition('.')[0]} {value.__qualname__}"]
        if isinstance(value, CodeType):
            return [value.co_code, self.of(value.co_consts), self.of(value.co_names)]
        if isinstance(value, FunctionType):
            return map(self.of, self._function_parts(value))
        if type(value).__module__.partition(".")[0] in _AMBIENT_PACKAGES:
            return []
        return map(self.of, self._contents(value))

    def _contents(self, value: Any) -> list[object]:
        if isinstance(value, type):
            # Python keeps line numbers and caches under special names.
            members = vars(value).items()
            own = {n: m for n, m in members if not n.endswith("__") or isinstance(m, FunctionType)}
            return [value.__name__, value.__bases__, own]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if "__wrapped__" in dir(value):  # as for a static method or a cached function
            return [value.__wrapped__]
        if isinstance(value, Mapping):
            return [type(value), dict(value)]
        if is_built_in(value):
            return [type(value), _parameters(value)]
        key = _key_digest(value) if isinstance(value, PiiModifier) else None
        return [type(value), key, self._model_files(value), *_state(value)]

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        yield function.__code__, function.__defaults__, function.__kwdefaults__
        # A library's decorator holds the user's function, and may hold a cache of its own.
        yield getattr(function, "__wrapped__", None)
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                yield cell.cell_contents
        names = sorted(set(_names(function.__code__)) - {"__name__", "__file__"})
        for value in (function.__globals__[name] for name in names if name in function.__globals__):
            yield value
            if isinstance(value, ModuleType) and self._is_users(value.__name__):
                yield {name: vars(value)[name] for name in names if name in vars(value)}

    def _model_files(self, value: object) -> list[str | None]:
        """The content of the files that a user's filter reads only once it runs."""
        if not hasattr(value, "score_document") and not hasattr(value, "modify_document"):
            return []
        loads = hasattr(value, "load_model") or hasattr(value, "load_tokenizer")
        attributes = getattr(value, "__dict__", {}).items()
        return [file_digest(item) for name, item in attributes if loads or "model" in name]

    def _is_users(self, module_name: str | None) -> bool:
        package = (module_name or "").partition(".")[0]
        is_steps = package == self._package and package not in ("nemo_sklearn", "nemo_curator")
        return is_steps or not is_library(module_name)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _state(value: Any) -> list[object]:
    """What pickle would store of an object or, if it cannot be pickled, the object's attributes."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        return [getattr(value, "__dict__", None)]
    if isinstance(reduced, str):
        return [reduced]
    parts = [list(part) if isinstance(part, Iterator) else part for part in reduced[1:]]
    # scikit-learn's vectorizers note the `id` of their stop words, which is new in each process.
    return [
        {key: item for key, item in part.items() if key != "_stop_words_id"}
        if type(part) is dict
        else part
        for part in parts
    ]
