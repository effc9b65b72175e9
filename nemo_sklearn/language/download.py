"""fastText's language models, in the user's cache folder."""

from pathlib import Path
from typing import Final

BASE_URL: Final = "https://dl.fbaipublicfiles.com/fasttext/supervised-models/"
SHA256: Final = {
    "lid.176.bin": "7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e",
    "lid.176.ftz": "8f3472cfe8738a7b6099e8e999c3cbfae0dcd15696aac7d7738a8039db603e83",
}
"""The models, the more accurate first."""


def download_fasttext_lid_model(compact: bool = False, overwrite: bool = False) -> Path:
    """Download fastText's model of 176 languages into the user's cache folder.

    The download is atomic, and its checksum is verified.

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

    from nemo_sklearn.text.download import fetched  # slow to import

    name = "lid.176.ftz" if compact else "lid.176.bin"
    url, path = BASE_URL + name, _folder() / name
    if not overwrite and path.exists() and pooch.file_hash(path) == SHA256[name]:
        return path
    with fetched(url, SHA256[name], path, "save it as") as file:
        # A rename leaves the old file's bytes to any model that has them mapped.
        return file.replace(path)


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
