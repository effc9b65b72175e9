"""`PythonCommentToCodeFilter` on files that it has not seen, starting with no shape remembered."""

import random
import sysconfig
from pathlib import Path

import pytest
from nemo_curator.stages.text.filters.heuristic import code as nemo

from nemo_sklearn import ScoreTransformer
from nemo_sklearn.filters import PythonCommentToCodeFilter

FOLDERS = {"standard library": "stdlib", "site-packages": "purelib"}


def sample(folder, megabytes):
    paths = sorted(folder.rglob("*.py"))
    random.Random(0).shuffle(paths)
    left = megabytes * 1e6
    for path in paths:
        if "site-packages" not in path.relative_to(folder).parts and (data := path.read_bytes()):
            yield data
            if (left := left - len(data)) < 0:
                return


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("contender", "megabytes"), [("NeMo", 5), ("ours", 5), ("ours", 25)])
@pytest.mark.parametrize("text", FOLDERS)
def test_python_comments(race, text, contender, megabytes):
    files = list(sample(Path(sysconfig.get_path(FOLDERS[text])), megabytes))

    def run(sources):
        if contender == "NeMo":
            return list(map(nemo.PythonCommentToCodeFilter().score_document, sources))
        return ScoreTransformer([PythonCommentToCodeFilter()], threads=1).fit().transform(sources)

    race(
        "python_comment_to_code",
        contender if contender == "NeMo" else f"ours, {megabytes} MB",
        run,
        lambda: [data.decode(errors="replace") for data in files],
        text=text,
        megabytes=sum(map(len, files)) / 1e6,
        rounds=1 if contender == "NeMo" else 2,
    )
