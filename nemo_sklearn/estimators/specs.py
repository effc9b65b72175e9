"""What an estimator's `filters` or `modifiers` hold, as far as saving and caching need to know."""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from nemo_sklearn.pipelines.read import is_pipeline_file
from nemo_sklearn.plan.routes import Router
from nemo_sklearn.plan.steps import Step, is_nemos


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
    is_path = ("path", "file", "classifier", "regressor").__contains__
    paths = [value for key, value in params.items() if any(map(is_path, key.split("_")))]
    paths += filter(is_pipeline_file, _items(spec))
    files = [Path(path) for path in paths if is_named(path) and Path(path).is_file()]
    return [_digest(file, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]


@lru_cache
def _digest(path: Path, *stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
