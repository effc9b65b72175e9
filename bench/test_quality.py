"""Prediction by a quality model, against fastText 0.9.3 with word bigrams, on one core."""

import fasttext
import pytest

from nemo_sklearn import QualityClassifier


def ours(texts, labels, _):
    return QualityClassifier(threads=1).fit(texts, labels).predict


def with_bigrams(texts, labels, folder):
    lines = (
        f"__label__{y} {' '.join(text.split())}\n" for text, y in zip(texts, labels, strict=True)
    )
    (folder / "train.txt").write_text("".join(lines), encoding="utf-8", errors="replace")
    model = fasttext.train_supervised(str(folder / "train.txt"), wordNgrams=2, thread=1, verbose=0)
    return lambda texts: model.predict([text.replace("\n", " ") for text in texts])


CONTENDERS = {"ours": ours, "fastText": with_bigrams}


@pytest.mark.parametrize("contender", CONTENDERS)
def test_predict(race, corpus, contender, tmp_path):
    sample = corpus.fresh()[:500]
    # What the labels are has no bearing on the time that a prediction takes.
    predict = CONTENDERS[contender](sample, [row % 2 for row in range(len(sample))], tmp_path)
    size = {"text": corpus.name, "megabytes": corpus.megabytes, "rounds": 5}
    race("quality classifier", contender, predict, corpus.fresh, **size)
