"""Install a release of NeMo into a small cache, to be imported beside the running environment.

The release, and the libraries that it pins, come before the running environment on the import
path. Libraries that it needs and that are not installed come after. Every other library that both
sides use is then the very same code.
"""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

import pooch

from parity.outcomes import CannotCompare

Release: TypeAlias = tuple[int, int]

OLDEST: Release = (0, 9)
MATCHED: Release = (1, 4)
"""The release whose classes and results ours match."""
VERSION = r"(\d+)\.(\d+)[\w.+]*"

# What the modules of filters and modifiers import, as module and requirement.
_IMPORTS = {
    "bs4": "beautifulsoup4",
    "comment_parser": "comment-parser",
    **{name: name for name in ("loguru", "platformdirs", "regex", "requests", "sentencepiece")},
}
_IMPORTS_UP_TO: dict[Release, dict[str, str]] = {
    (1, 1): {"transformers": "transformers"},
    (0, 9): {"dask": "dask[dataframe,distributed]", "psutil": "psutil"},
}
# What the stages import as well. Ray is imported by NeMo 1.3 and later, and is never started.
_STAGE_IMPORTS = {"attrs": "attrs", "pandas": "pandas", "pyarrow": "pyarrow"}
_FIRST_WITH_RAY: Release = (1, 3)
_PINS_UP_TO: dict[Release, list[str]] = {(1, 0): ["ftfy==6.1.1"]}


def release_of(version: str) -> Release:
    """The major and minor number of a version that can be certified."""
    if not (match := re.fullmatch(VERSION, version)):
        raise CannotCompare(f"{version!r} is not a release of NeMo; name one like 1.4.0, or latest")
    if (release := (int(match[1]), int(match[2]))) < OLDEST:
        raise CannotCompare(f"NeMo {version} is too old; releases from 0.9.0 on are supported")
    return release


def import_path(version: str, stages: bool = False) -> list[str]:
    """Install `version`, unless it is cached, and return the path from which to import it."""
    release = release_of(version)
    pins = [pin for last, pins in _PINS_UP_TO.items() if release <= last for pin in pins]
    before = _installed(["--no-deps", f"nemo-curator=={version}", *pins])
    return [before, *sys.path, *lacking_libraries(release, stages)]


def lacking_libraries(release: Release | None, stages: bool) -> list[str]:
    """Import path entries for the missing libraries of a release. `None` means the newest."""
    imports = dict(_IMPORTS)
    for last, more in _IMPORTS_UP_TO.items():
        imports |= more if release and release <= last else {}
    if stages:
        imports |= _STAGE_IMPORTS
        imports |= {"ray": "ray"} if not release or release >= _FIRST_WITH_RAY else {}
    lacking = sorted(wanted for module, wanted in imports.items() if not find_spec(module))
    return [_installed(lacking)] if lacking else []


def latest() -> str:
    """The number of the newest release."""
    listing = _uv(["compile", "--no-deps", "--no-header", "--no-annotate", "-"], "nemo-curator")
    return listing.strip().partition("==")[2]


def _installed(arguments: Sequence[str]) -> str:
    key = hashlib.sha256(repr((sys.version, arguments)).encode()).hexdigest()[:16]
    folder = Path(pooch.os_cache("nemo-sklearn")) / "parity" / key
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _uv(["install", "--target", f"{scratch}/new", *arguments])
            try:
                Path(scratch, "new").rename(folder)
            except OSError:
                if not folder.is_dir():  # else another run got there first
                    raise
    return str(folder)


def _uv(arguments: Sequence[str], stdin: str = "") -> str:
    if find_spec("uv"):
        program = [sys.executable, "-m", "uv"]
    elif shutil.which("uv"):
        program = ["uv"]
    else:
        raise CannotCompare("installing NeMo needs uv. Run: pip install 'nemo-sklearn[parity]'")
    # Outside the user's project, whose own settings for uv are not meant for this install.
    done = subprocess.run(
        [*program, "pip", *arguments, "--quiet", "--python", sys.executable],
        input=stdin,
        capture_output=True,
        text=True,
        cwd=tempfile.gettempdir(),
        check=False,
    )
    if done.returncode:
        raise CannotCompare(f"uv could not fetch this release of NeMo:\n{done.stderr.strip()}")
    return done.stdout
