import json
import os
import random
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

from nemo_sklearn import QualityClassifier, QualityRegressor

SUBJECTS = ["The keeper", "A neighbour", "Our guide", "The old ferry", "Every visitor"]
VERBS = ["waits for", "passes", "remembers", "looks after", "comes back to"]
OBJECTS = ["the harbour", "the north field", "a stone bridge", "the morning market", "the orchard"]
JUNK = ["BUY", "cheap", "login", "|", "$9", "click", "harbour", "the", ">>", "2024", "market"]


@pytest.fixture(scope="session")
def pages():
    """The package's sample, of which the English cascade keeps some and rejects some."""
    lines = (files("nemo_sklearn") / "sample.jsonl").read_bytes().splitlines()
    return [json.loads(line)["text"] for line in lines]


@pytest.fixture(scope="session")
def make_corpus():
    """Prose labelled 1 and keyword soup labelled 0, in turns; `noise` flips labels."""

    def make(size, seed=0, noise=0.0):
        draw = random.Random(seed)

        def prose():
            parts = (SUBJECTS, VERBS, OBJECTS)
            sentences = (" ".join(map(draw.choice, parts)) for _ in range(draw.randint(2, 8)))
            return ". ".join(sentences) + "."

        def soup():
            return " ".join(draw.choices(JUNK, k=draw.randint(2, 30)))

        texts = [prose() if row % 2 else soup() for row in range(size)]
        return texts, np.array([row % 2 ^ (draw.random() < noise) for row in range(size)])

    return make


@pytest.fixture(scope="session")
def corpus(make_corpus):
    return make_corpus(40)


@pytest.fixture(scope="session")
def in_child():
    """Run Python code under a hash seed, and give the JSON that it prints."""

    def run(code, *arguments, hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        command = [sys.executable, "-c", code, *map(str, arguments)]
        return json.loads(subprocess.check_output(command, env=environment))

    return run


@pytest.fixture(scope="session")
def unseen(make_corpus):
    return make_corpus(60, seed=1)


@pytest.fixture(scope="session")
def classifier(corpus):
    return QualityClassifier().fit(*corpus)


@pytest.fixture(scope="session")
def make_three_classes(make_corpus):
    """Soup, prose and lists of numbers, in turns, with those names for labels."""

    def make(size, seed=0):
        draw, (others, _) = random.Random(seed), make_corpus(size, seed)
        numbers = (", ".join(map(str, draw.sample(range(999), 12))) for _ in range(size // 3))
        rows = zip(others[::2], others[1::2], numbers, strict=False)
        return [text for row in rows for text in row], ["soup", "prose", "numbers"] * (size // 3)

    return make


@pytest.fixture(scope="session")
def three_classes(make_three_classes):
    return QualityClassifier().fit(*make_three_classes(60))


@pytest.fixture(scope="session")
def make_grades(make_corpus):
    """Documents of five parts. The grade is how many of them are prose and not soup."""

    def make(size, seed=0):
        parts, grades = make_corpus(10 * size, seed)[0], np.arange(size) % 6
        return [
            " ".join(parts[10 * row + 2 * at + (at < grade)] for at in range(5))
            for row, grade in enumerate(grades)
        ], grades

    return make


@pytest.fixture(scope="session")
def regressor(make_grades):
    return QualityRegressor().fit(*make_grades(120))
