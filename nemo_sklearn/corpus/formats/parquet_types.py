"""Parquet's types that Arrow would change or lose without a word."""

import inspect
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Final, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from nemo_sklearn.corpus.failures import Unreadable
from nemo_sklearn.corpus.formats import arrays

# Without these annotations, a column still reads back as the same values.
_IMPLIED: Final = ("None", "Int", "Enum")


class _Geometry(pa.ExtensionType):  # type: ignore[misc]
    """pyarrow keeps GEOMETRY and GEOGRAPHY only while a type of this name is registered."""

    def __init__(self, storage: Any, parameters: bytes) -> None:
        self._parameters = parameters
        super().__init__(storage, "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return self._parameters

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: Any, parameters: bytes) -> Self:
        return cls(storage, parameters)


def leaf_columns(reader: Any) -> list[Any]:
    return [reader.schema.column(number) for number in range(reader.metadata.num_columns)]


def exact_reader(open_reader: Callable[..., Any]) -> Any:
    """A `ParquetFile` that reads geometries and INT96 times as they are.

    Spark and Hive store times as INT96, which is more than Arrow's 64 bits hold. In nanoseconds, a
    date such as 9999-12-31 silently wraps around, so a file with one is read in microseconds.
    """
    fine = open_reader()
    leaves = leaf_columns(fine)
    if any(_logical_type(leaf)[0] in ("Geometry", "Geography") for leaf in leaves):
        with suppress(pa.ArrowKeyError):  # it is registered already
            pa.register_extension_type(_Geometry(pa.binary(), b""))
        fine = open_reader(metadata=fine.metadata)
    if not (paths := [leaf.path for leaf in leaves if leaf.physical_type == "INT96"]):
        return fine
    coarse = open_reader(metadata=fine.metadata, coerce_int96_timestamp_unit="us")
    is_far = has_nanoseconds = False
    with suppress(pa.ArrowInvalid, OSError):  # reading the rows meets the damage again
        for nano, micro in zip(_times(fine, paths), _times(coarse, paths), strict=True):
            is_far |= bool((np.abs(micro) >= 2**63 // 1000).any())
            has_nanoseconds |= bool((nano != micro * 1000).any())  # both wrap alike
    if is_far and has_nanoseconds:
        raise Unreadable(
            "has INT96 times with nanoseconds and others outside the years 1678 to 2261, "
            "which Arrow cannot hold together. Write them in microseconds."
        )
    return coarse if is_far else fine


def _times(reader: Any, paths: Sequence[str]) -> Iterator[NDArray[np.int64]]:
    for number in range(reader.num_row_groups):
        for batch in reader.iter_batches(row_groups=[number], columns=paths, use_threads=False):
            for leaf in arrays.leaves(batch.columns):
                if pa.types.is_timestamp(leaf.type):
                    yield np.from_dlpack(leaf.drop_null().view(pa.int64())).view(np.int64)


def enums_as_strings(reader: Any) -> Callable[[Any], Any]:
    """Converts a batch's ENUM columns, which Arrow reads as bytes and other tools as strings."""
    enums = [_logical_type(leaf)[0] == "Enum" for leaf in leaf_columns(reader)]

    def convert(batch: Any) -> Any:
        is_enum = iter(enums)
        return arrays.map_columns(
            batch,
            lambda leaf: (
                leaf.cast(pa.string()) if next(is_enum) and leaf.type == pa.binary() else leaf
            ),
        )

    return convert if any(enums) else lambda batch: batch


def writer_options(reader: Any) -> dict[str, Any]:
    """What `ParquetWriter` needs in order to write as this file was written."""
    leaves = leaf_columns(reader)
    options: dict[str, Any] = {
        "use_deprecated_int96_timestamps": any(leaf.physical_type == "INT96" for leaf in leaves),
        "use_compliant_nested_type": not any(".list.item" in leaf.path for leaf in leaves),
    }
    if "write_time_adjusted_to_utc" in inspect.signature(pq.ParquetWriter).parameters:
        options["write_time_adjusted_to_utc"] = ("Time", True) in map(_logical_type, leaves)
    return options


def unwritable_columns(reader: Any, options: dict[str, Any]) -> dict[str, str]:
    """The columns whose type pyarrow cannot write, found by writing a file with no rows."""
    empty, trial = arrays.null_rows(reader.schema_arrow, 0), pa.BufferOutputStream()
    pq.ParquetWriter(trial, empty.schema, **options | {"compression": "none"}).close()
    written = leaf_columns(pq.ParquetFile(pa.BufferReader(trial.getvalue())))
    columns = zip(empty.column_names, empty.columns, strict=True)
    names = [name for name, column in columns for _ in arrays.leaves([column])]
    lost = {}
    for name, before, after in zip(names, leaf_columns(reader), written, strict=False):
        kind = _logical_type(before)
        if (
            kind != _logical_type(after)
            and kind[0] not in _IMPLIED
            and after.physical_type != "INT96"
        ):
            lost[name] = kind[0].upper()
    # pyarrow shows the annotation of a group only in the printed schema, indented by its depth.
    printed = re.split(r"\n  (?=\w)", str(reader.schema))[1:]
    for name, text in zip(empty.column_names, printed, strict=False):
        if re.search(r"\(Variant\b.*\) \{$", text, re.MULTILINE):
            lost[name] = "VARIANT"
    return lost


def _logical_type(leaf: Any) -> tuple[str, bool | None]:
    """The type's name and, for a time, whether it is in UTC."""
    name = re.match(r"\w*", str(leaf.logical_type))
    is_time = leaf.logical_type.type in ("TIME", "TIMESTAMP")
    is_utc = json.loads(leaf.logical_type.to_json())["isAdjustedToUTC"] if is_time else None
    return name[0] if name else "", is_utc
