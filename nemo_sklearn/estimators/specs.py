"""What an estimator's `filters` or `modifiers` hold, as far as saving and caching need to know."""

import os
from collections.abc import Iterator
from typing import Any

from nemo_sklearn.pipelines.config import is_pipeline_file
from nemo_sklearn.plan.routes import Router
from nemo_sklearn.plan.steps import Step, is_nemos
from nemo_sklearn.text.checksums import file_digest, names_a_file


def is_named(spec: Any) -> bool:
    """Whether `spec` is a preset or a file."""
    return isinstance(spec, str | os.PathLike)


def holds_file(spec: Any) -> bool:
    """Whether a pipeline file is anywhere in `spec`."""
    return any(map(is_pipeline_file, _items(spec)))


def holds_nemo_object(spec: Any) -> bool:
    """NeMo's own objects hold closures, and a pickle of one would need NeMo to be opened."""
    return any(map(is_nemos, _items(spec)))


def file_digests(spec: Any, params: dict[str, Any]) -> list[str]:
    """The checksums of the pipeline files in `spec`, and of the models that `params` name."""
    paths = [value for key, value in params.items() if names_a_file(key)]
    paths += filter(is_pipeline_file, _items(spec))
    return list(filter(None, map(file_digest, paths)))


def _items(spec: Any) -> Iterator[Any]:
    """Everything in `spec`, on routes too."""
    if isinstance(spec, list | tuple):
        for item in spec:
            yield from _items(item)
    elif isinstance(spec, Step):
        yield from _items(spec.operator)
    elif isinstance(spec, Router) and isinstance(spec.routes, dict):
        yield from _items(list(spec.routes.values()))
    else:
        yield spec
