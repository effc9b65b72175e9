"""Hydra's overrides, read by Hydra's own parser and applied by its rules."""

import re
from typing import Any, Final, Literal, NamedTuple

_ABSENT = object()
_BARE_PATH: Final = re.compile(
    r"""(?!(null|true|false|(bool|int|float|str)\(.*\))$)[^\[{'"$,\\][^'$,\\]*""", re.IGNORECASE
)
_NUMBER: Final = re.compile(r"[-+]?([\d._]+(e[-+]?\d+)?|inf|nan)", re.IGNORECASE)
_PATH_KEY: Final = re.compile(r"(?!m(in|ax)_)(\w+_)?path|file_paths|path_to_\w+")
"""A key whose value is a path even if it looks like a number, unlike ``max_path_depth``."""


class _Override(NamedTuple):
    action: Literal["CHANGE", "ADD", "FORCE_ADD", "DEL"]
    """The name of Hydra's `OverrideType`."""
    key: str
    value: Any


def apply_override(root: Any, override: str) -> None:
    """Apply ``key=value``, ``+key=value``, ``++key=value``, ``~key`` or ``~key=value``."""
    from omegaconf import OmegaConf, flag_override

    action, key, value = _parse(override)
    if key.startswith(("hydra.", "hydra/")):
        if "/" not in key and action != "DEL":  # the others choose Hydra's logging
            OmegaConf.update(root, key, value)
        return
    parent_key, _, leaf = key.rpartition(".")
    parent = OmegaConf.select(root, parent_key)
    children = range(len(parent)) if OmegaConf.is_list(parent) else ()
    children = parent.keys() if OmegaConf.is_dict(parent) else children
    child = next((child for child in children if str(child) == leaf), _ABSENT)
    # To Hydra, a null and a `???` are no value.
    old = OmegaConf.select(root, key)
    may_add = action in ("ADD", "FORCE_ADD")
    if child is _ABSENT and not may_add:
        known = [str(child) for child in children if child != "hydra"]
        raise ValueError(
            f"{parent_key or 'the file'} has no key {leaf!r}"
            + (f"; it has {', '.join(known)}" if known else "")
            + ("" if action == "DEL" else f". To add it, write +{key}=VALUE.")
        )
    if action == "DEL":
        if old is None:
            raise ValueError(f"{key} has no value to delete")
        if value is not None and value != old:
            raise ValueError(f"{key} has another value. To delete it whatever it is, write ~{key}.")
        del parent[child]
    elif action == "ADD" and old is not None and not isinstance(value, dict | list):
        raise ValueError(f"{key} has a value already. To change it, leave out the +.")
    else:
        with flag_override(root, "struct", not may_add):  # a struct refuses a new key at any depth
            OmegaConf.update(root, key, value, merge=True)


def _is_bare_path(key: str, text: str) -> bool:
    """Whether `text` is a path with no quotes, such as ``lang=en/[0-3].jsonl`` or ``2024_01``."""
    name = key.lstrip("+~").rpartition(".")[2]
    if "path" not in name or not _BARE_PATH.fullmatch(text):
        return False
    return bool(_PATH_KEY.fullmatch(name) or not _NUMBER.fullmatch(text))


def _parse(override: str) -> _Override:
    key, _, text = override.partition("=")
    if _is_bare_path(key, text := text.strip()):
        # Most commands set only paths, and importing Hydra would be a fifth of their start.
        if key.isascii() and key.isidentifier():
            return _Override("CHANGE", key, text)
        override = f"{key}='{text}'"

    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.errors import HydraException

    try:
        parsed = OverridesParser.create().parse_overrides([override])[0]
    except HydraException as error:
        raise ValueError(
            "expected KEY=VALUE in Hydra's syntax, with quotes around a value that has special "
            f"characters: \"{key}='...'\""
        ) from error
    if parsed.is_sweep_override() or parsed.package is not None:
        raise ValueError(
            "a sweep or a config group cannot be run. For a list write [a,b], and put a string "
            "that has a comma in quotes."
        )
    action: Any = parsed.type.name
    return _Override(action, parsed.key_or_group, parsed.value())
