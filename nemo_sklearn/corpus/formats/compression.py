"""gzip and zstd, in members: each chunk is one, so that chunks compress on every core."""

import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any, BinaryIO, Final

from nemo_sklearn.corpus.failures import Unreadable

# At each member's end the rest of this is copied, and some archives have a member a record.
_READ_BYTES: Final = 64 << 10

SUFFIXES: Final = {"gzip": (".gz", ".gzip"), "zstd": (".zst", ".zstd")}


@dataclass(frozen=True)
class Codec:
    compress: Callable[[Any], bytes]
    """Gives one whole member, the same on every run."""
    decompressor: Callable[[], Any]
    error: type[Exception]


@cache
def codec(name: str) -> Codec:
    if name == "gzip":
        isal = import_module("isal.igzip_lib")
        return Codec(
            partial(isal.compress, flag=isal.COMP_GZIP),
            partial(isal.IgzipDecompressor, flag=isal.DECOMP_GZIP),
            isal.IsalError,
        )
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    # `zstd --long` asks for a window over the default limit.
    window = zstd.DecompressionParameter.window_log_max
    return Codec(
        partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1}),
        partial(zstd.ZstdDecompressor, options={window: window.bounds()[1]}),
        zstd.ZstdError,
    )


class Decompressed(io.RawIOBase):
    """An archive's content. At `damage` it ends, where the libraries' own readers would raise and
    drop what they had decoded in that read.

    Damage within a member shows only later, often at its checksum. If some of that member has been
    given out by then, it may have been garbled, and the archive is `Unreadable`.
    """

    def __init__(self, archive: BinaryIO, name: str) -> None:
        self.damage: str | None = None
        self._archive = archive
        self._name = name
        self._member: Any = None
        self._has_content = self._is_unchecked = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            content = b"" if self.damage else self._decompress(len(buffer))
        except codec(self._name).error as error:
            if not self._has_content:
                raise Unreadable(
                    f"is not the {self._name} data that its name says, or is damaged ({error})"
                ) from error
            if self._is_unchecked:
                raise Unreadable(
                    f"is damaged ({error}), and its records may be garbled. Get another copy, "
                    f"or unpack it with `{self._name} -dc` to use them as they are."
                ) from error
            self.damage, content = f"is damaged ({error})", b""
        self._has_content |= bool(content)
        self._is_unchecked = bool(content)
        buffer[: len(content)] = content
        return len(content)

    def _decompress(self, size: int) -> bytes:
        while True:
            if self._member is None or self._member.eof:
                # Tape and block devices pad an archive with zeros.
                data = self._member.unused_data.lstrip(b"\0") if self._member else b""
                while not data:
                    if not (data := self._archive.read(_READ_BYTES)):
                        return b""
                    data = data.lstrip(b"\0") if self._member else data
                self._member, self._is_unchecked = codec(self._name).decompressor(), False
            elif not self._member.needs_input:
                data = b""
            elif not (data := self._archive.read(_READ_BYTES)):
                if not (content := self._member.decompress(b"", size)):
                    self.damage = "is cut short"
                return bytes(content)
            if content := self._member.decompress(data, size):
                return bytes(content)
