"""Print requirements from pyproject.toml, for the test environments that have no NeMo.

python scripts/requirements.py declared    # what `pip install ".[all]"` asks for
python scripts/requirements.py minimum     # the same, each pinned to its declared minimum
python scripts/requirements.py tools       # what only the tests need
"""

import sys
import tomllib
from pathlib import Path


def requirements(which: str) -> list[str]:
    config = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    project = config["project"]
    extras = [each for extra in project["optional-dependencies"].values() for each in extra]
    listed = (
        config["dependency-groups"]["test"]
        if which == "tools"
        else project["dependencies"] + extras
    )
    others = [
        each for each in listed if isinstance(each, str) and not each.startswith(project["name"])
    ]
    if which != "minimum":
        return others
    versions = {each: each.partition(";")[0] for each in others}
    if unbounded := [
        each for each, part in versions.items() if ">=" not in part and "==" not in part
    ]:
        sys.exit(f"pyproject.toml declares no minimum version of {', '.join(unbounded)}")
    return [each.replace(part, part.replace(">=", "=="), 1) for each, part in versions.items()]


if __name__ == "__main__":
    if sys.argv[1:] not in (["declared"], ["minimum"], ["tools"]):
        sys.exit(__doc__)
    print(*requirements(sys.argv[1]), sep="\n")
