"""What an estimator must know about the meta-estimator that calls it.

scikit-learn and skrub tell a transformer nothing about its parent, so the call stack is read.
"""

import inspect
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any, Final

from sklearn.base import BaseEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

_PARENTS: Final = ("sklearn.", "skrub.")
_NEARBY: Final = 10


def called_by_skrub() -> bool:
    """Whether skrub is calling, which puts the outputs for several columns side by side."""
    return any(_frames(("skrub.",)))


def refuse_side_by_side(transformer: object) -> None:
    """Raise if the caller holds `transformer`, and joins its output to other columns.

    `ColumnTransformer`, `FeatureUnion` and skrub's `ApplyToCols` join by position, and a shorter
    output may be padded with nulls.
    """
    # Those call it themselves, at most through a subclass, so a plain call need not be traced far.
    if not any(_frames(_PARENTS, _NEARBY)):
        return
    for frame in _frames(_PARENTS):
        parent = frame.f_locals.get("self")
        if any(_is_or_wraps(each, transformer) for each in _side_by_side(parent)):
            raise ValueError(
                f"{type(transformer).__name__} drops rows, so {type(parent).__name__} would put "
                "its output beside the columns of other rows. Put it in a Pipeline before the "
                f"{type(parent).__name__}, or use FilteredEstimator if there are labels."
            )


def _frames(prefixes: tuple[str, ...], depth: int = sys.maxsize) -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame is not None and (depth := depth - 1):
        if frame.f_globals.get("__name__", "").startswith(prefixes):
            yield frame
        frame = frame.f_back


def _side_by_side(parent: Any) -> list[Any]:
    """The transformers whose outputs `parent` joins to other columns."""
    compose = sys.modules.get("sklearn.compose")
    if isinstance(parent, FeatureUnion):
        return [entry[1] for entry in parent.transformer_list]
    if compose and isinstance(parent, compose.ColumnTransformer):
        return [*(entry[1] for entry in parent.transformers), parent.remainder]
    if isinstance(parent, BaseEstimator) and type(parent).__module__.startswith("skrub."):
        return [vars(parent).get("transformer")]
    return []


def _is_or_wraps(outer: Any, transformer: object) -> bool:
    frozen = sys.modules.get("sklearn.frozen")
    if isinstance(outer, Pipeline):
        inner = [step for _, step in outer.steps]
    elif frozen and isinstance(outer, frozen.FrozenEstimator):
        inner = [outer.estimator]
    else:
        inner = _side_by_side(outer)
    return outer is transformer or any(_is_or_wraps(each, transformer) for each in inner)
