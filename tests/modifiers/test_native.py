"""Each native modifier against live NeMo, in each form that a text can have."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nemo_curator.stages.text.modifiers import string as nemo
from nemo_curator.stages.text.modifiers.fasttext import FastTextLabelModifier as NemoLabel

from nemo_sklearn import InputError, Modifier, functional, modifiers
from nemo_sklearn._native import Texts
from nemo_sklearn.text.operators import Settings

# One character decides whether CPython stores a string in 1, 2 or 4 bytes per character.
WIDTHS = ["", "\xe9", "\u0a0a", "\U0001f60a", "\ud83d"]
PADDING = "x" * 29

PIECES = {
    "BoilerPlateStringModifier": ["\n\n", "\n\n", "\n", " ", "Terms of USE", "use coo\u212aies"],
    "FastTextLabelModifier": ["\n", "_", "__label__", "label__", "__l"],
    "LineRemover": ["\n", "\n", "\n", "a", "b", "\r"],
    "MarkdownRemover": ["*", "**", "_", "[", "]", "(", "](", ")", "\n", "\r"],
    "NewlineNormalizer": ["\n", "\n\n", "\r", "\r\n", "\r\n\r\n"],
    "QuotationRemover": ['"', '"', '"', "\n", " "],
    "Slicer": ["a", "b", " ", "\x1c", "\x85", "\u3000", "\x00"],
    "UrlRemover": ["hTtp", "http://", "S", "ſ", "://", "w", "wWw.", "W.", " ", "\x1f", "\xa0"],
}
short = st.text(["a", "b", " ", "\x00", *filter(None, WIDTHS)], max_size=2)
bounds = st.none() | st.booleans() | st.integers(-200, 200) | st.integers() | short
PARAMS = {
    "BoilerPlateStringModifier": [st.booleans()],
    "FastTextLabelModifier": [short | st.sampled_from(["__label__a\n", 1.0, None])],
    "LineRemover": [st.lists(short | st.none(), max_size=4) | st.sets(short, max_size=2) | short],
    "Slicer": [bounds, bounds, st.booleans(), st.booleans(), st.booleans()],
}


def nemo_class(kind):
    return NemoLabel if kind == "FastTextLabelModifier" else getattr(nemo, kind)


def documents(random, kind):
    for width in WIDTHS:
        pieces = [*PIECES[kind], PADDING, width]
        for size in (1, 2, 3, 5, 8, 13, 40):
            yield "".join(random.choices(pieces, k=random.randint(size // 2, size)))


@pytest.mark.parametrize("kind", PIECES)
@settings(max_examples=100)
@given(random=st.randoms(use_true_random=True), data=st.data())
def test_every_way_in_gives_nemos_text(kind, random, data):
    params = data.draw(st.tuples(*PARAMS.get(kind, [])))
    theirs = nemo_class(kind)(*params)
    ours = pickle.loads(pickle.dumps(getattr(modifiers, kind).from_nemo(theirs)))
    texts = list(documents(random, kind))
    expected = [theirs.modify_document(text) for text in texts]
    assert [ours.modify_document(text) for text in texts] == expected
    assert ours.modify_batch(Texts([*texts, None]), Settings()).to_list() == [*expected, None]
    if not isinstance(getattr(ours, "patterns", None), str):  # which an estimator refuses
        assert Modifier([ours]).transform(texts) == expected

    valid = [text for text in texts if "\ud83d" not in text]
    expected = [theirs.modify_document(text) for text in valid]
    function = getattr(functional, ours.name)
    assert function(valid, **ours.get_params()) == expected
    assert [function(text, **ours.get_params()) for text in valid] == expected
    utf8 = Texts.from_arrow(pa.table({"text": valid}))
    assert ours.modify_batch(utf8, Settings()).to_list() == expected


@pytest.mark.parametrize("text", ["News.\n\nLOREM ipsum", "terms of use\n\nLorem Ipsum\n\né"])
def test_lorem_ipsum_empties_a_document(text):
    assert nemo.BoilerPlateStringModifier().modify_document(text) == ""
    assert modifiers.BoilerPlateStringModifier().modify_document(text) == ""


@pytest.mark.parametrize("piece", ["[](", "[", "[]", "*\n"])
def test_a_million_unclosed_marks_are_left_alone_in_linear_time(piece):
    text = piece * 1_000_000
    assert functional.remove_markdown(text) is text


def test_a_subclass_runs_its_own_python_on_a_list():
    class Shouter(modifiers.Slicer):
        def modify_document(self, text):
            return super().modify_document(text).upper()

    assert Modifier([Shouter(1)]).transform(["abc", "de"]) == ["BC", "E"]


@pytest.mark.parametrize("text", ["é" * 200, "a好😀" * 70], ids=["even", "mixed"])
def test_an_index_counts_characters_in_utf8(text):
    for index in range(-220, 220):
        sliced = functional.slice_text(pa.array([text]), index)
        assert sliced.to_pylist() == [text[index:]]


def test_a_changed_parameter_takes_effect():
    slicer = modifiers.Slicer(1)
    assert slicer.modify_document("abc") == "bc"
    assert slicer.set_params(left=2).modify_document("abc") == "c"


def test_a_bound_that_nemo_ignores_is_ignored_but_fails_the_check():
    slicer = modifiers.Slicer(np.int64(1))
    assert slicer.modify_document("abc") == nemo.Slicer(np.int64(1)).modify_document("abc")
    with pytest.raises(ValueError, match="give an int, a str or None"):
        slicer.check()


@pytest.mark.parametrize("patterns", [None, 3, b"a"])
def test_patterns_that_are_no_lines_raise_as_in_nemo(patterns):
    for remover in (nemo.LineRemover(patterns), modifiers.LineRemover(patterns)):
        with pytest.raises(TypeError):
            remover.modify_document("a")


def test_a_label_leaves_the_strings_that_it_is_made_from_alone():
    texts = ["", "\n", "a\nb"]
    assert functional.fasttext_label(texts, "\n") == ["\n ", "\n  ", "\n a b"]
    assert [ord(c) for c in "".join(texts)] == [10, 97, 10, 98]


@pytest.mark.parametrize("function", [functional.remove_quotation, functional.remove_urls])
class TestFunctions:
    @pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, pl.Series, pa.array])
    def test_a_batch_comes_back_in_its_kind_of_container(self, function, container):
        texts = ['"é www.a.b "', "plain"]
        batch = container(texts)
        changed = function(batch)
        assert type(changed) is type(batch)
        assert [str(text) for text in changed] == [function(texts[0]), "plain"]
        assert [str(text) for text in batch] == texts

    @pytest.mark.parametrize(
        ("item", "error"), [(None, InputError), (b"a", InputError), ("\ud83d", UnicodeEncodeError)]
    )
    def test_what_is_not_valid_text_is_refused_with_its_row(self, function, item, error):
        with pytest.raises(error):
            function(item)
        with pytest.raises(error) as raised:
            function(["a", item])
        assert raised.value.row == 1

    @pytest.mark.parametrize("x", ["a", ["a"], ("a",)])
    def test_no_threads_is_an_error(self, function, x):
        with pytest.raises(ValueError, match="threads"):
            function(x, threads=0)


def test_an_estimator_refuses_a_bare_string_of_patterns():
    with pytest.raises(ValueError, match=r"write \['Share'\]"):
        Modifier(modifiers.LineRemover("Share")).fit()
