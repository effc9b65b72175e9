"""A fitted quality model as one file of plain data.

The file is a line that names the format and its version, a line of JSON, the n-gram weights as
little-endian 32-bit floats, and the SHA-256 of all that. Nothing in it is compressed, so loading
takes memory in proportion to the file's size, whatever the JSON claims.
"""

import copy
import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final
from uuid import uuid4

import numpy as np

from nemo_sklearn._native import Texts
from nemo_sklearn.estimators.quality_classifier import QualityClassifier
from nemo_sklearn.estimators.quality_model import QualityModel
from nemo_sklearn.estimators.quality_regressor import QualityRegressor
from nemo_sklearn.estimators.score_transformer import ScoreTransformer
from nemo_sklearn.plan.classes import CLASS_NAMES, class_named
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.presets import PRESETS
from nemo_sklearn.text.operators import runs_stock

FORMAT_VERSION: Final = 1
_NAME: Final = b"nemo-sklearn quality model, format "
_DIGEST_BYTES: Final = 32
_MODELS: Final = {kind.__name__: kind for kind in (QualityClassifier, QualityRegressor)}
_MALFORMED: Final = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)
"""What a header with a missing entry, or with one of the wrong type or size, leads to."""
_OPTIONS: Final = ("C", "text_column", "hash_seed", "random_state")
"""The parameters that are stored as they are. `threads` belongs to the machine, and is not."""


def save_model(model: QualityModel, path: str | os.PathLike[str]) -> None:
    """Write a fitted model. The same model always gives the same bytes."""
    header = json.dumps(_header(model), default=lambda array: array.tolist())
    parts = [
        b"%s%d\n%s\n" % (_NAME, FORMAT_VERSION, header.encode()),
        model.ngram_weights_.astype("<f4").tobytes(),
    ]
    content = b"".join(parts)
    target = Path(path).resolve()
    partial = target.with_name(f".{uuid4().hex}.partial")
    try:
        partial.write_bytes(content + hashlib.sha256(content).digest())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def load_model(path: str | os.PathLike[str]) -> QualityClassifier | QualityRegressor:
    """Read a `QualityClassifier` or `QualityRegressor` that its `save` method wrote.

    The file is plain data, and loading it runs no code from it.

    Raises
    ------
    ValueError
        If the file is not a saved model, is damaged, or is from a later release.
    """
    with Path(path).open("rb") as file:
        first = file.readline(len(_NAME) + 10)
        if not (match := re.fullmatch(_NAME + rb"(\d+)\r?\n", first)):
            raise ValueError(
                f"{path} is not a saved quality model, or its start is damaged. If it is a pickle "
                "that you trust, open it with joblib.load and call save on the model."
            )
        if (version := int(match[1])) > FORMAT_VERSION:
            raise ValueError(
                f"{path} is a model in format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade nemo-sklearn."
            )
        header, rest = file.readline(), memoryview(file.read())
    weights, digest = rest[:-_DIGEST_BYTES], hashlib.sha256(first + header)
    digest.update(weights)
    if digest.digest() != rest[-_DIGEST_BYTES:]:
        raise ValueError(
            f"{path} is truncated or damaged: its checksum does not match. Copy or save it again."
        )
    try:
        return _model(json.loads(header), np.frombuffer(weights, "<f4").astype(np.float32))
    except _MALFORMED as error:
        raise ValueError(
            f"{path} does not hold a model that this release can use "
            f"({type(error).__name__}: {error}). Save it again, or upgrade nemo-sklearn."
        ) from error


def _header(model: QualityModel) -> dict[str, Any]:
    scorer, options = model.scorer_, {name: getattr(model, name) for name in _OPTIONS}
    if isinstance(model.random_state, np.random.RandomState):
        options["random_state"] = None
    if model.filters in [None, *PRESETS]:
        options["filters"] = model.filters
    header = {
        "model": next(name for name, kind in _MODELS.items() if isinstance(model, kind)),
        "options": options,
        "steps": [_plain_step(step) for step in scorer.steps_ if not step.is_dropped],
        "hash_key": scorer.hash_key_,
        "text_column": scorer.text_column_,
        "column_count": getattr(scorer, "n_features_in_", None),
        "column_names": getattr(scorer, "feature_names_in_", None),
        "score_center": model.score_center_,
        "score_weights": model.score_weights_,
        "ngram_blocks": model.ngram_blocks_,
        "buckets": model.ngram_weights_.shape[-2],
        "intercept": model.intercept_,
    }
    if isinstance(model, QualityClassifier):
        return header | {"classes": model.classes_, "blank": model.blank_logit_}
    return header | {"blank": model.blank_grade_}


def _model(header: dict[str, Any], weights: Any) -> QualityClassifier | QualityRegressor:
    """The model that `header` describes. Every size is checked against the data that is there."""
    steps = [_step(**each) for each in header["steps"]]
    model = _MODELS[header["model"]](**{"filters": steps} | header["options"])

    scorer = ScoreTransformer(copy.deepcopy(steps), text_column=model.text_column)
    scorer.set_output(transform="default").fit()
    scorer.hash_key_ = header["hash_key"] and tuple(header["hash_key"])
    scorer.text_column_ = header["text_column"]
    if header["column_count"] is not None:
        scorer.n_features_in_ = header["column_count"]
    if header["column_names"] is not None:
        scorer.feature_names_in_ = np.array(header["column_names"], dtype=object)
    # Setting the threads drops the plan, which was built with another hash key.
    model.scorer_ = scorer.set_params(threads=None)

    models: tuple[int, ...] = ()
    if isinstance(model, QualityClassifier):
        model.classes_ = _classes(header["classes"])
        models = model.classes_.shape if len(model.classes_) > 2 else ()
        model.blank_logit_ = _numbers(header["blank"], models)
    else:
        model.blank_grade_ = _numbers(header["blank"], models)
    scores = len(scorer.get_feature_names_out())
    model.score_center_ = _numbers(header["score_center"], (scores,))
    model.score_weights_ = _numbers(header["score_weights"], (*models, scores))
    model.intercept_ = _numbers(header["intercept"], models)
    model.ngram_blocks_ = header["ngram_blocks"]
    model.ngram_weights_ = _numbers(weights, (*models, -1, header["buckets"], 2), np.float32)
    model._values(Texts([]), None)  # the native code checks the blocks against the weights
    return model


def _numbers(values: Any, shape: tuple[int, ...], dtype: type = np.float64) -> Any:
    numbers: Any = np.asarray(values, dtype).reshape(shape)
    if not np.isfinite(numbers).all():
        raise ValueError("a weight is not finite")
    return numbers[()]


def _classes(labels: list[Any]) -> Any:
    # As objects, since an array of strings would pad every label to the length of the longest.
    classes = np.array(labels, dtype=object if str in map(type, labels) else None)
    if len(labels) < 2 or sorted(set(labels)) != labels:
        raise ValueError("the classes are not two or more labels in order")
    return classes


def _plain_step(step: Step) -> dict[str, Any]:
    operator, name = step.operator, type(step.operator).__name__
    method = "score_document" if step.is_filter else "modify_document"
    is_ours = name in CLASS_NAMES and class_named(name) is type(operator)
    if not is_ours or not runs_stock(operator, method):
        problem = f"the step {step.name} is not one of nemo-sklearn's own filters or modifiers"
    else:
        # A copy goes through the pickled state, which has no secrets in it.
        given = copy.copy(operator).get_params(deep=False)
        parameters = {key: _simplified(value) for key, value in given.items()}
        if (odd := next(_not_plain(parameters), None)) is None:
            return {"name": step.name, "operator": name, "parameters": parameters}
        problem = f"{step.name}__{odd} is not a number, a string or a list of them"
    raise ValueError(
        f"a model file holds only plain data, but {problem}. Leave the step out of `filters`, or "
        "save the model with pickle, joblib or skops."
    )


def _step(name: str, operator: str, parameters: dict[str, Any]) -> Step:
    if (odd := next(_not_plain(dict(parameters)), None)) is not None:
        raise ValueError(f"{name}__{odd} is not plain data")
    return Step(class_named(operator)(**parameters), name)


def _simplified(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _not_plain(parameters: dict[str, Any]) -> Iterator[str]:
    """The names of the other parameters. A mapping, for one, could pass options to a library."""
    for name, value in parameters.items():
        items = value if isinstance(value, list | tuple) else [value]
        if not all(item is None or type(item) in (bool, int, float, str) for item in items):
            yield name
