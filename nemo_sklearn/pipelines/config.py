"""A pipeline file as Hydra reads it: YAML, overrides and interpolation."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any, Final

from nemo_sklearn.pipelines.overrides import apply_override

LITERAL: Final = "urllib.parse.unquote"
"""The ``_target_`` that gives a string which OmegaConf would not take as it stands."""

THIS_FOLDER: Final = "this_folder"
"""The key in which `to_yaml` tells NeMo where the file and its models are."""

MAX_CHARS: Final = 10_000_000
MAX_VALUES: Final = 200_000


class PipelineError(ValueError):
    """A pipeline file, or an override of it, cannot be run."""


def is_pipeline_file(item: object) -> bool:
    """Whether `item` is the path of a YAML file."""
    return isinstance(item, str | os.PathLike) and os.fspath(item).lower().endswith(
        (".yaml", ".yml")
    )


@contextmanager
def at(place: str, *also: type[Exception]) -> Iterator[None]:
    """Raise what goes wrong inside as a `PipelineError` that begins with `place`."""
    from omegaconf.errors import OmegaConfBaseException
    from yaml import YAMLError

    try:
        yield
    except OmegaConfBaseException as error:
        raise PipelineError(f"{place}: {str(error).splitlines()[0]}") from error
    except UnicodeDecodeError as error:
        raise PipelineError(f"{place}: is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, RecursionError, TypeError, ValueError, YAMLError, re.error) as error:
        raise PipelineError(f"{place}: {error}") from error
    except also as error:
        raise PipelineError(f"{place}: {type(error).__name__}: {error}") from error


class Config:
    """The stages of a file. Each is resolved only when it is asked for.

    `how_to_set` tells the user how to fill a ``???`` value, with ``{}`` for its key.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        overrides: Iterable[str] = (),
        how_to_set: str | None = None,
    ) -> None:
        from omegaconf import DictConfig, ListConfig, OmegaConf

        self.folder = Path(path).absolute().parent
        self._how_to_set = how_to_set
        root = OmegaConf.load(StringIO(_with_hydras_resolvers(_read(Path(path)))))
        if isinstance(root, DictConfig) and "workflow" in root:
            raise ValueError("a workflow, such as deduplication, needs NeMo itself")
        if not isinstance(root, DictConfig) or not isinstance(root.get("stages"), ListConfig):
            raise ValueError("expected a list under `stages`, as in NeMo 1.x's pipeline files")
        for default in root.get("defaults") or ():
            if default != "_self_" and "hydra/" not in str(default):
                raise ValueError(
                    f"`defaults` brings in {default}, but only one file is read. Join them with "
                    "Hydra's `--cfg job`."
                )
        root.hydra = OmegaConf.merge(_hydra_settings(Path(path)), root.get("hydra") or {})
        # A file that was moved or copied with its models uses those beside it.
        if THIS_FOLDER in root and any(self.folder.glob("*.model")):
            root[THIS_FOLDER] = str(self.folder)
        self._root = root
        for override in overrides:
            self.override(override)

    def __len__(self) -> int:
        return len(self._root.stages)

    def takes(self, key: str) -> bool:
        """Whether the `key` of a ``--set`` is one of the file's own, rather than a step's."""
        from omegaconf import OmegaConf

        top, _, rest = key.lstrip("+").partition(".")
        if top not in list(self._root):
            return False
        # `lang` alone also reaches the filters that the file does not pass it to.
        if key == "lang" or rest:
            return OmegaConf.is_missing(self._root, top) or OmegaConf.is_config(self._root[top])
        return True

    def override(self, override: str) -> None:
        """Apply one of Hydra's overrides, such as ``stages.1.invert=true``."""
        with at(f"the override {override.partition('=')[0]}"):
            apply_override(self._root, _with_hydras_resolvers(override))

    def target(self, position: int) -> str:
        """The ``_target_`` of a stage."""
        with self._naming_missing_values():
            stage = self._root.stages[position]
            if not hasattr(stage, "_target_"):
                raise ValueError("expected a mapping with a `_target_`")
            return str(stage._target_)

    def stage(self, position: int) -> Any:
        """A stage as plain data."""
        from omegaconf import OmegaConf

        resolved = partial(OmegaConf.to_container, resolve=True, throw_on_missing=True)
        with self._naming_missing_values():
            stage: Any = resolved(self._root.stages[position])
        # NeMo resolves a stage once and Hydra twice more, each time undoing an escape.
        for _ in range(2 if "${" in str(stage) else 0):
            stage = resolved(OmegaConf.create(stage))
        return stage

    @contextmanager
    def _naming_missing_values(self) -> Iterator[None]:
        from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

        try:
            yield
        except OmegaConfBaseException as error:
            if not (missing := re.search(r"Missing mandatory value: (\S+)", str(error))):
                raise
            # An interpolation's error has the key that it points to in its message only.
            key = error.full_key if isinstance(error, MissingMandatoryValue) else missing[1]
            key = re.sub(r"\[(\d+)]", r".\1", str(key))
            otherwise = f", or {self._how_to_set.format(key)}" if self._how_to_set else ""
            raise ValueError(f"{key} has no value. Set it in the file{otherwise}.") from error


def _hydra_settings(path: Path) -> dict[str, Any]:
    """What ``${hydra:...}`` finds when NeMo runs the file from the working folder."""
    return {
        "job": {"name": "run", "config_name": path.stem},
        "run": {"dir": "outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}"},
        "runtime": {
            "cwd": str(Path.cwd()),
            "output_dir": "${nemo_sklearn.absolute:${hydra.run.dir}}",
        },
    }


def _with_hydras_resolvers(text: str) -> str:
    """`text`, with Hydra's resolvers ready for it."""
    if re.search(r"\$\{\s*(now|hydra|python_version)\s*:", text):
        from hydra.core.utils import setup_globals
        from omegaconf import OmegaConf

        setup_globals()
        OmegaConf.register_new_resolver("nemo_sklearn.absolute", os.path.abspath, replace=True)
    # Hydra's own resolver needs a running application, so the settings are read as plain keys.
    return re.sub(r"\$\{\s*hydra\s*:\s*", "${hydra.", text)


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
