"""Progress bars, drawn only where someone can see them."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

_Item = TypeVar("_Item")


def progress_bar(of_bytes: bool = False) -> "Progress":
    """A bar on standard error, if that is a terminal or a notebook."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    sizes = [progress.DownloadColumn(), progress.TransferSpeedColumn()] if of_bytes else []
    return progress.Progress(
        *progress.Progress.get_default_columns(),
        *sizes,
        console=console,
        transient=of_bytes,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not (console.is_terminal or console.is_jupyter),
    )


def batches(items: Sequence[_Item], size: int, title: str | None) -> Iterator[Sequence[_Item]]:
    """`items`, `size` at a time. With a `title`, a bar follows them if there are several."""
    if not isinstance(size, Integral) or size < 1:
        raise ValueError(f"a batch size must be an integer of at least 1, not {size!r}")
    starts = range(0, len(items), size)
    slices = (items[start : start + size] for start in starts)
    if title is None or len(starts) < 2:
        yield from slices
        return
    with progress_bar() as bar:
        yield from bar.track(slices, total=len(starts), description=title)
