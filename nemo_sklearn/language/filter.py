"""The rule that keeps one language."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import compress
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.filters.fasttext import ModelFilter
from nemo_sklearn.filters.rules import Thresholds
from nemo_sklearn.language.detectors import (
    ask_fasttext,
    ask_lingua,
    lingua_code,
    lingua_detector,
    prepared,
)
from nemo_sklearn.language.download import downloaded_model
from nemo_sklearn.text.operators import Settings

_CHANCES = (
    "min_probability",
    "ambiguous_min_probability",
    "ambiguous_max_probability",
    "lingua_min_confidence",
)


class Findings(NamedTuple):
    """A row a text: `None` or NaN where a detector was not asked, or had no answer."""

    score: NDArray[np.float64]
    language: NDArray[np.object_]
    probability: NDArray[np.float64]
    lingua_language: NDArray[np.object_]
    lingua_confidence: NDArray[np.float64]


@dataclass
class LanguageFilter(ModelFilter):
    """Keep the documents in one language.

    A document stays if fastText's best language is the target, and either that is sure enough, or
    it is ambiguous and Lingua confirms it.

    The score is fastText's probability: negated for another language, and raised to
    `min_probability` where Lingua confirms the target. It is NaN for a text that is too short.

    Parameters
    ----------
    target_language : str, default="en"
        One of the model's labels, without ``__label__``.
    model_path : str or path-like, optional
        By default, the model that `download_fasttext_lid_model` has fetched.
    min_probability : float, default=0.9
        The probability from which fastText alone is enough.
    ambiguous_min_probability, ambiguous_max_probability : float, default=0.5, 0.9
        Lingua is asked from the first up to, but not at, the second.
    use_lingua_fallback : bool, default=True
        This needs the extra ``nemo-sklearn[language]``.
    lingua_min_confidence : float, default=0.8
    min_text_length : int, default=3
        The fewest characters, once white space is collapsed.

    Examples
    --------
    >>> from nemo_sklearn import FilterSelector
    >>> german = FilterSelector([LanguageFilter("de", "lid.176.ftz")])
    >>> german.fit_transform(["Das ist ein deutscher Satz.", "This one is English.", "?"])
    ['Das ist ein deutscher Satz.']
    """

    target_language: str = "en"
    model_path: str | os.PathLike[str] | None = None
    _: KW_ONLY
    min_probability: float = 0.9
    ambiguous_min_probability: float = 0.5
    ambiguous_max_probability: float = 0.9
    use_lingua_fallback: bool = True
    lingua_min_confidence: float = 0.8
    min_text_length: int = 3

    name = "language"
    thresholds = Thresholds(low="min_probability")

    def model_file(self) -> Path:
        return downloaded_model() if self.model_path is None else super().model_file()

    def check(self) -> None:
        for parameter in _CHANCES:
            # fastText's own probabilities reach a little beyond 1.
            value = getattr(self, parameter)
            if not isinstance(value, Real) or not 0 <= float(value) <= 1.01:
                raise ValueError(f"{parameter} must be a number from 0 to 1, not {value!r}")
        if self.ambiguous_min_probability > self.ambiguous_max_probability:
            raise ValueError("ambiguous_min_probability is above ambiguous_max_probability")
        if not isinstance(self.min_text_length, Real):
            raise ValueError(f"min_text_length must be a number, not {self.min_text_length!r}")
        super().check()
        self._require_target()
        if self.use_lingua_fallback:
            lingua_detector()

    def score_document(self, text: str) -> float:
        return float(self.score_batch(Texts([text]), Settings())[0])

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        scores = self.examine(prepared(texts.to_list()), settings).score
        return np.where(texts.present(), scores, np.nan)

    def examine(
        self,
        texts: Sequence[str],
        settings: Settings,
        batch_sizes: tuple[int, int] = (50_000, 10_000),
        show_progress: bool = False,
    ) -> Findings:
        """Ask fastText about prepared `texts`, then Lingua about the ambiguous ones."""
        self._require_target()
        found = ask_fasttext(texts, self.model, settings, batch_sizes[0], show_progress)
        language, probability = np.array(found[0], object), np.array(found[1], np.float64)
        score = np.where(language == self.target_language, probability, -probability)
        score[np.fromiter(map(len, texts), int, len(texts)) < self.min_text_length] = np.nan

        second, confidence = np.full(len(texts), None), np.full(len(texts), np.nan)
        unsure = (self.ambiguous_min_probability <= score) & (
            score < self.ambiguous_max_probability
        )
        if self.use_lingua_fallback and unsure.any():
            asked = list(compress(texts, unsure))
            second[unsure], confidence[unsure] = ask_lingua(
                asked, settings, batch_sizes[1], show_progress
            )
            confirmed = second == lingua_code(self.target_language)
            confirmed &= confidence >= self.lingua_min_confidence
            score[confirmed] = np.maximum(score[confirmed], self.min_probability)
        return Findings(score, language, probability, second, confidence)

    def _require_target(self) -> None:
        if self.target_language not in self.model.languages:
            raise self._unknown("target_language", self.model.languages)
