import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

import parity
from parity import cli
from parity.cases import select
from parity.certify import certify
from parity.examination import Effort


class Copy:
    """A copy of the installed NeMo's text stages and what they import, to be changed."""

    def __init__(self, folder):
        self.folder = folder
        self.package = folder / "nemo_curator"
        installed = Path(find_spec("nemo_curator").origin).parent
        folders = [f"stages/text/{part}" for part in ("filters", "modifiers", "utils")]
        ignore = shutil.ignore_patterns("__pycache__")
        for part in (*folders, "backends", "config/text", "core", "tasks", "utils"):
            shutil.copytree(installed / part, self.package / part, ignore=ignore)
        for pattern in ("*.py", "stages/*.py", "stages/text/__init__.py"):
            for file in installed.glob(pattern):
                shutil.copy(file, self.package / file.relative_to(installed))

    def change(self, file, old, new):
        path = next(iter([*(self.package / "stages").rglob(file), *self.package.rglob(file)]))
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


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Either command in this process, in a folder of its own, with its JSON report."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("TRANSFORMERS_VERBOSITY", "error")
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    monkeypatch.setattr(cli, "set_hypothesis_home_dir", lambda _: None)
    monkeypatch.setattr(sys, "path", [str(Path(entry).absolute()) for entry in sys.path])

    def main(command, *args):
        quick = ["--hash-seeds", "1", "--examples", "1"] if command == "certify" else []
        status = cli.main(
            [command, *map(str, args), *quick, "--jobs", "1", "--json", "report.json"]
        )
        out, err = capsys.readouterr()
        report = tmp_path / "report.json"
        content = json.loads(report.read_text()) if report.exists() else None
        return SimpleNamespace(status=status, out=out, err=err, json=content)

    return main


@pytest.fixture
def corpus(tmp_path):
    """Writes records, given as texts by their ids or as whole records, and returns the file."""

    def write(*records, **texts):
        records = [*records, *({"id": id, "text": text} for id, text in texts.items())]
        (tmp_path / "corpus.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))
        return "corpus.jsonl"

    return write


@pytest.fixture
def pipeline(tmp_path):
    """Writes a pipeline file. A stage is (stage, class, parameters, options of the stage)."""
    parameter = {"Score": "score_fn", "Filter": "filter_fn", "Modify": "modifier_fn"}

    def node(stage, kind, params=None, options=None):
        target = kind if "." in kind else f"nemo_curator.stages.text.filters.{kind}"
        return {
            "_target_": f"nemo_curator.stages.text.filters.{stage}",
            parameter.get(stage, "filter_obj"): {"_target_": target, **(params or {})},
            **(options or {}),
        }

    def write(*stages):
        content = {"stages": [node(*stage) for stage in stages]}
        (tmp_path / "pipeline.yaml").write_text(yaml.safe_dump(content))
        return "pipeline.yaml"

    return write
