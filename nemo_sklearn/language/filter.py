"""The rule that keeps the documents in some languages."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from math import ceil, ulp
from numbers import Real
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts, scripts
from nemo_sklearn.filters.base import Judgement
from nemo_sklearn.filters.fasttext import ModelFilter
from nemo_sklearn.filters.rules import MAX_PROBABILITY, Between
from nemo_sklearn.language.detectors import prepare_batch
from nemo_sklearn.language.download import downloaded_model
from nemo_sklearn.language.lingua import (
    Opinion,
    fast_opinions,
    full_opinions,
    lingua_code,
    lingua_detector,
)
from nemo_sklearn.text.operators import Settings
from nemo_sklearn.text.progress import batches

_PROBABILITIES = (
    "min_probability",
    "ambiguous_min_probability",
    "ambiguous_max_probability",
    "lingua_min_confidence",
)


class Findings(NamedTuple):
    """One item per text: `None` or NaN where a detector was not asked, or had no answer."""

    score: NDArray[np.float64]
    language: NDArray[np.object_]
    probability: NDArray[np.float64]
    lingua_language: NDArray[np.object_]
    lingua_confidence: NDArray[np.float64]


@dataclass
class LanguageFilter(ModelFilter):
    """Keep the documents in one language, or in any of several.

    A document is kept if fastText's best language is a target, and either its probability is high
    enough, or it is ambiguous and Lingua confirms it.

    The score is the probability that the document is in a target language. It is fastText's,
    raised to `min_probability` where Lingua confirms the language. It is 0 where fastText's best
    language is not a target, and NaN for a text that is too short. The column ``code`` holds
    fastText's best language.

    Parameters
    ----------
    target_language : str or list of str, default="en"
        Labels of the model, without ``__label__``.
    model_path : str or path-like, optional
        By default, the model that `download_fasttext_lid_model` has fetched.
    min_probability : float, default=0.9
        The probability from which fastText alone is enough.
    ambiguous_min_probability, ambiguous_max_probability : float, default=0.5, 0.9
        Lingua is asked if the probability is at least the first and below the second.
    use_lingua_fallback : bool, default=True
        This needs the extra ``nemo-sklearn[language]``.
    lingua_min_confidence : float, default=0.8
    min_text_length : int, default=3
        The minimum number of characters, after white space is collapsed.
    lingua_mode : {"fast", "full"}, default="fast"
        ``"fast"`` uses only Lingua's trigram models, and reads samples of a long text first.
        ``"full"`` gives Lingua's own confidence for the whole text.

    Examples
    --------
    >>> from nemo_sklearn import FilterSelector
    >>> selector = FilterSelector([LanguageFilter(["de", "fr"], "lid.176.ftz")])
    >>> selector.fit_transform(["Das ist ein deutscher Satz.", "This one is English.", "?"])
    ['Das ist ein deutscher Satz.']
    """

    target_language: str | Sequence[str] = "en"
    model_path: str | os.PathLike[str] | None = None
    _: KW_ONLY
    min_probability: float = 0.9
    ambiguous_min_probability: float = 0.5
    ambiguous_max_probability: float = 0.9
    use_lingua_fallback: bool = True
    lingua_min_confidence: float = 0.8
    min_text_length: int = 3
    lingua_mode: Literal["fast", "full"] = "fast"

    name = "language"
    # It declares no `thresholds` to tune, because `min_probability` also changes the scores.

    @property
    def columns(self) -> Mapping[str, type]:
        return {"code": str}

    def model_file(self) -> Path:
        return downloaded_model() if self.model_path is None else super().model_file()

    def rule(self) -> Between:
        # Another language scores 0, and no threshold keeps it.
        return Between(low=self.min_probability or ulp(0))

    def check(self) -> None:
        for parameter in _PROBABILITIES:
            value = getattr(self, parameter)
            if not isinstance(value, Real) or not 0 <= float(value) <= MAX_PROBABILITY:
                raise ValueError(f"{parameter} must be a number from 0 to 1, not {value!r}")
        if self.ambiguous_min_probability > self.ambiguous_max_probability:
            raise ValueError("ambiguous_min_probability is above ambiguous_max_probability")
        if not isinstance(self.min_text_length, Real):
            raise ValueError(f"min_text_length must be a number, not {self.min_text_length!r}")
        if self.lingua_mode not in ("fast", "full"):
            raise ValueError(f'lingua_mode must be "fast" or "full", not {self.lingua_mode!r}')
        super().check()
        self._targets()
        if self.use_lingua_fallback:
            lingua_detector()

    def score_document(self, text: str) -> float:
        return float(self.score_batch(Texts([text]), Settings())[0])

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        return self.examine(texts, settings).score

    def judge_batch(self, texts: Texts, settings: Settings) -> Judgement:
        found = self.examine(texts, settings)
        keeps = self._rule.keeps(found.score)
        return Judgement(found.score, keeps, lambda: {"code": found.language})

    def examine(
        self,
        texts: Texts,
        settings: Settings,
        diagnostics: bool = False,
        lingua_batch_size: int = 10_000,
    ) -> Findings:
        """Ask fastText about `texts`, then Lingua about the ambiguous ones.

        With `diagnostics`, Lingua is asked even where it cannot change the score.
        """
        targets = self._targets()
        texts = prepare_batch(texts, settings)
        probability, language = self.model.language_batch(texts, settings)
        score = probability * np.fromiter(map(targets.__contains__, language), bool, len(texts))
        score[scripts.is_shorter(texts, ceil(min(max(self.min_text_length, 0), 2**31)))] = np.nan

        second, confidence = np.full(len(texts), None), np.full(len(texts), np.nan)
        unsure = (score > 0) & (self.ambiguous_min_probability <= score)
        unsure &= score < self.ambiguous_max_probability
        unsure &= diagnostics or score < self.min_probability
        unsure &= bool(self.use_lingua_fallback)
        for batch in batches(np.flatnonzero(unsure).tolist(), lingua_batch_size, None):
            rows = np.array(batch)
            expected = list(map(lingua_code, language[rows]))
            opinions = self._ask_lingua([texts[row] or "" for row in batch], expected, settings)
            second[rows], confidence[rows] = zip(*opinions, strict=True)
            agrees = second[rows] == np.array(expected, object)
            confirmed = rows[agrees & (confidence[rows] >= self.lingua_min_confidence)]
            score[confirmed] = np.maximum(score[confirmed], self.min_probability)
        return Findings(score, language, probability, second, confidence)

    def _ask_lingua(
        self, texts: list[str], expected: list[str | None], settings: Settings
    ) -> list[Opinion]:
        if self.lingua_mode == "full":
            return full_opinions(texts, settings.threads)
        return fast_opinions(texts, expected, self.lingua_min_confidence, settings.threads)

    def _targets(self) -> frozenset[str]:
        """The target languages, once the model is known to have them."""
        given = self.target_language
        targets: list[Any] = (
            list(given) if isinstance(given, list | tuple | set | frozenset) else [given]
        )
        if not targets:
            raise ValueError("target_language is empty, so every document would be rejected")
        for target in targets:
            if target not in self.model.languages:
                raise self._unknown("target_language", self.model.languages, target)
        return frozenset(targets)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        # A filter that version 0.1 saved has no `lingua_mode`, and behaved as "full".
        vars(self).update({"lingua_mode": "full", **state})
