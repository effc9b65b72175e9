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


def classes_of(y: Any, count: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The classes of `y` in order, and the position of each document's class among them."""
    y = _column_of("y", y, count)
    if (kind := type_of_target(y, input_name="y", raise_unknown=True)) == "continuous":
        raise ValueError(f"y is {kind}, so it is not classes. For grades, use QualityRegressor.")
    classes, index = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {classes.tolist()[0]!r}; "
            "give both documents to keep and documents to reject"
        )
    return classes, index


def two_classes(y: Any, count: int) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The two classes of `y` in order, and whether each document is of the second."""
    classes, index = classes_of(y, count)
    if len(classes) > 2:
        raise ValueError("Only binary classification is supported, and y is multiclass")
    return classes, index == 1


def grades_of(y: Any, count: int) -> NDArray[np.float64]:
    """One finite number per document."""
    y = _column_of("y", y, count)
    try:
        grades: NDArray[np.float64] = y.astype(np.float64)
    except ValueError as error:
        raise ValueError(
            f"y must be numbers ({error}). For classes, use QualityClassifier."
        ) from None
    if not np.isfinite(grades).all():
        raise ValueError(f"y is not a finite number in row {np.isfinite(grades).argmin()}")
    return grades


def groups_of(groups: Any, count: int) -> NDArray[np.intp]:
    """A number for each document's group. Groups may be any hashable values."""
    numbers: dict[Any, int] = {}
    values = _column_of("groups", groups, count).tolist()
    return np.array([numbers.setdefault(group, len(numbers)) for group in values], dtype=np.intp)


def weights_of(sample_weight: Any, count: int) -> NDArray[np.float64]:
    """One weight per document; by default 1."""
    if sample_weight is None:
        return np.ones(count)
    require_one_each("sample_weight", sample_weight, count)
    weights: NDArray[np.float64] = column_or_1d(sample_weight, dtype=np.float64)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample_weight must be finite, never negative, and not all zero")
    return weights


def _column_of(name: str, values: Any, count: int) -> NDArray[Any]:
    """One value per document, none of them missing."""
    require_documents(count)
    require_one_each(name, values, count)
    # Through objects, since NumPy would make the string "nan" of a NaN in a list of strings.
    for row, value in enumerate(np.asarray(values, dtype=object).ravel().tolist()):
        if value is None or type(value).__name__ == "NAType" or value != value:
            raise ValueError(
                f"{name} is missing (null or NaN) in row {row}. Fill it in, or leave the row out."
            )
    column: NDArray[Any] = column_or_1d(values, warn=True)
    # pandas gives objects for a column of booleans or integers that once had a null in it.
    is_numbers = column.dtype == object and not isinstance(column[0], str)
    return np.array(column.tolist()) if is_numbers else column
