"""Operations on Arrow arrays of any nesting, which pyarrow has only for flat ones or not at all.

Arrays are built from buffers here, because `pa.array` and `to_numpy` import pandas, which is slow.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.corpus.formats.batches import to_json


def from_texts(texts: Texts) -> Any:
    return pa.RecordBatchReader.from_stream(texts).read_next_batch().column(0)


def from_numpy(values: Any) -> Any:
    """A NumPy array, masked or not, of numbers, booleans or strings. Other objects become JSON."""
    if values.dtype == object:
        texts = [
            each if isinstance(each, str | None) else to_json(each) for each in values.tolist()
        ]
        return from_texts(Texts(texts)).cast(pa.string())
    data = np.ascontiguousarray(np.ma.getdata(values))
    present = _bits(~np.ma.getmaskarray(values))
    buffers = [present, _bits(data) if data.dtype == bool else pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(data.dtype), len(data), buffers)


def null_rows(schema: Any, count: int) -> Any:
    """A record batch of nulls."""
    return pa.RecordBatch.from_arrays(
        [pa.nulls(count, each.type) for each in schema], schema=schema
    )


def with_column(batch: Any, position: int, column: Any) -> Any:
    """`batch` with one column replaced. The field keeps its name and metadata."""
    return batch.set_column(position, batch.field(position).with_type(column.type), column)


def map_columns(batch: Any, change: Callable[[Any], Any]) -> Any:
    """`batch` with `change` applied to every leaf, in the order of the schema."""
    for position, column in enumerate(batch.columns):
        if (changed := map_leaves(column, change)) is not column:
            batch = with_column(batch, position, changed)
    return batch


def map_leaves(array: Any, change: Callable[[Any], Any]) -> Any:
    """`array` with `change` applied to each leaf: an array within it that has no child arrays."""
    if not (children := _children(array)):
        return change(array)
    changed = [map_leaves(child, change) for child in children]
    if all(new is old for new, old in zip(changed, children, strict=True)):
        return array
    return with_children(array, changed)


def leaves(arrays: Iterable[Any]) -> list[Any]:
    return [leaf for each in arrays for leaf in leaves(_children(each)) or [each]]


def with_children(array: Any, children: list[Any]) -> Any:
    """A struct, list, map or extension array with other child arrays, of any type."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        (storage,) = children
        return kind.wrap_array(storage) if storage.type == kind.storage_type else storage
    fields = [kind.field(number).with_type(child.type) for number, child in enumerate(children)]
    if pa.types.is_struct(kind):
        mask = array.is_null() if array.null_count else None  # a map's entries may not have one
        return pa.StructArray.from_arrays(children, fields=fields, mask=mask)
    if fields[0] != kind.field(0):
        if pa.types.is_map(kind):
            kind = pa.map_(*fields[0].type)
        elif pa.types.is_large_list(kind):
            kind = pa.large_list(fields[0])
        else:
            kind = pa.list_(fields[0], getattr(kind, "list_size", -1))
    buffers = array.buffers()[: kind.num_buffers]
    return pa.Array.from_buffers(kind, len(array), buffers, -1, array.offset, children)


def take(batch: Any, rows: NDArray[np.bool_]) -> Any:
    """The `rows` of a record batch, holding no bytes of the others.

    An ordered dictionary is left whole, because only the whole file shows which entries are unused.
    """
    try:
        batch = batch.filter(from_numpy(rows))
    except pa.ArrowNotImplementedError:  # for a view or a run-end encoding, at any depth
        runs = np.flatnonzero(np.diff(rows, prepend=False, append=False)).reshape(-1, 2)
        slices = [batch[:0], *(batch[start:end] for start, end in runs)]
        columns = zip(*(each.columns for each in slices), strict=True)
        batch = pa.RecordBatch.from_arrays(
            list(map(pa.concat_arrays, columns)), schema=batch.schema
        )
    return map_columns(batch, lambda leaf: leaf if is_ordered(leaf.type) else compacted(leaf))


def is_ordered(kind: Any) -> bool:
    return bool(pa.types.is_dictionary(kind) and kind.ordered)


def compacted(leaf: Any) -> Any:
    """A leaf without the dictionary entries, or the bytes behind views, that no row uses."""
    if _is_view(leaf.type):
        return (
            leaf.view(pa.binary_view())
            .cast(pa.large_binary())
            .cast(pa.binary_view())
            .view(leaf.type)
        )
    if not pa.types.is_dictionary(leaf.type):
        return leaf
    used = pc.unique(leaf.indices).drop_null().sort()
    indices = pc.index_in(leaf.indices, used).cast(leaf.type.index_type)
    entries = leaf.dictionary
    if _is_view(entries.type):
        entries = entries.view(pa.binary_view()).cast(pa.large_binary())
    entries = entries.take(used).cast(leaf.type.value_type)
    return pa.DictionaryArray.from_arrays(indices, entries, ordered=leaf.type.ordered)


def row_sizes(array: Any) -> Any:
    """Roughly how many bytes each row takes once dictionaries and views are expanded."""
    kind, count = array.type, len(array)
    if not count:
        return np.zeros(0, np.int64)
    if pa.types.is_dictionary(kind):
        entries = np.append(row_sizes(array.dictionary), 0)
        indices = _buffer(array, np.dtype(str(kind.index_type)))[:count].astype(np.int64)
        return entries.take(indices, mode="clip")  # a null's index is arbitrary
    if _is_view(kind):
        return _buffer(array, np.dtype((np.int32, 4)))[:count, 0].astype(np.int64).clip(0)
    if kind in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary()):
        return np.diff(_offsets(array, kind in (pa.large_string(), pa.large_binary())))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_map(kind):
        offsets = _offsets(array, pa.types.is_large_list(kind))
        values = array.values[offsets[0] : offsets[-1]]
        if pa.types.is_primitive(values.type):
            return np.diff(offsets * _width(values.type))
        return np.diff(np.append(0, row_sizes(values).cumsum())[offsets - offsets[0]])
    if pa.types.is_struct(kind) or isinstance(kind, pa.BaseExtensionType):
        return sum(map(row_sizes, _children(array)), np.zeros(count, np.int64))
    if pa.types.is_primitive(kind):
        return np.full(count, _width(kind))
    return np.full(count, array.get_total_buffer_size() // count)


def decoded_size(columns: Iterable[Any]) -> int:
    """Like `nbytes`, which counts a whole dictionary and, in some releases, fails on views."""
    return sum(int(row_sizes(column).sum()) for column in columns)


def _width(primitive: Any) -> int:
    return 1 if pa.types.is_null(primitive) else max(int(primitive.bit_width) // 8, 1)


def _children(array: Any) -> list[Any]:
    if isinstance(array, pa.ExtensionArray):
        return [array.storage]
    if isinstance(array, pa.StructArray):
        return [array.field(number) for number in range(array.type.num_fields)]
    if isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return [array.values]
    return []


def _is_view(kind: Any) -> bool:
    return kind in (pa.string_view(), pa.binary_view())


def _offsets(array: Any, is_large: bool) -> NDArray[np.int64]:
    offsets = _buffer(array, np.dtype(np.int64 if is_large else np.int32))
    return offsets[: len(array) + 1].astype(np.int64)


def _buffer(array: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The buffer that follows the validity bitmap in Arrow's layout, from the array's first row."""
    buffer = array.buffers()[1]
    return np.frombuffer(buffer, dtype, buffer.size // dtype.itemsize)[array.offset :]


def _bits(flags: NDArray[np.bool_]) -> Any:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
