"""What the estimators that run a list of steps share: nested parameters and a cached plan."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter, is_
from typing import Any, ClassVar, Final, Literal, Self
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags, TransformerTags

from nemo_sklearn.estimators.saved import SavedEstimator
from nemo_sklearn.estimators.specs import file_digests, holds_file, holds_nemo_object, is_named
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.pipelines import steps_of
from nemo_sklearn.plan.parameters import step_params, with_params
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.containers import column_names, is_frame, is_table, read_texts, text_position
from nemo_sklearn.text.hash_order import HashKey, HashSeed, hash_key

# A filter makes its rule anew once any of its parameters is set, so the rule's identity tells.
_rule_of = attrgetter("_rule")
_FILE_DIGESTS: Final = "file_digests"


class _Cache:
    """A plan, and what shows whether the user has since changed their list or a filter in it."""

    def __init__(self, plan: Plan, spec: Any) -> None:
        self.plan = plan
        self._list = spec if isinstance(spec, list) else []
        self._items = list(self._list)
        reachable = [] if is_named(spec) else [place.step.operator for place in plan.places]
        self._filters = [each for each in reachable if isinstance(each, BatchFilter)]
        self._rules = list(map(_rule_of, self._filters))

    def is_current(self) -> bool:
        return not (self._list or self._items or self._filters) or (
            len(self._list) == len(self._items)
            and all(map(is_, self._list, self._items))
            and all(map(is_, map(_rule_of, self._filters), self._rules))
        )


class StepEstimator(SavedEstimator):
    """An estimator that learns nothing: `fit` checks its parameters, and settles their meaning."""

    _steps_param: ClassVar[str]
    """The parameter that lists the steps."""
    _cache: _Cache | None = None
    text_column_: Any = None
    """The column in which `fit` found the text, if `text_column` names none."""

    text_column: str | int | None
    threads: int | None

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters and `X`, read a pipeline file, and settle the hash order.

        Parameters
        ----------
        X : documents, optional
        y : ignored

        Returns
        -------
        self
        """
        if X is not None:
            read_texts(X, self.text_column)
        self._forget("_cache", "steps_", "hash_key_", "text_column_")
        self._forget("n_features_in_", "feature_names_in_")
        self.steps_ = list(self._plan().steps)
        if is_table(X):
            names = column_names(X)
            self.n_features_in_ = len(names)
            if self.text_column is None and is_frame(X):
                self.text_column_ = names[text_position(X, None)]
            if all(isinstance(name, str) for name in names):
                self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with `deep`, also those of each step, as ``word_count__min_words``."""
        params: dict[str, Any] = super().get_params(deep=False)
        return params | step_params(self._steps_if_valid()) if deep else params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. They take effect at once, fitted or not.

        A nested parameter is set on a copy of its step, never on the object that you passed. The
        preset, file or list is then replaced by the list of its steps. A step's name alone replaces
        the step, and ``word_count="drop"`` leaves it out.
        """
        for name in self.get_params(deep=False).keys() & params.keys():
            setattr(self, name, params.pop(name))
        if params:
            steps = self._steps()
            now = step_params(steps)
            if changes := {k: v for k, v in params.items() if not _is_same(now, k, v)}:
                setattr(self, self._steps_param, with_params(steps, changes, steps_of))
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.endswith("_"):
            self._forget("_cache")
        if name == self._steps_param:
            self._forget("steps_")
        elif name == "hash_seed":
            self._forget("hash_key_")
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state.pop("_cache", None)
        if holds_nemo_object(state[self._steps_param]):
            state[self._steps_param] = self._steps()
        if "steps_" not in state:
            # `Pipeline(memory=...)` keys its cache on this state, so an edited file must change it.
            params = step_params(self._steps_if_valid())
            state[_FILE_DIGESTS] = file_digests(state[self._steps_param], params)
            if _hashes_with_key(params):
                # The state has no key, so no cached result can be known to be for this one.
                state[_FILE_DIGESTS] = uuid4().hex
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({key: value for key, value in state.items() if key != _FILE_DIGESTS})

    def __sklearn_clone__(self) -> Self:
        # Steps are copied whole: a trained classifier among them stays trained.
        twin: Self = super().__sklearn_clone__()
        setattr(twin, self._steps_param, copy.deepcopy(getattr(self, self._steps_param)))
        return twin

    def __sklearn_tags__(self) -> Tags:
        tags = text_input(super().__sklearn_tags__())
        tags.requires_fit = False
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags

    def _plan(self) -> Plan:
        cache = self._cache
        if cache is None or not cache.is_current():
            spec = getattr(self, self._steps_param)
            cache = self._cache = _Cache(_on_one_column(self._build_plan(self._steps())), spec)
        return cache.plan

    def _column_in(self, X: Any) -> Any:
        """The text column. A second search could find another, in a batch whose text is null."""
        if self.text_column_ is None or self.text_column is not None:
            return self.text_column
        return self.text_column_ if is_frame(X) and len(column_names(X)) > 1 else None

    def _build_plan(self, steps: Sequence[Step]) -> Plan:
        raise NotImplementedError

    def _steps(self) -> list[Step]:
        spec = getattr(self, self._steps_param)
        # Once fitted, a preset or a file stands for what it held then.
        if "steps_" in vars(self) and (is_named(spec) or holds_file(spec)):
            return self.steps_
        return steps_of(spec)

    def _steps_if_valid(self) -> list[Step]:
        """scikit-learn wants a bad parameter reported by `fit`, not by `get_params` or `repr`."""
        try:
            return self._steps()
        except (OSError, TypeError, ValueError):
            return []

    def _forget(self, *names: str) -> None:
        for name in names:
            self.__dict__.pop(name, None)


class FilterListEstimator(StepEstimator):
    """The parameters of the two estimators that run filters."""

    _steps_param = "filters"

    def __init__(
        self,
        filters: Any = "english",
        *,
        text_column: str | int | None = None,
        hash_seed: HashSeed = None,
        errors: Literal["skip", "raise"] = "skip",
        threads: int | None = None,
    ) -> None:
        self.filters = filters
        self.text_column = text_column
        self.hash_seed = hash_seed
        self.errors = errors
        self.threads = threads

    def fit(self, X: Any = None, y: Any = None) -> Self:
        super().fit(X)
        self.hash_key_ = hash_key(self.hash_seed)
        return self

    fit.__doc__ = StepEstimator.fit.__doc__

    def _from_format_1(self, state: dict[str, Any]) -> dict[str, Any]:
        return state | {"filters": _with_last_labels(state["filters"])}

    def _build_plan(self, steps: Sequence[Step]) -> Plan:
        return Plan(steps, self._hash_key(), self.errors, self.threads)

    def _hash_key(self) -> HashKey:
        return self.hash_key_ if "hash_key_" in vars(self) else hash_key(self.hash_seed)


class SameContainerMixin:
    """A transformer whose output has the container and the columns of its input."""

    def fit_transform(self: Any, X: Any, y: Any = None) -> Any:
        """`fit`, then `transform`."""
        return self.fit(X, y).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Accept a pipeline's choice of output. The output stays in the input's own container.

        A column of text that became a data frame would break the vectorizer after it, which would
        read the frame's column names as its documents.
        """
        if transform not in (None, "default", "pandas", "polars"):
            raise ValueError(
                f'transform must be "default", "pandas" or "polars", not {transform!r}'
            )
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The input's column names, or ``["text"]`` for a lone column."""
        if input_features is None:
            input_features = getattr(self, "feature_names_in_", None)
        if input_features is None:
            width = getattr(self, "n_features_in_", None)
            input_features = ["text"] if width is None else [f"x{i}" for i in range(width)]
        return np.array(input_features, dtype=object)


def text_input(tags: Tags) -> Tags:
    """`tags`, saying that the input is documents, of which some may be null."""
    tags.input_tags.string = tags.input_tags.allow_nan = True
    tags.input_tags.two_d_array = False
    return tags


def _with_last_labels(spec: Any) -> Any:
    """`spec` as format 1 meant it, in which a classifier with any labels kept its last class."""
    from nemo_sklearn.estimators.classifier_filter import as_in_format_1  # it imports this module

    if isinstance(spec, list | tuple):
        return (list if isinstance(spec, list) else tuple)(map(_with_last_labels, spec))
    if isinstance(spec, Step):
        return replace(spec, operator=as_in_format_1(spec.operator))
    return as_in_format_1(spec)


def _on_one_column(plan: Plan) -> Plan:
    """`plan`, if all that it does can be done to one column of text."""
    writes = [place for place in plan.places if place.outputs and not place.step.is_filter]
    if len(plan.inputs) > 1 or plan.inputs != plan.text_fields:
        problem = f"these steps read {' and '.join(map(repr, plan.inputs))}"
        problem += " as a value" * (len(plan.inputs) == 1)
    elif writes:
        problem = f"{writes[0].name} writes to {writes[0].step.output_field!r}"
    else:
        return plan
    raise ValueError(
        f"an estimator works on one column of text, but {problem}. filter_files, the command and "
        "accelerate take steps on any fields."
    )


def _hashes_with_key(params: dict[str, Any]) -> bool:
    return any(
        key.endswith("__anonymize_action")
        and value == "hash"
        and params.get(key.removesuffix("anonymize_action") + "hash_key") != ""
        for key, value in params.items()
    )


def _is_same(params: dict[str, Any], key: str, value: Any) -> bool:
    # A file is read anew each time, which gives equal numbers and strings but not the same ones.
    old = params.get(key, ...)
    return old is value or (type(old) is type(value) in (int, float, str) and old == value)
