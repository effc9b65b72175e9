"""The ways to name a NeMo: a release, a folder, a git URL, or the one that is installed."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from nemo_sklearn.corpus.failures import redact
from parity.outcomes import CannotCompare
from parity.reference import releases
from parity.reference.git import Revision
from parity.reference.loader import PACKAGE

INSTALLED = "installed"


@dataclass(frozen=True)
class Source:
    """Where a child process finds one NeMo."""

    path: Sequence[str]
    """The import path."""
    version: str | None = None
    """The release that was asked for, if one was."""
    origin: str | None = None
    """The folder, or the git URL and commit, if it is not a release."""

    def require(self, imported: str) -> None:
        """Refuse to report on one release under the name of another."""
        # 1.4 is 1.4.0, and a release may call itself a release candidate.
        if self.version and _numbers(self.version) != _numbers(imported):
            raise CannotCompare(f"NeMo {self.version} was asked for, but {imported} was imported")


def locate(name: str, scratch: Path, stages: bool = False) -> Source:
    """Install or fetch the NeMo called `name`. With `stages`, also what its stages import."""
    if name == INSTALLED:
        return Source(sys.path)
    if name == "latest":
        name = releases.latest()
    if re.fullmatch(releases.VERSION, name):
        return Source(releases.import_path(name, stages), version=name)
    if Path(name).is_dir():
        return Source([_linked(Path(name), scratch), *sys.path], origin=name)
    if revision := Revision.parse(name):
        checkout = Path(mkdtemp(prefix="git-", dir=scratch))
        commit = revision.check_out(checkout)
        path = [str(checkout), *sys.path, *releases.lacking_libraries(None, stages)]
        return Source(path, origin=f"{revision}, commit {commit}")
    raise CannotCompare(
        f"{redact(name)!r} is not a release of NeMo, a folder or a git URL. Name a "
        f"release such as 1.4.0, latest, {INSTALLED}, a folder that holds {PACKAGE}/, or URL@ref."
    )


def title(version: str, origin: str | None) -> str:
    """What to call a NeMo in a report. A branch has the version number of some release."""
    return f"{version} ({origin})" if origin else version


def _linked(folder: Path, scratch: Path) -> str:
    """An import path entry for just NeMo, so that nothing else in `folder` hides a library."""
    if not (folder / PACKAGE / "__init__.py").is_file():
        inside = folder.resolve().name == PACKAGE
        hint = "the folder above it" if inside else "a checkout of NeMo Curator"
        raise CannotCompare(f"the folder {folder} holds no package {PACKAGE}/. Name {hint}.")
    entry = Path(mkdtemp(prefix="folder-", dir=scratch))
    for part in (folder / PACKAGE, *folder.glob(f"{PACKAGE}-*.dist-info")):
        (entry / part.name).symlink_to(part.resolve())
    return str(entry)


def _numbers(version: str) -> list[str]:
    return [*re.findall(r"(?:^|\.)(\d+)", version), "0"][:3]
