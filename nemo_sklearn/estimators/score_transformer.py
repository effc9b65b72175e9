"""Documents to columns of scores."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from nemo_sklearn.estimators.base import FilterListEstimator
from nemo_sklearn.estimators.callers import called_by_skrub
from nemo_sklearn.plan.layout import feature_names, lay_out
from nemo_sklearn.text.containers import read_texts


class ScoreTransformer(TransformerMixin, FilterListEstimator):  # type: ignore[misc]
    """Score documents, with one row per document and one column per filter.

    It learns nothing, so `transform` also works without `fit`.

    Parameters
    ----------
    filters : str, path or list, default="english"
        A preset ("english", "non_english"), a NeMo pipeline file, or a list of filters, modifiers,
        presets, ``(name, filter)`` pairs and `Step` objects. A modifier changes the text for what
        follows.
    text_column : str or int, optional
        The column to read when `X` is a table; by default its only column of text.
    hash_seed : int or "process", optional
        Break top-n-gram ties as NeMo does under ``PYTHONHASHSEED=hash_seed``, or as it does in this
        process. By default a numeric ``PYTHONHASHSEED`` if that is set, else 0.
    errors : {"skip", "raise"}, default="skip"
        With "raise", a blank or null document is an error wherever it is one in NeMo.
    threads : int, optional
        The most threads to use; by default every core, or ``OMP_NUM_THREADS`` if that is fewer.

    Attributes
    ----------
    steps_ : list of Step
        The named steps that `filters` stood for at `fit`.
    hash_key_ : tuple of int
        The key of the hash order, settled at `fit` so that a pickle scores the same anywhere.

    Examples
    --------
    >>> from nemo_sklearn.filters import NumbersFilter, WordCountFilter
    >>> scorer = ScoreTransformer([WordCountFilter(), NumbersFilter()])
    >>> scorer.fit_transform(["room 101", None]).tolist()
    [[2.0, 0.375], [nan, nan]]
    >>> scorer.get_feature_names_out().tolist()
    ['word_count', 'numbers']
    """

    prefix_ = ""
    """What the names of the columns start with. In skrub, it is the name of the input column."""

    @property
    def __single_column_transformer__(self) -> bool:
        """skrub applies a transformer that has this attribute to each column separately."""
        if self.text_column is not None:
            raise AttributeError("with a text_column, the transformer takes a whole table")
        return True

    def fit(self, X: Any = None, y: Any = None) -> Self:
        column = getattr(X, "name", None)
        self.prefix_ = f"{column}_" if isinstance(column, str) and called_by_skrub() else ""
        return super().fit(X)

    fit.__doc__ = FilterListEstimator.fit.__doc__

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The scores, with NaN for a null document and for a blank one that NeMo cannot score.

        Parameters
        ----------
        X : documents
            A list, tuple, NumPy array, pandas or Polars series, Arrow array, or a table.

        Returns
        -------
        ndarray of shape (n_documents, n_filters)
        """
        return self._plan().scores(read_texts(X, self._column_in(X)))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The filters' names. `input_features` is ignored."""
        names = feature_names(lay_out(self._steps()))
        return np.array([self.prefix_ + name for name in names], dtype=object)
