"""A recipe that removes personal data writes none of it anywhere."""

import json
import traceback

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nemo_sklearn import Step, Unfinished, UsageError, filter_files
from nemo_sklearn.corpus.privacy import hide_values
from nemo_sklearn.filters import WordCountFilter
from nemo_sklearn.language import ByLanguage
from nemo_sklearn.modifiers import PiiModifier, UnicodeReformatter
from tests.corpus.files import jsonl, put, records, tree
from tests.pipelines.nodes import stage

LONG = "Please write to ada@example.org about the tea that we ordered."
SHORT = "Mail ada@example.org"
WORDS = WordCountFilter(min_words=5)
PII = PiiModifier(supported_entities=["EMAIL_ADDRESS"], anonymize_action="replace")


@pytest.fixture(autouse=True)
def pages(command):
    twice = b'{"text": "ada@example.org", "text": "Hello"}\n'
    invalid = b'ada@example.org\n{"text": ["ada@example.org"]}\n'
    put("in/a.jsonl", jsonl({"text": LONG}, {"text": SHORT}) + invalid + twice)


def leaks():
    return [name for name, data in tree("job", hidden=True).items() if b"example.org" in data]


@pytest.mark.parametrize("order", ["first", "last", "on a route"])
@pytest.mark.parametrize("scores", [False, True])
def test_rejects_are_cleaned_wherever_the_modifier_stands(order, scores, lid_path, capsys):
    steps = {
        "first": [PII, WORDS],
        "last": [WORDS, PII],
        "on a route": [WORDS, ByLanguage({"en": [PII]}, lid_path)],
    }[order]
    filter_files(steps, "in", "job/out", rejects="job/rejects", scores=scores)
    short, first, second, _ = records("job/rejects/a.jsonl")
    assert (short["text"], first["line"], second["line"]) == ("Mail <EMAIL_ADDRESS>", 3, 4)
    assert (leaks(), "example.org" in capsys.readouterr().err) == ([], False)


def test_parquet_rejects_are_cleaned():
    column = pa.array([LONG, SHORT]).dictionary_encode()
    pq.write_table(pa.table({"text": column}), "a.parquet", compression="none")
    filter_files([WORDS, PII], "a.parquet", "job/out", rejects="job/rejects")
    assert pq.read_table("job/rejects/a.parquet")["text"].to_pylist() == ["Mail <EMAIL_ADDRESS>"]
    assert leaks() == []


def test_data_that_only_an_earlier_modifier_uncovers_is_removed_too():
    put("in/a.jsonl", jsonl({"text": "ada＠example.org"}, {"text": "“Ｔea”"}))
    repair = UnicodeReformatter(fix_character_width=True)
    filter_files([repair, WORDS, PII], "in", "job/out", rejects="job/rejects")
    assert [each["text"] for each in records("job/rejects/a.jsonl")] == [
        "<EMAIL_ADDRESS>",
        "“Ｔea”",
    ]


def test_a_copy_of_the_text_in_another_field_is_cleaned():
    put("in/a.jsonl", jsonl({"text": SHORT}))
    steps = [Step(UnicodeReformatter(), output_field="copy"), WORDS, Step(PII, field="copy")]
    filter_files(steps, "in", "job/out", rejects="job/rejects")
    (record,) = records("job/rejects/a.jsonl")
    assert (record["text"], leaks()) == ("Mail <EMAIL_ADDRESS>", [])


def test_an_error_does_not_quote_the_text():
    class Lookup:
        def modify_document(self, text):
            return {}[text]

    with pytest.raises(Unfinished, match="line 1: KeyError") as raised:
        filter_files([Lookup(), PII], "in", "job/out")
    assert "example.org" not in "".join(traceback.format_exception(raised.value))
    quoting = "line 123456789: the file's field has 'ada@example.org' and 4111111111111111"
    assert hide_values(quoting) == "line 123456789: the file's field has [hidden] and [hidden]"


def test_another_hash_key_makes_a_different_job(monkeypatch):
    def run(key):
        monkeypatch.setenv("NEMO_SKLEARN_HASH_KEY", key)
        return filter_files([PiiModifier("en", ["EMAIL_ADDRESS"], "hash")], "in", "job/out")

    assert run("sesame") == run("sesame")
    assert not [name for name, data in tree("job", hidden=True).items() if b"sesame" in data]
    with pytest.raises(UsageError, match="a different job"):
        run("barley")


def test_a_report_quotes_no_personal_data_either(command):
    source = "class Strict:\n def modify_document(self, text): raise ValueError(text)"
    put("strict_step.py", source.encode())
    pii = {
        "_target_": "nemo_sklearn.modifiers.PiiModifier",
        "supported_entities": ["EMAIL_ADDRESS"],
    }
    stages = [stage("Modify", {"_target_": "strict_step.Strict"}), stage("Modify", pii)]
    put("p.yaml", json.dumps({"stages": stages}).encode())
    put("in/a.jsonl", jsonl({"jo@example.org": 1}))
    put("in/b.jsonl", jsonl({"text": "Write to jo@example.org."}))
    ended = command("report in -o r.html --import strict_step.py --config p.yaml")
    assert (ended.status, "b.jsonl: line 1: ValueError" in ended.err) == (3, True)
    assert "jo@" not in ended.err
