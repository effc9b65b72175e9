"""The forms of a file, and the names that stand for them."""

import re
from dataclasses import dataclass
from typing import Final, Literal, Self

from nemo_sklearn.corpus.failures import WrongCall
from nemo_sklearn.errors import import_extra

Format = Literal["jsonl", "parquet"]

_NAME: Final = re.compile(
    r"(?P<stem>.*?)(?P<format>\.(?:jsonl?|ndjson|parquet))?(?P<compression>\.(?:gz|zstd?))?",
    re.IGNORECASE | re.DOTALL,
)
_SUFFIXES: Final = {"gzip": ".gz", "zstd": ".zst", "none": ""}
_PARQUET_CODECS: Final = ("brotli", "gzip", "lz4", "none", "snappy", "zstd")


@dataclass(frozen=True, slots=True)
class Form:
    format: Format
    compression: str | None
    """For Parquet, `None` stands for whatever the input has."""

    @classmethod
    def of(cls, name: str, default: Format | None = None) -> Self | None:
        """What a file's name says of it, with the format `default` if it names none."""
        _, format, compression = (part.lower() for part in _parts(name))
        if format == ".parquet" or (not format and default == "parquet"):
            return None if compression else cls("parquet", None)
        if not format and default is None:
            return None
        return cls("jsonl", {"": "none", ".gz": "gzip"}.get(compression, "zstd"))


@dataclass(frozen=True)
class Conversion:
    """How outputs differ from their inputs. `None` leaves a thing as it is."""

    format: Format | None = None
    compression: str | None = None
    extension: str | None = None

    def __post_init__(self) -> None:
        if self.format == "parquet":
            import_extra("pyarrow", "arrow")
        codecs = _PARQUET_CODECS if self.format == "parquet" else _SUFFIXES
        if self.compression not in (None, *codecs):
            raise WrongCall(
                f"compression must be one of {', '.join(codecs)}, not {self.compression!r}"
            )

    def apply(self, name: str, form: Form) -> tuple[str, Form]:
        """The name and form of the output for an input."""
        stem, extension, suffix = _parts(name)
        format, compression = self.format or form.format, form.compression
        if format != form.format:
            extension, suffix = f".{format}", ""
            compression = "none" if format == "jsonl" else "snappy"
        if self.extension is not None:
            own = f"{stem}.{self.extension.lstrip('.')}"
            if format == "jsonl" and _parts(own)[2] and (named := Form.of(own, format)):
                return own, Form(format, self.compression or named.compression)
            stem, extension = own, ""
        if self.compression not in (None, compression):
            compression = self.compression
            suffix = _SUFFIXES[self.compression] if format == "jsonl" else ""
        return stem + extension + suffix, Form(format, compression)


def _parts(name: str) -> tuple[str, ...]:
    match = _NAME.fullmatch(name)
    assert match  # every part is optional
    return match.groups("")
