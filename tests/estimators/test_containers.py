"""Each behaviour, on every container."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from nemo_sklearn import FilterSelector, InputError, Modifier, ScoreTransformer
from nemo_sklearn.filters import WordCountFilter
from nemo_sklearn.modifiers import DocumentModifier, UrlRemover

TEXTS = ["one", "café au lait http://a.b/c", None, "", "茶 🍵 and more than twelve bytes", "one"]
COUNTS = [1, 4, np.nan, 0, 7, 1]
KEPT = [False, True, False, False, True, False]
SELECTOR = FilterSelector([WordCountFilter(min_words=2)])
SCORER = ScoreTransformer([WordCountFilter()])


class Doubler(DocumentModifier):
    def modify_document(self, text):
        return text * 2


def series(dtype):
    def make(texts):
        return pd.Series(texts, index=range(len(texts) * 2, 0, -2), name="body", dtype=dtype)

    return make


def arrow(kind):
    return lambda texts: pa.array(texts, kind)


COLUMNS = {
    "list": list,
    "tuple": tuple,
    "numpy object": lambda texts: np.array(texts, dtype=object),
    "numpy strided": lambda texts: np.array(texts, dtype=object).repeat(2)[::2],
    "pandas object": series(object),
    "pandas string": series("string[python]"),
    "pandas Arrow string": series("string[pyarrow]"),
    "pandas ArrowDtype": series(pd.ArrowDtype(pa.string())),
    "pandas categorical": series("category"),
    "pandas index": lambda texts: pd.Index(texts, name="body", dtype=object),
    "pandas array": lambda texts: pd.array(texts, dtype="string"),
    "polars": lambda texts: pl.Series("body", texts, pl.String),
    "polars categorical": lambda texts: pl.Series("body", texts, pl.Categorical),
    "arrow": arrow(pa.string()),
    "arrow large": arrow(pa.large_string()),
    "arrow view": arrow(pa.string_view()),
    "arrow sliced": lambda texts: pa.array(["before", None, *texts, "after"])[2:-1],
    "arrow dictionary": lambda texts: pa.array(texts, pa.string()).dictionary_encode(),
    "arrow chunked": lambda texts: pa.chunked_array([texts[:2], [], texts[2:]], pa.string()),
}
if pd.__version__ >= "3":
    COLUMNS["pandas str"] = series("str")
if np.__version__ >= "2":
    COLUMNS["numpy StringDType"] = lambda t: np.array(t, np.dtypes.StringDType(na_object=None))


def with_ids(texts):
    return {"id": pa.array(range(len(texts)), pa.int64()), "body": pa.array(texts, pa.string())}


TABLES = {
    "pandas frame": lambda t: series(object)(t).to_frame().assign(id=range(len(t)))[["id", "body"]],
    "pandas typed frame": lambda t: pa.table(with_ids(t)).to_pandas().astype({"body": "string"}),
    "polars frame": lambda texts: pl.from_arrow(pa.table(with_ids(texts))),
    "arrow table": lambda texts: pa.table(with_ids(texts)),
    "arrow batch": lambda texts: pa.record_batch(with_ids(texts)),
}
ALL = COLUMNS | TABLES | {"numpy 2-D": lambda texts: np.array(texts, dtype=object).reshape(-1, 1)}


@pytest.fixture(params=ALL)
def container(request):
    return ALL[request.param]


@pytest.fixture(params=TABLES)
def table(request):
    return TABLES[request.param](TEXTS)


def values(X, column="body"):
    """The texts, with `None` for any null."""
    if isinstance(X, pd.DataFrame | pl.DataFrame | pa.Table | pa.RecordBatch):
        X = X[column]
    items = X.to_pylist() if hasattr(X, "to_pylist") else X.ravel() if type(X) is np.ndarray else X
    return [None if pd.isna(item) else item for item in items]


def assert_alike(result, X):
    assert isinstance(result, pa.Array if isinstance(X, pa.DictionaryArray) else type(X))
    assert getattr(result, "name", None) == getattr(X, "name", None)
    assert getattr(result, "shape", ())[1:] == getattr(X, "shape", ())[1:]


def test_scores_mask_and_reasons_have_a_row_a_document(container):
    X = container(TEXTS)
    np.testing.assert_array_equal(SCORER.fit_transform(X), np.c_[COUNTS])
    assert SELECTOR.mask(X).tolist() == KEPT
    short = "word_count"
    assert SELECTOR.reasons(X).tolist() == [short, None, "missing_text", short, None, short]


def test_kept_rows_come_in_the_same_container_and_type(container):
    X = container(TEXTS)
    kept = SELECTOR.fit_transform(X)
    assert values(kept) == [TEXTS[1], TEXTS[4]]
    assert_alike(kept, X)
    for attribute in ("dtype", "type", "schema"):
        assert getattr(kept, attribute, None) == getattr(X, attribute, None)


@pytest.mark.parametrize("modifier", [Doubler(), UrlRemover()], ids=["Python", "native"])
def test_changed_text_comes_in_the_same_container_and_the_input_stays(container, modifier):
    X = container(TEXTS)
    changed = Modifier([modifier]).fit_transform(X)
    assert values(changed) == [text and modifier.modify_document(text) for text in TEXTS]
    assert_alike(changed, X)
    assert values(X) == TEXTS


def test_a_selector_gives_the_kept_text_as_its_modifiers_leave_it(container):
    selector = FilterSelector([Doubler(), WordCountFilter(min_words=2), UrlRemover()])
    expected = [UrlRemover().modify_document(TEXTS[row] * 2) for row in (1, 4)]
    assert values(selector.transform(container(TEXTS))) == expected


@pytest.mark.parametrize("texts", [[], [None, None]], ids=["empty", "all null"])
def test_a_batch_with_no_text_goes_through(container, texts):
    X = container(texts)
    assert SCORER.transform(X).shape == (len(texts), 1)
    assert values(SELECTOR.fit_transform(X)) == []
    assert values(Modifier([Doubler()]).fit_transform(X)) == texts


@pytest.mark.parametrize("name", [n for n in COLUMNS if not ("categ" in n or "dict" in n)])
def test_a_modifier_keeps_the_type_of_a_column_of_strings(name):
    X = COLUMNS[name](TEXTS)
    changed = Modifier([Doubler()]).transform(X)
    for attribute in ("dtype", "type"):
        assert getattr(changed, attribute, None) == getattr(X, attribute, None)


@pytest.mark.parametrize("name", ["pandas object", "pandas Arrow string", "pandas frame"])
def test_pandas_rows_keep_their_index(name):
    X = ALL[name](TEXTS)
    assert SELECTOR.transform(X).index.equals(X.index[KEPT])
    assert Modifier([Doubler()]).transform(X).index.equals(X.index)
    scores = ScoreTransformer().set_output(transform="pandas").fit_transform(X)
    assert scores.index.equals(X.index)


def test_a_tables_other_columns_go_along(table):
    assert values(SELECTOR.transform(table), "id") == [1, 4]
    assert values(Modifier([Doubler()]).transform(table), "id") == list(range(6))


@pytest.mark.parametrize("column", ["body", 1, np.int64(1)])
def test_text_column_is_a_name_or_a_position(table, column):
    assert FilterSelector(SELECTOR.filters, text_column=column).mask(table).tolist() == KEPT


def test_an_unknown_text_column_is_refused_with_the_columns(table):
    with pytest.raises(InputError, match=r"'text'.*\['id', 'body'\]"):
        ScoreTransformer(text_column="text").fit(table)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("text", ["a", None], ids=["text", "null"])
def test_two_columns_of_text_are_never_guessed_between(frame, text):
    columns = pa.table({"url": ["b"], "body": pa.array([text], pa.string())})
    X = columns.to_pandas() if frame is pd.DataFrame else frame(columns)
    with pytest.raises(InputError, match=r"2 of the columns.*text_column"):
        SCORER.transform(X)


def test_a_fixed_width_array_does_not_cut_longer_text():
    X = np.array(["ab", "c d"])
    assert Modifier([Doubler()]).transform(X).tolist() == ["abab", "c dc d"]
    assert Modifier([Doubler()]).transform(X[:, None]).tolist() == [["abab"], ["c dc d"]]
    assert SELECTOR.transform(X).dtype == X.dtype


def test_every_kind_of_null_passes_through_as_itself():
    nulls = [None, float("nan"), pd.NA]
    assert SELECTOR.reasons(nulls).tolist() == ["missing_text"] * 3
    assert all(a is b for a, b in zip(Modifier([Doubler()]).transform(nulls), nulls, strict=True))


def test_a_cut_emoji_survives_in_a_pandas_frame():
    X = pd.Series(["cut \ud83d"], dtype=object).to_frame("body")
    assert values(Modifier([Doubler()]).transform(X)) == ["cut \ud83dcut \ud83d"]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one document", "wrap it in a list"),
        (["text", 7], "row 1: expected a str, not int"),
        (("text", b"bytes"), "row 1: expected a str, not bytes"),
        ([["nested"]], "row 0: expected a str, not list"),
        (pd.Series([1, 2]), "row 0: expected a str, not int"),
        (pl.Series([1, 2]), "row 0: expected a str, not int"),
        (pa.array([b"a"]), "row 0: expected a str, not bytes"),
        ({"a set"}, "not in a set"),
        (iter(["a"]), "not in a list_iterator"),
        (pl.DataFrame({"a": ["b"]}).lazy(), "not in a LazyFrame"),
        (np.empty((1, 1, 1), object), "not in a 3-dimensional array"),
    ],
)
@pytest.mark.parametrize("method", ["fit", "transform"])
def test_what_is_not_documents_is_refused_with_its_cause(X, message, method):
    with pytest.raises(InputError, match=message):
        getattr(ScoreTransformer(), method)(X)


def test_the_column_that_fit_found_is_the_one_that_is_read_later():
    scorer = ScoreTransformer(WordCountFilter()).fit(pd.DataFrame({"text": ["a"], "tag": [np.nan]}))
    scores = scorer.transform(pd.DataFrame({"text": [np.nan], "tag": ["not the text"]}))
    assert np.isnan(scores).all()
    with pytest.raises(InputError, match="'text' must name one of the columns"):
        scorer.transform(pd.DataFrame({"id": [1], "tag": ["not the text"]}))
