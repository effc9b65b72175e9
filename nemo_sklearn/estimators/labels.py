"""Checks of the labels and weights that go with documents."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import type_of_target


def require_documents(count: int) -> None:
    """Raise for an empty corpus."""
    if not count:
        raise ValueError("X is empty: there are no documents to learn from")


def row_count(values: Any) -> int | None:
    """The number of rows, or `None` for what has no rows."""
    if hasattr(values, "shape"):
        return values.shape[0] if values.shape else None
    return (
        None
        if isinstance(values, str | bytes | dict) or not hasattr(values, "__len__")
        else len(values)
    )


def require_one_each(name: str, values: Any, count: int) -> None:
    """Raise unless `values` has a row for each of `count` documents."""
    if (found := row_count(values)) != count:
        raise ValueError(
            f"{name} must have one row for each of the {count} documents, but its length is {found}"
        )


def two_classes(y: Any, count: int) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The two classes of `y` in order, and whether each document is of the second."""
    require_documents(count)
    require_one_each("y", y, count)
    y = column_or_1d(y, warn=True)
    kind = type_of_target(y, input_name="y", raise_unknown=True)
    if kind != "binary":
        raise ValueError(f"Only binary classification is supported, and y is {kind}")
    classes, index = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {classes.tolist()[0]!r}; "
            "give both documents to keep and documents to reject"
        )
    return classes, index == 1


def weights_of(sample_weight: Any, count: int) -> NDArray[np.float64]:
    """A weight a document; by default 1."""
    if sample_weight is None:
        return np.ones(count)
    require_one_each("sample_weight", sample_weight, count)
    weights: NDArray[np.float64] = column_or_1d(sample_weight, dtype=np.float64)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample_weight must be finite, never negative, and not all zero")
    return weights
