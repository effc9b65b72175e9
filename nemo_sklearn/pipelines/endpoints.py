"""Where a pipeline file reads and writes. The functions have the parameters of NeMo's classes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Final, Literal

Format = Literal["jsonl", "parquet"]

# Options that tune NeMo's parsers, and options with the values that say what is done here anyway.
_TUNING = ("engine", "dtype_backend", "pyarrow_block_size", "pyarrow_max_block_size")
_AS_WE_DO = {
    "compression": ("infer",),
    "encoding": ("utf-8", "utf8"),
    "force_ascii": (False,),
    "index": (None, False),
    "lines": (True,),
    "orient": ("records",),
}


@dataclass(frozen=True)
class Reader:
    """A pipeline's input. `None` stands for an option that the file does not set."""

    format: Format
    paths: list[str]
    fields: list[str] | None
    extensions: list[str] | None
    storage_options: dict[str, Any] = field(repr=False)
    recursive: bool = True
    """NeMo searches subfolders for one path, but not for a list of paths."""


@dataclass(frozen=True)
class Writer:
    """A pipeline's output. `None` stands for an option that the file does not set."""

    format: Format
    path: str
    fields: list[str] | None
    mode: Literal["ignore", "overwrite", "error"]
    extension: str | None
    compression: str | None
    storage_options: dict[str, Any] = field(repr=False)


def _reader(
    format: Format,
    file_paths: Any,
    files_per_partition: Any = None,
    blocksize: Any = None,
    fields: Any = None,
    read_kwargs: Any = None,
    task_type: Any = "document",
    file_extensions: Any = None,
    _generate_ids: Any = False,
    _assign_ids: Any = False,
) -> Reader:
    # `files_per_partition` and `blocksize` size NeMo's tasks, and change no record.
    if _generate_ids or _assign_ids:
        raise ValueError("_generate_ids and _assign_ids need NeMo's own id generator")
    if task_type != "document":
        raise ValueError(f"task_type must be 'document', not {task_type!r}")
    paths = file_paths if isinstance(file_paths, list) else [file_paths]
    extensions = [file_extensions] if isinstance(file_extensions, str) else file_extensions
    return Reader(
        format,
        [_path(path, "file_paths") for path in paths],
        _names(fields, "fields"),
        _names(extensions, "file_extensions"),
        _storage_options(dict(read_kwargs or {}), "read_kwargs"),
        recursive=not isinstance(file_paths, list),
    )


def _writer(
    format: Format,
    path: Any,
    file_extension: Any = None,
    write_kwargs: Any = None,
    fields: Any = None,
    mode: Any = "ignore",
) -> Writer:
    known_mode: Any = str(mode).strip().lower()
    if known_mode not in ("ignore", "overwrite", "error"):
        raise ValueError(f"mode must be ignore, overwrite or error, not {mode!r}")
    options = dict(write_kwargs or {})
    compression = options.pop("compression", "infer") or "none"
    if not isinstance(compression, str):
        raise TypeError(f"compression must be the name of a codec, not {compression!r}")
    return Writer(
        format,
        _path(path, "path"),
        _names(fields, "fields"),
        known_mode,
        None if file_extension in (None, format) else str(file_extension),
        None if compression == "infer" else compression.lower(),
        _storage_options(options, "write_kwargs"),
    )


READERS: Final[Mapping[str, Callable[..., Reader]]] = {
    "JsonlReader": partial(_reader, "jsonl"),
    "ParquetReader": partial(_reader, "parquet"),
}
WRITERS: Final[Mapping[str, Callable[..., Writer]]] = {
    "JsonlWriter": partial(_writer, "jsonl"),
    "ParquetWriter": partial(_writer, "parquet"),
}


def _path(value: Any, parameter: str) -> str:
    if not isinstance(value, str) or not value:
        raise TypeError(f"{parameter} must be a path, in quotes if need be, not {value!r}")
    return value


def _names(value: Any, parameter: str) -> list[str] | None:
    if value is None:
        return None
    if not isinstance(value, list) or not value or not all(isinstance(v, str) for v in value):
        raise TypeError(f"{parameter} must be a list of names, or null, not {value!r}")
    return value


def _storage_options(options: dict[str, Any], parameter: str) -> dict[str, Any]:
    """The options for fsspec, once it is clear that none of the others would change the result."""
    for option, value in options.items():
        if option not in ("storage_options", *_TUNING) and value not in _AS_WE_DO.get(option, ()):
            raise ValueError(
                f"{parameter}.{option}={value!r} is not supported: records pass through as they "
                "are, without pandas. Remove the option."
            )
    return dict(options.get("storage_options") or {})
