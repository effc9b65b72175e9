"""A small, cached environment for a release of NeMo, laid around the running one.

The release, and the libraries that it pins, come before the running environment on the import
path; libraries that it needs and that are not installed come after. Whatever else both sides
lean on is then the very same code.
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

# What the leaf modules import, as module and requirement.
_IMPORTS = {
    "bs4": "beautifulsoup4",
    "comment_parser": "comment-parser",
    **{name: name for name in ("loguru", "platformdirs", "regex", "requests", "sentencepiece")},
}
_IMPORTS_UP_TO: dict[Release, dict[str, str]] = {
    (1, 1): {"transformers": "transformers"},
    (0, 9): {"dask": "dask[dataframe,distributed]", "psutil": "psutil"},
}
_PINS_UP_TO: dict[Release, list[str]] = {(1, 0): ["ftfy==6.1.1"]}


def release_of(version: str) -> Release:
    """The major and minor number of a version that can be certified."""
    if not (match := re.fullmatch(r"(\d+)\.(\d+)[\w.+]*", version)):
        raise CannotCompare(f"{version!r} is not a release of NeMo; name one like 1.4.0, or latest")
    if (release := (int(match[1]), int(match[2]))) < OLDEST:
        raise CannotCompare(f"NeMo {version} is too old; releases from 0.9.0 on are supported")
    return release


def require_release(asked: str, imported: str) -> None:
    """Refuse to certify one release under the name of another."""
    # 1.4 is 1.4.0, and a release may call itself a candidate.
    one, other = ([*re.findall(r"(?:^|\.)(\d+)", v), "0"][:3] for v in (asked, imported))
    if one != other:
        raise CannotCompare(f"NeMo {asked} was asked for, but {imported} was imported")


def import_path(version: str) -> list[str]:
    """Install `version`, unless it is cached, and give the path from which to import it."""
    release = release_of(version)
    pins = [pin for last, pins in _PINS_UP_TO.items() if release <= last for pin in pins]
    imports = dict(_IMPORTS)
    for last, more in _IMPORTS_UP_TO.items():
        imports |= more if release <= last else {}
    before = _installed(["--no-deps", f"nemo-curator=={version}", *pins])
    lacking = sorted(wanted for module, wanted in imports.items() if not find_spec(module))
    return [before, *sys.path, *([_installed(lacking)] if lacking else [])]


def resolved(version: str) -> str:
    """`version`, or the number of the newest release for ``latest``."""
    if version != "latest":
        return version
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
        raise CannotCompare("--nemo needs uv. It comes with the extra nemo-sklearn[parity].")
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
