"""Steps, written as a pipeline file that NeMo and the command both run."""

import inspect
import os
import re
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any, Final
from urllib.parse import quote

import numpy as np

from nemo_sklearn.pipelines.config import LITERAL, THIS_FOLDER, at
from nemo_sklearn.pipelines.targets import target_of
from nemo_sklearn.plan.layout import flattened, lay_out, record_fields
from nemo_sklearn.plan.routes import route_name
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.operators import Operator
from nemo_sklearn.text.secrets import Secret

_TEXT: Final = "nemo_curator.stages.text"
# For each of NeMo's stages: its package, and its parameters for an operator, a field and an output.
_STAGES: Final = {
    "ScoreFilter": (f"{_TEXT}.filters", "filter_obj", "text_field", "score_field"),
    "Score": (f"{_TEXT}.filters", "score_fn", "text_field", "score_field"),
    "Filter": (f"{_TEXT}.filters", "filter_fn", "filter_field", ""),
    "Modify": (f"{_TEXT}.modifiers", "modifier_fn", "input_fields", "output_fields"),
    "RoutingStage": ("nemo_sklearn.nemo", "router", "text_field", "score_field"),
}
_INLINE_FLAGS: Final = {re.A: "a", re.I: "i", re.M: "m", re.S: "s", re.X: "x"}


def write_pipeline(
    steps: Iterable[Step], path: str | os.PathLike[str], *, hash_seed: int | None = None
) -> None:
    """Write a pipeline from JSONL to JSONL, with ``input_path`` and ``output_path`` left to set.

    A fitted model is saved beside the file, as ``FILE.STEP.model``.

    Parameters
    ----------
    steps : iterable of Step
        Named steps.
    path : path
    hash_seed : int, optional
        A comment then says to run the file under this ``PYTHONHASHSEED``.

    Raises
    ------
    PipelineError
        If a file cannot hold one of the steps. Nothing is written then.
    """
    from omegaconf import OmegaConf

    steps = [step for step in steps if not step.is_dropped]
    read = record_fields(lay_out(steps))
    writer = _Writer(Path(path), next(filter(read.get, read), "text"))
    stages = [writer.stage(step) for step in steps]
    pipeline = {
        # As in NeMo's own files, Hydra is kept from making a folder of logs.
        "defaults": [
            "_self_",
            *({f"override hydra/{k}_logging": "none"} for k in ("job", "hydra")),
        ],
        "hydra": {"run": {"dir": "."}, "output_subdir": None},
        "input_path": "???",
        "output_path": "???",
        "text_field": _plain(writer.text_field),
        **({THIS_FOLDER: str(Path(path).absolute().parent)} if writer.models else {}),
        "stages": [
            {"_target_": f"{_TEXT}.io.reader.JsonlReader", "file_paths": "${input_path}"},
            *stages,
            {"_target_": f"{_TEXT}.io.writer.JsonlWriter", "path": "${output_path}"},
        ],
    }
    note = f"# To break ties the same way, run this with PYTHONHASHSEED={hash_seed}.\n"
    text = ("" if hash_seed is None else note) + OmegaConf.to_yaml(pipeline)
    for file, model in writer.models.items():
        model.save(file)
    Path(path).write_text(text, encoding="utf-8")


class _Writer:
    """Turns steps into the mappings of a file, and collects the models to save beside it."""

    def __init__(self, path: Path, text_field: str) -> None:
        self.text_field = text_field
        self.models: dict[Path, Any] = {}
        self._path = path.absolute()

    def stage(self, step: Step) -> dict[str, Any]:
        """One of NeMo's stages. NeMo ignores its name, which is there for us to read back."""
        changes_text = any(not place.step.is_filter for place in flattened(lay_out([step])))
        kind = "RoutingStage" if step.routes and changes_text else step.kind
        package, operator, field, output = _STAGES[kind]
        node = {
            "_target_": f"{package}.{kind}",
            "name": _plain(step.name),
            operator: self._operator(step, (step.name,)),
            field: "${text_field}" if step.field == self.text_field else _plain(step.field),
        }
        if step.output_field is not None and output:
            node[output] = _plain(step.output_field)
        return node | ({"invert": True} if step.invert and step.rejects else {})

    def _step(self, step: Step, route: tuple[str, ...]) -> dict[str, Any]:
        """A step on a route."""
        plain = Step(None)
        options = {key: getattr(step, key) for key in ("invert", "field", "output_field", "stage")}
        return {
            "_target_": "nemo_sklearn.Step",
            "operator": self._operator(step, (*route, step.name)),
            "name": _plain(step.name),
            **{
                key: _plain(value) for key, value in options.items() if value != getattr(plain, key)
            },
        }

    def _operator(self, step: Step, path: tuple[str, ...]) -> dict[str, Any]:
        operator = step.operator
        with at(f"cannot write the step {'.'.join(path)}"):
            # Only our executor runs what is on a route, and NeMo's objects forget some arguments.
            node: dict[str, Any] = {"_target_": target_of(type(operator), nemos=len(path) == 1)}
            if isinstance(operator, Operator) and step.stage != "Filter":
                operator.check()
            for name, value in _arguments(operator).items():
                if name == "routes" and step.routes:
                    continue
                if callable(getattr(value, "save", None)) and hasattr(value, "get_params"):
                    place = quote(".".join(path), safe="")
                    self.models[file := self._path.with_suffix(f".{place}.model")] = value
                    node[name] = f"${{{THIS_FOLDER}}}/{file.name}"
                    continue
                with at(name):
                    node[name] = _plain(value)
        for key, steps in operator.routes.items() if step.routes else ():
            route = (*path, route_name(key))
            inner = [self._step(each, route) for each in steps if not each.is_dropped]
            node.setdefault("routes", {})[key] = inner
        if any(isinstance(value, list | dict) for value in node.values()):
            node["_convert_"] = "all"  # or Hydra would pass OmegaConf's containers
        return node


def _arguments(operator: Any) -> dict[str, Any]:
    """The arguments that make `operator` again."""
    arguments = {}
    given = operator.get_params() if hasattr(operator, "get_params") else {}
    for name, parameter in inspect.signature(type(operator)).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        # A class in NeMo's style keeps an argument under its name with an underscore in front.
        places = [place for place in (name, f"_{name}") if hasattr(operator, place)]
        if not places:
            raise ValueError(
                f"{type(operator).__name__} does not show what its parameter {name} was. "
                f"Have its constructor store it as self.{name}."
            )
        value = given.get(name, getattr(operator, places[0]))
        # Left out, a parameter that is not in use cannot trouble a release that lacks it.
        if value is not None or parameter.default is not None:
            arguments[name] = value
    return arguments


def _plain(value: Any) -> Any:
    """`value` as YAML can hold it."""
    if isinstance(value, Secret):  # the step then reads it from its environment variable
        return "" if value.value == "" else None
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
