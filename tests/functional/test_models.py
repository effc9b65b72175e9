import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from nemo_sklearn import InputError
from nemo_sklearn.fasttext import Model
from nemo_sklearn.functional import fasttext_lang_id, fasttext_quality, lang_id_strings

TEXTS = ["This is a sentence.", "Das ist ein schöner Satz.", "这是一个中文句子。"]


@pytest.fixture(scope="module")
def model(lid_path):
    return Model(lid_path)


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, pl.Series, pa.array])
def test_a_batch_gives_what_its_documents_give(model, container):
    scores, langs = fasttext_lang_id(model, container(TEXTS))
    assert (scores.dtype, langs) == (np.float64, ["en", "de", "zh"])
    assert scores.tolist() == [fasttext_lang_id(model, text)[0] for text in TEXTS]
    quality = fasttext_quality(model, container(TEXTS), "__label__de")
    assert quality.tolist() == [1 - scores[0], scores[1], 1 - scores[2]]


def test_an_empty_batch_gives_empty_results(model):
    scores, langs = fasttext_lang_id(model, [])
    assert (scores.shape, langs, lang_id_strings(scores, langs)) == ((0,), [], [])


def test_a_label_that_the_model_lacks_inverts_the_scores_as_in_nemo(model):
    assert (fasttext_quality(model, TEXTS) == 1 - fasttext_lang_id(model, TEXTS)[0]).all()


@pytest.mark.parametrize("function", [fasttext_lang_id, fasttext_quality])
def test_what_is_not_valid_text_is_refused(model, function):
    for texts, error in [
        ("\ud800", UnicodeEncodeError),
        (["a", "\ud800"], UnicodeEncodeError),
        (["a", 1], InputError),
        (b"bytes", InputError),
        (pa.array(["a", None]), ValueError),
    ]:
        with pytest.raises(error):
            function(model, texts)
    for texts in ("a", ["a"]):
        with pytest.raises(ValueError, match="threads"):
            function(model, texts, threads=0)
    with pytest.raises(TypeError, match=r"Model\(path\)"):
        function("lid.176.ftz", "a")


def test_strings_show_plain_python_values():
    strings = lang_id_strings(np.float32([0.5, 1]), np.array(["en", "it's"]))
    assert strings == [str([0.5, "en"]), str([1.0, "it's"])]
    with pytest.raises(ValueError, match="2 scores for 1"):
        lang_id_strings([0.5, 1], ["en"])
    with pytest.raises(TypeError):
        lang_id_strings([0.5], [None])
