"""Filters on a document's URLs."""

import re
from dataclasses import dataclass
from typing import Any, Self

from nemo_sklearn._native import Kernel, UrlFinder
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.filters.rules import Between, Thresholds


class _UrlFilter(NativeFilter):
    url_regex: re.Pattern[str] | str | None

    def __post_init__(self) -> None:
        self._finder()  # NeMo refuses a bad pattern at once

    def _finder(self) -> UrlFinder:
        pattern = re.compile(self.url_regex) if isinstance(self.url_regex, str) else self.url_regex
        return UrlFinder(pattern.findall if pattern else None)

    @classmethod
    def from_nemo(cls, theirs: Any, **known: Any) -> Self:
        stock = type(theirs)()._url_regex
        pattern = None if theirs._url_regex == stock else theirs._url_regex
        return super().from_nemo(theirs, url_regex=pattern, **known)


@dataclass
class UrlsFilter(_UrlFilter, nemo="filters.heuristic"):
    """The share of characters inside URLs.

    A `url_regex` replaces the native search with that pattern's ``findall``.

    Examples
    --------
    >>> UrlsFilter().score_document("see also: http://a.b")
    0.5
    """

    max_url_to_text_ratio: float = 0.2
    url_regex: re.Pattern[str] | str | None = None

    thresholds = Thresholds(high="max_url_to_text_ratio")

    def kernel(self) -> Kernel:
        return Kernel.urls(self._finder())


@dataclass
class PornographicUrlsFilter(_UrlFilter, nemo="filters.heuristic"):
    """1 if a URL contains "porn", else 0.

    A `url_regex` replaces the native search with that pattern's ``findall``.

    Examples
    --------
    >>> PornographicUrlsFilter().score_document("see http://a.b")
    0
    """

    url_regex: re.Pattern[str] | str | None = None

    def kernel(self) -> Kernel:
        return Kernel.pornographic_urls(self._finder())

    def rule(self) -> Between:
        return Between(1, 1, outside=True)
