"""Documents in and out of the user's container. No other module asks what kind that is.

pandas, Polars and pyarrow are never imported here: whoever passes their objects has done so.
"""

import re
import sys
from functools import cache
from importlib import import_module
from itertools import compress
from numbers import Integral
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.errors import InputError, import_extra

# How NumPy, pandas, Polars and Arrow begin the names of such types.
_TYPE_FOR_TEXT = re.compile(r"(large_)?str(?!uct)|object|null|categor|enum|dictionary", re.I)
_TYPE_FOR_NAN = re.compile("float64|double", re.I)


def read_texts(X: Any, text_column: str | int | None = None) -> Texts:
    """The documents of a column, or of a table's text column."""
    if isinstance(X, list):
        return Texts(X)
    if isinstance(X, Texts):
        return X
    if isinstance(X, str):
        raise InputError("expected many documents, not one str; wrap it in a list: [text]")
    if is_table(X):
        X = _column(X, text_position(X, text_column))
    if isinstance(X, tuple):
        return Texts(list(X))
    if isinstance(X, np.ndarray) and X.ndim == 1:
        return Texts(X.tolist())
    if _is(X, "pandas", "Series", "Index", "api.extensions.ExtensionArray"):
        values = getattr(X, "array", X)
        if _is(values, "pandas", "arrays.ArrowExtensionArray"):
            return _read_arrow(values.__arrow_array__())
        return Texts(np.asarray(values, dtype=object).tolist())
    if _is(X, "polars", "Series"):
        if X.dtype == sys.modules["polars"].String:
            return Texts.from_arrow(X.to_frame())
        return Texts(X.to_list())
    if _speaks_arrow(X):
        return _read_arrow(X)
    kind = f"{X.ndim}-dimensional array" if isinstance(X, np.ndarray) else type(X).__name__
    raise InputError(
        "expected documents in a list, tuple, NumPy array, pandas or Polars series or Arrow "
        f"array, not in a {kind}"
    )


def is_table(X: Any) -> bool:
    """Whether `X` has rows and columns."""
    if isinstance(X, list | tuple):
        return False
    return is_frame(X) or (isinstance(X, np.ndarray) and X.ndim == 2)


def take_rows(X: Any, mask: NDArray[np.bool_]) -> Any:
    """The rows where `mask` is true, in the same kind of container."""
    if isinstance(X, list | tuple):
        return _like(X, list(compress(X, mask.tolist())))
    if _is(X, "polars", "Series", "DataFrame"):
        return X.filter(mask)
    if _is(X, "pyarrow", "Array", "ChunkedArray"):
        pa = sys.modules["pyarrow"]
        if pa.types.is_string_view(X.type):  # `filter` has no kernel for it
            return take_rows(X.cast("large_string"), mask).cast(X.type)
        return X.filter(pa.array(mask))
    if _is(X, "pyarrow", "Table", "RecordBatch"):
        return type(X).from_arrays([take_rows(c, mask) for c in X.columns], schema=X.schema)
    if hasattr(X, "shape"):
        return X[mask]
    if _speaks_arrow(X):
        return take_rows(import_extra("pyarrow", "arrow").chunked_array(X), mask)
    return np.asarray(X)[mask]


def write_texts(X: Any, texts: Texts, text_column: str | int | None = None) -> Any:
    """A copy of `X` with the changes that `texts` has undergone since `read_texts`."""
    if is_table(X):
        position = text_position(X, text_column)
        return _with_column(X, position, write_texts(_column(X, position), texts))
    if isinstance(X, list | tuple):
        return _like(X, _patched(list(X), texts))
    if isinstance(X, np.ndarray):
        # A fixed-width array would cut longer text short, and drop trailing NULs.
        return np.array(
            _patched(X.tolist(), texts), dtype=X.dtype if X.dtype.kind == "T" else object
        )
    if _is(X, "pandas", "Series", "Index", "api.extensions.ExtensionArray"):
        return _write_pandas(X, texts)
    if _is(X, "polars", "Series"):
        return sys.modules["polars"].DataFrame(texts).to_series().alias(X.name)
    pa = import_extra("pyarrow", "arrow")
    column = pa.table(texts).column(0)
    if _is_arrow_string(getattr(X, "type", column.type)):
        column = column.cast(getattr(X, "type", column.type))
    if not hasattr(X, "__arrow_c_array__"):
        return column
    return column.chunk(0) if column.num_chunks else pa.array([], column.type)


def _is(X: Any, library: str, *classes: str) -> bool:
    return library in sys.modules and isinstance(X, _classes(library, classes))


@cache
def _classes(library: str, names: tuple[str, ...]) -> tuple[type, ...]:
    # Unlike `sys.modules`, this waits if another thread is still importing the library.
    return tuple(attrgetter(name)(import_module(library)) for name in names)


def is_frame(X: Any) -> bool:
    """Whether `X` is a table with named columns."""
    return (
        _is(X, "pandas", "DataFrame")
        or _is(X, "polars", "DataFrame")
        or _is(X, "pyarrow", "Table", "RecordBatch")
    )


def _speaks_arrow(X: Any) -> bool:
    return hasattr(X, "__arrow_c_array__") or hasattr(X, "__arrow_c_stream__")


def _is_arrow_string(kind: Any) -> bool:
    return str(kind) in ("string", "large_string", "string_view")


def _like(X: list[Any] | tuple[Any, ...], items: list[Any]) -> list[Any] | tuple[Any, ...]:
    return items if isinstance(X, list) else tuple(items)


def _patched(items: list[Any], texts: Texts) -> list[Any]:
    texts.patch(items)
    return items


def _read_arrow(array: Any) -> Texts:
    pa = import_extra("pyarrow", "arrow")
    if not isinstance(array, pa.Array | pa.ChunkedArray):
        array = pa.chunked_array(array)
    if _is_arrow_string(array.type):
        return Texts.from_arrow(pa.table([array], names=["text"]))
    return Texts(array.to_pylist())


def _write_pandas(X: Any, texts: Texts) -> Any:
    pd = sys.modules["pandas"]
    values = getattr(X, "array", X)
    dtype = X.dtype if isinstance(X.dtype, pd.StringDtype | pd.ArrowDtype) else object
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        column = write_texts(values.__arrow_array__(), texts)
        values = pd.array(
            column, pd.ArrowDtype(column.type) if isinstance(dtype, pd.ArrowDtype) else dtype
        )
        dtype = values.dtype
    else:
        values = write_texts(np.asarray(values, dtype=object), texts)
    if isinstance(X, pd.Series):
        return pd.Series(values, index=X.index, name=X.name, dtype=dtype)
    return (
        pd.Index(values, name=X.name, dtype=dtype)
        if isinstance(X, pd.Index)
        else pd.array(values, dtype)
    )


def column_names(table: Any) -> list[Any]:
    """The names of a table's columns; their positions, for an array."""
    if isinstance(table, np.ndarray):
        return list(range(table.shape[1]))
    return list(
        table.column_names if _is(table, "pyarrow", "Table", "RecordBatch") else table.columns
    )


def column_values(X: Any, name: str) -> list[Any] | None:
    """The values of a data frame's column of that name; `None` if `X` has no such column."""
    if not is_frame(X) or name not in (names := column_names(X)):
        return None
    column = _column(X, names.index(name))
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column.to_list())


def _column(table: Any, position: int) -> Any:
    if _is(table, "pyarrow", "Table", "RecordBatch"):
        return table.column(position)
    return (table.iloc if _is(table, "pandas", "DataFrame") else table)[:, position]


def _with_column(table: Any, position: int, column: Any) -> Any:
    if isinstance(table, np.ndarray):
        table = table.astype(column.dtype)
        table[:, position] = column
    elif _is(table, "pandas", "DataFrame"):
        table = table.copy()
        table.isetitem(position, column)
    elif _is(table, "polars", "DataFrame"):
        table = table.with_columns(column)
    else:
        table = table.set_column(position, table.field(position).with_type(column.type), column)
    return table


def _holds_text(column: Any) -> bool:
    """Whether the column's first value that is not null is a string, or all its values are null.

    A batch in which all the text is null must not make another column pass for the text. pandas
    gives such a column a type for floats.
    """
    kind = column.dtype if hasattr(column, "dtype") else column.type
    name = str(getattr(kind, "name", kind))
    if not _TYPE_FOR_TEXT.match(name) and not (len(column) and _TYPE_FOR_NAN.match(name)):
        return False
    for value in column:
        try:
            if Texts([value.as_py() if hasattr(value, "as_py") else value]).present()[0]:
                break
        except InputError:
            return False
    return True


def text_position(table: Any, text_column: str | int | None) -> int:
    """Where `text_column` is or, without one, the column ``text`` or the only column of text."""
    names = column_names(table)
    if text_column is not None:
        if names.count(text_column) == 1:
            return names.index(text_column)
        if (
            isinstance(text_column, Integral)
            and text_column not in names
            and 0 <= text_column < len(names)
        ):
            return int(text_column)
        raise InputError(f"text_column={text_column!r} must name one of the columns {names}")
    if len(names) == 1:
        return 0
    if names.count("text") == 1:
        return names.index("text")
    found = [position for position in range(len(names)) if _holds_text(_column(table, position))]
    if len(found) != 1:
        raise InputError(
            f"{len(found)} of the columns {names} hold text; name the one to read with text_column"
        )
    return found[0]
