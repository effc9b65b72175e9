from collections.abc import Callable, Sequence
from typing import Any, Final, final

import numpy as np
from numpy.typing import NDArray

from . import edits as edits
from . import fasttext as fasttext
from . import features as features
from . import pii as pii
from . import records as records
from . import scripts as scripts
from . import splitters as splitters
from . import tokens as tokens

INSTRUCTION_SET: Final[str]
VERSION: Final[str]

def instruction_sets() -> list[str]:
    """The instruction sets that this processor supports, as values of ``NEMO_SKLEARN_SIMD``."""

def default_threads() -> int: ...
def outline_python(text: str, /) -> tuple[int, list[str], list[str], str] | None:
    """The characters in comments, the docstrings as values and as literals, and the shapes.

    Each shape is a statement, with a NUL after it. If they all parse, so does `text`, and the rest
    is right. `None` if CPython has to read `text` itself.
    """

@final
class Texts:
    """An immutable column of documents, read in place. A row may be null."""

    def __new__(cls, items: list[Any]) -> Texts: ...
    @staticmethod
    def from_arrow(table: object) -> Texts:
        """The first column of anything with an `__arrow_c_stream__` of record batches."""
    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> str | None: ...
    def to_list(self) -> list[str | None]: ...
    def present(self) -> NDArray[np.bool_]: ...
    def changed(self) -> NDArray[np.bool_]:
        """The rows that a modifier has written."""
    def differs(self, before: Texts) -> NDArray[np.bool_]:
        """The rows that a modifier has written, and whose text is not what it is in `before`."""
    def overlaid(self, top: Texts) -> Texts:
        """The rows of `top`, and these where `top` is null."""
    def sizes(self, threads: int | None) -> NDArray[np.int64]:
        """The bytes of each row as UTF-8; 0 for a null."""
    def require_text(self, surrogates: bool) -> None:
        """Raise for the first null and, unless `surrogates`, lone surrogate."""
    def only(self, mask: NDArray[np.bool_]) -> Texts:
        """The same rows, null where `mask` is false."""
    def take(self, rows: NDArray[np.intp]) -> Texts:
        """These rows, in this order. The text is shared, not copied."""
    def replace(self, values: list[str | None]) -> Texts:
        """The same rows, changed where a value is not `None`."""
    def patch(self, items: list[Any]) -> None:
        """Write the changed rows into `items`."""
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

@final
class SetOrder:
    def __new__(cls, first: int, second: int) -> SetOrder: ...
    @staticmethod
    def calling(order: Callable[[list[str], int], list[int]]) -> SetOrder: ...
    def of_ngrams(self, words: list[str], n: int) -> list[int]:
        """Where each distinct n-gram first starts, in the order that a set of them iterates."""

@final
class Splitter:
    @staticmethod
    def white_space() -> Splitter: ...

@final
class UrlFinder:
    def __new__(cls, findall: Callable[[str], list[Any]] | None) -> UrlFinder: ...

@final
class Kernel:
    @property
    def counts(self) -> bool:
        """Whether NeMo gives this score as an `int`."""
    @staticmethod
    def named(name: str) -> Kernel:
        """A kernel with no parameters, from a `named_kernels!` list in the core's `scores`."""
    @staticmethod
    def numbers() -> Kernel:
        """The same as ``Kernel.named("numbers")``."""
    @staticmethod
    def word_count(splitter: Splitter) -> Kernel: ...
    @staticmethod
    def mean_word_length(splitter: Splitter) -> Kernel: ...
    @staticmethod
    def long_word(splitter: Splitter) -> Kernel: ...
    @staticmethod
    def symbols_to_words(splitter: Splitter) -> Kernel: ...
    @staticmethod
    def words_without_alphabets(splitter: Splitter) -> Kernel: ...
    @staticmethod
    def common_english_words(stop_at: float) -> Kernel: ...
    @staticmethod
    def repeating_top_ngrams(splitter: Splitter, n: int) -> Kernel: ...
    @staticmethod
    def repeating_duplicate_ngrams(splitter: Splitter, n: int) -> Kernel: ...
    @staticmethod
    def urls(finder: UrlFinder) -> Kernel: ...
    @staticmethod
    def pornographic_urls(finder: UrlFinder) -> Kernel: ...
    @staticmethod
    def substring(substring: str, position: str) -> Kernel: ...
    @staticmethod
    def xml_header(prefix_length: int) -> Kernel: ...
    @staticmethod
    def histogram(characters: str, threshold: float) -> Kernel: ...
    @staticmethod
    def per_extension(
        include: bool,
        longest_line: float | None,
        mean_line: float | None,
        alphanumeric_share: float | None,
        letter_share: float | None,
        letters: str,
    ) -> Kernel:
        """A limit of `None` is not checked. `letters` are the characters that are `isalpha`."""

@final
class Plan:
    def __new__(
        cls,
        kernels: Sequence[Kernel],
        order: SetOrder,
        strict: bool,
        rules: Sequence[tuple[float, float, bool]] = ...,
    ) -> Plan: ...
    def scores(
        self, texts: Texts, threads: int | None, surrogates: bool = True
    ) -> NDArray[np.float64]: ...
    def first_rejecting(self, texts: Texts, threads: int | None) -> NDArray[np.int32]:
        """The first kernel whose rule rejects each row; -1 for a kept row or a null."""
    def score_one(self, text: str, /) -> float:
        """The first kernel's score."""
    def score_valid(self, text: str, threads: int | None, /) -> float:
        """The first kernel's score. Raises for the input that the functions refuse."""
