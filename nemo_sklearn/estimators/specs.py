"""What an estimator's `filters` or `modifiers` may hold."""

import os
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator

from nemo_sklearn.estimators.classifier_filter import ClassifierFilter
from nemo_sklearn.plan.steps import Step, is_nemos, resolve_steps


def steps_of(spec: Any) -> list[Step]:
    """The named steps that `spec` stands for."""
    if is_named(spec) and os.fspath(spec).lower().endswith((".yaml", ".yml")):
        from nemo_sklearn.pipelines import read_steps  # loads OmegaConf

        spec = read_steps(spec)
    elif any(map(is_nemos, items := spec if isinstance(spec, list | tuple) else [spec])):
        from nemo_sklearn.pipelines import expand_stages

        # A lone pair must stay a tuple.
        spec = (tuple if isinstance(spec, tuple) else list)(expand_stages(items))
    return resolve_steps(_with_classifiers_as_filters(spec))


def is_named(spec: Any) -> bool:
    """Whether `spec` is a preset or a file."""
    return isinstance(spec, str | os.PathLike)


def _with_classifiers_as_filters(spec: Any) -> Any:
    if isinstance(spec, list | tuple):
        items = map(_with_classifiers_as_filters, spec)
        return list(items) if isinstance(spec, list) else tuple(items)
    if isinstance(spec, Step):
        return replace(spec, operator=_with_classifiers_as_filters(spec.operator))
    is_classifier = isinstance(spec, BaseEstimator) and hasattr(spec, "predict_proba")
    return ClassifierFilter(spec) if is_classifier and not hasattr(spec, "score_document") else spec


def holds_nemo_object(spec: Any) -> bool:
    """NeMo's own objects hold closures, and a pickle of one would need NeMo to be opened."""
    if isinstance(spec, list | tuple):
        return any(map(holds_nemo_object, spec))
    return is_nemos(spec.operator if isinstance(spec, Step) else spec)
