import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/parity_page.py"))


@pytest.mark.parametrize("file", SCRIPT["PAGES"], ids=lambda file: file.name)
def test_the_generated_parts_of_a_page_are_current(file):
    assert SCRIPT["page"](file) == file.read_text(encoding="utf-8"), "run scripts/parity_page.py"


def test_the_page_of_releases_names_the_divergences_without_repeating_their_causes():
    report = "- Known divergence, a b: Why: this.\n- Known divergence, c: That.\n- seed 0\n"
    assert "\n- Known divergences: a b, c\n- seed 0\n" in SCRIPT["page"](SCRIPT["PAGES"][1], report)
