"""Whole-file compression. Each chunk is written as one member, so chunks compress on every core."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any, BinaryIO, Final, NamedTuple

from nemo_sklearn.corpus.failures import Damaged, Unreadable

SUFFIXES: Final = {
    "gzip": (".gz", ".gzip"),
    "zstd": (".zst", ".zstd"),
    "bz2": (".bz2",),
    "xz": (".xz",),
}
# The rest of a read is copied at the end of each member, and some files have one per record.
_READ_BYTES: Final = 64 << 10


class _Codec(NamedTuple):
    compress: Callable[[Any], bytes]
    """Returns one whole member, the same on every run."""
    errors: tuple[type[Exception], ...]
    decompressor: Any = None


@cache
def _codec(name: str) -> _Codec:
    if name == "gzip":
        isal = import_module("isal.igzip_lib")
        errors = isal.IsalError, zlib.error, gzip.BadGzipFile
        return _Codec(partial(isal.compress, flag=isal.COMP_GZIP), errors)
    if name == "bz2":
        bz2 = import_module("bz2")
        return _Codec(bz2.compress, (OSError,), bz2.BZ2Decompressor)
    if name == "xz":
        lzma = import_module("lzma")
        # The default preset is several times slower, for a window that one chunk cannot fill.
        return _Codec(partial(lzma.compress, preset=1), (lzma.LZMAError,), lzma.LZMADecompressor)
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    # `zstd --long` asks for a window over the default limit.
    window = zstd.DecompressionParameter.window_log_max
    return _Codec(
        partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1}),
        (zstd.ZstdError,),
        partial(zstd.ZstdDecompressor, options={window: window.bounds()[1]}),
    )


def compress(data: Any, compression: str | None) -> Any:
    """`data` as one member of a file with that compression."""
    return data if compression in (None, "none") else _codec(compression).compress(data)


class Content:
    """A file's content, as a `stream` that ends early at damage, which `check` then reports."""

    def __init__(self, file: BinaryIO, compression: str) -> None:
        reader = _GzipMembers if compression == "gzip" else _Members
        self._raw = None if compression == "none" else reader(file, compression)
        self.stream = file if self._raw is None else io.BufferedReader(self._raw, _READ_BYTES)

    def check(self, progress: str) -> None:
        """Raise if the stream ended early. `progress` tells the user how much of it was read."""
        if self._raw is None or self._raw.damage is None:
            return
        if self._raw.is_trusted:
            raise Damaged(f"{self._raw.damage}; {progress}")
        raise Unreadable(self._raw.damage)


class _Decompressed(io.RawIOBase):
    """Damage inside a member shows late, often only at its checksum. If some of that member has
    been read by then, it may have been garbled, and none of the content `is_trusted`."""

    def __init__(self, file: BinaryIO, compression: str) -> None:
        self.damage: str | None = None
        self.is_trusted = True
        self._file = file
        self._compression = compression
        self._errors: tuple[type[Exception], ...] = (EOFError, *_codec(compression).errors)
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def _note(self, error: Exception, is_between_members: bool) -> None:
        name = self._compression
        if isinstance(error, EOFError):
            self.damage = "is truncated"
        elif not self._position:
            self.damage = f"is not the {name} data that its name says, or is damaged ({error})"
            self.is_trusted = False
        elif is_between_members:
            self.damage = f"is damaged ({error})"
        else:
            self.damage = (
                f"is damaged ({error}), and its records may be garbled. Get another copy, or "
                f"unpack it with `{name.replace('bz2', 'bzip2')} -dc` to use them as they are."
            )
            self.is_trusted = False


class _GzipMembers(_Decompressed):
    """ISA-L's reader is three times as fast as Python's, but drops what it decoded in a read that
    fails. So Python's takes over at the damage, and reads all of a file that cannot be read again.
    """

    def __init__(self, file: BinaryIO, compression: str) -> None:
        super().__init__(file, compression)
        self._can_retry = file.seekable()
        reader = import_module("isal.igzip").IGzipFile if self._can_retry else gzip.GzipFile
        self._reader = reader(fileobj=file, mode="rb")

    def readinto(self, buffer: Any) -> int:
        try:
            size = 0 if self.damage else self._read(memoryview(buffer)[: 4 * _READ_BYTES])
        except self._errors as error:
            self._note(error, "Not a gzipped file" in str(error))
            return 0
        self._position += size
        return size

    def _read(self, buffer: memoryview) -> int:
        try:
            return int(self._reader.readinto1(buffer))
        except self._errors:
            if not self._can_retry:
                raise
        self._file.seek(0)
        self._reader, self._can_retry = gzip.GzipFile(fileobj=self._file, mode="rb"), False
        self._reader.seek(self._position)
        return self._read(buffer)


class _Members(_Decompressed):
    """Python's own bz2 and xz readers take a damaged member for trailing data, and ignore it."""

    _member: Any = None
    _member_start = 0

    def readinto(self, buffer: Any) -> int:
        try:
            content = b"" if self.damage else self._decompress(len(buffer))
        except self._errors as error:
            self._note(error, self._position == self._member_start)
            return 0
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _decompress(self, size: int) -> bytes:
        while True:
            if self._member is None or self._member.eof:
                # xz, tapes and block devices pad with zeros.
                data = self._member.unused_data.lstrip(b"\0") if self._member else b""
                while not data:
                    if not (data := self._file.read(_READ_BYTES)):
                        return b""
                    data = data.lstrip(b"\0") if self._member else data
                self._member = _codec(self._compression).decompressor()
                self._member_start = self._position
            elif not self._member.needs_input:
                data = b""
            elif not (data := self._file.read(_READ_BYTES)):
                if content := self._member.decompress(b"", size):
                    return bytes(content)
                raise EOFError
            if content := self._member.decompress(data, size):
                return bytes(content)
