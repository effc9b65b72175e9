import runpy
from pathlib import Path

from parity.cases import CASES

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/parity_page.py"))
PAGE = SCRIPT["PAGE"].read_text(encoding="utf-8")


def test_the_page_has_the_present_divergences_and_workflow():
    assert SCRIPT["page"]() == PAGE, "run scripts/parity_page.py"


def test_the_table_of_releases_has_a_row_for_each_name():
    assert [case.name for case in CASES if f"\n| `{case.name}` |" not in PAGE] == []
