"""Steps, written as a pipeline file that NeMo runs."""

import inspect
import os
import re
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any, Final
from urllib.parse import quote

import numpy as np

from nemo_sklearn.filters.tokens import Secret
from nemo_sklearn.pipelines.config import LITERAL, at
from nemo_sklearn.plan.steps import Step, resolve_steps

_TEXT: Final = "nemo_curator.stages.text"
_INLINE_FLAGS: Final = {re.A: "a", re.I: "i", re.M: "m", re.S: "s", re.X: "x"}


def write_pipeline(
    steps: Iterable[Step],
    path: str | os.PathLike[str],
    *,
    text_field: str = "text",
    hash_seed: int | None = None,
) -> None:
    """Write a pipeline from JSONL to JSONL, with ``input_path`` and ``output_path`` left to set.

    Parameters
    ----------
    steps : iterable of Step
    path : path
    text_field : str, default="text"
    hash_seed : int, optional
        A comment then says to run the file under this ``PYTHONHASHSEED``.

    Raises
    ------
    PipelineError
        If NeMo could not run one of the steps. Nothing is written then.
    """
    from omegaconf import OmegaConf

    stages = []
    for step in resolve_steps(list(steps)):
        with at(f"cannot write the step {step.name} for NeMo"):
            stages.append(_stage(step))
    pipeline = {
        # As in NeMo's own files, Hydra is kept from making a folder of logs.
        "defaults": [
            "_self_",
            *({f"override hydra/{k}_logging": "none"} for k in ("job", "hydra")),
        ],
        "hydra": {"run": {"dir": "."}, "output_subdir": None},
        "input_path": "???",
        "output_path": "???",
        "text_field": _plain(text_field),
        "stages": [
            {"_target_": f"{_TEXT}.io.reader.JsonlReader", "file_paths": "${input_path}"},
            *stages,
            {"_target_": f"{_TEXT}.io.writer.JsonlWriter", "path": "${output_path}"},
        ],
    }
    note = f"# To break ties the same way, run this with PYTHONHASHSEED={hash_seed}.\n"
    text = ("" if hash_seed is None else note) + OmegaConf.to_yaml(pipeline)
    Path(path).write_text(text, encoding="utf-8")


def _stage(step: Step) -> dict[str, Any]:
    # NeMo ignores a stage's name. It is there for this package to read back.
    if step.is_filter:
        return {
            "_target_": f"{_TEXT}.filters.ScoreFilter",
            "name": _plain(step.name),
            "filter_obj": _operator(step.operator),
            "text_field": "${text_field}",
        } | ({"invert": True} if step.invert else {})
    return {
        "_target_": f"{_TEXT}.modifiers.Modify",
        "name": _plain(step.name),
        "modifier_fn": _operator(step.operator),
        "input_fields": "${text_field}",
    }


def _operator(operator: Any) -> dict[str, Any]:
    node: dict[str, Any] = {"_target_": _target(type(operator))}
    operator.check()
    for name, parameter in inspect.signature(type(operator)).parameters.items():
        value = getattr(operator, name)
        # Left out, a parameter that is not in use cannot trouble a release that lacks it.
        if value is not None or parameter.default is not None:
            with at(name):
                node[name] = _plain(value)
    if any(isinstance(value, list | dict) for value in node.values()):
        node["_convert_"] = "all"  # or Hydra would pass OmegaConf's containers
    return node


def _target(kind: type) -> str:
    if path := getattr(kind, "nemo_path", None):
        return str(path)
    name = kind.__name__
    raise ValueError(f"NeMo has no class {kind.__module__}.{name}. Leave the step out.")


def _plain(value: Any) -> Any:
    """`value` as YAML can hold it."""
    if isinstance(value, Secret):  # Hugging Face's library then looks for HF_TOKEN
        return None
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, os.PathLike):
        return _plain(os.fspath(value))
    if isinstance(value, re.Pattern):
        flags = "".join(letter for flag, letter in _INLINE_FLAGS.items() if value.flags & flag)
        return _plain(f"(?{flags}){value.pattern}" if flags else value.pattern)
    if type(value) is str:
        # OmegaConf has no escape for `???`, and NeMo undoes that for `${` three times over. YAML's
        # readers and writers do not agree on characters that cannot be printed.
        if value == "???" or "${" in value or not re.sub("[\t\n]", "", value).isprintable():
            return {"_target_": LITERAL, "string": quote(value, safe=" {}")}
        return value
    if value is None or type(value) in (bool, int, float):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | Set):
        return [_plain(item) for item in (sorted(value) if isinstance(value, Set) else value)]
    raise TypeError(
        f"a file cannot hold a {type(value).__name__}. Give a path, a name or a number instead."
    )
