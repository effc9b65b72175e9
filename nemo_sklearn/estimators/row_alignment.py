"""Refuses a transformer that drops rows where its output would be joined to other columns."""

import inspect
import sys
from typing import Any

from sklearn.pipeline import FeatureUnion, Pipeline


def refuse_side_by_side(transformer: object) -> None:
    """Raise if a `ColumnTransformer` or `FeatureUnion` that holds `transformer` is calling.

    Both join their outputs by position, and Polars pads a shorter one with nulls. scikit-learn
    tells a transformer nothing about its parent, so only the call stack can show the mistake.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__", "").startswith("sklearn."):
            parent = frame.f_locals.get("self")
            if not isinstance(parent, Pipeline) and _holds(parent, transformer):
                raise ValueError(
                    f"{type(transformer).__name__} drops rows, so a {type(parent).__name__} would "
                    "put its output beside the columns of other rows. Put it in a Pipeline before "
                    f"the {type(parent).__name__}, or use FilteredEstimator if there are labels."
                )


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
