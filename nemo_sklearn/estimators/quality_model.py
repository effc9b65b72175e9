"""What the quality classifier and the quality regressor share."""

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from math import inf
from numbers import Real
from typing import Any, Final
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from nemo_sklearn._native import Texts, features
from nemo_sklearn.errors import InputError
from nemo_sklearn.estimators.base import text_input
from nemo_sklearn.estimators.ngram_evidence import PASSES, Target, default_blocks, layout_of
from nemo_sklearn.estimators.quality_documents import Documents, Floats
from nemo_sklearn.estimators.quality_stack import fit_stack
from nemo_sklearn.estimators.saved import SavedEstimator
from nemo_sklearn.estimators.score_transformer import ScoreTransformer
from nemo_sklearn.estimators.specs import holds_nemo_object
from nemo_sklearn.filters import (
    DocumentFilter,
    RepeatingDuplicateNGramsFilter,
    RepeatingTopNGramsFilter,
)
from nemo_sklearn.pipelines import steps_of
from nemo_sklearn.presets import english
from nemo_sklearn.text.containers import read_texts
from nemo_sklearn.text.hash_order import HashSeed
from nemo_sklearn.text.operators import check_threads
from nemo_sklearn.text.progress import progress_bar

_FORMAT_1_BLOCKS: Final = [
    ["characters", [1, 2, 3, 4]],
    ["words", [1, 2]],
    ["shapes", [1, 2, 3, 4, 5]],
]
"""The n-grams of a model that was pickled before models recorded theirs."""
_LONG_FIT: Final = 100_000_000
"""The characters to read, over all passes, from which a fit takes seconds and gets a bar."""
_SCORER_COPIES: Final = WeakKeyDictionary[ScoreTransformer, dict[int | None, ScoreTransformer]]()
"""Scorers by their number of threads. A filter would otherwise build a plan for every batch."""


class QualityModel(SavedEstimator):
    """One or more linear models of a document's scores and hashed n-grams.

    With several, `score_weights_`, `ngram_weights_` and `intercept_` have a leading axis for them.
    """

    def __init__(
        self,
        filters: Any = None,
        *,
        C: float | None = None,
        text_column: str | int | None = None,
        hash_seed: HashSeed = None,
        threads: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.filters = filters
        self.C = C
        self.text_column = text_column
        self.hash_seed = hash_seed
        self.threads = threads
        self.random_state = random_state

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to one file, which `load_model` and both filters read.

        The file is plain data, with no pickle and none of the training text. An existing file is
        replaced only once the new one is complete.

        Raises
        ------
        ValueError
            If `filters` holds something that is not plain data, such as a class of your own.
        """
        from nemo_sklearn.estimators.quality_file import save_model  # it imports the subclasses

        check_is_fitted(self)
        save_model(self, path)

    @property
    def n_features_in_(self) -> int:
        return self.scorer_.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        return self.scorer_.feature_names_in_

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if holds_nemo_object(self.filters):
            state["filters"] = steps_of(self.filters)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        defaults = {"ngram_blocks_": _FORMAT_1_BLOCKS} if "ngram_weights_" in state else {}
        super().__setstate__(defaults | state)

    def __sklearn_tags__(self) -> Tags:
        return text_input(super().__sklearn_tags__())

    def _fit_scorer(self, X: Any) -> ScoreTransformer:
        """Check the parameters, and settle which scores are features."""
        if self.C is not None and not (isinstance(self.C, Real) and 0 < self.C < inf):
            raise ValueError(f"C must be a positive number or None, not {self.C!r}")
        scorer = ScoreTransformer(
            _default_filters() if self.filters is None else copy.deepcopy(self.filters),
            text_column=self.text_column,
            hash_seed=self.hash_seed,
            threads=self.threads,
        )
        scorer.set_output(transform="default")
        return scorer.fit(X)

    def _fit(
        self,
        scorer: ScoreTransformer,
        documents: Documents,
        targets: Sequence[Target],
        unit: float = 1.0,
        origin: float = 0.0,
    ) -> None:
        """Fit a model to each target. Its value is ``origin + unit * target``."""
        random = check_random_state(self.random_state)
        scores = _compressed(scorer.transform(documents.texts))
        known = ~np.isnan(scores)
        scores[~known] = 0
        center = documents.weights @ scores / (documents.weights @ known).clip(1e-300)
        scores -= center
        scores *= known
        with _progress(int(documents.lengths.sum()) * PASSES * len(targets)) as advance:
            models = [
                fit_stack(documents, target, scores, self.C, random, self.threads, advance)
                for target in targets
            ]
        of_scores, of_ngrams, intercepts = (
            np.array(parts[0] if len(models) == 1 else parts) for parts in zip(*models, strict=True)
        )
        of_ngrams *= unit
        self.scorer_, self.score_center_, self.score_weights_ = scorer, center, of_scores * unit
        self.ngram_blocks_, self.ngram_weights_ = default_blocks(), of_ngrams
        self.intercept_ = origin + intercepts * unit

    def _read(self, X: Any) -> Texts:
        check_is_fitted(self)
        column = self.scorer_._column_in(X) if self.text_column is None else self.text_column
        return read_texts(X, column)

    def _values(self, texts: Texts, threads: int | None) -> Floats:
        """One row per document and one column per model; NaN for a blank or null document."""
        # Sums are in a fixed order: a matrix product's rounding would depend on the batch.
        scores = self._scores(texts, check_threads(threads))
        values = np.column_stack(
            [(scores * weights).sum(axis=1) for weights in np.atleast_2d(self.score_weights_)]
        )
        channels = self._layout().apply(texts, self._tables(), threads)
        total: Floats = values + self.intercept_ + reduce(np.add, np.moveaxis(channels, 2, 0))
        return total

    def _explain(self, text: str, model: int, sign: int = 1) -> list[tuple[str, float]]:
        if not isinstance(text, str):
            raise InputError(f"explain takes one document as a str, not a {type(text).__name__}")
        pieces: dict[str, float] = defaultdict(float)
        for start, end, share in self._layout().explain(text, self._tables()[model]):
            pieces[text[start:end]] += share
        if not pieces:
            return []
        [shares] = self._scores(Texts([text]), 1) * np.atleast_2d(self.score_weights_)[model]
        scores = zip(self.scorer_.get_feature_names_out(), shares.tolist(), strict=True)
        pairs = [(name, sign * share) for name, share in (*scores, *pieces.items())]
        return sorted(pairs, key=lambda pair: -abs(pair[1]))

    def _scores(self, texts: Texts, threads: int | None) -> Floats:
        """The centred scores. A missing score counts as the mean."""
        scorer = self.scorer_
        if scorer.threads != threads:
            copies = _SCORER_COPIES.setdefault(scorer, {})
            if threads not in copies:
                copies[threads] = copy.copy(scorer).set_params(threads=threads)
            scorer = copies[threads]
        scores: Floats = np.nan_to_num(_compressed(scorer.transform(texts)) - self.score_center_)
        return scores

    def _tables(self) -> NDArray[np.float32]:
        return self.ngram_weights_.reshape(-1, *self.ngram_weights_.shape[-3:])

    def _layout(self) -> features.Layout:
        return layout_of(self.ngram_blocks_, self.ngram_weights_.shape[-2])


def _default_filters() -> list[DocumentFilter]:
    """The n-gram filters would triple the cost of the scores, and the "repeats" view says more."""
    slow = (RepeatingTopNGramsFilter, RepeatingDuplicateNGramsFilter)
    return [each for each in english() if not isinstance(each, slow)]


def _compressed(scores: Floats) -> Floats:
    """Counts on a log scale, and shares much as they are. An infinite score is a missing one."""
    return np.where(np.isfinite(scores), np.arcsinh(scores), np.nan)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], object]]:
    """A function to call with each number of characters read."""
    if total < _LONG_FIT:
        yield lambda _: None
        return
    with progress_bar() as bar:
        task = bar.add_task("Training", total=total)
        yield lambda characters: bar.advance(task, characters)
