import random

import numpy as np
import pytest

from nemo_sklearn._native import Texts
from nemo_sklearn.estimators.quality_documents import Documents


def random_words(count, draw):
    return ["".join(draw.choices("abcdefghijklmnop", k=draw.randint(2, 9))) for _ in range(count)]


def clusters_of(texts, groups=None):
    """Each text's cluster, all being of one class."""
    zeros = np.zeros(len(texts), dtype=np.intp)
    documents = Documents.of(Texts(texts), zeros * 1.0, zeros + 1.0, zeros, groups, None)
    found = dict(zip(documents.texts.to_list(), documents.clusters, strict=True))
    return np.array([found[text] for text in texts])


@pytest.mark.parametrize(
    "edit",
    [
        lambda words: " ".join(words) + " 7",
        lambda words: "\n".join(words).upper(),
        lambda words: " ".join(words[:75]),
        lambda words: " ".join(words[50:] + words[:50]),
        lambda words: " ".join(word for at, word in enumerate(words) if at % 10),
    ],
    ids=["suffix", "case and spacing", "cut short", "reordered", "words dropped"],
)
def test_near_copies_share_a_cluster_and_other_documents_do_not(edit):
    draw = random.Random(0)
    originals = [random_words(100, draw) for _ in range(50)]
    clusters = clusters_of([*map(" ".join, originals), *map(edit, originals)])
    assert clusters[:50].tolist() == clusters[50:].tolist()
    assert len(set(clusters)) == 50


def test_a_copy_joins_the_groups_that_it_is_in():
    draw = random.Random(0)
    texts = [" ".join(random_words(20, draw)) for _ in range(11)]
    clusters = clusters_of([*texts, texts[0]], np.arange(12) // 2)
    assert clusters[[0, 1, 10]].tolist() == [clusters[0]] * 3
    assert sorted(np.bincount(clusters)) == [2, 2, 2, 2, 4]


def test_a_class_made_from_one_template_is_still_split():
    texts = [f"The ferry leaves at {hour}, if the wind allows." for hour in range(8)]
    assert len(set(clusters_of(texts))) == 8
    assert len(set(clusters_of(texts, np.arange(8) // 4))) == 2


@pytest.mark.parametrize(("rare", "count"), [(2, 2), (5, 5), (30, 8)])
def test_every_fold_has_its_share_of_a_rare_class(rare, count):
    draw, labels = random.Random(0), np.array([1] * rare + [0] * 80)
    texts = Texts([" ".join(random_words(20, draw)) for _ in labels])
    documents = Documents.of(texts, labels * 1.0, np.ones(len(labels)), labels, None, None)
    folds = documents.folds(documents.labels, documents.labels, np.random.RandomState(0))
    shares = np.bincount(folds, documents.labels)
    assert (len(shares), np.ptp(shares) <= 1) == (count, True)
