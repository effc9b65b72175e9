"""An estimator that learns from the kept documents only."""

from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from typing import Any, Final, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import MetaEstimatorMixin, clone, is_classifier, is_regressor
from sklearn.metrics import accuracy_score, r2_score
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from nemo_sklearn.estimators.base import text_input
from nemo_sklearn.estimators.constant import better_constant
from nemo_sklearn.estimators.filter_selector import FilterSelector, fitted_clone
from nemo_sklearn.estimators.labels import require_documents, require_one_each, row_count
from nemo_sklearn.estimators.saved import SavedEstimator
from nemo_sklearn.text.containers import take_rows

_Mask = NDArray[np.bool_]

_METHODS: Final = ("fit", "fit_predict", "predict", "predict_proba", "decision_function", "score")
_MARGIN_ROWS: Final = 500
"""How many training rows show the range of the estimator's margins."""
_NOISE: Final = -1
"""scikit-learn's label for a row that is in no cluster."""


def _estimator_has(method: str) -> Callable[["FilteredEstimator"], bool]:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


class FilteredEstimator(MetaEstimatorMixin, SavedEstimator):  # type: ignore[misc]
    """Fit an estimator on the documents that a selector keeps, and predict for every row.

    `X`, `y`, `sample_weight` and any other parameter with one value per row are subset together.

    Parameters
    ----------
    selector : FilterSelector
        Its modifiers, if it has any, change the text that `estimator` sees, at `fit` and after.
    estimator : classifier, regressor or clusterer
        It takes `X`'s rows as they are, so it is usually a pipeline that starts with a vectorizer.
    rejected : label or number, optional
        The prediction for a rejected row. By default `fallback` decides.
    fallback : {"auto", "estimator"}, default="auto"
        What predicts for a rejected row if there is no `rejected`. With "auto", `fit` tries the
        estimator and a constant (the most frequent class, or the mean) on the rejected training
        rows, and takes the better. With "estimator" it is always the estimator, for which a null
        document counts as an empty one.

    Attributes
    ----------
    selector_, estimator_ : estimator
        The fitted clones.
    constant_ : DummyClassifier, DummyRegressor or None
        What predicts for the rejected rows, if `fit` found it better there than the estimator.
    classes_ : ndarray
        A classifier's classes.
    labels_ : ndarray of shape (n_documents,)
        A clusterer's label for each row given to `fit`. A rejected row has `rejected`, else its
        predicted cluster, else, if the clusterer cannot predict, -1.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from sklearn.pipeline import make_pipeline
    >>> from nemo_sklearn.filters import WordCountFilter
    >>> model = FilteredEstimator(
    ...     FilterSelector([WordCountFilter(min_words=2)]),
    ...     make_pipeline(CountVectorizer(), MultinomialNB()),
    ...     rejected="junk",
    ... ).fit(["green tea", "black coffee", "tea"], ["leaf", "bean", "bean"])
    >>> model.predict(["iced tea", "coffee"]).tolist()
    ['leaf', 'junk']
    """

    margin_ = float(np.finfo(np.float32).max)
    """The margin for a `rejected` class. `fit` brings it near those of the training rows."""

    def __init__(
        self,
        selector: FilterSelector,
        estimator: Any,
        *,
        rejected: Any = None,
        fallback: Literal["auto", "estimator"] = "auto",
    ) -> None:
        self.selector = selector
        self.estimator = estimator
        self.rejected = rejected
        self.fallback = fallback

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those of the selector take effect at once, fitted or not."""
        super().set_params(**params)
        if hasattr(self, "selector_"):
            if "selector" in params:
                self.selector_ = fitted_clone(self.selector, None)
            elif keys := [key for key in params if key.startswith("selector__")]:
                self.selector_.set_params(**{key.partition("__")[2]: params[key] for key in keys})
        return self

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        """Fit the estimator on the kept rows.

        Parameters
        ----------
        X : documents
        y : array-like, optional
        sample_weight : array-like, optional
            Without metadata routing, a pipeline's last step gets these.
        **params
            For the estimator's `fit`, or routed if metadata routing is on.

        Returns
        -------
        self
        """
        kept, _ = self._fit("fit", X, y, sample_weight, params)
        last = self.estimator_
        while isinstance(last, Pipeline):
            last = last[-1]
        self.__dict__.pop("labels_", None)
        if hasattr(last, "labels_"):
            self.labels_ = self._labels(X, kept, last.labels_)
        return self

    @available_if(_estimator_has("fit_predict"))  # type: ignore[untyped-decorator]
    def fit_predict(
        self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any
    ) -> NDArray[Any]:
        """Fit on the kept rows, and give `labels_`: one for each row of `X`."""
        self.labels_ = self._labels(X, *self._fit("fit_predict", X, y, sample_weight, params))
        return self.labels_

    @available_if(_estimator_has("predict"))  # type: ignore[untyped-decorator]
    def predict(self, X: Any, **params: Any) -> Any:
        """A prediction for each row of `X`."""
        constant = self._constant()

        def fill(own: NDArray[Any]) -> Any:
            return own, self.rejected if constant is None else constant.predict([None])[0]

        return self._respond("predict", X, params, fill)

    @available_if(_estimator_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any, **params: Any) -> Any:
        """Probabilities for each row. With `rejected`, a rejected row has 1 in that column only."""
        constant = self._constant()

        def fill(own: NDArray[Any]) -> Any:
            if constant is None:
                return own, self._is_rejected_column(own)
            return self._for_all_classes(own, 0), constant.class_prior_

        return self._respond("predict_proba", X, params, fill)

    @available_if(_estimator_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any, **params: Any) -> Any:
        """Margins for each row.

        With `rejected`, a rejected row's margin for that class is a little beyond those of the
        training rows, so that it ranks as certain and can still be calibrated.
        """
        constant = self._constant()

        def fill(own: NDArray[Any]) -> Any:
            if constant is not None:
                logs = np.log(constant.class_prior_)
                if len(logs) == 2:
                    return own, logs[1] - logs[0]
                own = own if own.ndim == 2 else np.column_stack([-own, own])
                return self._for_all_classes(own, -self.margin_), logs - logs.mean()
            if own.ndim == 2:
                return own, np.where(self._is_rejected_column(own), self.margin_, -self.margin_)
            classes = list(getattr(self, "classes_", (-1, 1)))  # those of an outlier detector
            signed = dict(zip(classes, (-self.margin_, self.margin_), strict=False))
            return own, signed.get(self.rejected, np.nan)

        return self._respond("decision_function", X, params, fill)

    @available_if(_estimator_has("score"))  # type: ignore[untyped-decorator]
    def score(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Any:
        """The estimator's own score on every row.

        If the rejected rows get a constant, it is the accuracy or R² of `predict` on every row, or,
        for an estimator that is neither a classifier nor a regressor, its score on the kept rows.
        """
        check_is_fitted(self)
        params = self._routed("score", params, sample_weight)
        if self.rejected is None and self._constant() is None:
            return self.estimator_.score(self.selector_._modify_all(X), y, **params)
        if is_classifier(self) or is_regressor(self):
            metric = accuracy_score if is_classifier(self) else r2_score
            return metric(y, self.predict(X), sample_weight=params.get("sample_weight"))
        kept, X = self.selector_._select(X)
        return self.estimator_.score(X, _subset(y, kept), **_subset_each(params, kept))

    @property
    def classes_(self) -> Any:
        return (self._constant() or self.estimator_).classes_

    @property
    def n_features_in_(self) -> int:
        return self.selector_.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        return self.selector_.feature_names_in_

    def get_metadata_routing(self) -> MetadataRouter:
        """Each method routes its metadata to the estimator's method of the same name."""
        mapping = MethodMapping()
        for method in _METHODS:
            mapping.add(caller=method, callee=method)
        router = MetadataRouter(owner=type(self).__name__)
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Tags:
        tags = text_input(super().__sklearn_tags__())
        inner = deepcopy(get_tags(self.estimator))
        for name in ("estimator_type", "target_tags", "classifier_tags", "regressor_tags"):
            setattr(tags, name, getattr(inner, name))
        return tags

    def _fit(
        self, method: str, X: Any, y: Any, sample_weight: Any, params: dict[str, Any]
    ) -> tuple[_Mask, Any]:
        """The kept rows, and what `method` of the estimator gives for them."""
        if self.fallback not in ("auto", "estimator"):
            raise ValueError(f'fallback must be "auto" or "estimator", not {self.fallback!r}')
        selector = fitted_clone(self.selector, X)
        kept, X_kept = selector._select(X)
        require_documents(len(kept))
        for name, values in (("y", y), ("sample_weight", sample_weight)):
            if values is not None:
                require_one_each(name, values, len(kept))
        if not kept.any():
            reasons = Counter(selector.reasons(X)).most_common()
            raise ValueError(
                f"the selector rejects all {len(kept)} documents, so there is nothing to fit: "
                + ", ".join(f"{count} by {name}" for name, count in reasons)
            )
        params = _subset_each(self._routed(method, params, sample_weight), kept)
        estimator = clone(self.estimator)
        result = getattr(estimator, method)(X_kept, _subset(y, kept), **params)
        self.selector_, self.estimator_ = selector, estimator
        self.constant_ = None
        if self.rejected is None and self.fallback == "auto" and y is not None:
            self.constant_ = better_constant(
                estimator,
                lambda: estimator.predict(selector._modify_all(take_rows(X, ~kept))),
                y,
                sample_weight,
                ~kept,
            )
        if hasattr(estimator, "decision_function") and (
            self.constant_ or self.rejected is not None
        ):
            sample = np.arange(kept.sum()) % -(-kept.sum() // _MARGIN_ROWS) == 0
            margins = estimator.decision_function(take_rows(X_kept, sample))
            self.margin_ = float(np.abs(margins).max() + 1)
        return kept, result

    def _from_format_1(self, state: dict[str, Any]) -> dict[str, Any]:
        return state | {"fallback": "estimator"}

    def _constant(self) -> Any:
        is_used = self.rejected is None and self.fallback == "auto"
        return vars(self).get("constant_") if is_used else None

    def _for_all_classes(self, own: NDArray[Any], absent: float) -> NDArray[Any]:
        """The estimator's columns, with `absent` for a class that only rejected rows had."""
        columns = np.full((len(own), len(self.classes_)), absent, dtype=own.dtype)
        columns[:, np.searchsorted(self.classes_, self.estimator_.classes_)] = own
        return columns

    def _routed(
        self, method: str, params: dict[str, Any], sample_weight: Any = None
    ) -> dict[str, Any]:
        """The parameters for `method` of the estimator."""
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        if get_config()["enable_metadata_routing"]:
            return dict(process_routing(self, method, **params, **weights).estimator[method])
        last = self.estimator
        prefix = ""
        while method.startswith("fit") and isinstance(last, Pipeline):
            name, last = last.steps[-1]
            prefix += f"{name}__"
        return params | {prefix + name: value for name, value in weights.items()}

    def _respond(
        self, method: str, X: Any, params: dict[str, Any], fill: Callable[[NDArray[Any]], Any]
    ) -> Any:
        """`method` of the estimator, or a constant for the rejected rows.

        From the estimator's answer, `fill` gives the values of the kept rows and that constant.
        """
        check_is_fitted(self)
        respond = getattr(self.estimator_, method)
        params = self._routed(method, params)
        if self.rejected is None and self._constant() is None:
            return respond(self.selector_._modify_all(X), **params)
        kept, X_asked = self.selector_._select(X)
        asked = kept
        if not kept.any():
            # Estimators refuse an empty batch, and only an answer shows the shape and type of one.
            asked = np.arange(len(kept)) == 0
            X_asked = self.selector_._modify_all(take_rows(X, asked))
        own = np.asarray(respond(X_asked, **_subset_each(params, asked)))[: kept.sum()]
        return _merged(kept, *fill(own))

    def _is_rejected_column(self, own: NDArray[Any]) -> list[bool]:
        columns = getattr(self, "classes_", range(own.shape[1]))
        return [label == self.rejected for label in columns]

    def _labels(self, X: Any, kept: _Mask, labels: NDArray[Any]) -> NDArray[Any]:
        others = _NOISE if self.rejected is None else self.rejected
        if self.rejected is None and not kept.all() and hasattr(self.estimator_, "predict"):
            others = self.estimator_.predict(self.selector_._modify_all(take_rows(X, ~kept)))
        return _merged(kept, labels, others)


def _subset(values: Any, kept: _Mask) -> Any:
    return take_rows(values, kept) if row_count(values) == len(kept) else values


def _subset_each(params: dict[str, Any], kept: _Mask) -> dict[str, Any]:
    return {name: _subset(values, kept) for name, values in params.items()}


def _merged(kept: _Mask, own: NDArray[Any], others: Any) -> NDArray[Any]:
    """`own` in the kept rows and `others` in the rest, in a type that changes neither."""
    others = np.asarray(others)
    # NumPy would turn numbers into strings to go with a string.
    alike = (own.dtype.kind == "U") == (others.dtype.kind == "U")
    merged = np.empty((len(kept), *own.shape[1:]), np.result_type(own, others) if alike else object)
    merged[kept], merged[~kept] = own, others
    return merged
