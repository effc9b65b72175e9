"""What the functions take, return and refuse. Their values are compared with NeMo's by `parity`."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from nemo_sklearn import InputError, functional

TEXTS = ["one", "deux thés", "三 个 词"]


@pytest.mark.parametrize(
    "container",
    [
        list,
        tuple,
        np.array,
        pd.Series,
        pl.Series,
        pa.array,
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
    ],
)
def test_a_batch_gives_an_array_of_nemos_type(container):
    counts, means = (
        functional.word_count(container(TEXTS)),
        functional.mean_word_length(container(TEXTS)),
    )
    assert (counts.dtype, counts.tolist()) == (np.int64, [1, 2, 3])
    assert (means.dtype, means.tolist()) == (np.float64, [3.0, 4.0, 1.0])


def test_a_string_gives_a_plain_number():
    assert type(functional.word_count("a b")) is int
    assert type(functional.numbers("a b")) is float


def test_an_empty_batch_gives_an_empty_array():
    assert functional.numbers([]).shape == (0,)


@pytest.mark.parametrize(
    ("function", "error"),
    [(functional.bullets, ZeroDivisionError), (functional.long_word, ValueError)],
)
def test_the_first_document_for_which_nemo_raises_is_named(function, error):
    texts = ["some words " * 100] * 500
    texts[321] = texts[499] = " "
    with pytest.raises(error) as raised:
        function(texts, threads=4)
    assert raised.value.__notes__ == ["in row 321"]


@pytest.mark.parametrize("item", [3, b"bytes", None, ["nested"]])
def test_an_item_that_is_not_text_is_named(item):
    with pytest.raises(InputError, match="row 1: expected a str"):
        functional.word_count(["fine", item])


@pytest.mark.parametrize(
    "texts", [3, None, b"bytes", {"a"}, iter(["a"]), pd.DataFrame({"text": ["a"]})]
)
def test_other_containers_are_refused(texts):
    with pytest.raises(InputError, match="expected"):
        functional.word_count(texts)


@pytest.mark.parametrize("texts", ["cut \ud83d", ["fine", "🍵 \ud83d"]])
def test_a_lone_surrogate_is_refused(texts):
    with pytest.raises(UnicodeEncodeError):
        functional.word_count(texts)


def test_an_arrow_null_is_a_value_error():
    with pytest.raises(ValueError, match="row 1"):
        functional.word_count(pa.array(["fine", None]))


def test_invalid_utf8_in_arrow_is_named():
    with pytest.raises(UnicodeDecodeError) as raised:
        functional.word_count(pa.array([b"fine", b"caf\xe9"]).view(pa.string()))
    assert raised.value.__notes__ == ["in row 1"]


@pytest.mark.parametrize("texts", ["one", ["many"], []])
@pytest.mark.parametrize("threads", [0, -1])
def test_threads_must_be_positive(texts, threads):
    with pytest.raises(ValueError, match="threads must be at least 1"):
        functional.word_count(texts, threads=threads)


def test_a_bad_position_is_refused_before_any_document_is_read():
    with pytest.raises(ValueError, match="Invalid position: middle"):
        functional.substring([3], "a", "middle")


def test_the_n_of_an_ngram_score_may_be_positional():
    text = "a b c a b c"
    for score in (functional.repeating_top_ngrams, functional.repeating_duplicate_ngrams):
        assert score(text, 3) == score(text, n=3) != score(text, 4)


def test_damaged_arrow_offsets_are_refused():
    offsets = np.array([0, 2, 3, 4], dtype=np.int32)
    array = pa.Array.from_buffers(
        pa.string(), 3, [None, pa.py_buffer(offsets), pa.py_buffer(b"abcd")]
    )
    offsets[1] = 2**30
    with pytest.raises(InputError, match=r"(?i)offset"):
        functional.word_count(array)
