"""Documents to the documents that a cascade keeps."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from nemo_sklearn.estimators.base import FilterListEstimator, SameContainerMixin
from nemo_sklearn.estimators.callers import refuse_side_by_side
from nemo_sklearn.pipelines import write_pipeline
from nemo_sklearn.plan.layout import with_text_field
from nemo_sklearn.report import Report
from nemo_sklearn.text.containers import column_values, read_texts, take_rows, write_texts
from nemo_sklearn.text.hash_order import hash_key, settle_seed


class FilterSelector(SameContainerMixin, FilterListEstimator):
    """Keep the documents that pass every filter.

    It learns nothing, so its methods also work without `fit`. Where there are labels, or one
    prediction a row is wanted, use it through `FilteredEstimator`.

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
    >>> from nemo_sklearn.filters import WordCountFilter
    >>> selector = FilterSelector([WordCountFilter(min_words=3)])
    >>> documents = ["long enough to stay", "too short", None]
    >>> selector.fit_transform(documents)
    ['long enough to stay']
    >>> selector.reasons(documents).tolist()
    [None, 'word_count', 'missing_text']
    """

    def fit(self, X: Any = None, y: None = None) -> Self:
        """Check the parameters and `X`, read a pipeline file, and settle the hash order.

        Parameters
        ----------
        X : documents, optional
        y : None
            Labels are refused: a pipeline would go on with all of them and fewer rows.

        Returns
        -------
        self
        """
        if y is not None:
            raise ValueError(
                "FilterSelector drops rows, and a Pipeline would not drop their labels. Use "
                "FilteredEstimator(selector, estimator), which drops both."
            )
        refuse_side_by_side(self)
        return super().fit(X)

    def transform(self, X: Any) -> Any:
        """The kept rows, in `X`'s own container, changed by any modifiers among the steps."""
        kept, rows = self._select(X)
        if np.count_nonzero(kept) < len(kept):
            refuse_side_by_side(self)  # one that was fitted beforehand has met no other check
        return rows

    def mask(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row is kept."""
        return self._plan().select(read_texts(X, self._column_in(X))).kept

    def reasons(self, X: Any) -> NDArray[np.object_]:
        """For each row, the name of the first filter that rejects it, or `None`.

        A null document has the reason ``"missing_text"``.
        """
        plan = self._plan()
        rejected_by = plan.select(read_texts(X, self._column_in(X))).rejected_by
        names = np.array([*plan.reasons, None], dtype=object)
        return np.asarray(names[rejected_by])  # a kept row has -1

    def report(self, X: Any) -> Report:
        """What the cascade does to `X`: a page to save, or to show in a notebook."""
        texts = read_texts(X, self._column_in(X))
        return Report(self._plan()).add(texts, column_values(X, "id")).require_documents()

    def to_yaml(self, path: str | os.PathLike[str]) -> None:
        """Write a NeMo pipeline file that keeps the same documents.

        It reads the field that `text_column` names, or ``text``. A comment in it gives the
        ``PYTHONHASHSEED`` under which NeMo breaks ties as this selector does. A fitted model among
        the steps is saved beside the file.
        """
        seed = settle_seed(self.hash_seed)
        is_known = seed != "process" and hash_key(seed) == self._hash_key()
        steps, column = self._steps(), self.text_column
        if isinstance(column, str):
            steps = with_text_field(steps, column)
        write_pipeline(steps, path, hash_seed=int(seed) if is_known else None)

    def set_output(self, *, transform: str | None = None) -> Self:
        refuse_side_by_side(self)
        return super().set_output(transform=transform)

    set_output.__doc__ = SameContainerMixin.set_output.__doc__

    def __sklearn_clone__(self) -> Self:
        refuse_side_by_side(self)  # here too, as `fit` may be called in another process
        return super().__sklearn_clone__()

    def _select(self, X: Any) -> tuple[NDArray[np.bool_], Any]:
        """`mask` and `transform` from one pass."""
        plan = self._plan()
        selection = plan.select(read_texts(X, self._column_in(X)))
        if plan.modified:
            X = write_texts(X, selection.texts, self._column_in(X))
        kept = selection.kept
        return kept, take_rows(X, kept)

    def _modify_all(self, X: Any) -> Any:
        """Every row as the modifiers leave it, rejected or not, with "" for a null."""
        plan = self._plan()
        texts = read_texts(X, self._column_in(X))
        present = texts.present()
        if plan.modified:
            texts = plan.modify(texts)
        if not present.all():
            texts = texts.replace([None if is_text else "" for is_text in present])
        return write_texts(X, texts, self._column_in(X)) if texts.changed().any() else X


def fitted_clone(selector: FilterSelector, X: Any) -> FilterSelector:
    """A clone of `selector`, fitted on `X`."""
    if not isinstance(selector, FilterSelector):
        raise TypeError(f"selector must be a FilterSelector, not {selector!r}")
    twin: FilterSelector = clone(selector)
    return twin.fit(X)
