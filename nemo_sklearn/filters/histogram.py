"""A cheap check of language, by NLLB's character histograms."""

import gzip
import os
import tarfile
import zlib
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.filters.rules import Between

URL = "https://dl.fbaipublicfiles.com/m2m_100/histograms.tar.gz"
MAX_UNPACKED_BYTES = 1 << 30
_LANGUAGES = Path("checkpoint/edunov/cc60_multilingual/clean_hists")


@dataclass
class HistogramFilter(NativeFilter):
    """1 if more than `threshold` of the characters are usual in the language, else 0.

    Parameters
    ----------
    lang : str, default="en"
    threshold : float, default=0.8
    cache_dir : path, default=the user's cache folder
        Where the folder ``histograms`` is, as for NeMo. If absent, it is downloaded at first use.
    threshold_char : str, default="]"
        The character at which a histogram, commonest first, is cut off.

    Examples
    --------
    >>> HistogramFilter().keep_document(0)
    False
    """

    lang: str = "en"
    threshold: float = 0.8
    cache_dir: str | os.PathLike[str] | None = ""
    threshold_char: str | None = "]"

    def __post_init__(self) -> None:
        # NeMo refuses an unknown language here. So do we, short of downloading.
        if self._folder().is_dir():
            self._usual_characters()

    def kernel(self) -> Kernel:
        if not self._folder().is_dir():
            _download(self._folder())
        return Kernel.histogram(self._usual_characters(), self.threshold)

    def rule(self) -> Between:
        return Between(1, 1)

    def _folder(self) -> Path:
        from platformdirs import user_cache_dir

        return Path(self.cache_dir or user_cache_dir(), "histograms")

    def _usual_characters(self) -> str:
        path = self._folder() / _LANGUAGES / self.lang
        if not path.exists():
            known = ", ".join(sorted(file.name for file in path.parent.glob("*")))
            way_out = f"there are {known}" if known else f"delete {self._folder()} to download anew"
            raise FileNotFoundError(f"no histogram for {self.lang!r} in {path.parent}; {way_out}")
        with path.open(encoding="utf-8-sig") as lines:
            return "".join(takewhile(lambda c: c != self.threshold_char, (x[0] for x in lines)))


def _download(folder: Path) -> None:
    """Make `folder` appear whole, or not at all."""
    import pooch

    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".histograms-", dir=folder.parent) as scratch:
        unpacked = Path(scratch, "unpacked")
        try:
            # No checksum is known for the archive, so `_unpack` checks what it can without one.
            _unpack(pooch.retrieve(URL, known_hash=None, path=scratch), unpacked)
        except (gzip.BadGzipFile, tarfile.TarError, EOFError, zlib.error) as error:
            raise OSError(f"{URL} is damaged or unsafe, and was not kept: {error}") from error
        except OSError as error:
            error.add_note(f"To work without a network, unpack {URL} into {folder}.")
            raise
        try:
            unpacked.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another process was first
                raise


def _unpack(archive: str, folder: Path) -> None:
    with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
        size = 0
        for member in members:
            if (size := size + tarfile.BLOCKSIZE + member.size) > MAX_UNPACKED_BYTES:
                raise tarfile.ExtractError(f"it holds more than {MAX_UNPACKED_BYTES:,} bytes")
            members.extract(member, folder, filter="data")
        # gzip's own checksum comes last, after the point at which tar stops reading.
        stream.seek(MAX_UNPACKED_BYTES)
    if not any((folder / _LANGUAGES).glob("*")):
        raise tarfile.ExtractError(f"it has nothing in {_LANGUAGES}")
