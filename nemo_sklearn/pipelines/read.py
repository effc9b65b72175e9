"""NeMo's pipeline files, read unchanged."""

import inspect
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final
from urllib.parse import unquote

from nemo_sklearn.pipelines.config import LITERAL, Config, at, is_pipeline_file
from nemo_sklearn.pipelines.endpoints import READERS, WRITERS, Reader, Writer
from nemo_sklearn.pipelines.stages import STAGES
from nemo_sklearn.pipelines.targets import operator_class, stage_named
from nemo_sklearn.plan.layout import flattened, lay_out
from nemo_sklearn.plan.run import check_step
from nemo_sklearn.plan.steps import MISSING_TEXT, Step, resolve_steps

_KINDS: Final[Mapping[str, Callable[..., Any]]] = {**READERS, **STAGES, **WRITERS}
# The parameters that take the path of a quality model, which may be relative to the file.
_MODELS: Final = ("classifier", "regressor")


@dataclass(frozen=True)
class PipelineFile:
    """A whole pipeline: where it reads, what it does, and where it writes."""

    reader: Reader
    steps: list[Step]
    writer: Writer
    fields: list[str] | None
    """The fields to write, in order; `None` for all."""


def read_pipeline(path: str | os.PathLike[str], overrides: Iterable[str] = ()) -> PipelineFile:
    """Read a pipeline file that has a reader first and a writer last.

    Parameters
    ----------
    path : path
    overrides : iterable of str
        As for NeMo: ``input_path=pages``, ``+stages.1.invert=true``, ``~stages.2``.

    Raises
    ------
    PipelineError
        If anything in it cannot be honoured. The message names the stage.
    """
    with at(os.fspath(path)):
        config = Config(path, overrides, how_to_set="add {}=VALUE to the command")
        kinds = _kinds(config)
        if not kinds or kinds[0] not in READERS or kinds[-1] not in WRITERS:
            raise ValueError(
                f"the first stage must be a {' or '.join(READERS)}, "
                f"and the last a {' or '.join(WRITERS)}"
            )
        reader, *stages, writer = (_stage(config, position) for position in range(len(kinds)))
        for position, stage in enumerate(stages, start=1):
            with at(f"stages.{position}"):
                # Finds a bad value or a missing model while its place is known.
                for place in flattened(lay_out(_resolved(stage))):
                    check_step(place.step)
        steps = _resolved(_with_usable_names([step for stage in stages for step in stage]))
        return PipelineFile(reader, steps, writer, _written_fields(reader, steps, writer))


def read_steps(path: str | os.PathLike[str], overrides: Iterable[str] = ()) -> list[Step]:
    """The steps of a pipeline file. Its reader and writer need be neither set nor there.

    A step has a name only if its stage has one. `resolve_steps` names the others.
    """
    with at(os.fspath(path)):
        return file_steps(Config(path, overrides))


def file_steps(config: Config) -> list[Step]:
    """`read_steps` for a file that is loaded."""
    positions = [position for position, kind in enumerate(_kinds(config)) if kind in STAGES]
    return _with_usable_names([step for each in positions for step in _stage(config, each)])


def _resolved(steps: list[Step]) -> list[Step]:
    return resolve_steps(steps, lambda item: read_steps(item) if is_pipeline_file(item) else [item])


def _with_usable_names(steps: list[Step]) -> list[Step]:
    """NeMo allows any name for a stage. One that is no name for a step is not used."""
    uses = Counter([MISSING_TEXT, *(step.name for step in steps)])
    return [s if uses[s.name] == 1 and "__" not in s.name else replace(s, name="") for s in steps]


def _kinds(config: Config) -> list[str]:
    kinds = []
    for position in range(len(config)):
        with at(f"stages.{position}"):
            kinds.append(kind := stage_named(config.target(position), _KINDS))
            if (kind in READERS and position > 0) or (
                kind in WRITERS and position < len(config) - 1
            ):
                raise ValueError(f"a {kind} cannot stand in the middle of a pipeline")
    return kinds


def _stage(config: Config, position: int) -> Any:
    with at(f"stages.{position}"):
        return _instantiate_stage(config.stage(position), config.folder)


def _instantiate_stage(node: dict[str, Any], folder: Path) -> Any:
    name = node.pop("name", None)
    for option in ("resources", "verbose"):  # where Ray runs the stage, and what NeMo logs
        node.pop(option, None)
    stage = _instantiate(node, _KINDS[stage_named(str(node["_target_"]), _KINDS)], folder)
    if not isinstance(stage, list):
        return stage
    _resolved(stage)  # finds a bad step while its place is known
    return [replace(stage[0], name=str(name))] if name and len(stage) == 1 else stage


def _instantiate(node: dict[str, Any], make: Callable[..., Any], folder: Path) -> Any:
    name = str(node.pop("_target_")).rpartition(".")[2]
    node.pop("_convert_", None)  # lists arrive as lists in any case
    if node.pop("_partial_", False):
        raise ValueError(
            f"_partial_ makes {name} a function, where an object is needed. Remove it."
        )
    values = {"_args_": node.pop("_args_", [])} | node
    if values.pop("_recursive_", True):
        values = {parameter: _argument(value, folder) for parameter, value in values.items()}
    args = values.pop("_args_")
    signature = inspect.signature(make)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    for parameter, value in values.items():
        if parameter not in signature.parameters and not takes_any:
            raise TypeError(
                f"{name} has no parameter {parameter!r}; "
                f"it has {', '.join(signature.parameters) or 'none'}."
            )
        if parameter in _MODELS and isinstance(value, str) and not Path(value).exists():
            values[parameter] = str(folder / value) if (folder / value).exists() else value
    with at(name, Exception):  # a user's constructor may raise anything
        signature.bind(*args, **values)  # its message, unlike the call's, names no function of ours
        return make(*args, **values)


def _argument(value: Any, folder: Path) -> Any:
    if isinstance(value, list):
        # A stage on a route stands for its steps.
        items = [(_is_stage(item), _argument(item, folder)) for item in value]
        return [each for is_stage, item in items for each in (item if is_stage else [item])]
    if not isinstance(value, dict):
        return value
    if "_target_" not in value:
        return {key: _argument(item, folder) for key, item in value.items()}
    if value["_target_"] == LITERAL and value.keys() == {"_target_", "string"}:
        return unquote(str(value["string"]))
    if _is_stage(value):
        return _instantiate_stage(dict(value), folder)
    return _instantiate(dict(value), operator_class(str(value["_target_"])), folder)


def _is_stage(node: Any) -> bool:
    target = str(node.get("_target_")) if isinstance(node, dict) else ""
    return (
        target.startswith(("nemo_curator.", "nemo_sklearn."))
        and target.rpartition(".")[2] in STAGES
    )


def _written_fields(reader: Reader, steps: list[Step], writer: Writer) -> list[str] | None:
    if reader.fields is None:
        return writer.fields
    present = dict.fromkeys(reader.fields)

    def require(field: str, user: str) -> None:
        if field not in present:
            raise ValueError(f"{user} needs the field {field!r}: add it to the reader's `fields`")

    for place in flattened(lay_out(steps)):
        require(place.step.field, place.name)
        present |= dict.fromkeys(place.outputs.values())
    for field in writer.fields or ():
        require(field, "the writer")
    return writer.fields or list(present)
