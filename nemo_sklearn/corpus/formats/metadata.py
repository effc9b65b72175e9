"""Keeps the metadata that pandas, Spark and `datasets` store in a table true for its output.

Each of them trusts its own description of the table over the table itself.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Final

import numpy as np
import pyarrow as pa

from nemo_sklearn.corpus.formats.arrays import from_numpy

# What goes wrong when a key holds something other than that tool's JSON. It is then left as it is.
_MALFORMED: Final = (ValueError, LookupError, TypeError, AttributeError, OverflowError)
_SPARK_TYPES: Final = {"int64": "long", "double": "double", "string": "string", "bool": "boolean"}


def range_index(schema: Any) -> tuple[Any, range] | None:
    """The name and values of pandas' range index. The default one (0, 1, 2, ...) holds no ids."""
    with suppress(*_MALFORMED):
        (index,) = json.loads(schema.metadata[b"pandas"])["index_columns"]
        name, ids = index["name"], range(index["start"], index["stop"], index["step"])
        if name is not None or (ids.start, ids.step) != (0, 1):
            return name, ids
    return None


def with_stored_index(batch: Any, first: int, total: int | None) -> Any:
    """`batch` with pandas' range index as a column, which survives the loss of some rows.

    The batch starts at row `first` of `total`. pandas ignores a range of any other length.
    """
    name, ids = range_index(batch.schema) or (None, None)
    with suppress(*_MALFORMED):
        if ids is not None and len(ids) == total:
            pandas = json.loads(batch.schema.metadata[b"pandas"])
            is_free = isinstance(name, str) and name not in batch.column_names
            field = name if is_free else "__index_level_0__"
            pandas["index_columns"] = [field]
            types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            pandas["columns"].append({"name": name, "field_name": field, **types})
            column = from_numpy(ids.start + ids.step * (first - 1 + np.arange(len(batch))))
            metadata = batch.schema.metadata | {b"pandas": json.dumps(pandas).encode()}
            return batch.append_column(field, column).replace_schema_metadata(metadata)
    return batch


def describing(
    metadata: Mapping[bytes, bytes], before: Sequence[str], after: Sequence[Any]
) -> dict[bytes, bytes]:
    """The `metadata` of a table whose columns were named `before`, for the fields `after`."""
    updated, names = dict(metadata), [field.name for field in after]
    if list(before) != names:  # Avro's readers work out a schema if there is none
        updated.pop(b"parquet.avro.schema", None)
        updated.pop(b"avro.schema", None)
    added = [field for field in after if field.name not in before]
    for key in updated.keys() & _UPDATES.keys():
        with suppress(*_MALFORMED):
            stored = json.loads(updated[key])
            if (new := _UPDATES[key](json.loads(updated[key]), names, added)) is None:
                del updated[key]
            elif new != stored:
                updated[key] = json.dumps(new).encode()
    return updated


def without_categories(field: Any) -> Any:
    """The field without the metadata in which Polars lists all the values of an Enum."""
    kept = {key: value for key, value in (field.metadata or {}).items() if b"_PL_ENUM" not in key}
    return field.with_metadata(kept) if field.metadata else field


def _spark(stored: Any, names: list[str], added: list[Any]) -> Any:
    fields = {field["name"]: field for field in stored["fields"]}
    for field in added:
        kind = _SPARK_TYPES[str(field.type)]
        fields[field.name] = {"name": field.name, "type": kind, "nullable": True, "metadata": {}}
    return stored | {"fields": [fields[name] for name in names if name in fields]}


def _hugging_face(stored: Any, names: list[str], added: list[Any]) -> Any:
    # With the input's fingerprint, `datasets` would reuse the input's cached results.
    stored.pop("fingerprint", None)
    if features := stored.get("info", {}).get("features"):
        for field in added:
            dtype = "float64" if field.type == pa.float64() else str(field.type)
            features[field.name] = {"dtype": dtype, "_type": "Value"}
        stored["info"]["features"] = {name: features[name] for name in names if name in features}
    return stored


def _geoparquet(stored: Any, names: list[str], added: list[Any]) -> Any:
    columns = {name: each for name, each in stored["columns"].items() if name in names}
    if not columns:
        return None
    primary = stored["primary_column"] if stored["primary_column"] in columns else min(columns)
    return stored | {"columns": columns, "primary_column": primary}


_UPDATES: Final[dict[bytes, Callable[[Any, list[str], list[Any]], Any]]] = {
    b"org.apache.spark.sql.parquet.row.metadata": _spark,
    b"huggingface": _hugging_face,
    b"geo": _geoparquet,
}
