"""A pipeline file as Hydra reads it: YAML, overrides and interpolation. Nothing is imported."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any, Final

LITERAL: Final = "urllib.parse.unquote"
"""The ``_target_`` that gives a string which OmegaConf would not take as it stands."""

MAX_CHARS: Final = 10_000_000
MAX_VALUES: Final = 200_000


class PipelineError(ValueError):
    """A pipeline file, or an override of it, cannot be run."""


@contextmanager
def at(place: str) -> Iterator[None]:
    """Raise what goes wrong inside as a `PipelineError` that begins with `place`."""
    from omegaconf.errors import OmegaConfBaseException
    from yaml import YAMLError

    try:
        yield
    except OmegaConfBaseException as error:
        problem = str(error).splitlines()[0]
        if missing := re.search(r"Missing mandatory value: (\S+)", problem):
            key = missing[1]
            problem = f"{key} has no value. Set it in the file, or run it with {key}=VALUE."
        raise PipelineError(f"{place}: {problem}") from error
    except UnicodeDecodeError as error:
        raise PipelineError(f"{place}: is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, RecursionError, TypeError, ValueError, YAMLError, re.error) as error:
        raise PipelineError(f"{place}: {error}") from error


class Config:
    """The stages of a file. Each is resolved only when it is asked for."""

    def __init__(self, path: str | os.PathLike[str], overrides: Iterable[str]) -> None:
        from omegaconf import DictConfig, ListConfig, OmegaConf

        root = OmegaConf.load(StringIO(_read(Path(path))))
        if isinstance(root, DictConfig) and "workflow" in root:
            raise ValueError("a workflow, such as deduplication, needs NeMo itself")
        if not isinstance(root, DictConfig) or not isinstance(root.get("stages"), ListConfig):
            raise ValueError("expected a list under `stages`, as in NeMo 1.x's pipeline files")
        for override in overrides:
            with at(f"the override {override.partition('=')[0]}"):
                _apply(root, override)
        for default in root.get("defaults") or ():
            if default != "_self_" and "hydra/" not in str(default):
                raise ValueError(
                    f"`defaults` brings in {default}, but only one file is read. Join them with "
                    "Hydra's `--cfg job`."
                )
        self._stages = root.stages

    def __len__(self) -> int:
        return len(self._stages)

    def target(self, position: int) -> str:
        """The ``_target_`` of a stage."""
        stage = self._stages[position]
        if not hasattr(stage, "_target_"):
            raise ValueError("expected a mapping with a `_target_`")
        return str(stage._target_)

    def stage(self, position: int) -> Any:
        """A stage as plain data."""
        from omegaconf import OmegaConf

        resolved = partial(OmegaConf.to_container, resolve=True, throw_on_missing=True)
        stage: Any = resolved(self._stages[position])
        # NeMo resolves a stage once and Hydra twice more, each time undoing an escape.
        for _ in range(2 if "${" in str(stage) else 0):
            stage = resolved(OmegaConf.create(stage))
        return stage


def _read(path: Path) -> str:
    import yaml

    with path.open(encoding="utf-8") as file:
        text = file.read(MAX_CHARS + 1)
    if len(text) > MAX_CHARS:
        raise ValueError(f"has over {MAX_CHARS:,} characters. Is it a pipeline file?")
    # OmegaConf copies what an alias stands for, so a few lines can take any time and memory.
    nodes = [yaml.compose(text, yaml.SafeLoader)] if "*" in text else []
    for node in nodes:
        if isinstance(node, yaml.CollectionNode):
            nodes += (item[1] if isinstance(item, tuple) else item for item in node.value)
        if len(nodes) > MAX_VALUES:
            raise ValueError(f"has over {MAX_VALUES:,} values once its aliases are written out")
    return text


def _apply(root: Any, override: str) -> None:
    from omegaconf import OmegaConf

    match = re.fullmatch(r"(\+{0,2}|~)([^=+~][^=]*)(?:=(.*))?", override, re.DOTALL)
    if not match or (match[3] is None and match[1] != "~"):
        raise ValueError("expected KEY=VALUE")
    sign, key, text = match.groups()
    parent_key, _, leaf = key.rpartition(".")
    parent = OmegaConf.select(root, parent_key)
    children = range(len(parent)) if OmegaConf.is_list(parent) else ()
    children = parent.keys() if OmegaConf.is_dict(parent) else children
    child = next((child for child in children if str(child) == leaf), None)
    # A stage's parameters are checked by name later, so there a new key cannot be a silent typo.
    may_add = "+" in sign or (not sign and key.startswith("stages.") and OmegaConf.is_dict(parent))
    if key.startswith(("hydra.", "hydra/")):
        return
    if child is None and not may_add:
        known = f"; it has {', '.join(map(str, children))}" if children else ""
        raise ValueError(f"{parent_key or 'the file'} has no key {leaf!r}{known}")
    if sign == "~":
        del parent[child]
    else:
        value = _value(text)
        is_numbered_path = "path" in leaf and type(value) in (int, float)  # such as 2024_01
        OmegaConf.update(root, key, text if is_numbered_path else value)


def _value(text: str) -> Any:
    """An override's value by Hydra's rules, not YAML's, under which ``lang=no`` would be false."""
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    if "${" in text:  # to be resolved in the file, where YAML's quotes and lists do as well
        return OmegaConf.to_container(OmegaConf.from_dotlist([f"value={text}"]))["value"]  # type: ignore[call-overload,index]
    try:
        return OmegaConf.create({"text": text, "value": "${oc.decode:${text}}"}).value
    except OmegaConfBaseException:  # such as a path with brackets, which Hydra wants quoted
        return text
