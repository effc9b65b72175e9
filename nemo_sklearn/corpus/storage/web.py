"""Files on an HTTP server, which are streamed.

fsspec's HTTP client is not used, because it reports every status as a missing file, does not retry,
and fails part-way on a server that has no ranges.
"""

import errno
import hashlib
import io
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO, Final, Self, TypeVar
from urllib.parse import quote, unquote, urljoin, urlsplit

import requests
from urllib3.exceptions import HTTPError

from nemo_sklearn.corpus.failures import UsageError, describe, redact
from nemo_sklearn.corpus.storage.base import Entry, Location

_Result = TypeVar("_Result")

RETRY_SECONDS = (0.1, 0.5, 1.0, 2.0, 4.0)
"""The waits before each further attempt. Any progress starts them afresh."""
_TIMEOUT_SECONDS: Final = 60
_TRANSIENT: Final = (408, 429, 500, 502, 503, 504)
_SIGNED: Final = re.compile(r"(?i)(^|&)[^=&]*(sig|token|key|cred|auth|secret|pass)[^=&]*=")


@dataclass(frozen=True, slots=True)
class Web(Location):
    url: str = field(repr=False)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @classmethod
    def parse(cls, url: str, options: Mapping[str, Any]) -> Self:
        if unknown := options.keys() - {"headers"}:
            raise UsageError(f"HTTP takes only the storage option headers, not {min(unknown)}")
        return cls(url, tuple(options.get("headers", {}).items()))

    def __str__(self) -> str:
        return redact(re.split("[?#]", self.url)[0])

    def __truediv__(self, name: str) -> Self:
        return replace(self, url=f"{self.url.rstrip('/')}/{quote(name)}")

    @property
    def name(self) -> str:
        return re.split(r"[/\\]", unquote(urlsplit(self.url).path).rstrip("/"))[-1] or "index"

    def identity(self) -> str:
        # A signed URL is signed anew for the next run, but any other query may select the file.
        query = urlsplit(self.url).query
        if not query or _SIGNED.search(query):
            return str(self).rstrip("/")
        return f"{self} (query {hashlib.sha256(query.encode()).hexdigest()[:8]})"

    def entry(self) -> Entry | None:
        # A URL that is signed for GET is refused for HEAD.
        with _retrying(self, self.get) as response:
            return _entry(response)

    def require_writable(self) -> None:
        raise ValueError(f"{self}: a web address can only be read. Write to a folder or a store.")

    def has_changed(self, listed: Entry) -> bool:
        return False  # a download checks each response, and by now a signature may have expired

    def children(self) -> dict[str, Entry]:
        """The files and folders that an index page links to."""
        base = f"{self.url.rstrip('/')}/"
        page = _retrying(self, lambda: self.get().text)
        links = {urljoin(base, link) for link in re.findall(r"""(?i)href=["']([^"'?#]+)""", page)}
        below = (re.fullmatch("([^/]+)(/?)", link.removeprefix(base)) for link in links)
        names = {unquote(match[1]): match[2] for match in below if match}
        return {
            name: Entry("folder") if is_folder else (self / name).entry() or Entry("file")
            for name, is_folder in names.items()
            if Web(f"//host/{quote(name)}").name == name != ".."
        }

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Download(self))

    def get(self, start: int = 0) -> requests.Response:
        """A response whose body has not been read. The server may ignore `start`."""
        headers = {**dict(self.headers), "Accept-Encoding": "identity"}
        headers |= {"Range": f"bytes={start}-"} if start else {}
        response = requests.get(self.url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS)
        if response.ok:
            return response
        response.close()
        status = f"the server answered {response.status_code} {response.reason}"
        if response.status_code in _TRANSIENT:
            raise HTTPError(status)
        raise OSError(errno.EIO, status, str(self))


class _Download(io.RawIOBase):
    """One version of a file. After a seek or a broken connection, it asks for the rest."""

    def __init__(self, location: Web) -> None:
        self._location = location
        self._response = first = _retrying(location, location.get)
        self._entry = _entry(first)
        self._has_ranges = first.headers.get("Accept-Ranges") == "bytes" and self._entry.size > 0
        self._position = 0
        self._received: int | None = 0
        """The offset that the response has reached, or `None` once it is of no more use."""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._has_ranges

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0, /) -> int:
        self._position = offset + (0, self._position, self._entry.size)[whence]
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        if 0 < self._entry.size <= self._position:
            return 0
        data = _retrying(self._location, lambda: self._read(len(buffer)))
        buffer[: len(data)] = data
        self._received = self._position = self._position + len(data)
        return len(data)

    def close(self) -> None:
        if hasattr(self, "_response"):
            self._response.close()
        super().close()

    def _read(self, size: int) -> bytes:
        received, self._received = self._received, None
        if received != self._position:
            self._response.close()
            self._response = self._location.get(self._position if self._entry.size else 0)
            if _entry(self._response) != self._entry:
                raise OSError(errno.EIO, "it changed while it was being read", str(self._location))
            unwanted = 0 if self._response.status_code == 206 else self._position
            while unwanted and (skipped := self._receive(min(unwanted, 1 << 20))):
                unwanted -= len(skipped)
        if not (data := self._receive(size)) and self._position < self._entry.size:
            raise HTTPError("the connection closed before the end of the file")
        return data

    def _receive(self, size: int) -> bytes:
        return bytes(self._response.raw.read(size, decode_content=_is_encoded(self._response)))


def _is_encoded(response: requests.Response) -> bool:
    """Whether the server compressed the file itself. Some say so of every ``.gz`` file too."""
    is_named_gzip = urlsplit(response.url).path.lower().endswith(".gz")
    return response.headers.get("Content-Encoding", "identity") != "identity" and not is_named_gzip


def _entry(response: requests.Response) -> Entry:
    headers = response.headers
    length = headers.get("Content-Range", "").rpartition("/")[2] or headers.get(
        "Content-Length", ""
    )
    size = int(length) if length.isdecimal() and not _is_encoded(response) else 0
    version = headers.get("ETag") or headers.get("Last-Modified")
    return Entry("file", size, f"{size} {version}" if version else "")


def _retrying(location: Web, attempt: Callable[[], _Result]) -> _Result:
    waits = iter(RETRY_SECONDS)
    while True:
        try:
            return attempt()
        except (HTTPError, requests.RequestException) as error:
            if isinstance(error, ValueError) or (seconds := next(waits, None)) is None:
                raise OSError(errno.EIO, _cause(error), str(location)) from None
        time.sleep(seconds)


def _cause(error: BaseException) -> str:
    """The innermost error, because the outer ones quote the URL with its signature."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return re.sub(r"\?\S*=\S*", "", describe(error))
