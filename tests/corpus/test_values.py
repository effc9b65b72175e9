"""Steps that judge a value of the record, on records whose values are not as they should be."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nemo_sklearn import Step, UsageError, filter_files, score_files
from nemo_sklearn.filters import DocumentFilter, FastTextLangId, RangeFilter, WordCountFilter
from nemo_sklearn.language import ByLanguage
from nemo_sklearn.modifiers import PiiModifier
from nemo_sklearn.pipelines import steps_of, write_pipeline
from tests.corpus.files import GOOD, SAMPLE, jsonl, put, records

RANGE = Step(RangeFilter(2), field="v")

pytestmark = pytest.mark.usefixtures("command")


class Anything(DocumentFilter):
    def score_document(self, text):
        return 0

    def keep_document(self, score):
        return True


def fates(done):
    return done["kept"], done["rejected"], done["invalid"]


def invalid(path):
    return [json.loads(each["raw"]) for each in records(path) if each["rejected_by"] == "invalid"]


@pytest.mark.parametrize("scores", [False, True])
@pytest.mark.parametrize(
    "step", [RANGE, Step(WordCountFilter(2), field="v", stage="Filter")], ids=["range", "stored"]
)
def test_a_record_with_no_number_where_one_is_judged_is_invalid_and_not_lost(step, scores):
    put("in/a.jsonl", jsonl(*({"v": value} for value in [3, "4", 1, [5], None, 2.5, {"n": 6}])))
    done = filter_files([step], "in", "out", rejects="rejects", scores=scores)
    assert [each["v"] for each in records("out/a.jsonl")] == [3, 2.5]
    assert done["problems"][0]["problem"] == 'the field "v" is a string, not a number'
    assert invalid("rejects/a.jsonl") == [{"v": "4"}, {"v": [5]}, {"v": {"n": 6}}]


def test_a_string_is_not_scored_as_the_number_that_it_spells():
    put("in/a.jsonl", jsonl({"v": "4"}, {"v": 1}))
    assert fates(score_files([RANGE], "in", "out")) == (1, 0, 1)
    assert records("out/a.jsonl") == [{"v": 1, "range": 1.0}]


@pytest.mark.parametrize("scores", [False, True])
def test_a_record_that_is_rejected_before_the_step_is_not_invalid(scores):
    put("in/a.jsonl", jsonl({"text": "Short.", "v": "n/a"}, {"text": GOOD, "v": 3}))
    done = filter_files([WordCountFilter(5), RANGE], "in", "out", rejects="rejects", scores=scores)
    assert fates(done) == (1, 1, 0)
    assert [each["rejected_by"] for each in records("rejects/a.jsonl")] == ["word_count"]


def test_a_record_on_another_route_is_kept(lid_path):
    german = {"text": "Das ist ein deutscher Satz über den Hafen.", "v": "n/a"}
    put("in/a.jsonl", jsonl(german, {"text": GOOD, "v": "n/a"}))
    done = filter_files([ByLanguage({"en": [RANGE], "*": []}, lid_path)], "in", "out")
    assert fates(done) == (1, 0, 1)
    assert records("out/a.jsonl") == [german]


def test_report_counts_such_records_as_filter_does(command):
    pages = [{"text": text, "v": v} for text in ("Short.", GOOD) for v in (1, 3, "n/a", None)]
    put("in/a.jsonl", jsonl(*pages) + b"[]\n")
    write_pipeline(steps_of([WordCountFilter(5), RANGE]), "p.yaml")
    command("filter in -o out --config p.yaml --summary filtered.json")
    command("report in -o report.html --config p.yaml --summary reported.json")
    filtered, reported = (
        json.loads(Path(f"{name}.json").read_text()) for name in ("filtered", "reported")
    )
    assert fates(filtered) == fates(reported) == (1, 6, 2)
    assert filtered["problems"] == reported["problems"]


def test_the_right_lines_are_named_when_a_batch_is_judged_in_pieces():
    pages = [{"text": GOOD, "v": "n/a" if row % 7 == 3 else 3, "row": row} for row in range(300)]
    put("in/a.jsonl", jsonl(*pages))
    done = filter_files([Anything(), RANGE], "in", "out", rejects="rejects", threads=2)
    assert [problem["line"] for problem in done["problems"]] == list(range(4, 301, 7))
    assert invalid("rejects/a.jsonl") == pages[3::7]


def test_the_rejects_hide_such_a_record_if_the_steps_remove_personal_data():
    put("in/a.jsonl", jsonl({"text": "Write to ada@example.org.", "v": "ada@example.org"}))
    steps = [RANGE, PiiModifier(supported_entities=["EMAIL_ADDRESS"])]
    done = filter_files(steps, "in", "out", rejects="rejects")
    assert fates(done) == (0, 0, 1)
    assert "ada@" not in Path("rejects/a.jsonl").read_text() + json.dumps(done)


def test_a_column_of_strings_makes_only_its_rows_with_a_value_invalid():
    columns = {"a": ["1", None], "b": [None, None]}
    Path("in").mkdir(exist_ok=True)
    for name, values in columns.items():
        pq.write_table(pa.table({"v": pa.array(values, pa.string())}), f"in/{name}.parquet")
    done = filter_files([RANGE], "in", "out", rejects="rejects")
    assert fates(done) == (0, 3, 1)
    assert pq.read_table("rejects/a.parquet").to_pylist() == [
        {"v": "1", "rejected_by": "invalid"},
        {"v": None, "rejected_by": "range"},
    ]


def test_a_value_that_is_no_language_score_is_invalid(lid_path):
    put("in/a.jsonl", jsonl({"found": "[0.9, 'en']"}, {"found": 0.9}, {"found": "en"}))
    step = Step(FastTextLangId(lid_path), "language", field="found", stage="Filter")
    done = filter_files([step], "in", "out")
    assert fates(done) == (1, 0, 2)
    assert done["problems"][0]["problem"] == (
        'the field "found" is a number, not a score of language'
    )


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (b"9" * 400, (2, 0, 0)),
        (b"-" + b"9" * 5000, (1, 1, 0)),
        (b"[" * 100_000 + b"]" * 100_000, (1, 0, 1)),
    ],
    ids=["beyond a float", "beyond int()", "beyond the stack"],
)
def test_a_value_past_one_of_pythons_limits_does_not_end_the_run(value, expected):
    put("in/a.jsonl", b'{"v":3}\n{"v":%s}\n' % value)
    assert fates(filter_files([RANGE], "in", "out", scores=True)) == expected


def test_a_range_with_no_field_is_a_usage_error():
    put("in/a.jsonl", SAMPLE)
    with pytest.raises(UsageError, match="Name the number's field"):
        filter_files([RangeFilter(2)], "in", "out")
    assert not Path("out").exists()
