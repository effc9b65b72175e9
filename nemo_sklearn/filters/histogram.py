"""A cheap check of language, by NLLB's character histograms."""

import os
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.filters.rules import Between

_LANGUAGES = Path("checkpoint/edunov/cc60_multilingual/clean_hists")


@dataclass
class HistogramFilter(NativeFilter, nemo="filters.histogram"):
    """1 if more than `threshold` of the characters are usual in the language, else 0.

    Parameters
    ----------
    lang : str, default="en"
    threshold : float, default=0.8
    cache_dir : path, default=the user's cache folder
        Where the folder ``histograms`` is, as for NeMo. If absent, it is downloaded at first use.
    threshold_char : str, default="]"
        The character at which the histogram, sorted by falling frequency, is cut off.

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
        # NeMo refuses an unknown language here. So do we, unless that needs a download.
        if self._folder().is_dir():
            self._usual_characters()

    def kernel(self) -> Kernel:
        if not self._folder().is_dir():
            from nemo_sklearn.filters.histogram_download import download  # slow to import

            download(self._folder(), _LANGUAGES)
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
