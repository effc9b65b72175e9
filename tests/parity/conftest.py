import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import parity
from parity.cases import select
from parity.certify import certify
from parity.examination import Effort


class Copy:
    """A copy of the installed NeMo's text stages, to be changed."""

    def __init__(self, folder):
        self.folder = folder
        self.package = folder / "nemo_curator"
        installed = Path(find_spec("nemo_curator").origin).parent
        for part in ("filters", "modifiers", "utils"):
            shutil.copytree(installed / "stages/text" / part, self.package / "stages/text" / part)
        for file in ("__init__", "package_info", "stages/__init__", "stages/text/__init__"):
            shutil.copy(installed / f"{file}.py", self.package / f"{file}.py")

    def change(self, file, old, new):
        path = next(self.package.rglob(file))
        source = path.read_text(encoding="utf-8")
        assert old in source
        path.write_text(source.replace(old, new), encoding="utf-8")

    def certify(self, name, **effort):
        path = [str(self.folder), *sys.path]
        cases = select([name])[:1]
        return certify(cases, path, Effort(**{"hash_seeds": 1, **effort}), self.folder)


@pytest.fixture
def nemo(tmp_path):
    return Copy(tmp_path / "copy")


@pytest.fixture
def environment():
    """The variables under which a child finds this checkout, after the folders given."""

    def variables(*first, **more):
        path = [*first, Path(parity.__file__).parents[1]]
        return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path)), **more}

    return variables


@pytest.fixture
def command(tmp_path, environment):
    def run(*args, first=(), **variables):
        return subprocess.run(
            [sys.executable, "-m", "parity", "certify", "--hash-seeds", "1", *map(str, args)],
            env=environment(*first, TMPDIR=str(tmp_path), **variables),
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )

    return run
