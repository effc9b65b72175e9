"""Files and folders on this machine or in a remote store, behind one small interface."""

import glob
import io
import os
import stat
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Final, Literal, Protocol, Self

from nemo_sklearn.corpus.failures import UsageError
from nemo_sklearn.errors import import_extra

STDIN: Final = "-"


@dataclass(frozen=True, slots=True)
class Entry:
    """What is at a location."""

    kind: Literal["file", "folder", "pipe"]
    size: int = 0
    stamp: str = ""
    """Changes when the content does."""


class Draft(Protocol):
    """A file being written, which nobody sees before `commit`."""

    def write(self, data: Any, /) -> int: ...
    def tell(self) -> int: ...
    def close(self) -> None: ...
    def commit(self) -> None: ...
    def discard(self) -> None: ...


class Location(ABC):
    """A path. Its `str` is for messages."""

    __slots__ = ()

    @staticmethod
    def parse(text: str, options: Mapping[str, Any] | None = None) -> "Location":
        """A local path, or a URL with the `options` of its fsspec file system."""
        if not text:
            raise UsageError("a path is empty")
        if "://" not in text or text.startswith("file://"):
            text = text.removeprefix("file://")
            return Local(text, str(Path(text).expanduser().absolute()))
        if text.startswith(("s3://", "s3a://")):
            import_extra("s3fs", "s3")
        from fsspec.core import url_to_fs

        return Remote(*url_to_fs(text, **{"use_listings_cache": False, **(options or {})}))

    @abstractmethod
    def __truediv__(self, name: str) -> Self: ...

    @abstractmethod
    def identity(self) -> str:
        """The same for every way to name this place, with ``/`` between its parts."""

    @abstractmethod
    def entry(self) -> Entry | None: ...

    @abstractmethod
    def children(self) -> dict[str, Entry]:
        """By name; none if there is no folder here."""

    @abstractmethod
    def matches(self, pattern: str) -> dict[str, Entry]:
        """What matches a glob, by its path below this folder."""

    @abstractmethod
    def open(self) -> BinaryIO: ...

    @abstractmethod
    def draft(self, scratch: "Location", durable: bool = True) -> Draft:
        """A new file for this place. The folder `scratch` is in the same store.

        A `durable` one is on the disk once it is closed.
        """

    @abstractmethod
    def remove(self) -> None:
        """Delete the file, if it is there."""

    def read_each(self, names: Sequence[str]) -> Iterator[bytes]:
        """The small files of these names in this folder."""
        for name in names:
            with (self / name).open() as file:
                yield file.read()

    def write(self, data: bytes, scratch: "Location", durable: bool = True) -> None:
        """Write a small file, whole or not at all."""
        draft = self.draft(scratch, durable)
        try:
            draft.write(data)
            draft.close()
            draft.commit()
        except BaseException:
            draft.discard()
            raise


@dataclass(frozen=True, slots=True)
class Local(Location):
    shown: str
    absolute: str
    """Ray's workers have another working folder."""

    def __str__(self) -> str:
        return "standard input" if self.shown == STDIN else self.shown

    def __truediv__(self, name: str) -> Self:
        return type(self)(str(Path(self.shown, name)), str(Path(self.absolute, name)))

    def identity(self) -> str:
        return os.path.normcase(os.path.realpath(self.absolute)).replace(os.sep, "/")

    def entry(self) -> Entry | None:
        # Whatever stands behind these, it is something else the next time.
        if self.shown in (STDIN, "/dev/stdin") or self.shown.startswith("/dev/fd/"):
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
                except OSError:  # a broken link: opening it will tell
                    children[child.name] = Entry("file")
        return children

    def matches(self, pattern: str) -> dict[str, Entry]:
        # `Path.glob` gives no files for a final `**` before Python 3.13.
        found = glob.iglob(pattern, root_dir=self.absolute, recursive=True)  # noqa: PTH207
        return {Path(name).as_posix(): (self / name).entry() or Entry("file") for name in found}

    def open(self) -> BinaryIO:
        return (
            open(0, "rb", closefd=False) if self.shown == STDIN else Path(self.absolute).open("rb")
        )

    def draft(self, scratch: Location, durable: bool = True) -> Draft:
        assert isinstance(scratch, Local)
        temporary = Path(scratch.absolute, f".{os.urandom(8).hex()}")
        return _LocalDraft(temporary, Path(self.absolute), durable)

    def remove(self) -> None:
        Path(self.absolute).unlink(missing_ok=True)


def _entry(status: os.stat_result) -> Entry:
    if stat.S_ISREG(status.st_mode):
        # The change time also shows an edit whose modification time was put back.
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return Entry("file", status.st_size, stamp)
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


@dataclass(frozen=True, slots=True)
class Remote(Location):
    system: Any = field(repr=False)
    path: str

    def __str__(self) -> str:
        return str(self.system.unstrip_protocol(self.path))

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.system, f"{self.path.rstrip('/')}/{name}")

    def identity(self) -> str:
        return str(self).rstrip("/")

    def entry(self) -> Entry | None:
        try:
            return _remote_entry(self.system.info(self.path))
        except FileNotFoundError:
            return None

    def children(self) -> dict[str, Entry]:
        try:
            return self._entries(self.system.ls(self.path, detail=True))
        except FileNotFoundError:
            return {}

    def matches(self, pattern: str) -> dict[str, Entry]:
        return self._entries(self.system.glob((self / pattern).path, detail=True).values())

    def open(self) -> BinaryIO:
        return io.BufferedReader(self.system.open(self.path, "rb", block_size=16 << 20))

    def draft(self, scratch: Location, durable: bool = True) -> Draft:
        self.make_parent()
        draft: Draft = self.system.open(self.path, "wb", autocommit=False)
        return draft

    def make_parent(self) -> None:
        # An object store needs no folders, and would make a bucket of a mistyped name.
        if not self.system.async_impl:
            self.system.makedirs(self.path.rpartition("/")[0], exist_ok=True)

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            self.system.rm_file(self.path)

    def read_each(self, names: Sequence[str]) -> Iterator[bytes]:
        paths = [(self / name).path for name in names]
        found = self.system.cat_ranges(paths, None, None, on_error="raise") if paths else ()
        return iter(found)

    def _entries(self, found: Iterable[Mapping[str, Any]]) -> dict[str, Entry]:
        own = self.path.strip("/")
        below = {info["name"].strip("/").removeprefix(own).lstrip("/"): info for info in found}
        # Some tools mark a folder with an empty object of its name, which is listed too.
        return {name: _remote_entry(info) for name, info in below.items() if name}


def _remote_entry(info: Mapping[str, Any]) -> Entry:
    if info["type"] == "directory":
        return Entry("folder")
    # Each store has its own word for a file's version.
    versions = ("ETag", "etag", "blob_id", "mtime", "last_modified", "updated", "created")
    version = next((info[key] for key in versions if info.get(key)), "")
    return Entry("file", info["size"] or 0, f"{info['size']} {version}")
