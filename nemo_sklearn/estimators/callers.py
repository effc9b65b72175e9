"""What an estimator must know about the meta-estimator that calls it.

scikit-learn and skrub tell a transformer nothing about its parent, so the call stack is read.
"""

import inspect
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from sklearn.pipeline import FeatureUnion, Pipeline


def called_by_skrub() -> bool:
    """Whether skrub is calling, which puts the outputs for several columns side by side."""
    return any(_frames("skrub"))


def refuse_side_by_side(transformer: object) -> None:
    """Raise if a `ColumnTransformer` or `FeatureUnion` that holds `transformer` is calling.

    Both join their outputs by position, and Polars pads a shorter one with nulls.
    """
    for frame in _frames("sklearn"):
        parent = frame.f_locals.get("self")
        if not isinstance(parent, Pipeline) and _holds(parent, transformer):
            raise ValueError(
                f"{type(transformer).__name__} drops rows, so a {type(parent).__name__} would put "
                "its output beside the columns of other rows. Put it in a Pipeline before the "
                f"{type(parent).__name__}, or use FilteredEstimator if there are labels."
            )


def _frames(package: str) -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith(f"{package}."):
            yield frame
        frame = frame.f_back


def _holds(parent: Any, transformer: object) -> bool:
    compose = sys.modules.get("sklearn.compose")
    if isinstance(parent, Pipeline):
        entries = parent.steps
    elif isinstance(parent, FeatureUnion):
        entries = parent.transformer_list
    elif compose and isinstance(parent, compose.ColumnTransformer):
        entries = [*parent.transformers, ("remainder", parent.remainder)]
    else:
        return False
    return any(entry[1] is transformer or _holds(entry[1], transformer) for entry in entries)
