"""A classifier of raw text by its quality."""

from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, logit, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from nemo_sklearn.estimators.labels import classes_of, groups_of, weights_of
from nemo_sklearn.estimators.ngram_evidence import Target
from nemo_sklearn.estimators.quality_documents import Documents, Floats, Indices
from nemo_sklearn.estimators.quality_model import QualityModel
from nemo_sklearn.text.containers import read_texts

_BLANK_DOUBT: Final = 0.01
"""The least probability of each class for a blank document, unless some are in the training set."""
_SHORTEST_SHARE: Final = 0.05


class QualityClassifier(ClassifierMixin, QualityModel):  # type: ignore[misc]
    """Learn two or more classes of documents, in any language.

    A logistic regression is stacked on the filters' scores, and on a linear SVM and naive Bayes
    statistics of hashed n-grams. It sees their output on documents that they were not trained on,
    which calibrates its probabilities. With more than two classes, each has a model of its own
    against the rest.

    `ClassifierFilter` makes a filter of a fitted classifier.

    Parameters
    ----------
    filters : str, path or list, optional
        The filters whose scores are features, as in `ScoreTransformer`. By default, those of the
        "english" preset but for its nine n-gram filters. Their thresholds play no part, so the
        default serves other languages too.
    C : float, optional
        The inverse of the logistic regression's regularisation. The smaller it is, the more the
        model relies on the SVM alone. By default it is chosen by cross-validation.
    text_column, hash_seed, threads
        As in `ScoreTransformer`.
    random_state : int, RandomState or None, default=0
        Shuffles the inner folds and the order of training.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    scorer_ : ScoreTransformer
        What computes the scores.
    score_center_ : ndarray of shape (n_scores,)
        The mean of the arcsinh of each score.
    score_weights_ : ndarray of shape (n_scores,) or (n_classes, n_scores)
        The weight of the arcsinh of each score.
    ngram_blocks_ : list
        Which n-grams are counted: pairs of a view of the text and a list of lengths.
    ngram_weights_ : ndarray
        The weights of the hashed n-grams.
    intercept_ : float or ndarray of shape (n_classes,)
    blank_logit_ : float or ndarray of shape (n_classes,)
        What `decision_function` gives for a blank or null document.

    Examples
    --------
    >>> good = [f"The ferry leaves at {hour}, if the wind allows." for hour in range(1, 9)]
    >>> bad = [f"BUY cheap pills {price}$ click click" for price in range(1, 9)]
    >>> classifier = QualityClassifier().fit(good + bad, [1] * 8 + [0] * 8)
    >>> classifier.predict(["The bus leaves at noon, if it comes.", "cheap pills click"]).tolist()
    [1, 0]
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from documents of two or more classes, with at least two documents of each.

        Parameters
        ----------
        X : documents
        y : array-like of shape (n_documents,)
        sample_weight : array-like of shape (n_documents,), optional
            Only the ratios matter. A weight of 2 is the same as giving the document twice.
        groups : array-like of shape (n_documents,), optional
            Documents of one group, such as a web site, share an inner fold. Copies and near copies
            do so in any case.

        Returns
        -------
        self
        """
        texts = read_texts(X, self.text_column)
        classes, labels = classes_of(y, len(texts))
        weights = weights_of(sample_weight, len(texts))
        groups = None if groups is None else groups_of(groups, len(texts))
        _require_two_of_each(classes, labels, weights > 0, groups)
        scorer = self._fit_scorer(X)
        numbers = labels.astype(np.float64)
        documents = Documents.of(texts, numbers, weights, labels, groups, self.threads)
        modelled = range(len(classes)) if len(classes) > 2 else [1]
        members = [documents.labels == label for label in modelled]
        self._fit(scorer, documents, [Target(2.0 * own - 1, own, True) for own in members])

        # Blank training documents outweigh the guess, which counts as one document.
        blank = np.bincount(labels, documents.blank * weights / weights.mean())
        guess = _guess_for_blank(classes, documents).clip(_BLANK_DOUBT, 1 - _BLANK_DOUBT)
        logits = logit((blank + guess) / (blank.sum() + 1))
        self.classes_, self.blank_logit_ = classes, logits if len(classes) > 2 else logits[1]
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second class or, with more than two, of each against the rest."""
        logits = self._logits(X)
        return logits[:, 0] if len(self.classes_) == 2 else logits

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class, in the order of `classes_`, for each document."""
        return probabilities_of(self._logits(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each document."""
        logits = self._logits(X)
        best = logits[:, 0] > 0 if len(self.classes_) == 2 else logits.argmax(axis=1)
        return np.asarray(self.classes_[best.astype(np.intp)])

    def explain(self, text: str, label: Any = None) -> list[tuple[str, float]]:
        """Say why one document scored as it did.

        Parameters
        ----------
        text : str
        label : optional
            The class whose log-odds to explain. By default it is the second of two classes, as in
            `decision_function`, and the predicted one of more.

        Returns
        -------
        list of (str, float)
            Each score's name and each distinct word or mark of `text`, with its contribution to
            the log-odds, the largest in magnitude first. The contributions and the intercept add up
            to the log-odds. The list is empty for a blank document.
        """
        check_is_fitted(self)
        classes = self.classes_.tolist()
        if label is None:
            label = classes[1] if len(classes) == 2 else self.predict([text])[0]
        if label not in classes:
            raise ValueError(f"label={label!r} is not one of the classes {classes}")
        if len(classes) == 2:
            return self._explain(text, 0, sign=1 if label == classes[1] else -1)
        return self._explain(text, classes.index(label))

    def _logits(self, X: Any) -> Floats:
        logits = self._values(self._read(X), self.threads)
        return np.where(np.isnan(logits), self.blank_logit_, logits)


def probabilities_of(logits: Floats) -> Floats:
    """Each class's probability, from the models' log-odds."""
    binary = logits.shape[1] == 1
    result: Floats = expit(logits * [-1, 1]) if binary else softmax(log_expit(logits), axis=1)
    return result


def _require_two_of_each(
    classes: NDArray[Any], labels: Indices, used: NDArray[np.bool_], groups: Indices | None
) -> None:
    """Each class must be both in an inner fold and outside it."""
    for position, label in enumerate(classes.tolist()):
        own = used & (labels == position)
        if own.sum() < 2:
            raise ValueError(
                f"each class needs at least 2 documents, and class {label!r} has {own.sum()}"
            )
        if groups is not None and np.ptp(groups[own]) == 0:
            raise ValueError(
                f"each class needs documents in at least 2 groups, and class {label!r} is all in "
                "one. Use finer groups, or leave out groups."
            )


def _guess_for_blank(classes: NDArray[Any], documents: Documents) -> Floats:
    """The lowest class. Names have no order of merit, so for them the shortest documents decide."""
    if not isinstance(classes[0], str) or not len(documents):
        return np.eye(1, len(classes)).ravel()
    shortest = documents.lengths <= np.quantile(documents.lengths, _SHORTEST_SHARE)
    labels = documents.labels[shortest].astype(np.intp)
    return np.bincount(labels, minlength=len(classes)) / len(labels)
