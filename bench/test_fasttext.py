"""fastText on one core. Models are trained on every other document, and timed on the rest."""

import fasttext
import fasttext_new
import numpy as np
import pytest

from nemo_sklearn import ScoreTransformer, functional
from nemo_sklearn.fasttext import Model
from nemo_sklearn.filters import FastTextLangId

TRAINED = {
    "dense, dim 100": {"dim": 100},
    "dense, dim 100, bigrams": {"dim": 100, "wordNgrams": 2},
    # The shape of lid.176.bin.
    "dense, dim 16, subwords": {"dim": 16, "minn": 2, "maxn": 4, "loss": "hs"},
}


def as_line(text):
    return text.strip().replace("\n", " ")


@pytest.fixture(scope="session", params=["lid.176.ftz", *TRAINED])
def model(request, corpus, lid_path, tmp_path_factory):
    if request.param not in TRAINED:
        yield request.param, str(lid_path)
        return
    folder = tmp_path_factory.mktemp("fasttext")
    lines, path = folder / "lines.txt", folder / "model.bin"
    texts = enumerate(corpus.fresh()[::2])
    lines.write_text("".join(f"__label__{n % 2} {as_line(t)}\n" for n, t in texts), "utf-8")
    # With under ten threads, fastText leaves part of its matrix uninitialized.
    settings = TRAINED[request.param] | {"epoch": 1, "thread": 11, "verbose": 0}
    fasttext.train_supervised(str(lines), **settings).save_model(str(path))
    yield request.param, str(path)
    path.unlink()


def ours(path):
    model = Model(path)
    return lambda texts: functional.fasttext_lang_id(model, texts, threads=1)[0]


def ours_singly(path):
    model = Model(path)
    return lambda texts: [functional.fasttext_lang_id(model, text)[0] for text in texts]


def estimator(path):
    transform = ScoreTransformer([FastTextLangId(path)], threads=1).fit().transform
    return lambda texts: transform(texts)[:, 0]


def reference(path):
    model = fasttext.load_model(path)
    return lambda lines: model.predict(lines)[1]


def new(path):
    model = fasttext_new.load_model(path)
    return lambda lines: model.predict_batch(lines, threads=1)[1]


CONTENDERS = {
    "ours": ours,
    "ours, a call a document": ours_singly,
    "ours, estimator": estimator,
    "fasttext 0.9.3": reference,
    "fasttext-new": new,
}


@pytest.mark.parametrize("contender", CONTENDERS)
def test_predict(race, corpus, model, contender):
    name, path = model

    def unseen():
        # The peers refuse a line feed, and are not charged for removing it.
        return [as_line(text) for text in corpus.fresh()[1::2]]

    loaded = CONTENDERS[contender](path)
    # Our cache of subwords must not have seen the text, so each round loads the model again.
    caches = contender.startswith("ours") and "dim 100" not in name

    scores = race(
        f"fastText, {name}",
        contender,
        lambda given: given[0](given[1]),
        lambda: (CONTENDERS[contender](path) if caches else loaded, unseen()),
        text=corpus.name,
        megabytes=sum(len(line.encode()) for line in unseen()) / 1e6,
    )
    assert np.array_equal(np.ravel(scores), ours(path)(unseen()))
