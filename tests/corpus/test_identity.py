"""Which changes to a user's own steps make a different job."""

import os
import subprocess
import sys

import pytest

from nemo_sklearn import UsageError, filter_files
from nemo_sklearn.corpus.identity import step_digest
from nemo_sklearn.plan.steps import Step
from tests.corpus.files import SAMPLE, put

CELL = """
import functools, re
from dataclasses import dataclass

STOP = {"the", "and", "tea", "of"}
PATTERN = re.compile("[a-z]+")
SEEN = []

@functools.cache
def words(text):
    return [word for word in PATTERN.findall(text) if word not in STOP]

class Base:
    LIMIT = 1000
    @property
    def limit(self):
        return self.LIMIT

@dataclass
class Wordy(Base):
    least: int = 3

    def load_model(self):
        self.model = open("model.txt")

    def score_document(self, text):
        SEEN.append(text)
        return min(self.count(text), self.limit)

    @staticmethod
    def count(text, times=1):
        return times * sum(word not in {"a", "an", "in"} for word in words(text))

    def keep_document(self, score):
        return score >= self.least

step = Wordy()
step.path = "model.txt"
"""
MODELS = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from nemo_sklearn import QualityClassifier, filter_files
import sys
texts = [f"good tea number {n}." for n in range(9)] + [f"buy spam now {n}" for n in range(9)]
labels = [1] * 9 + [0] * 9
trees = RandomForestClassifier(3, random_state=0)
forest = make_pipeline(TfidfVectorizer(stop_words=["now"]), trees)
steps = [step, forest.fit(texts, labels), QualityClassifier(hash_seed=0).fit(texts, labels)]
filter_files(steps, "in", "out", hash_seed=0, threads=1)
"""


def cell(source=CELL):
    """The step that a notebook's cell defines. Its source is in no file."""
    names = {"__name__": "__main__"}
    exec(source, names)
    return names["step"]


@pytest.fixture(autouse=True)
def pages(command):
    put("in/pages.jsonl", SAMPLE)
    put("model.txt", b"one")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (">= self.least", "> self.least"),
        ("Wordy()", "Wordy(4)"),
        ('"tea"', '"coffee"'),
        ('"an"', '"on"'),
        ("[a-z]", "[a-y]"),
        ("word not in STOP", "word in STOP"),
        ("1000", "999"),
        ("return self.LIMIT", "return -self.LIMIT"),
        ("times=1", "times=2"),
    ],
)
def test_a_change_to_the_class_or_to_what_it_uses_changes_the_digest(old, new):
    assert step_digest(Step(cell())) != step_digest(Step(cell(CELL.replace(old, new))))


def test_comments_and_line_numbers_do_not_count():
    moved = CELL.replace("class Base:", "\n\nclass Base:  # a comment")
    assert step_digest(Step(cell())) == step_digest(Step(cell(moved)))


def test_running_a_step_does_not_change_it_but_a_new_model_file_does(capsys):
    step = cell()
    assert filter_files([step], "in", "out") == filter_files([step], "in", "out")
    assert "1 of 1 files are done already" in capsys.readouterr().err
    put("model.txt", b"two")
    with pytest.raises(UsageError, match="differs in: step wordy"):
        filter_files([step], "in", "out")


def test_a_script_is_the_same_job_in_another_process_until_a_model_is_refitted(capsys):
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    subprocess.run([sys.executable, "-c", CELL + MODELS], env=environment, check=True)
    exec(CELL + MODELS, {"__name__": "__main__"})
    assert "1 of 1 files are done already" in capsys.readouterr().err
    with pytest.raises(UsageError, match=r"differs in: step pipeline, step quality_classifier\)"):
        exec(
            CELL + MODELS.replace("[1] * 9 + [0] * 9", "[1] * 8 + [0] * 10"),
            {"__name__": "__main__"},
        )
