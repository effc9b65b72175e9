"""Several configurations in a row, and a user's own classes in a file."""

import shutil
import sys

import pytest

from nemo_sklearn import FilterSelector, QualityClassifier
from nemo_sklearn.filters import NumbersFilter, WordCountFilter
from nemo_sklearn.pipelines import PipelineError, configured_steps, import_modules, steps_of

OWN = """
import os
from pathlib import Path

class QuestionFilter:
    def __init__(self, most=1):
        self._most = int(most)
    def score_document(self, text):
        return text.count("?")
    def keep_document(self, score):
        return score <= self._most

class Settings:
    def __init__(self):
        raise SystemExit("never made")
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_filters.py").write_text(OWN)
    yield tmp_path
    sys.modules.pop("my_filters", None)


def pipeline(folder, target, arguments=""):
    (path := folder / "own.yaml").write_text(
        "stages:\n- _target_: nemo_curator.stages.text.filters.ScoreFilter\n"
        f"  filter_obj: {{_target_: {target}, {arguments}}}"
    )
    return str(path)


@pytest.mark.parametrize("name", ["my_filters", "my_filters.py", "./my_filters.py"])
def test_a_file_may_name_the_classes_of_an_imported_module(name, folder):
    path = pipeline(folder, "my_filters.QuestionFilter", "most: 2")
    with pytest.raises(PipelineError, match="--import my_filters"):
        configured_steps([path])
    selector = FilterSelector(configured_steps([path], imports=[name, name]))
    assert selector.reasons(["??", "???"]).tolist() == [None, "question"]
    selector.to_yaml("again.yaml")
    assert FilterSelector("again.yaml").mask(["??", "???"]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("target", "arguments", "message"),
    [
        ("my_filters.Settings", "", "my_filters.Settings is not a filter or a modifier"),
        ("my_filters.Path", "", "not a filter or a modifier"),
        ("my_filters.os.system", "command: ls", "unknown _target_"),
        ("os.system", "command: ls", "not a filter or a modifier"),
        ("nemo_sklearn.filter_files", "", "no text filter or modifier"),
        ("my_filters.QuestionsFilter", "", "Did you mean QuestionFilter"),
        ("my_filters.QuestionFilter", "most: .inf", "QuestionFilter: OverflowError"),
    ],
)
def test_a_target_that_is_no_working_filter_is_named(target, arguments, message, folder):
    with pytest.raises(PipelineError, match=message):
        configured_steps([pipeline(folder, target, arguments)], imports=["my_filters.py"])


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("broken.py", "def (", "SyntaxError"),
        ("leaves.py", "raise SystemExit(0)", "SystemExit"),
        ("needs.py", "import absent_library", "absent_library"),
        ("json.py", "", "Rename the file"),
        ("colorsys.py", "", "Rename the file"),
        ("isal.py", "", "Rename the file"),
        ("absent.py", None, "FileNotFoundError"),
        ("absent", None, "No module named"),
    ],
)
def test_a_module_that_does_not_import_is_named(name, code, message, folder):
    if code is not None:
        (folder / name).write_text(code)
    with pytest.raises(ImportError, match=f"cannot import {name}: .*{message}"):
        import_modules([name])


def test_configurations_run_in_order_and_repeated_names_are_numbered(folder):
    FilterSelector([WordCountFilter(2), NumbersFilter()]).to_yaml("a.yaml")
    FilterSelector([WordCountFilter(3)]).to_yaml("b.yaml")
    steps = configured_steps(["a.yaml", "b.yaml", "code"], [("numbers", "drop")])
    assert [step.name for step in steps][:3] == [
        "word_count",
        "word_count_2",
        "python_comment_to_code",
    ]
    assert [step.operator.min_words for step in steps[:2]] == [2, 3]
    assert [step.name for step in steps_of(["english", "a.yaml"])][-1] == "numbers_2"


def test_a_copied_file_runs_the_model_that_was_copied_with_it(folder):
    texts = [f"{drink} number {number}" for number in range(6) for drink in ("tea", "coffee")]
    (folder / "work").mkdir()
    for copy, labels in [("teas", [1, 0] * 6), ("coffees", [0, 1] * 6)]:
        FilterSelector(QualityClassifier().fit(texts, labels)).to_yaml("work/keep.yaml")
        shutil.copytree("work", copy)
    shutil.copy("work/keep.yaml", "alone.yaml")
    assert FilterSelector("teas/keep.yaml").transform(texts[:2]) == texts[:1]
    assert FilterSelector("alone.yaml").transform(texts[:2]) == texts[1:2]
