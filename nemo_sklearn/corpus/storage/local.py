"""Files and folders on this machine."""

import io
import os
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Final, Self

from nemo_sklearn.corpus.storage.base import Draft, Entry, Location

STANDARD_STREAM: Final = "-"
"""As an input, standard input. As the output, standard output."""


@dataclass(frozen=True, slots=True)
class Local(Location):
    shown: str
    absolute: str
    """Needed because Ray's workers have another working folder."""

    def __str__(self) -> str:
        return "standard input" if self.shown == STANDARD_STREAM else self.shown

    def __truediv__(self, name: str) -> Self:
        return type(self)(str(Path(self.shown, name)), str(Path(self.absolute, name)))

    @property
    def name(self) -> str:
        return "stdin" if self.shown == STANDARD_STREAM else Path(self.shown).name

    def identity(self) -> str:
        return os.path.normcase(os.path.realpath(self.absolute)).replace(os.sep, "/")

    def entry(self) -> Entry | None:
        # Even if a file stands behind one of these, it may be another file the next time.
        if self.shown in (STANDARD_STREAM, "/dev/stdin") or self.shown.startswith("/dev/fd/"):
            return Entry("pipe")
        try:
            return _entry(Path(self.absolute).stat())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def children(self) -> dict[str, Entry]:
        children = {}
        with suppress(FileNotFoundError), os.scandir(self.absolute) as found:
            for child in found:
                try:
                    children[child.name] = _entry(child.stat())
                except OSError:  # a broken link, which is reported when it is opened
                    children[child.name] = Entry("file")
        return children

    def open(self) -> BinaryIO:
        if self.shown == STANDARD_STREAM:
            return open(0, "rb", closefd=False)
        return Path(self.absolute).open("rb")

    def draft(self, scratch: Location, durable: bool = True) -> Draft:
        assert isinstance(scratch, Local)
        temporary = Path(scratch.absolute, f".{os.urandom(8).hex()}")
        return _LocalDraft(temporary, Path(self.absolute), durable)

    def put(self, data: bytes, *, exclusive: bool) -> None:
        with Path(self.absolute).open("xb" if exclusive else "r+b") as file:
            file.write(data)
            file.truncate()

    def remove(self) -> None:
        Path(self.absolute).unlink(missing_ok=True)

    def remove_folder(self) -> None:
        for name in self.children():
            (self / name).remove()
        with suppress(FileNotFoundError):
            Path(self.absolute).rmdir()


def _entry(status: os.stat_result) -> Entry:
    if stat.S_ISREG(status.st_mode):
        # The change time also shows an edit whose modification time was put back.
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        inode = (status.st_dev, status.st_ino) if status.st_nlink > 1 else None
        return Entry("file", status.st_size, stamp, inode)
    return Entry("folder" if stat.S_ISDIR(status.st_mode) else "pipe")


class _LocalDraft(io.BufferedWriter):
    def __init__(self, temporary: Path, final: Path, durable: bool) -> None:
        super().__init__(io.FileIO(temporary, "x"))
        self._temporary = temporary
        self._final = final
        self._durable = durable
        self._sent = 0

    def write(self, data: Any, /) -> int:
        size = super().write(data)
        if sys.platform == "linux" and self.tell() - self._sent > 4 << 20:
            # This starts the disk on the new bytes, so that `close` has little to wait for, and
            # frees the cache of the old ones, whose pages are cheaper to reuse than fresh ones.
            os.posix_fadvise(self.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            self._sent = self.tell()
        return size

    def close(self) -> None:
        if self._durable and not self.closed:
            self.flush()
            os.fsync(self.fileno())
        super().close()

    def commit(self) -> None:
        self._final.parent.mkdir(parents=True, exist_ok=True)
        self._temporary.replace(self._final)

    def discard(self) -> None:
        self._durable = False
        with suppress(OSError):  # on a full disk, closing fails as writing did
            self.close()
        self._temporary.unlink(missing_ok=True)
