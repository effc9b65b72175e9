"""The list of formats, how a file's format is recognised, and how its output is named."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any, Final, Literal, NamedTuple, Self

from nemo_sklearn.corpus.failures import UsageError
from nemo_sklearn.corpus.formats.compression import SUFFIXES
from nemo_sklearn.corpus.formats.unsupported import BY_EXTENSION
from nemo_sklearn.errors import import_extra

Kind = Literal["jsonl", "parquet", "arrow", "wet"]


class _Format(NamedTuple):
    """A format whose module, named by its key in `FORMATS`, has `read` and perhaps `FileSink`."""

    title: str
    extensions: tuple[str, ...]
    """The first is the one that other tools look for."""
    written_as: Kind
    magic: tuple[bytes, ...] = ()
    """The first bytes, by which a file with no telling name is recognised."""
    library: tuple[str, str] | None = None
    """The module that it needs, and the extra that installs it."""
    codecs: tuple[str, ...] = ()
    """Its internal codecs, the default first. A format with none is compressed as a whole file,
    and is read from start to end; the others need random access."""


FORMATS: Final[dict[Kind, _Format]] = {
    "jsonl": _Format("JSONL", (".jsonl", ".json", ".ndjson"), "jsonl"),
    "parquet": _Format(
        "Parquet",
        (".parquet", ".parq", ".pq"),
        "parquet",
        (b"PAR1",),
        ("pyarrow", "arrow"),
        ("snappy", "brotli", "gzip", "lz4", "none", "zstd"),
    ),
    "arrow": _Format(
        "Arrow",
        (".arrow", ".arrows", ".feather", ".ipc"),
        "arrow",
        (b"ARROW1", b"\xff\xff\xff\xff"),
        ("pyarrow", "arrow"),
        ("none", "lz4", "zstd"),
    ),
    "wet": _Format("WET", (".warc.wet", ".wet"), "jsonl", library=("fastwarc", "wet")),
}

_KINDS: Final = {suffix: kind for kind, each in FORMATS.items() for suffix in each.extensions}
_CODECS: Final = {suffix: codec for codec, suffixes in SUFFIXES.items() for suffix in suffixes}
# pandas' examples name a file after its internal codec: `a.parquet.gzip`.
_PARQUET_SUFFIX: Final = r"(?<=\.parquet)\.(?:snappy|brotli|lz4)"
_NAME: Final = re.compile(
    f"(.*?)({'|'.join(map(re.escape, _KINDS))})?"
    f"({'|'.join(map(re.escape, _CODECS))}|{_PARQUET_SUFFIX})?",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


class FileFormat(NamedTuple):
    """The format of one file, with its compression."""

    kind: Kind
    compression: str | None
    """`None` for a format with internal codecs: an output then gets the codec of its input."""

    @classmethod
    def of(
        cls,
        name: str,
        default: Kind | None = None,
        first_bytes: Callable[[int], bytes] | None = None,
    ) -> Self | None:
        """The format that a file's name gives, else its first bytes, else `default`.

        `first_bytes(n)` reads the start of the file. With no `default`, it is not called for a name
        such as ``a.png``, so a folder of other files is not opened one by one.
        """
        stem, extension, suffix = (part.lower() for part in _parts(name))
        kind = _KINDS.get(extension)
        is_unnamed = kind is None and not suffix
        if is_unnamed and first_bytes and (default or not PurePosixPath(stem).suffix[1:].isalpha()):
            start = first_bytes(8)
            marked = (key for key, each in FORMATS.items() if start.startswith(each.magic))
            kind = next(marked, None)
        if (kind := kind or default) is None:
            return None
        return cls(kind, None if FORMATS[kind].codecs else _CODECS.get(suffix, "none"))

    def load(self) -> Any:
        """The format's module. If its library is missing, the error names the extra to install."""
        if library := FORMATS[self.kind].library:
            import_extra(*library)
        return import_module(f"{__package__}.{self.kind}")


@dataclass(frozen=True)
class Conversion:
    """How outputs differ from their inputs. `None` leaves a setting as it is in the input."""

    format: Kind | None = None
    compression: str | None = None
    extension: str | None = None

    def __post_init__(self) -> None:
        FileFormat(kind := self.format or "jsonl", None).load()
        codecs = sorted(FORMATS[kind].codecs or [*SUFFIXES, "none"])
        if self.compression not in (None, *codecs):
            raise UsageError(
                f"compression must be one of {', '.join(codecs)}, not {self.compression!r}"
            )

    def apply(self, name: str, source: FileFormat) -> tuple[str, FileFormat]:
        """The name and format of the output for an input."""
        stem, extension, suffix = _parts(name)
        own_kind = FORMATS[source.kind].written_as
        kind, compression = self.format or own_kind, source.compression
        codecs = FORMATS[kind].codecs
        if kind != own_kind:
            compression, suffix = codecs[0] if codecs else "none", ""
        if kind != source.kind or (codecs and not extension):
            extension = FORMATS[kind].extensions[0]
        if suffix.lower() == ".gzip":  # other tools know only .gz
            suffix = ".gz"
        if self.extension is not None:
            stem, extension = f"{stem}.{self.extension.lstrip('.')}", ""
            if not codecs and (named := _CODECS.get(_parts(stem)[2].lower())):
                return stem, FileFormat(kind, self.compression or named)
        if self.compression not in (None, compression):
            compression, suffix = self.compression, SUFFIXES.get(self.compression, ("",))[0]
        return stem + extension + ("" if codecs else suffix), FileFormat(kind, compression)


def why_not_read(name: str, wanted: Kind | None = None) -> str:
    """Why a file in an input folder is skipped: it is not of the `wanted` format, or of any."""
    if wanted:
        return f"it is not named as {FORMATS[wanted].title}"
    stem, _, _ = _parts(name)
    if problem := BY_EXTENSION.get(PurePosixPath(stem).suffix.lower()):
        return f"it {problem.removesuffix('.')}"
    *titles, last = (each.title for each in FORMATS.values())
    return f"it is not named as {', '.join(titles)} or {last}"


def side_files(names: Collection[str]) -> dict[str, str]:
    """Those of these paths that are named like data but belong to a saved dataset, and why."""
    paths = {name: PurePosixPath(name) for name in names if name.endswith((".json", ".arrow"))}
    saved = {path.parent for path in paths.values() if path.name == "dataset_info.json"}
    return {
        name: "it describes a Hugging Face dataset, or is part of its cache"
        for name, path in paths.items()
        if path.name in ("dataset_info.json", "dataset_infos.json", "dataset_dict.json")
        or (path.parent in saved and re.fullmatch(r"state\.json|cache-.*\.arrow", path.name))
    }


def _parts(name: str) -> tuple[str, ...]:
    """A name's stem, format extension and compression suffix. Any of them may be empty."""
    match = _NAME.fullmatch(name)
    assert match
    return match.groups("")
