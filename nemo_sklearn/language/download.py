"""fastText's language models, in the user's cache folder."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Final

from nemo_sklearn.language.progress import progress_bar

if TYPE_CHECKING:
    from rich.progress import Progress

BASE_URL: Final = "https://dl.fbaipublicfiles.com/fasttext/supervised-models/"
SHA256: Final = {
    "lid.176.bin": "7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e",
    "lid.176.ftz": "8f3472cfe8738a7b6099e8e999c3cbfae0dcd15696aac7d7738a8039db603e83",
}
"""The models, the more accurate first."""


def download_fasttext_lid_model(compact: bool = False, overwrite: bool = False) -> Path:
    """Download fastText's model of 176 languages into the user's cache folder.

    The file appears whole and with the right checksum, or not at all.

    Parameters
    ----------
    compact : bool, default=False
        Take ``lid.176.ftz`` (0.9 MB) in place of the more accurate ``lid.176.bin`` (131 MB).
    overwrite : bool, default=False
        Download it even if an intact copy is there.

    Returns
    -------
    pathlib.Path

    Raises
    ------
    OSError
        The download failed, or is not the model. An earlier copy is left as it was.
    """
    import pooch

    name = "lid.176.ftz" if compact else "lid.176.bin"
    url, path = BASE_URL + name, _folder() / name
    if not overwrite and path.exists() and pooch.file_hash(path) == SHA256[name]:
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch, progress_bar() as bar:
        fetch = pooch.HTTPDownloader(progressbar=_PoochBar(bar, name), chunk_size=1 << 16)
        try:
            whole = pooch.retrieve(url, SHA256[name], name, scratch, downloader=fetch)
        except (OSError, ValueError) as error:
            raise OSError(
                f"Could not download {url}: {error}\n"
                f"Try again, or fetch it some other way and save it as {path}."
            ) from error
        # A rename leaves the old file's bytes to any model that has them mapped.
        return Path(whole).replace(path)


def downloaded_model() -> Path:
    """The best model that has been downloaded."""
    for name in SHA256:
        if (path := _folder() / name).exists():
            return path
    raise FileNotFoundError(
        f"There is no language model in {_folder()}. Pass model_path, or download one with "
        "nemo_sklearn.language.download_fasttext_lid_model()."
    )


def _folder() -> Path:
    import pooch

    return Path(pooch.os_cache("nemo-sklearn"))


class _PoochBar:
    """A bar with the methods that pooch calls."""

    total = 0

    def __init__(self, bar: "Progress", title: str) -> None:
        self._bar = bar
        self._task = bar.add_task(title, total=None)

    def update(self, size: int) -> None:
        self._bar.update(self._task, total=self.total or None, advance=size)

    def reset(self) -> None:
        self._bar.update(self._task, completed=0)

    def close(self) -> None:
        self._bar.stop_task(self._task)
