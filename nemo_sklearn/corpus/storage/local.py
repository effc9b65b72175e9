"""Files and folders on this machine."""

import io
import os
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

from nemo_sklearn.corpus.storage.base import Draft, Entry, Location


@dataclass(frozen=True, slots=True)
class Local(Location):
    shown: str
    absolute: str
    """Needed because Ray's workers have another working folder. Empty for standard input."""

    def __str__(self) -> str:
        return "standard input" if self._is_stdin else self.shown

    def __truediv__(self, name: str) -> Self:
        shown = name if self.shown == "." else os.path.join(self.shown, name)
        return type(self)(shown, os.path.join(self.absolute, name))

    @property
    def name(self) -> str:
        return "stdin" if self._is_stdin else Path(self.shown).name

    @property
    def _is_stdin(self) -> bool:
        return not self.absolute

    def identity(self) -> str:
        return os.path.normcase(os.path.realpath(self.absolute)).replace(os.sep, "/")

    def entry(self) -> Entry | None:
        # Even if a file stands behind one of these, it may be another file the next time.
        if self._is_stdin or self.absolute.startswith(("/dev/std", "/dev/fd/")):
            return Entry("pipe")
        try:
            return _entry(os.stat(self.absolute))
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
        if self._is_stdin:
            return open(0, "rb", closefd=False)
        return open(self.absolute, "rb")

    def draft(self, scratch: Location, durable: bool = True) -> Draft:
        assert isinstance(scratch, Local)
        temporary = os.path.join(scratch.absolute, f".{os.urandom(8).hex()}")
        return _LocalDraft(temporary, self.absolute, durable)

    def put(self, data: bytes, *, exclusive: bool) -> None:
        with open(self.absolute, "xb" if exclusive else "r+b") as file:
            file.write(data)
            file.truncate()

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.absolute)

    def remove_folder(self) -> None:
        for name in self.children():
            (self / name).remove()
        with suppress(FileNotFoundError):
            os.rmdir(self.absolute)


def _entry(status: os.stat_result) -> Entry:
    if stat.S_ISREG(status.st_mode):
        # The change time also shows an edit whose modification time was put back.
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        inode = (status.st_dev, status.st_ino) if status.st_nlink > 1 else None
        return Entry("file", status.st_size, stamp, inode)
    return Entry("folder" if stat.S_ISDIR(status.st_mode) else "pipe")


class _LocalDraft(io.BufferedWriter):
    def __init__(self, temporary: str, final: str, durable: bool) -> None:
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
        try:
            os.replace(self._temporary, self._final)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(self._final), exist_ok=True)
            os.replace(self._temporary, self._final)

    def discard(self) -> None:
        self._durable = False
        with suppress(OSError):  # on a full disk, closing fails as writing did
            self.close()
        with suppress(FileNotFoundError):
            os.unlink(self._temporary)
