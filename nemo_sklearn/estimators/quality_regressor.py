"""A regressor from raw text to a grade of its quality."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from nemo_sklearn.estimators.labels import grades_of, groups_of, weights_of
from nemo_sklearn.estimators.ngram_evidence import Target
from nemo_sklearn.estimators.quality_documents import Documents, Floats
from nemo_sklearn.estimators.quality_model import QualityModel
from nemo_sklearn.text.containers import read_texts


class QualityRegressor(RegressorMixin, QualityModel):  # type: ignore[misc]
    """Learn to grade documents, for example from 0 to 5, in any language.

    It is `QualityClassifier`'s model with ridge regressions in place of the SVM and the logistic
    regression. Predictions are not clipped to the range of the training grades.

    `RegressorFilter` makes a filter of a fitted regressor.

    Parameters
    ----------
    filters, C, text_column, hash_seed, threads, random_state
        As in `QualityClassifier`.

    Attributes
    ----------
    scorer_, score_center_, score_weights_, ngram_blocks_, ngram_weights_, intercept_
        As in a `QualityClassifier` of two classes.
    blank_grade_ : float
        The prediction for a blank or null document: the mean grade of those in the training set or,
        if it had none, its lowest grade.

    Examples
    --------
    >>> good = [f"The ferry leaves at {hour}, if the wind allows." for hour in range(1, 9)]
    >>> bad = [f"BUY cheap pills {price}$ click click" for price in range(1, 9)]
    >>> regressor = QualityRegressor().fit(good + bad, [4] * 8 + [1] * 8)
    >>> regressor.predict(["The ferry leaves at 9, if the wind allows."]).round().tolist()
    [4.0]
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from at least two graded documents.

        Parameters
        ----------
        X : documents
        y : array-like of shape (n_documents,)
            Numbers on any scale, where higher is better.
        sample_weight, groups
            As in `QualityClassifier.fit`.

        Returns
        -------
        self
        """
        texts = read_texts(X, self.text_column)
        grades = grades_of(y, len(texts))
        weights = weights_of(sample_weight, len(texts))
        groups = None if groups is None else groups_of(groups, len(texts))
        used = weights > 0
        if used.sum() < 2:
            raise ValueError("a regressor needs at least 2 documents, and X has only one sample")
        if groups is not None and np.ptp(groups[used]) == 0:
            raise ValueError(
                "all documents are in one group. Use finer groups, or leave out groups."
            )
        scorer = self._fit_scorer(X)
        cut = _middle(grades[used])
        halves = (grades > cut).astype(np.intp)
        documents = Documents.of(texts, grades, weights, halves, groups, self.threads)

        mean = np.average(grades, weights=weights)
        spread = np.sqrt(np.average((grades - mean) ** 2, weights=weights))
        standard = (documents.labels - mean) / (spread or 1)
        target = Target(standard, documents.labels > cut, is_class=False)
        self._fit(scorer, documents, [target], spread, mean)
        blank = weights * documents.blank
        self.blank_grade_ = np.average(grades, weights=blank) if blank.any() else grades[used].min()
        return self

    def predict(self, X: Any) -> Floats:
        """The grade of each document."""
        grades = self._values(self._read(X), self.threads)[:, 0]
        return np.where(np.isnan(grades), self.blank_grade_, grades)

    def explain(self, text: str) -> list[tuple[str, float]]:
        """Say why one document got its grade.

        Returns
        -------
        list of (str, float)
            Each score's name and each distinct word or mark of `text`, with its contribution to
            the grade, the largest in magnitude first. The contributions and `intercept_` add up to
            the grade. The list is empty for a blank document.
        """
        check_is_fitted(self)
        return self._explain(text, 0)


def _middle(grades: Floats) -> float:
    """The grade that has half of the grades above it, or as near to half as ties allow."""
    values, counts = np.unique(grades, return_counts=True)
    return float(values[np.abs(2 * np.cumsum(counts) - len(grades)).argmin()])
