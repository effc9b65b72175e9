"""Base classes for filters whose score comes from another library."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts, default_threads
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.text.operators import Settings, each_row
from nemo_sklearn.text.surrogates import replace_surrogates

# Enough to keep every core busy. A tokenizer needs about a hundred bytes for each character.
_CHUNK_CHARS = 1 << 20


class LibraryFilter(BatchFilter):
    """A filter that scores in Python, and handles blank text and lone surrogates."""

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        score = self.score_document if settings.strict else self._score_leniently
        return np.array(each_row(score, texts.to_list()), dtype=np.float64)

    def _score_leniently(self, text: str) -> Any:
        try:
            return self.score_document(text)
        except Exception:
            if not text.strip():
                return None
            if (whole := replace_surrogates(text)) == text:
                raise
        return self.score_document(whole)


class TokenizingFilter(LibraryFilter):
    """A filter whose tokenizer takes many documents at once."""

    @abstractmethod
    def score_many(self, documents: list[str], threads: int) -> Sequence[float]:
        """The result of `score_document` for each document."""

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        scores = np.full(len(texts), np.nan)
        threads = int(settings.threads or default_threads())
        for chunk in _chunks(texts):
            rows = list(chunk)
            try:
                scores[rows] = self.score_many(list(chunk.values()), threads)
                continue
            except Exception:  # A tokenizer does not say which document it refused.
                mask = np.zeros(len(texts), dtype=bool)
                mask[rows] = True
            scores[rows] = super().score_batch(texts.only(mask), settings)[rows]
        return scores


def _chunks(texts: Texts) -> Iterator[dict[int, str]]:
    """The non-null documents by row, about `_CHUNK_CHARS` at a time."""
    chunk: dict[int, str] = {}
    chars = 0
    for row in range(len(texts)):
        if (text := texts[row]) is not None:
            chunk[row] = text
            chars += len(text)
        if chars >= _CHUNK_CHARS:
            yield chunk
            chunk, chars = {}, 0
    if chunk:
        yield chunk
