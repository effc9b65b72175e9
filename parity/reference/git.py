"""Fetch NeMo's package from one commit of a git repository."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from nemo_sklearn.corpus.failures import redact
from parity.outcomes import CannotCompare
from parity.reference.loader import PACKAGE

# The ref follows the first `@` of the path. An `@` before the host belongs to the user name.
_URL = re.compile(
    r"(?:git\+)?(?P<url>(?:[a-z]+://[^/]*/|[\w.-]+@[\w.-]+:)[^@]+)(?:@(?P<ref>.+))?", re.IGNORECASE
)
# A git hook runs with these set, and they would point our commands at the user's repository.
_LOCAL_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


@dataclass(frozen=True)
class Revision:
    """A repository and a branch, tag or commit in it."""

    url: str
    ref: str | None

    @classmethod
    def parse(cls, name: str) -> Self | None:
        """The revision for ``URL``, ``URL@ref`` or ``FOLDER@ref``; `None` for any other name."""
        if match := _URL.fullmatch(name):
            return cls(match["url"], match["ref"])
        folder, _, ref = name.rpartition("@")
        if folder and ref and Path(folder).is_dir():
            return cls(str(Path(folder).resolve()), ref)
        return None

    def __str__(self) -> str:
        return redact(self.url + (f"@{self.ref}" if self.ref else ""))

    def check_out(self, folder: Path) -> str:
        """Write the package into the empty `folder`, and return the commit's short hash.

        Nothing is cached, because a branch moves.
        """
        if not shutil.which("git"):
            raise CannotCompare(f"{self} is a git URL, but git is not installed")
        self._git(folder, "init", "--quiet")
        commit = self._fetch(folder)
        if not self._git(folder, "ls-tree", commit, f"{PACKAGE}/__init__.py"):
            raise CannotCompare(f"{self} has no package {PACKAGE}/ at the top of the repository")
        self._git(folder, "checkout", "--quiet", commit, "--", PACKAGE)
        return commit[:10]

    def _fetch(self, folder: Path) -> str:
        ref = self.ref or "HEAD"
        try:
            self._git(folder, "fetch", "--quiet", "--depth=1", "--", self.url, ref)
            ref = "FETCH_HEAD"
        except CannotCompare:
            if not re.fullmatch("[0-9a-f]{4,64}", ref):
                raise
            # A server cannot be asked for an abbreviated hash, so look for it in the history.
            self._git(folder, "fetch", "--quiet", "--tags", "--", self.url, "refs/heads/*:refs/r/*")
        return self._git(folder, "rev-parse", "--verify", f"{ref}^{{commit}}")

    def _git(self, folder: Path, *arguments: str) -> str:
        variables = {k: v for k, v in os.environ.items() if k not in _LOCAL_VARIABLES}
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={**variables, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode:
            raise CannotCompare(
                f"git could not fetch {self}. Check the URL, and that the part after @ is a "
                f"branch, tag or commit there.\n{redact(done.stderr.strip())}"
            )
        return done.stdout.strip()
