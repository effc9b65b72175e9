"""`filter_files` and `score_files`."""

import json
import sys
from pathlib import Path

import pyarrow as pa
import pytest

from nemo_sklearn import FilterSelector, Step, Unfinished, UsageError, filter_files, score_files
from nemo_sklearn.filters import DocumentFilter, RangeFilter, WordCountFilter
from nemo_sklearn.language import ByLanguage
from nemo_sklearn.modifiers import MarkdownRemover, UnicodeReformatter
from tests.corpus.files import GOOD, SAMPLE, counts, jsonl, put, records, summary, tree


class Question(DocumentFilter):
    def score_document(self, text):
        if text == "huge":
            raise MemoryError
        if text == "exit":
            sys.exit(1)
        return text.count("?") / len(text)

    def keep_document(self, score):
        return score > 0


@pytest.fixture(autouse=True)
def pages(command):
    put("in/pages.jsonl", SAMPLE)


def test_the_functions_write_what_the_command_writes(command):
    returned = filter_files("english", Path("in"), Path("a/out"), rejects="a/rejects", scores=True)
    score_files("english", ["in/*.jsonl"], "a/scored")
    command("filter in -o b/out --rejects b/rejects --scores --summary copy.json")
    command("score in -o b/scored")
    assert returned == summary("a/out") == json.loads(Path("copy.json").read_text())
    for folder in ("out", "rejects", "scored"):
        assert tree(f"a/{folder}") == tree(f"b/{folder}") != {}


def test_a_selector_supplies_its_column_and_its_seed():
    put("in/pages.jsonl", jsonl({"body": "Why?"}, {"body": "So."}))
    selector = FilterSelector([Question()], text_column="body", hash_seed=5)
    assert filter_files(selector, "in", "out")["hash_seed"] == 5
    assert records("out/pages.jsonl") == [{"body": "Why?"}]


def test_the_summary_counts_text_and_changes():
    texts = ["**é** b c", "a b c", "**short**", None]
    put("in/pages.jsonl", jsonl(*({"text": text} for text in texts)) + b"bad\n")
    result = filter_files([MarkdownRemover(), WordCountFilter(min_words=3)], "in", "out")
    assert (result["text_bytes_read"], result["text_bytes_kept"]) == (10 + 5 + 9, 6 + 5)
    assert list(result["changed_by"].values()) == [2]


def test_the_summary_counts_each_route(lid_path):
    german = "Das ist ein kurzer deutscher Satz über das Wetter."
    put("in/pages.jsonl", jsonl({"text": GOOD}, {"text": german}, {"text": german * 9}))
    routes = {"en": "english", "de": [WordCountFilter(min_words=20)]}
    result = filter_files(ByLanguage(routes, lid_path), "in", "out")
    assert list(result["routes"].values()) == [
        {"documents": 1, "kept": 1},
        {"documents": 2, "kept": 1},
    ]
    routes["de"] = [WordCountFilter(min_words=2)]
    with pytest.raises(UsageError, match="a different job"):
        filter_files(ByLanguage(routes, lid_path), "in", "out")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"steps": [object()]}, "expected a filter or a modifier"),
        ({"inputs": []}, "nothing to read"),
        ({"inputs": "nowhere"}, "nowhere: no such file"),
        ({"shard": (2, 2)}, "0 <= i < n"),
        ({"shard": "0/2"}, "0 <= i < n"),
        ({"threads": 0}, "threads"),
        ({"hash_seed": "process"}, "could not be resumed"),
    ],
)
def test_a_usage_error_is_raised_before_anything_is_written(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        filter_files(**{"steps": "english", "inputs": "in", "output": "out", **arguments})
    assert not Path("out").exists()


def test_a_message_names_pythons_parameter():
    filter_files("english", "in", "out")
    with pytest.raises(UsageError, match="replace it with overwrite=True"):
        filter_files("non_english", "in", "out")


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("text", "error"), [("", "line 3: ZeroDivisionError"), ("exit", "Exit")])
def test_an_error_in_a_users_filter_leaves_the_job_unfinished(text, error, threads):
    put("in/pages.jsonl", jsonl({"text": "a?"}, {"text": "b"}, {"text": text}))
    with pytest.raises(Unfinished, match=f"in/pages.jsonl: .*{error}"):
        filter_files([Question()], "in", "out", threads=threads)
    assert list(tree("out", hidden=True)) == [".nemo-sklearn/job"]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("others", [0, 1])
def test_a_record_that_lacks_memory_is_invalid_and_the_run_goes_on(others, threads):
    put("in/pages.jsonl", jsonl(*[{"text": "a?"}] * others, *[{"text": "huge"}] * (1 + others)))
    result = filter_files([Question()], "in", "out", rejects="rejects", threads=threads)
    assert counts() == (1 + 2 * others, others, 0, 1 + others)
    assert result["problems"][0]["problem"] == "the record does not fit in memory"
    assert records("rejects/pages.jsonl")[0]["line"] == others + 1


def test_a_record_past_a_steps_limit_is_invalid_and_the_run_goes_on():
    put("in/pages.jsonl", jsonl({"text": GOOD}, {"text": "&" + "#38;" * 1100}))
    (problem,) = filter_files([UnicodeReformatter()], "in", "out")["problems"]
    assert (problem["line"], "nested over 1000 deep" in problem["problem"]) == (2, True)
    assert counts() == (2, 1, 0, 1)


@pytest.mark.parametrize("column", [None, 1])
def test_a_fitted_selector_supplies_the_column_that_it_found(column):
    put("b.jsonl", jsonl({"body": GOOD, "text": "short"}))
    selector = FilterSelector(text_column=column).fit(pa.table({"id": [1], "body": [GOOD]}))
    assert filter_files(selector, "b.jsonl", "out")["kept"] == 1
    assert filter_files(selector, "b.jsonl", "other", text_field="text")["kept"] == 0
    with pytest.raises(UsageError, match="is a position"):
        filter_files(FilterSelector(text_column=1), "b.jsonl", "third")


def test_a_fitted_selector_never_runs_with_another_seed(monkeypatch):
    put("b.jsonl", jsonl({"text": GOOD}))
    unseeded = FilterSelector().fit([])
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    seeded = FilterSelector().fit([])
    assert filter_files(unseeded, "b.jsonl", "zero")["hash_seed"] == 0
    assert filter_files(seeded, "b.jsonl", "seven")["hash_seed"] == 7
    monkeypatch.delenv("PYTHONHASHSEED")
    with pytest.raises(UsageError, match="Pass its value as hash_seed"):
        filter_files(seeded, "b.jsonl", "other")


def test_the_text_field_is_not_advised_for_a_field_of_numbers():
    put("b.jsonl", jsonl({"text": GOOD}))
    step = Step(RangeFilter(3), field="grade", stage="Filter")
    (problem,) = filter_files([step], "b.jsonl", "out")["problems"]
    assert problem["problem"] == 'no record has the field "grade"; they have "text".'


def test_a_model_that_does_not_load_is_a_usage_error_that_names_its_step(command):
    class Unloadable(Question):
        def load_model(self):
            raise OSError("no model")

    put("in/a.jsonl", SAMPLE)
    with pytest.raises(UsageError, match="no model\nin load_model of the step unloadable"):
        filter_files([Unloadable()], "in", "out")
