"""Atomic downloads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pooch
from rich.progress import Progress

from nemo_sklearn.text.progress import progress_bar


@contextmanager
def fetched(url: str, sha256: str | None, target: Path, by_hand: str) -> Iterator[Path]:
    """Download `url` to a temporary folder, from which it can be renamed to `target`.

    `by_hand` says what to do with a copy that was fetched some other way.
    """
    name = url.rpartition("/")[2]
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        with progress_bar() as bar:
            fetch = pooch.HTTPDownloader(progressbar=_PoochBar(bar, name), chunk_size=1 << 16)
            try:
                file = pooch.retrieve(url, sha256, name, scratch, downloader=fetch)
            except (OSError, ValueError) as error:
                raise OSError(
                    f"Could not download {url}: {error}\n"
                    f"Try again, or fetch it some other way and {by_hand} {target}."
                ) from error
        yield Path(file)


class _PoochBar:
    """A bar with the methods that pooch calls."""

    total = 0

    def __init__(self, bar: Progress, title: str) -> None:
        self._bar = bar
        self._task = bar.add_task(title, total=None)

    def update(self, size: int) -> None:
        self._bar.update(self._task, total=self.total or None, advance=size)

    def reset(self) -> None:
        self._bar.update(self._task, completed=0)

    def close(self) -> None:
        self._bar.stop_task(self._task)
