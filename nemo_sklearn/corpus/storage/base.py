"""The interface that every kind of storage has."""

import errno
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, Literal, NamedTuple, NoReturn, Protocol, Self


class Entry(NamedTuple):
    """What is at a location."""

    kind: Literal["file", "folder", "pipe"]
    size: int = 0
    stamp: str = ""
    """Changes when the content does. It is empty if there is no way to tell."""
    inode: tuple[int, int] | None = None
    """The device and number of a local file that has several hard links."""


class Draft(Protocol):
    """A file being written, which nobody sees before `commit`."""

    def write(self, data: Any, /) -> int: ...
    def tell(self) -> int: ...
    def close(self) -> None: ...
    def commit(self) -> None: ...
    def discard(self) -> None: ...


class Location(ABC):
    """A path. Its `str` is for messages and holds no credential. Every failure is an `OSError`."""

    __slots__ = ()

    @abstractmethod
    def __truediv__(self, name: str) -> Self: ...

    @abstractmethod
    def identity(self) -> str:
        """The same for every way to name this place, with ``/`` between its parts."""

    @abstractmethod
    def entry(self) -> Entry | None: ...

    @abstractmethod
    def children(self) -> dict[str, Entry]:
        """The entries of this folder by name, or none if there is no folder here."""

    @abstractmethod
    def open(self) -> BinaryIO: ...

    @property
    def name(self) -> str:
        """The last part of the path."""
        return str(self).rstrip("/").rpartition("/")[2]

    def require_writable(self) -> None:
        """Raise `ValueError` if a job cannot write to this kind of location."""
        return

    def has_changed(self, listed: Entry) -> bool:
        """Whether the file is no longer the one that was `listed`."""
        now = self.entry()
        # Some stores quote an ETag in the answer about one file, but not in a listing.
        return now is None or now.stamp.replace('"', "") != listed.stamp.replace('"', "")

    def read_each(self, names: Sequence[str]) -> Iterator[bytes]:
        """The content of these small files in this folder. A missing file reads as empty."""
        for name in names:
            data = b""
            with suppress(FileNotFoundError), (self / name).open() as file:
                data = file.read()
            yield data

    def draft(self, scratch: "Location", durable: bool = True) -> Draft:
        """A new file for this place. The folder `scratch` is in the same store.

        A `durable` draft is on the disk once it is closed.
        """
        self._refuse_writing()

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

    def put(self, data: bytes, *, exclusive: bool) -> None:
        """Write a small file in place. If `exclusive`, raise `FileExistsError` if there is one."""
        self._refuse_writing()

    def remove(self) -> None:
        """Delete the file, if it is there."""
        self._refuse_writing()

    def remove_folder(self) -> None:
        """Delete the folder and its files, if it is there."""
        self._refuse_writing()

    def _refuse_writing(self) -> NoReturn:
        raise OSError(errno.EROFS, "this kind of location can only be read", str(self))
