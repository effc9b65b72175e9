"""Pickles steps for worker processes, which may lack the user's modules and secrets."""

import io
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from nemo_sklearn.corpus.failures import describe
from nemo_sklearn.corpus.identity import is_library
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.secrets import pickling_for_workers


def pack(steps: Sequence[Step]) -> list[bytes]:
    """Each step as a pickle. If one cannot be pickled, `pickle.PicklingError` names it."""
    return [_pack(step) for step in steps]


def _pack(step: Step) -> bytes:
    # A module whose globals do not pickle may still be one that the worker can import.
    with suppress(Exception):
        return _Pickler(sends_code=True).dumps(step)
    try:
        return _Pickler(sends_code=False).dumps(step)
    except Exception as error:
        raise pickle.PicklingError(
            f"the step {step.name} ({type(step.operator).__name__}) cannot be sent to a worker "
            f"process: {describe(error)}. Create such objects in its method load_model, which each "
            "worker calls."
        ) from error


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Its pickles hold keys and tokens, so they must never be saved."""

    def __init__(self, sends_code: bool) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer)
        self._sends_code = sends_code
        self._registered: list[ModuleType] = []

    def dumps(self, value: object) -> bytes:
        try:
            with pickling_for_workers():
                self.dump(value)
        finally:
            for module in self._registered:
                cloudpickle.unregister_pickle_by_value(module)
        return self._buffer.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if self._sends_code and isinstance(value, type | FunctionType | ModuleType):
            name = value.__name__ if isinstance(value, ModuleType) else value.__module__
            is_new = name in sys.modules and name not in cloudpickle.list_registry_pickle_by_value()
            if is_new and hasattr(sys.modules[name], "__file__") and not is_library(name):
                cloudpickle.register_pickle_by_value(sys.modules[name])
                self._registered.append(sys.modules[name])
        return super().reducer_override(value)
