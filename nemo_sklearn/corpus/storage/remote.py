"""Files and folders in any store that fsspec supports."""

import errno
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Final, Self

from fsspec.core import url_to_fs

from nemo_sklearn.corpus.failures import describe, redact
from nemo_sklearn.corpus.storage.base import Draft, Entry, Location
from nemo_sklearn.errors import import_extra

# These need no folders, and show a file only once its upload is complete.
_OBJECT_STORES: Final = {"s3", "gs", "gcs", "abfs", "az", "oss", "oci"}
# S3 allows an object 10,000 parts, so this sets the size of the largest output.
_PART_BYTES: Final = 50 << 20
# Each store has its own word for a file's version.
_VERSION_KEYS: Final = (
    *("ETag", "etag", "blob_id", "mtime", "last_modified", "updated", "created"),
    *("LastModified", "Last-Modified", "modificationTime", "modify", "CRC", "sha"),
)


@dataclass(frozen=True, slots=True)
class Remote(Location):
    system: Any = field(repr=False)
    path: str = field(repr=False)

    @classmethod
    def parse(cls, url: str, options: Mapping[str, Any]) -> Self:
        if url.startswith(("s3://", "s3a://")):
            import_extra("s3fs", "s3")
        with _store_errors(redact(url)):
            return cls(*url_to_fs(url, **{"use_listings_cache": False, **options}))

    def __str__(self) -> str:
        return redact(self.system.unstrip_protocol(self.path))

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.system, f"{self.path.rstrip('/')}/{name}")

    def identity(self) -> str:
        return str(self).rstrip("/")

    def entry(self) -> Entry | None:
        with suppress(FileNotFoundError), _store_errors(self):
            return _entry(self.system.info(self.path))
        return None

    def children(self) -> dict[str, Entry]:
        found = []
        with suppress(FileNotFoundError), _store_errors(self):
            found = self.system.ls(self.path, detail=True)
        own = self.path.strip("/")
        below = {info["name"].strip("/").removeprefix(own).lstrip("/"): info for info in found}
        # Some tools mark a folder with an empty object of its name, which is listed too.
        return {name: _entry(info) for name, info in below.items() if name}

    def open(self) -> BinaryIO:
        with _store_errors(self):
            return io.BufferedReader(
                _Download(self.system.open(self.path, "rb", block_size=16 << 20), self)
            )

    def read_each(self, names: Sequence[str]) -> Iterator[bytes]:
        paths = [(self / name).path for name in names]
        with _store_errors(self):
            for data in self.system.cat_ranges(paths, None, None) if paths else ():
                if isinstance(data, Exception) and not isinstance(data, FileNotFoundError):
                    raise data
                yield data if isinstance(data, bytes) else b""

    def draft(self, scratch: Location, durable: bool = True) -> Draft:
        assert isinstance(scratch, Remote)
        with _store_errors(self):
            if self._protocols & _OBJECT_STORES:
                return _Upload(self, self)
            (temporary := scratch / f".{os.urandom(8).hex()}").make_parent()
            return _Upload(temporary, self)

    def put(self, data: bytes, *, exclusive: bool) -> None:
        with _store_errors(self):
            self.make_parent()
            self.system.pipe_file(self.path, data, mode="create" if exclusive else "overwrite")

    def require_writable(self) -> None:
        if "hf" in self._protocols:
            raise ValueError(
                f"{self}: the Hugging Face Hub makes a commit of every write, so it cannot hold a "
                "running job. Write to a folder, and then use `hf upload`."
            )

    def make_parent(self) -> None:
        # In an object store, this would make a bucket of a mistyped name.
        if not self._protocols & _OBJECT_STORES:
            self.system.makedirs(self.path.rpartition("/")[0], exist_ok=True)

    def remove(self) -> None:
        with suppress(FileNotFoundError), _store_errors(self):
            self.system.rm_file(self.path)

    def remove_folder(self) -> None:
        with suppress(FileNotFoundError), _store_errors(self):
            self.system.rm(self.path, recursive=True)

    @property
    def _protocols(self) -> set[str]:
        protocol = self.system.protocol
        return {protocol} if isinstance(protocol, str) else set(protocol)


class _Download(io.RawIOBase):
    """A store's file whose failures are all `OSError`. The store's own client does the retries."""

    def __init__(self, file: Any, location: Remote) -> None:
        self._file = file
        self._location = location

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return bool(self._file.seekable())

    def seek(self, offset: int, whence: int = 0, /) -> int:
        with _store_errors(self._location):
            self._file.seek(offset, whence)
            return int(self._file.tell())

    def readinto(self, buffer: Any, /) -> int:
        with _store_errors(self._location):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        with suppress(Exception):
            self._file.close()
        super().close()


class _Upload:
    """A draft that is published by closing it or, if it is written elsewhere, by moving it.

    fsspec's transactions are not used: some stores ignore them, and they keep every file in memory.
    """

    closed = False  # pyarrow asks

    def __init__(self, written: Remote, final: Remote) -> None:
        self._written = written
        self._final = final
        self._file = final.system.open(written.path, "wb", block_size=_PART_BYTES)
        self._size = 0

    def write(self, data: Any, /) -> int:
        with _store_errors(self._final):
            self._file.write(data)
        self._size += (size := memoryview(data).nbytes)
        return size

    def tell(self) -> int:
        return self._size

    def close(self) -> None:
        if self._written is not self._final:
            with _store_errors(self._final):
                self._file.close()

    def commit(self) -> None:
        with _store_errors(self._final):
            if self._written is self._final:
                self._file.close()
                return
            self._final.make_parent()
            self._final.remove()  # not every store's move replaces a file
            self._final.system.mv(self._written.path, self._final.path)

    def discard(self) -> None:
        with suppress(Exception):
            if self._written is self._final:
                self._file.closed = True  # else garbage collection would close and publish it
                self._file.discard()
            else:
                self._file.close()
                self._written.remove()


@contextmanager
def _store_errors(place: Remote | str) -> Iterator[None]:
    """Raise any failure of a store's client as an `OSError` with no credential in it."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        # The class of `OSError` follows from the number, and callers look for these two.
        numbers = {FileNotFoundError: errno.ENOENT, FileExistsError: errno.EEXIST}
        number = next((n for kind, n in numbers.items() if isinstance(error, kind)), errno.EIO)
        raise OSError(number, describe(error), str(place)) from None


def _entry(info: Mapping[str, Any]) -> Entry:
    if info["type"] == "directory":
        return Entry("folder")
    version = next((info[key] for key in _VERSION_KEYS if info.get(key)), None)
    return Entry("file", info["size"] or 0, f"{info['size']} {version}" if version else "")
