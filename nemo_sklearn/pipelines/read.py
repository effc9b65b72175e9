"""NeMo's pipeline files, read unchanged. A ``_target_`` is looked up by name, never imported."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Final
from urllib.parse import unquote

from nemo_sklearn.pipelines.actions import STAGES, Action, column_steps, named
from nemo_sklearn.pipelines.config import LITERAL, Config, at
from nemo_sklearn.pipelines.endpoints import READERS, WRITERS, Reader, Writer
from nemo_sklearn.pipelines.program import Program
from nemo_sklearn.plan.steps import CLASSES, Step

# Classes have moved between modules from release to release, but have kept their names.
_PACKAGES: Final = (
    "nemo_curator.stages.text.",
    "nemo_curator.filters.",
    "nemo_curator.modifiers.",
    "nemo_sklearn.",
)
_KINDS: Final[Mapping[str, Callable[..., Any]]] = {**READERS, **STAGES, **WRITERS}


@dataclass(frozen=True)
class PipelineFile:
    """A whole pipeline: where it reads, what it does, and where it writes."""

    reader: Reader
    actions: list[Action]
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
        config = Config(path, overrides)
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
                Program(named(stage))
        actions = named([action for stage in stages for action in stage])
        return PipelineFile(reader, actions, writer, _written_fields(reader, actions, writer))


def read_actions(path: str | os.PathLike[str], overrides: Iterable[str] = ()) -> list[Action]:
    """What a pipeline file does to records. Its reader and writer need be neither set nor there."""
    with at(os.fspath(path)):
        config = Config(path, overrides)
        positions = [position for position, kind in enumerate(_kinds(config)) if kind in STAGES]
        return named([action for position in positions for action in _stage(config, position)])


def read_steps(path: str | os.PathLike[str], overrides: Iterable[str] = ()) -> list[Step]:
    """The filters and modifiers of a pipeline file that works on one field of text."""
    actions = read_actions(path, overrides)
    with at(os.fspath(path)):
        return column_steps(actions)


def _kinds(config: Config) -> list[str]:
    kinds = []
    for position in range(len(config)):
        with at(f"stages.{position}"):
            kinds.append(kind := _look_up(config.target(position), _KINDS))
            if (kind in READERS and position > 0) or (
                kind in WRITERS and position < len(config) - 1
            ):
                raise ValueError(f"a {kind} cannot stand in the middle of a pipeline")
    return kinds


def _stage(config: Config, position: int) -> Any:
    with at(f"stages.{position}"):
        node = config.stage(position)
        name = node.pop("name", None)
        for option in ("resources", "verbose"):  # where Ray runs the stage, and what NeMo logs
            node.pop(option, None)
        stage = _instantiate(node, _KINDS)
        if name and isinstance(stage, list) and len(stage) == 1:
            return [replace(stage[0], step=replace(stage[0].step, name=str(name)))]
        return stage


def _instantiate(node: dict[str, Any], known: Mapping[str, Callable[..., Any]]) -> Any:
    name = _look_up(str(node.pop("_target_")), known)
    node.pop("_convert_", None)  # lists arrive as lists in any case
    args = [_argument(value) for value in node.pop("_args_", ())]
    signature = inspect.signature(known[name])
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    for parameter in node:
        if parameter not in signature.parameters and not takes_any:
            raise TypeError(
                f"{name} has no parameter {parameter!r}; "
                f"it has {', '.join(signature.parameters) or 'none'}."
            )
    kwargs = {parameter: _argument(value) for parameter, value in node.items()}
    with at(name):
        signature.bind(*args, **kwargs)  # its message, unlike the call's, names no function of ours
        return known[name](*args, **kwargs)


def _argument(value: Any) -> Any:
    if isinstance(value, list):
        return [_argument(item) for item in value]
    if isinstance(value, dict) and "_target_" in value:
        is_literal = value["_target_"] == LITERAL and value.keys() == {"_target_", "string"}
        return unquote(str(value["string"])) if is_literal else _operator(value)
    if isinstance(value, dict):
        return {key: _argument(item) for key, item in value.items()}
    return value


def _operator(node: dict[str, Any]) -> Any:
    if node["_target_"] == "nemo_sklearn.language.LanguageFilter":  # NeMo has no such class
        from nemo_sklearn.language import LanguageFilter

        return _instantiate(node, {"LanguageFilter": LanguageFilter})
    return _instantiate(node, CLASSES)


def _look_up(target: str, known: Mapping[str, Any]) -> str:
    name = target.rpartition(".")[2]
    if target.startswith(_PACKAGES) and name in known:
        return name
    close = get_close_matches(name, known, n=1, cutoff=0.85) if name not in known else []
    if close:
        raise ValueError(f"unknown _target_ {target}. Did you mean {close[0]}?")
    choices = "text filters and modifiers" if known is CLASSES else ", ".join(known)
    raise ValueError(
        f"unknown _target_ {target}. Nothing is imported, so it must be one of NeMo's {choices}. "
        "To run other code, use nemo_sklearn.nemo.accelerate inside NeMo."
    )


def _written_fields(reader: Reader, actions: list[Action], writer: Writer) -> list[str] | None:
    if reader.fields is None:
        return writer.fields
    present = dict.fromkeys(reader.fields)

    def require(field: str, user: str) -> None:
        if field not in present:
            raise ValueError(f"{user} needs the field {field!r}: add it to the reader's `fields`")

    for action in actions:
        require(action.source, action.step.name)
        present[action.target or action.source] = None
    for field in writer.fields or ():
        require(field, "the writer")
    return writer.fields or list(present)
