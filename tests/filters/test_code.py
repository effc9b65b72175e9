"""The code filters against live NeMo."""

import argparse
import inspect
import pickle
import runpy
import sys
import textwrap
import warnings
from pathlib import Path

import nemo_curator
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nemo_curator.stages.text.filters.heuristic import code as nemo

from nemo_sklearn import FilterSelector, filters
from nemo_sklearn._native import Texts
from nemo_sklearn.filters.library import LibraryFilter
from nemo_sklearn.plan.steps import adopt
from nemo_sklearn.text import html_text, python_comments
from nemo_sklearn.text.operators import Settings

pytestmark = pytest.mark.filterwarnings("ignore")

STOCK_TABLE = str(Path(nemo_curator.__file__).parent / "utils" / "code_meta.csv")
HEADER = "language,extension,Include,Long_line_threshold,Alphanum_threshold,Alpha filter\n"
NESTED = '''
"""Module.

    Indented\tline."""
async def skipped():
    "not counted"
    def inner(): "counted"
try:
    class A: "a"
except* OSError:
    class B: ""
else:
    def c(): "c"  # é
finally:
    match lambda: 1 if 2 else 3:
        case 1:
            with x:
                def d(): f"no {x}"
                def e(): "e" "e"
'''
DOCUMENTS = [
    *["", " ", "\n\n", "#", "x = (", "x = 1\r# old Mac\r", "\ufeff# é\nx = 1\n", "a\0b # c"],
    *["# cut \ud83d\n", "\ud83d", "/* open", "int n; // é\n/* a\n b */", "'\\d' # escape"],
    *["-" * 86 + '<?xml version="1.0"?>', "é" * 87 + "<?xml version=", "<![bad", "ǅ²Ⅷ\u0345 "],
    "<html><style>p{}</style><script>a<b</script><p>" + "Text &amp; more. " * 9 + "<!-- c -->",
    *["x" * 1000, "x" * 1001 + "\n" * 20, "x" * 100, "x" * 101, "1, " * 9, ";;;a", ";;;;a"],
    NESTED,
    inspect.getsource(textwrap),
    inspect.getsource(argparse.FileType),
]
CASES = [
    ("AlphaFilter", ()),
    ("AlphaFilter", (0.6,)),
    ("NumberOfLinesOfCodeFilter", ()),
    ("NumberOfLinesOfCodeFilter", (2, 3)),
    *(("XMLHeaderFilter", args) for args in [(), (0,), (-3,), (None,), (10**30,)]),
    ("PythonCommentToCodeFilter", ()),
    ("PythonCommentToCodeFilter", (0.3, 1)),
    ("GeneralCommentToCodeFilter", ("text/x-c", 0.3, 0.5)),
    *(("GeneralCommentToCodeFilter", (m,)) for m in ["text/x-python", "text/html", "cobol"]),
    ("HTMLBoilerplateFilter", ()),
    ("HTMLBoilerplateFilter", (0.9, 1)),
    *(
        ("PerExtensionFilter", (*row, STOCK_TABLE))
        for row in [("python", "py"), ("json", "json"), ("python", "no"), ("dockerfile", None)]
    ),
]


def outcome(own, text):
    try:
        score = own.score_document(text)
        return repr(score), own.keep_document(score)
    except Exception as error:
        return type(error)


def twins(name, *args):
    return getattr(filters, name)(*args), getattr(nemo, name)(*args)


@pytest.mark.parametrize(("name", "args"), CASES)
def test_scores_decisions_and_errors_are_nemos(name, args):
    ours, theirs = twins(name, *args)
    assert [outcome(ours, d) for d in DOCUMENTS] == [outcome(theirs, d) for d in DOCUMENTS]
    assert adopt(theirs) == ours == pickle.loads(pickle.dumps(ours))


@pytest.mark.parametrize(("name", "args"), CASES)
def test_a_batch_has_nan_for_nulls_and_for_blanks_where_nemo_raises(name, args):
    ours, theirs = twins(name, *args)
    documents = [None, "", "\n\n", NESTED]
    scored = [d is not None and isinstance(outcome(theirs, d), tuple) for d in documents]
    expected = [
        theirs.score_document(d) if s else np.nan for d, s in zip(documents, scored, strict=True)
    ]
    np.testing.assert_array_equal(ours.score_batch(Texts(documents), Settings()), expected)


def test_a_strict_batch_raises_nemos_error_with_the_row():
    with pytest.raises(ZeroDivisionError) as raised:
        filters.PythonCommentToCodeFilter().score_batch(Texts(["x", ""]), Settings(strict=True))
    assert raised.value.row == 1


def test_an_error_on_real_text_is_never_passed_over():
    class Broken(LibraryFilter):
        def score_document(self, source):
            raise LookupError

    with pytest.raises(LookupError):
        Broken().score_batch(Texts(["text"]), Settings())


@pytest.mark.parametrize("page", ["<![foo[ x ]]>", "&#" + "1" * 5000 + ";"], ids=len)
def test_a_page_that_cannot_be_parsed_is_rejected_unless_strict(page):
    ours, theirs = twins("HTMLBoilerplateFilter", 0, 0)
    assert outcome(ours, page) == outcome(theirs, page)
    if isinstance(error := outcome(theirs, page), type):  # Some releases of Python take it.
        reasons = FilterSelector([ours]).fit().reasons(["<p>fine</p>", page])
        assert list(reasons) == [None, "html_boilerplate"]
        with pytest.raises(error):
            ours.score_batch(Texts([page]), Settings(strict=True))


def test_a_page_that_takes_quadratic_time_is_rejected(monkeypatch):
    monkeypatch.setattr(html_text, "_STEPS_A_PAGE", 0)  # At the true limits, this takes seconds.
    monkeypatch.setattr(html_text, "_STEPS_A_CHARACTER", 100)
    pages = ["<br>" * 2000 + "</p>" * 2000, "text<br>" * 2000]
    scores = filters.HTMLBoilerplateFilter().score_batch(Texts(pages), Settings())
    np.testing.assert_array_equal(scores, [np.nan, 0.5])


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="tokenize stops at the first")
def test_python_with_thousands_of_unclosed_quotes_is_rejected():
    sources = ['\\"' * 1100, "#\n'" + '\\"' * 1100 + "'"]
    own = filters.GeneralCommentToCodeFilter("text/x-python")
    np.testing.assert_array_equal(own.score_batch(Texts(sources), Settings()), [np.nan, 0])


MARKUP = [
    *[
        "<script>",
        "</script>",
        "<script/>",
        "<SCRIPT a='>'>",
        "</script ",
        "</ſcript>",
        "</ style>",
    ],
    *["<style>", "</style>", "<template>", "</template>", "<rt>", "<pre>", "<textarea>", "<p>"],
    *["</p>", "<br>", "</br>", "<![CDATA[", "]]>", "<!--", "-->", "<?", "&amp;", "&#", "<", ">"],
    *["text", " ", "\n"],
]


@given(st.lists(st.sampled_from(MARKUP)).map("".join))
def test_scripts_and_styles_are_left_out_as_nemo_leaves_them_out(page):
    ours, theirs = twins("HTMLBoilerplateFilter", 0.2, 0)
    assert outcome(ours, page) == outcome(theirs, page)


def test_a_documents_own_warnings_are_not_shown():
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        runpy.run_path(python_comments.__file__)  # pytest resets the filters that an import sets
        assert filters.PythonCommentToCodeFilter().score_document("'\\d' # x") > 0
    assert not shown


def test_an_unknown_language_is_refused_before_a_run():
    with pytest.raises(ValueError, match=r"text/x-c\+\+.*not 'c\+\+'"):
        filters.GeneralCommentToCodeFilter("c++").check()


@pytest.mark.parametrize("limits", ["1,5,,", "1,0,0,0", "1,,0.5,", "1,2.5,x,0.5", "0,,,", "1,-1,,"])
@pytest.mark.parametrize("lang", ["c", "C"])
def test_each_limit_of_a_table_applies_as_in_nemo(tmp_path, limits, lang):
    (table := tmp_path / "limits.csv").write_text(f"{HEADER}{lang},h,1,1,,\n{lang},h,{limits}\n")
    ours, theirs = twins("PerExtensionFilter", lang, "h", table)
    assert [outcome(ours, d) for d in DOCUMENTS] == [outcome(theirs, d) for d in DOCUMENTS]


def test_a_table_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    (table := tmp_path / "a.CSV").write_text(
        f"\ufeff{HEADER}\nc,h,1,3,,\n", "utf-8", newline="\r\n"
    )
    own = filters.PerExtensionFilter("c", "h", table)
    assert [own.score_document("abc"), own.score_document("abcd")] == [1, 0]


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (None, FileNotFoundError, "limits.csv"),
        ("", ValueError, "it has none"),
        (HEADER + "go,go,1,,,\n", ValueError, "'c'; it has go"),
        ("language,extension\nc,h\n", KeyError, "lacks the columns Include"),
    ],
)
def test_an_unusable_table_is_refused_with_nemos_error(tmp_path, content, error, message):
    table = tmp_path / "limits.csv"
    if content is not None:
        table.write_text(content)
    with pytest.raises(error):
        nemo.PerExtensionFilter("c", "h", table)
    with pytest.raises(error, match=message):
        filters.PerExtensionFilter("c", "h", table)


def test_an_extension_that_the_table_lacks_is_warned_of():
    with pytest.warns(UserWarning, match="every document is rejected"):
        filters.PerExtensionFilter("python", ".py", STOCK_TABLE).score_document("x")


def test_an_estimator_refuses_an_extension_that_the_table_lacks():
    with pytest.raises(ValueError, match=r"It has .*'py'"):
        FilterSelector(filters.PerExtensionFilter("python", ".py", STOCK_TABLE)).fit()
