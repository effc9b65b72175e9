"""Standard output as an output folder that stores nothing."""

import io
from typing import Any, BinaryIO, Self, TextIO

from nemo_sklearn.corpus.storage.base import Draft, Entry, Location


class StandardOutput(Location):
    """It is always empty. Drafts go straight to `stream`, and the job's records are dropped."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream

    @classmethod
    def of(cls, stdout: TextIO | None) -> Self:
        if stdout is None or not hasattr(stdout, "buffer"):
            raise ValueError("standard output is closed or takes no bytes. Name an output folder.")
        stdout.flush()
        return cls(stdout.buffer)

    def __reduce__(self) -> tuple[Any, ...]:
        return StandardOutput, (io.BytesIO(),)  # only the first process writes

    def __str__(self) -> str:
        return "standard output"

    def __truediv__(self, name: str) -> Self:
        return self

    def identity(self) -> str:
        return "-"

    def entry(self) -> Entry | None:
        return None

    def children(self) -> dict[str, Entry]:
        return {}

    def open(self) -> BinaryIO:
        return io.BytesIO()

    def draft(self, scratch: Location, durable: bool = True) -> Draft:
        return _Passage(self.stream)

    def write(self, data: bytes, scratch: Location, durable: bool = True) -> None:
        pass

    def remove(self) -> None:
        pass

    def remove_folder(self) -> None:
        pass


class _Passage:
    """A draft that cannot be taken back."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.size = 0

    def write(self, data: Any, /) -> int:
        left = memoryview(data)
        size = len(left)
        while left:  # under `python -u` the stream is raw, and may take only a part
            left = left[self.stream.write(left) :]
        self.stream.flush()
        self.size += size
        return size

    def tell(self) -> int:
        return self.size

    def close(self) -> None:
        pass

    commit = discard = close
