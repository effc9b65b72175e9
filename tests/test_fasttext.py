import hashlib
import json
import os
import pickle
import random
import shutil
import struct
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from itertools import product

import fasttext
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nemo_curator.stages.text.filters import fasttext as nemo

from nemo_sklearn import FilterSelector, ScoreTransformer, filters
from nemo_sklearn._native import Texts
from nemo_sklearn.fasttext import Model
from nemo_sklearn.functional import fasttext_lang_id, fasttext_quality, lang_id_strings
from nemo_sklearn.text.operators import Settings
from parity.reference import libraries

SAMPLE = (files("nemo_sklearn") / "sample.jsonl").read_bytes().splitlines()
TEXTS = [
    *(json.loads(line)["text"] for line in SAMPLE),
    *("", " \n", "\u00a0the\u00a0", "\x1cthe\x1c", "the\0and\vof\fto\rin", "a\x85b\u2028c"),
    *("</s>", "the </s> der die das", "x</s>", "<", ">", "<the>", "é", "😀", "茶" * 3000),
    *("__label__0", "__label__none the", "a__label__b", "__label____label__", "__la__label__bel__"),
    *("a" * length for length in (15, 16, 17, 63, 64, 65, 238, 239, 240, 272)),
]


def loaded(nemo_filter):
    nemo_filter.load_model()
    return nemo_filter


def assert_scores_as_nemo(path, texts=TEXTS):
    model = Model(path)
    language = loaded(nemo.FastTextLangId(str(path)))
    expected = [language.score_document(text) for text in texts]
    assert lang_id_strings(*fasttext_lang_id(model, texts)) == expected
    label = model.labels[0]
    quality = loaded(nemo.FastTextQualityFilter(str(path), label))
    assert fasttext_quality(model, texts, label).tolist() == list(
        map(quality.score_document, texts)
    )
    theirs = loaded(libraries.FastTextProbabilityFilter(str(path), label))
    for theirs.label in {label, model.labels[-1]}:
        ours = ScoreTransformer([filters.FastTextProbabilityFilter(path, theirs.label)])
        assert ours.fit_transform(texts)[:, 0].tolist() == list(map(theirs.score_document, texts))


def write_model(path, words, labels, inputs, outputs, *, loss=3, version=12, maxn=0):
    """A dense model with these very weights."""
    dim, buckets = len(outputs[0]), len(inputs) - len(words)
    settings = (dim, 5, 5, 1, 5, 1, loss, 3, buckets, 1, maxn, 100, 1e-4)
    sizes = (len(words) + len(labels), len(words), len(labels), 100, -1)
    data = struct.pack("<14id3i2q", 793712314, version, *settings, *sizes)
    for is_label, entries in enumerate((words, labels)):
        data += b"".join(entry + struct.pack("<xqb", 1, is_label) for entry in entries)
    for matrix in (inputs, outputs):
        data += struct.pack("<x2q", len(matrix), dim) + np.array(matrix, "<f4").tobytes()
    path.write_bytes(data)
    return path


def two_labels(path, weight=1.0, words=(b"</s>",), **settings):
    labels = [b"__label__hq", b"__label__lq"]
    return write_model(path, words, labels, [[weight]], [[1], [-1]], **settings)


@pytest.fixture(scope="module")
def training_file(tmp_path_factory):
    """Quantizing the output takes 256 labels."""
    rng = random.Random(0)
    words = " ".join(TEXTS[: len(SAMPLE)]).split()
    lines = (
        f"__label__{label} {' '.join(words[(at := rng.randrange(len(words))) : at + 12])}\n"
        for label in [*range(260), *(rng.randrange(4) for _ in range(400))]
    )
    path = tmp_path_factory.mktemp("training") / "lines.txt"
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


def train(training_file, **settings):
    # With under ten threads, fastText leaves part of its matrix uninitialised.
    return fasttext.train_supervised(training_file, thread=11, lr=0.5, verbose=0, **settings)


@pytest.mark.parametrize(
    ("settings", "quantisation"),
    [
        ({"loss": "softmax", "dim": 100}, None),
        ({"loss": "softmax", "dim": 7, "wordNgrams": 3}, {"dsub": 3, "qout": True}),
        ({"loss": "hs", "dim": 16, "minn": 2, "maxn": 4}, {"cutoff": 400, "qnorm": True}),
        ({"loss": "ns", "dim": 5, "wordNgrams": 2, "maxn": 3}, {"qout": True, "qnorm": True}),
        ({"loss": "ova", "dim": 4, "wordNgrams": 2}, {"dsub": 8, "cutoff": 300, "retrain": True}),
    ],
    ids=str,
)
def test_trained_models_score_as_in_nemo(training_file, tmp_path, settings, quantisation):
    trained = train(training_file, bucket=1009, **settings)
    trained.save_model(str(tmp_path / "model.bin"))
    assert_scores_as_nemo(tmp_path / "model.bin")
    if quantisation:
        trained.quantize(training_file, thread=1, verbose=0, **quantisation)
        trained.save_model(str(tmp_path / "model.ftz"))
        assert_scores_as_nemo(tmp_path / "model.ftz")


@pytest.mark.parametrize(("loss", "scale"), list(product([1, 3, 4], [0, 1e-4, 3, 300])))
def test_ties_and_saturated_outputs_go_as_in_nemo(tmp_path, loss, scale):
    rng = np.random.default_rng(0)
    labels = [b"__label__%d" % number for number in range(37)]
    weights = rng.normal(size=(50, 3)), scale * rng.normal(size=(37, 3))
    assert_scores_as_nemo(
        write_model(tmp_path / "m", [b"</s>"], labels, *weights, loss=loss, maxn=2)
    )


@pytest.mark.parametrize("loss", [1, 3, 4])
def test_a_model_may_have_one_label(tmp_path, loss):
    assert_scores_as_nemo(write_model(tmp_path / "m", [b"</s>"], [b"x"], [[1]], [[2]], loss=loss))


def test_cached_words_score_the_same_after_the_cache_starts_afresh(lid_path):
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinsré", k=rng.randint(1, 26))) for _ in range(90_000)]
    texts = [" ".join(rng.choices(words, k=3000)) for _ in range(50)]
    theirs = loaded(nemo.FastTextLangId(str(lid_path)))
    found = fasttext_lang_id(Model(lid_path), texts, threads=1)
    assert lang_id_strings(*found) == list(map(theirs.score_document, texts))


@pytest.mark.parametrize(("scale", "offset"), [(0, 0), (1, 0), (30, 0), (1, 1e4), (1, 1e7)])
def test_bounds_hold_the_score_and_the_mask_is_exact(tmp_path, scale, offset):
    """An offset cancels between two columns, so that it leaves only its rounding errors."""
    rng = np.random.default_rng(0)
    inputs, outputs = rng.normal(size=(200, 11)), scale * rng.normal(size=(2, 11))
    inputs[:, :2] += offset
    outputs[:, 1] = -outputs[:, 0]
    labels = ["__label__hq", "__label__lq"]
    path = write_model(
        tmp_path / "m", [b"</s>"], list(map(str.encode, labels)), inputs, outputs, maxn=3
    )
    texts = [*TEXTS, "cut \ud83d", None]
    for label in labels:
        kinds = {
            "quality": filters.FastTextQualityFilter,
            "probability": filters.FastTextProbabilityFilter,
        }
        for task, kind in kinds.items():
            step = kind(path, label)
            scores, keeps, _ = step.judge_batch(Texts(texts), Settings())
            low, high = step.model.bound_batch(Texts(TEXTS), task, label, Settings())
            assert ((low <= scores[:-2]) & (scores[:-2] <= high)).all()
            assert offset or np.median(high - low) < 0.01
            assert FilterSelector([step]).mask(texts).tolist() == keeps.tolist()
        for score in scores[:5]:
            for step.min_probability in (score, np.nextafter(score, 2)):
                kept = FilterSelector([step]).mask(texts)
                assert kept.tolist() == (scores >= step.min_probability).tolist()


def test_a_label_that_the_model_does_not_predict_has_probability_0(tmp_path):
    path = two_labels(tmp_path / "m", words=[b"known"])
    step = filters.FastTextProbabilityFilter(path, "__label__hq")
    assert FilterSelector([step]).mask(["known", "other", ""]).tolist() == [True, False, False]
    assert step.score_document("other") == 0


def test_a_label_without_its_prefix_is_refused_with_the_right_one(lid_path):
    with pytest.raises(ValueError, match="did you mean '__label__en'"):
        FilterSelector([filters.FastTextProbabilityFilter(lid_path, "en")]).fit()


def test_version_11_has_no_subwords(tmp_path):
    weights = [[1], [2], [3]], [[1], [-1]]
    assert_scores_as_nemo(
        write_model(tmp_path / "m", [b"</s>"], [b"x", b"y"], *weights, maxn=3, version=11)
    )


def test_the_language_model_scores_as_in_nemo(lid_path):
    assert_scores_as_nemo(lid_path)
    model, theirs = Model(lid_path), loaded(nemo.FastTextLangId(str(lid_path)))

    @given(st.lists(st.text() | st.sampled_from(TEXTS[len(SAMPLE) :])).map("".join))
    def agrees(text):
        assert str(list(fasttext_lang_id(model, text))) == theirs.score_document(text)

    agrees()


@pytest.mark.parametrize(
    ("write", "error"),
    [
        (lambda path: two_labels(path, words=[b"known"]), IndexError),
        (lambda path: two_labels(path, weight=np.nan), RuntimeError),
        (lambda path: write_model(path, [b"</s>"], [b"\xff"], [[1]], [[1]]), UnicodeDecodeError),
    ],
)
def test_a_prediction_fails_as_in_nemo(tmp_path, write, error):
    path = write(tmp_path / "m")
    with pytest.raises(error):
        loaded(nemo.FastTextLangId(str(path))).score_document("text")
    with pytest.raises(error) as raised:
        fasttext_lang_id(Model(path), ["text"])
    assert raised.value.row == 0


def test_a_blank_document_with_no_prediction_is_rejected(tmp_path):
    steps = [filters.FastTextLangId(two_labels(tmp_path / "m", words=[b"known"]))]
    assert FilterSelector(steps).mask(["known", " \n"]).tolist() == [True, False]
    with pytest.raises(IndexError):
        FilterSelector(steps, errors="raise").mask([" \n"])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a fastText model"),
        (lambda data: b"<html>Not found</html>", "not a fastText model"),
        (lambda data: data[:30], "truncated.*header"),
        (lambda data: data[:5000], "truncated.*dictionary"),
        (lambda data: data[:-1], "truncated.*output matrix"),
        (lambda data: data[:4] + struct.pack("<i", 13) + data[8:], "version 13"),
        (lambda data: data[:48] + struct.pack("<i", 10**9) + data[52:], "maxn=1000000000"),
        (lambda data: data[:84] + struct.pack("<q", 2**60) + data[92:], "damaged"),
        (lambda data: data[:64] + struct.pack("<3i", 2**30, 2**30 - 1, 1) + data[76:], "damaged"),
    ],
)
def test_a_bad_file_is_refused_by_name(lid_path, tmp_path, damage, message):
    path = tmp_path / "bad.ftz"
    path.write_bytes(damage(lid_path.read_bytes()))
    with pytest.raises(ValueError, match=f"bad.ftz .*{message}"):
        Model(path)


def test_word_vectors_are_refused(training_file, tmp_path):
    vectors = fasttext.train_unsupervised(
        training_file, dim=2, bucket=9, epoch=1, thread=11, verbose=0
    )
    vectors.save_model(str(tmp_path / "vectors.bin"))
    with pytest.raises(ValueError, match="not supervised"):
        Model(tmp_path / "vectors.bin")


def test_a_path_that_is_no_file_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Model(tmp_path / "absent")
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(ValueError, match="not a fastText model"):
            Model(path)


def test_a_pickle_is_a_reference_that_notices_another_model(tmp_path):
    path = two_labels(tmp_path / "m")
    saved, score = pickle.dumps(Model(path)), fasttext_quality(Model(path), "")
    assert hashlib.sha256(path.read_bytes()).hexdigest().encode() in saved
    assert fasttext_quality(pickle.loads(saved), "") == score
    two_labels(path, weight=2)
    with pytest.raises(ValueError, match="not the model that this object was saved with"):
        pickle.loads(saved)


def test_a_saved_estimator_notices_another_model_but_a_new_fit_takes_it(tmp_path):
    path = two_labels(tmp_path / "m")
    scorer = ScoreTransformer([filters.FastTextQualityFilter(path)]).fit()
    saved, before = pickle.dumps(scorer), scorer.transform(["a"])
    assert pickle.loads(saved).transform(["a"]) == before
    two_labels(tmp_path / "new", weight=2).replace(path)
    with pytest.raises(ValueError, match="not the model that this object was saved with"):
        pickle.loads(saved).transform(["a"])
    assert scorer.transform(["a"]) == before
    assert scorer.fit().transform(["a"]) > before


@pytest.mark.parametrize("rewrite", [lambda path: two_labels(path, 2), lambda p: p.write_text("")])
def test_dense_weights_that_are_written_over_give_an_error(tmp_path, rewrite):
    path = two_labels(tmp_path / "m")
    os.utime(path, (0, 0))  # the clock of a file system is coarse
    model = Model(path)
    rewrite(path)
    for texts in ("a", ["a"]):
        with pytest.raises(RuntimeError, match="load it again"):
            fasttext_quality(model, texts)
    with pytest.raises(RuntimeError, match="load it again"):
        pickle.dumps(model)


def test_a_quantised_model_outlives_its_file(lid_path, tmp_path):
    model = Model(shutil.copy(lid_path, tmp_path))
    model.path.write_text("")
    assert fasttext_lang_id(model, "Das ist ein Satz.")[1] == "de"


def test_threads_may_share_a_model(lid_path):
    model, texts = Model(lid_path), TEXTS * 10
    expected = [fasttext_lang_id(model, text)[0] for text in texts]
    with ThreadPoolExecutor(4) as pool:
        runs = pool.map(
            lambda threads: fasttext_lang_id(model, texts, threads=threads), range(1, 5)
        )
        assert all(scores.tolist() == expected for scores, _ in runs)
