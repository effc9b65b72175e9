import pickle
import subprocess
import sys
import tracemalloc
from itertools import accumulate

import numpy as np
import pytest

from nemo_sklearn import presets
from nemo_sklearn._native import Texts
from nemo_sklearn.filters import (
    CommonEnglishWordsFilter,
    DocumentFilter,
    FastTextLangId,
    NumbersFilter,
    WordCountFilter,
)
from nemo_sklearn.modifiers import UrlRemover
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step, resolve_steps
from nemo_sklearn.report import Amount


def words(*counts):
    return [" ".join(["w"] * count) for count in counts]


def amount(texts, rows):
    chosen = [text or "" for text, row in zip(texts, rows, strict=True) if row]
    return Amount(len(chosen), len("".join(chosen).encode()))


def kept_by(steps, texts):
    return Plan(resolve_steps(steps)).select(Texts(texts)).kept


def test_the_counts_are_what_running_the_cascade_or_parts_of_it_gives(corpus, report_of):
    steps = presets.english()
    report, kept = report_of(steps, corpus), kept_by(steps, corpus)
    present = np.array([text is not None for text in corpus])
    assert (report.kept, report.missing) == (amount(corpus, kept), Amount(1, 0))
    assert any(t.alone.documents < t.first.documents for t in report.filters.values())
    assert any(t.alone.documents for t in report.filters.values())
    for at, tally in enumerate(report.filters.values()):
        rejects = present & ~kept_by(steps[at], corpus)
        assert tally.rejects == amount(corpus, rejects)
        assert tally.first == amount(corpus, rejects & kept_by(steps[:at], corpus))
        assert tally.alone == amount(corpus, kept_by(steps[:at] + steps[at + 1 :], corpus) & ~kept)


def test_the_funnel_leads_from_the_input_to_what_is_kept(corpus, report_of):
    report = report_of("english", corpus)
    names, lost, left = zip(*report.funnel(), strict=True)
    assert names == ("missing_text", *report.filters)
    assert [report.total - sum_ for sum_ in accumulate(lost)] == list(left)
    assert left[-1] == report.kept


@pytest.mark.parametrize("size", [7, 100])
def test_batching_changes_nothing(corpus, report_of, size):
    batches = [corpus[start : start + size] for start in range(0, len(corpus), size)]
    assert report_of("english", [], *batches).to_html() == report_of("english", corpus).to_html()


def test_memory_does_not_grow_with_the_corpus(report_of):
    report, batch = report_of(WordCountFilter()), Texts(words(*range(1000)))
    tracemalloc.start()
    held = [report.add(batch) and tracemalloc.get_traced_memory()[0] for _ in range(30)]
    tracemalloc.stop()
    assert held[-1] - held[9] < 20 * len(batch)  # under a byte a document


def test_examples_start_with_the_nearest_on_each_side_of_either_threshold(report_of):
    report = report_of(WordCountFilter(10, 20), words(1, 15, 8, 12, 21, 19, 40, 16))
    passing, rejected = (report.filters["word_count"].examples(side) for side in (True, False))
    assert [(each.row, each.score) for each in passing[:2]] == [(5, 19), (3, 12)]
    assert [(each.row, each.score) for each in rejected[:2]] == [(4, 21), (2, 8)]
    assert passing[2].row in (1, 7)
    assert rejected[2].row in (0, 6)
    assert [each.nearest for each in rejected] == [True, True, False]


def test_an_inverted_step_swaps_the_sides(report_of):
    report = report_of(Step(WordCountFilter(3), invert=True), words(1, 2, 3))
    tally = report.filters["word_count"]
    assert (tally.rejects.documents, tally.exceptions) == (1, 0)
    assert [each.score for each in tally.examples(passes=True)] == [2, 1]
    assert "passes: below 3 or above 100,000 (inverted)" in report.to_html()


def test_common_words_are_counted_past_the_threshold_on_a_copy(report_of):
    common = CommonEnglishWordsFilter()
    tally = report_of(common, ["the " * 9]).filters["common_english_words"]
    assert tally.examples(passes=True)[0].score == 9
    assert common.stop_at_false


def test_blank_documents_have_no_score_and_nulls_belong_to_no_filter(report_of):
    report = report_of("english", ["", "\n", None])
    tally = report.filters["mean_word_length"]
    assert (tally.unscored, tally.rejects.documents, tally.histogram()) == (2, 2, None)
    assert [each.row for each in sorted(tally.examples(False), key=lambda e: e.row)] == [0, 1]
    assert "nan" not in report.to_html().split("</style>")[1]


@pytest.mark.parametrize(
    ("score", "unscored"), [(len, 0), (str.upper, 3), (lambda text: np.array([1, len(text)]), 3)]
)
def test_a_users_filter_needs_neither_a_rule_nor_a_number(report_of, score, unscored):
    class Own(DocumentFilter):
        def score_document(self, text):
            return score(text)

        def keep_document(self, found):
            return np.array_equal(found, score("abc"))

    report = report_of(Own(), ["a", "abc", "abcde"])
    tally = report.filters["own"]
    assert (tally.rule, tally.rejects.documents, tally.unscored) == (None, 2, unscored)
    assert [each.text for each in tally.examples(passes=True)] == ["abc"]
    assert "no threshold" in report.to_html()


def test_decisions_that_the_threshold_does_not_explain_are_counted(report_of, lid_path):
    texts = ["This is an English sentence.", "Das ist ein deutscher Satz."]
    tally = report_of(FastTextLangId(lid_path, lang="de"), texts).filters["fasttext_lang_id"]
    assert tally.exceptions == 1
    assert [(each.row, each.nearest) for each in tally.examples(passes=False)] == [(0, False)]


def test_what_a_modifier_removes_is_not_quoted_even_for_an_earlier_filter(report_of):
    texts = ["http://private.example/a", "café at http://private.example/b"]
    report = report_of([WordCountFilter(2), UrlRemover()], texts)
    assert "private" not in report.to_html()
    assert (report.kept.bytes, report.output_bytes) == (33, 9)


class Fussy(DocumentFilter):
    def score_document(self, text):
        return 1 / text.count("a")

    def keep_document(self, score):
        return True


def test_a_users_filter_may_fail_on_a_document_that_never_reaches_it(report_of):
    report = report_of([NumbersFilter(), Fussy()], ["a", "1", ""])
    tally = report.filters["fussy"]
    assert (report.kept.documents, tally.first.documents, tally.unscored) == (1, 0, 2)


def test_a_failed_batch_is_not_counted(report_of):
    report = report_of([NumbersFilter(), Fussy()], ["a"])
    before = report.to_html()
    with pytest.raises(ZeroDivisionError):
        report.add(Texts(["1", "b"]))
    assert report.to_html() == before


def test_an_empty_corpus_is_an_error_and_writes_nothing(report_of, tmp_path):
    with pytest.raises(ValueError, match="the corpus is empty"):
        report_of("english", []).save(tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_a_report_goes_on_after_pickling(report_of):
    first, second = words(1, 60), words(49, 70)
    report = pickle.loads(pickle.dumps(report_of(WordCountFilter(), first))).add(Texts(second))
    assert report.to_html() == report_of(WordCountFilter(), first, second).to_html()


def test_importing_it_loads_no_heavy_library():
    code = "import sys, nemo_sklearn.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "pandas", "matplotlib", "jinja2"} & set(loaded)
