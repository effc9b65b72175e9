"""The manual's examples run, and what is generated is current."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
import textwrap
from importlib.resources import files
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FENCE = re.compile(r"^( *)```(pycon|python|sh)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if FENCE.search(page.read_text("utf-8"))
]


@pytest.mark.needs_nemo
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, lid_path):
    shutil.copy(files("nemo_sklearn") / "sample.jsonl", tmp_path / "pages.jsonl")
    shutil.copy(lid_path, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text, names = page.read_text("utf-8"), {"__name__": "example"}
    for block in FENCE.finditer(text):
        line, source = text.count("\n", 0, block.start()) + 1, textwrap.dedent(block[3])
        if block[2] == "sh":
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", source], check=True)
        elif block[2] == "python":
            exec(compile("\n" * line + source, page, "exec"), names)
        else:
            example = doctest.DocTestParser().get_doctest(source, names, page.name, str(page), line)
            runner = doctest.DocTestRunner(
                optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            )
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs


@pytest.mark.needs_nemo  # the tables come from the libraries that are pinned with it
@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("alphabetic.py", "native/core/src/alphabetic.rs"),
        ("catalogue.py", "docs/filters.md"),
        ("script_table.py", "native/core/src/scripts/table.rs"),
        pytest.param(
            "token_characters.py",
            "native/core/src/tokens/characters.rs",
            marks=pytest.mark.skipif(
                sys.version_info >= (3, 12), reason="the script needs Python 3.11's Unicode 14"
            ),
        ),
    ],
)
def test_a_generated_file_is_current(script, output, capsys):
    runpy.run_path(str(ROOT / "scripts" / script), run_name="__main__")
    assert capsys.readouterr().out == (ROOT / output).read_text("utf-8")
