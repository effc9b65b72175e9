"""Raw text to a probability that it is worth keeping."""

import copy
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from nemo_sklearn._native import Texts, features
from nemo_sklearn.estimators.base import text_input
from nemo_sklearn.estimators.labels import two_classes, weights_of
from nemo_sklearn.estimators.ngram_evidence import Floats, NgramEvidence
from nemo_sklearn.estimators.saved import SavedEstimator
from nemo_sklearn.estimators.score_transformer import ScoreTransformer
from nemo_sklearn.estimators.specs import holds_nemo_object
from nemo_sklearn.pipelines import steps_of
from nemo_sklearn.text.containers import read_texts
from nemo_sklearn.text.hash_order import HashSeed

_FOLDS: Final = 10
_LEAST_SCALE: Final = 0.01
"""Standardising a column that barely varies in training would let it swamp the rest later."""
_BLANK_PRIOR: Final = 0.01


class QualityClassifier(ClassifierMixin, SavedEstimator):  # type: ignore[misc]
    """Learn from labelled documents which are worth keeping, in any language.

    A logistic regression is stacked on the filters' scores and on what linear SVMs and naive Bayes
    make of hashed n-grams of characters, words and word shapes. It sees their output on documents
    that they were not trained on, which is what calibrates its probabilities.

    A fitted classifier can stand in a list of filters, where it acts as a `ClassifierFilter`.

    Parameters
    ----------
    filters : str, path or list, default="english"
        The filters whose scores are features, as in `ScoreTransformer`. Their thresholds play no
        part, so the default serves other languages too.
    C : float, default=1.0
        The inverse of the logistic regression's regularisation.
    text_column, hash_seed, threads
        As in `ScoreTransformer`.
    random_state : int, RandomState or None, default=0
        Shuffles the inner folds.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels, in order. The second stands for "keep".
    scorer_ : ScoreTransformer
        What computes the scores.
    score_center_, score_weights_ : ndarray of shape (n_filters,)
        The mean and the weight of the arcsinh of each score.
    ngram_weights_ : ndarray
        The weights of the hashed n-grams.
    intercept_ : float
    blank_logit_ : float
        The decision for a blank or null document: for the first class, unless blank training
        documents say otherwise.

    Examples
    --------
    >>> good = [f"The ferry leaves at {hour}, if the wind allows." for hour in range(1, 9)]
    >>> bad = [f"BUY cheap pills {price}$ click click" for price in range(1, 9)]
    >>> classifier = QualityClassifier().fit(good + bad, [1] * 8 + [0] * 8)
    >>> classifier.predict(["The bus leaves at noon, if it comes.", "cheap pills click"]).tolist()
    [1, 0]
    """

    def __init__(
        self,
        filters: Any = "english",
        *,
        C: float = 1.0,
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from documents of two classes, with at least two of each.

        Parameters
        ----------
        X : documents
        y : array-like of shape (n_documents,)
            The greater label, such as 1 or `True`, stands for "keep".
        sample_weight : array-like of shape (n_documents,), optional
            Weights in the SVMs and the logistic regression. Naive Bayes counts once each document
            whose weight is not zero.

        Returns
        -------
        self
        """
        texts = read_texts(X, self.text_column)
        classes, keep = two_classes(y, len(texts))
        weights = weights_of(sample_weight, len(texts))
        folds = self._folds(classes, keep, weights)
        scorer = ScoreTransformer(
            copy.deepcopy(self.filters),
            text_column=self.text_column,
            hash_seed=self.hash_seed,
            threads=self.threads,
        )
        scorer.set_output(transform="default").fit(X)
        scores = _compressed(scorer.transform(texts))
        known = ~np.isnan(scores) * weights[:, None]
        center = (np.nan_to_num(scores) * known).sum(axis=0) / known.sum(axis=0).clip(1e-300)
        evidence = NgramEvidence(texts, keep, weights, folds, self.threads)

        columns = np.hstack([np.nan_to_num(scores - center), evidence.columns])
        spread = StandardScaler().fit(columns, sample_weight=weights)
        scale = np.sqrt(spread.var_.clip(_LEAST_SCALE**2))
        stack = LogisticRegression(C=self.C, solver="newton-cholesky")
        stack.fit((columns - spread.mean_) / scale, keep, weights)
        coefficients = stack.coef_[0] / scale

        self.classes_, self.scorer_, self.score_center_ = classes, scorer, center
        self.score_weights_ = coefficients[: len(center)]
        self.ngram_weights_, constant = evidence.fold_in(coefficients[len(center) :])
        self.intercept_ = float(stack.intercept_[0] - coefficients @ spread.mean_ + constant)
        blank = weights * evidence.blank
        self.blank_logit_ = float(logit((blank @ keep + _BLANK_PRIOR) / (blank.sum() + 1)))
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second class, for each document."""
        check_is_fitted(self)
        column = self.scorer_._column_in(X) if self.text_column is None else self.text_column
        logits = self._logits(read_texts(X, column), self.threads)
        return np.where(np.isnan(logits), self.blank_logit_, logits)

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class, in the order of `classes_`, for each document."""
        probabilities: Floats = expit(np.outer(self.decision_function(X), [-1, 1]))
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """The more probable class of each document."""
        second = self.decision_function(X) > 0
        return np.asarray(self.classes_[second.astype(np.intp)])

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

    def __sklearn_tags__(self) -> Tags:
        tags = text_input(super().__sklearn_tags__())
        tags.classifier_tags.multi_class = False
        return tags

    def _folds(self, classes: NDArray[Any], keep: NDArray[np.bool_], weights: Floats) -> list[Any]:
        """Splits of the rows that have any weight."""
        rows = np.flatnonzero(weights)
        sizes = np.bincount(keep[rows], minlength=2)
        if sizes.min() < 2:
            raise ValueError(
                f"each class needs at least 2 documents, and class "
                f"{classes.tolist()[sizes.argmin()]!r} has {sizes.min()}"
            )
        cv = StratifiedKFold(min(_FOLDS, sizes.min()), shuffle=True, random_state=self.random_state)
        return [(rows[train], rows[test]) for train, test in cv.split(rows, keep[rows])]

    def _logits(self, texts: Texts, threads: int | None) -> Floats:
        """The log-odds of the second class; NaN for a blank or null document."""
        check_is_fitted(self)
        scorer = self.scorer_
        if scorer.threads != threads:
            scorer = copy.copy(scorer).set_params(threads=threads)
        scores = np.nan_to_num(_compressed(scorer.transform(texts)) - self.score_center_)
        # A matrix product's rounding would depend on a row's place in the batch.
        logits: Floats = (scores * self.score_weights_).sum(axis=1) + self.intercept_
        return logits + features.apply(texts, self.ngram_weights_, threads)


def _compressed(scores: Floats) -> Floats:
    """Counts on a log scale, and shares much as they are. An infinite score is a missing one."""
    return np.where(np.isfinite(scores), np.arcsinh(scores), np.nan)
