"""Filters that count the lines and characters of source code."""

import csv
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from nemo_sklearn._native import Kernel
from nemo_sklearn.filters.base import NativeFilter
from nemo_sklearn.filters.rules import Between, Thresholds

_COLUMNS = (
    "language",
    "extension",
    "Include",
    "Long_line_threshold",
    "Alphanum_threshold",
    "Alpha filter",
)
_MEAN_LINE_LIMIT = 100
_SHARP_LANGUAGES = {"C#": "c-sharp", "F#": "f-sharp"}


@dataclass
class NumberOfLinesOfCodeFilter(NativeFilter, nemo="filters.heuristic.code"):
    """The number of lines, blank ones included.

    Examples
    --------
    >>> NumberOfLinesOfCodeFilter().score_document("import os\\n\\nos.sync()")
    3
    """

    min_lines: int = 10
    max_lines: int = 20000

    thresholds = Thresholds(low="min_lines", high="max_lines")

    def kernel(self) -> Kernel:
        return Kernel.named("number_of_lines")


@dataclass
class XMLHeaderFilter(NativeFilter, nemo="filters.heuristic.code"):
    """1 if there is an XML declaration near the start, else 0.

    Examples
    --------
    >>> XMLHeaderFilter().score_document('<?xml version="1.0"?><project/>')
    1
    """

    char_prefix_search_length: int | None = 100

    def kernel(self) -> Kernel:
        length = self.char_prefix_search_length
        return Kernel.xml_header(sys.maxsize if length is None else min(length, sys.maxsize))

    def rule(self) -> Between:
        return Between(1, 1, outside=True)


@dataclass
class AlphaFilter(NativeFilter, nemo="filters.heuristic.code"):
    """The share of characters that are letters, in any script.

    Examples
    --------
    >>> AlphaFilter().score_document("xs = [1]")
    0.25
    """

    min_alpha_ratio: float = 0.25

    thresholds = Thresholds(low="min_alpha_ratio")

    def kernel(self) -> Kernel:
        return Kernel.named("alpha")


@dataclass
class PerExtensionFilter(NativeFilter, nemo="filters.heuristic.code"):
    """1 if line lengths and character shares are within a table's limits for the file type, else 0.

    Parameters
    ----------
    lang, extension : str
        The row of the table that applies. If there is none, every score is 0, and the estimators
        and the command refuse the filter.
    metadata_file : path, default="code_meta.csv"
        A CSV file with the columns ``language``, ``extension``, ``Include``,
        ``Long_line_threshold``, ``Alphanum_threshold`` and ``Alpha filter``.

    Examples
    --------
    >>> from tempfile import NamedTemporaryFile
    >>> header = "language,extension,Include,Long_line_threshold,Alphanum_threshold,Alpha filter"
    >>> with NamedTemporaryFile("w") as table:
    ...     print(header, "python,py,1,1000,0.25,", sep="\\n", file=table, flush=True)
    ...     PerExtensionFilter("python", "py", table.name).score_document("x" * 1001)
    0
    """

    lang: str
    extension: str | None
    metadata_file: str | os.PathLike[str] = "code_meta.csv"

    def __post_init__(self) -> None:
        self._rows()

    def check(self) -> None:
        super().check()
        if self._key() not in self._rows():
            raise ValueError(self._no_row())

    def kernel(self) -> Kernel:
        row = self._rows().get(self._key())
        if row is None:
            warnings.warn(self._no_row(), stacklevel=2)
        if row is None or row["Include"] != "1":
            return Kernel.per_extension(False, None, None, None, None, "")
        longest_line = _limit(row["Long_line_threshold"], int)
        letter_share = _limit(row["Alpha filter"], float)
        return Kernel.per_extension(
            True,
            longest_line,
            longest_line and _MEAN_LINE_LIMIT,
            _limit(row["Alphanum_threshold"], float),
            letter_share,
            _letters() if letter_share else "",
        )

    def rule(self) -> Between:
        return Between(0, 0, outside=True)

    def keep_document(self, score: Any) -> bool:
        return score is not None and super().keep_document(score)

    def _key(self) -> tuple[str, str]:
        # NeMo picks the rows by the language as given, but then looks for it in this spelling.
        spelling = _SHARP_LANGUAGES.get(self.lang) or self.lang.lower().replace(" ", "-")
        return spelling, self.extension or ""

    def _no_row(self) -> str:
        return (
            f"{self.metadata_file} has no row for the language and extension {self._key()}, so "
            f"every document is rejected. It has {', '.join(map(str, self._rows()))}."
        )

    def _rows(self) -> dict[tuple[str, str], dict[str, str]]:
        """The table's rows for `lang`, by language and extension."""
        with Path(self.metadata_file).open(encoding="utf-8-sig") as file:
            table = csv.DictReader(file, restval="")
            if missing := [name for name in _COLUMNS if name not in (table.fieldnames or _COLUMNS)]:
                raise KeyError(f"{self.metadata_file} lacks the columns {', '.join(missing)}")
            rows = {(row["language"], row["extension"]): row for row in table}
        if own := {key: row for key, row in rows.items() if key[0] == self.lang}:
            return own
        raise ValueError(
            f"{self.metadata_file} has no row for the language {self.lang!r}; "
            f"it has {', '.join(sorted({language for language, _ in rows})) or 'none'}."
        )


def _limit(cell: str, number: Callable[[str], float]) -> float | None:
    """The limit in a cell. Zero, or anything other than a number, means no limit."""
    try:
        return number(cell) or None
    except ValueError:
        return None


@cache
def _letters() -> str:
    """The characters that this version of Python counts as letters."""
    return "".join(filter(str.isalpha, map(chr, range(sys.maxunicode + 1))))
