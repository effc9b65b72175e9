"""``certify --config``. Each planted change affects documents that the test chose."""

import re
import shlex
from dataclasses import replace

import pytest

from nemo_sklearn.plan.run import Plan
from parity.pipeline import certify, steps

pytestmark = pytest.mark.filterwarnings("ignore")

# Put together at run time, so that the fuzzer does not find it among NeMo's constants.
ZEBRA = "'arbez'[::-1] in text"
NUMBERS = ("ScoreFilter", "NumbersFilter", {"max_number_to_text_ratio": 0.5})
OWN_CLASSES = """
from nemo_curator.stages.text.filters.heuristic import NumbersFilter

class Digits(NumbersFilter):
    def __init__(self, most):
        super().__init__(most)

class Shout:
    def modify_document(self, text):
        return text.upper()
"""


@pytest.fixture
def fuzzing(monkeypatch):
    """Undoes `_no_fuzzing`."""
    monkeypatch.setattr(certify, "_not_fuzzed", NOT_FUZZED)
    monkeypatch.setattr(certify, "case_of", lambda *a, **k: replace(CASE_OF(*a, **k), sweeps=()))


NOT_FUZZED, CASE_OF = certify._not_fuzzed, steps.case_of


@pytest.fixture(autouse=True)
def _no_fuzzing(monkeypatch):
    """Most of these tests are about the corpus, and generated documents would only take time."""
    monkeypatch.setattr(certify, "_not_fuzzed", lambda pair: NOT_FUZZED(pair) or "not in this test")


def ids(findings):
    return [finding["id"] for finding in findings]


def test_every_kind_of_stage_agrees_and_what_nemo_lacks_is_listed(run, corpus, pipeline):
    config = pipeline(
        ("Modify", "UrlRemover", {}, {"input_fields": "body", "output_fields": "text"}),
        ("Filter", "RangeFilter", {"min_value": 2}, {"filter_field": "grade"}),
        ("Score", "WordCountFilter", {}, {"score_field": "words"}),
        ("Filter", "WordCountFilter", {"min_words": 2}, {"filter_field": "words"}),
        (*NUMBERS, {"score_field": "digits", "invert": True}),
        ("Modify", "Slicer", {"left": 1}),
    )
    bodies = ["12 34 http://long.example.com", "12 34", "1234", "ab cd"]
    records = [{"body": body, "grade": 1 if body == "12 34" else 3} for body in bodies]
    done = run("certify", "--config", config, "--corpus", corpus(*records))
    assert done.status == 0, done.out + done.err
    found = done.json["pipeline"]
    assert [found[key] for key in ("documents", "kept", "kept_by_nemo", "differing")] == [
        4,
        1,
        1,
        0,
    ]
    assert [case["corpus_documents"] for case in done.json["cases"]] == [4, 0, 3, 3, 2, 1]
    assert done.json["cases"][1]["status"] == "not compared"
    assert "Not compared: range (NeMo has no RangeFilter)" in done.out


def test_a_planted_change_is_found_in_just_the_documents_that_it_affects(
    run, corpus, pipeline, nemo
):
    nemo.change(
        "string.py", "return len(regex_digit", f"return 0.9 if {ZEBRA} else len(regex_digit"
    )
    nemo.change("url_remover.py", "return URL_REGEX", "return 'x' if 'yak' in text else URL_REGEX")
    file = corpus(flips="a zebra", same="a horse", edited="a yak", inside="zebra 123456789012")
    config = pipeline(NUMBERS, ("Modify", "UrlRemover"))
    done = run("certify", "--nemo", nemo.folder, "--config", config, "--corpus", file)
    found = done.json["pipeline"]
    assert (done.status, found["differing"], found["kept"], found["kept_by_nemo"]) == (1, 2, 3, 2)
    assert [(f["id"], f["step"]) for f in found["differences"]] == [
        ("flips", "numbers"),
        ("edited", "remove_urls"),
    ]
    assert ids(found["step_differences"]) == ["inside"]
    assert done.json["releases"][0]["source"] == str(nemo.folder)


def test_a_change_in_nemos_stage_itself_is_found(run, corpus, pipeline, nemo):
    old = "bool_mask = scores.apply(filter_obj.keep_document)"
    nemo.change("score_filter.py", old, f"{old} & (df[text_field] != 'b')")
    file = corpus(a="a", b="b")
    done = run("certify", "--nemo", nemo.folder, "--config", pipeline(NUMBERS), "--corpus", file)
    assert (done.status, ids(done.json["pipeline"]["differences"])) == (1, ["b"])


def test_a_fault_of_our_whole_plan_is_found(run, corpus, pipeline, monkeypatch):
    original = Plan.run

    def faulty(self, fields):
        outcome = original(self, fields)
        outcome.rejected_by[0] = 0 if len(self.steps) > 1 else outcome.rejected_by[0]
        return outcome

    monkeypatch.setattr(Plan, "run", faulty)
    config = pipeline(NUMBERS, ("ScoreFilter", "UrlsFilter"))
    done = run("certify", "--config", config, "--corpus", corpus(a="a", b="b"))
    assert (done.status, ids(done.json["pipeline"]["differences"])) == (1, ["a"])


def test_only_the_errors_that_our_rules_cover_are_set_apart(run, corpus, pipeline, nemo):
    nemo.change(
        "string.py", "        word_lens =", f"        1 / (not {ZEBRA})\n        word_lens ="
    )
    config = pipeline(("Modify", "UrlRemover"), ("ScoreFilter", "MeanWordLengthFilter"))
    file = corpus(fine="word", blank=" ", null=None, cut="word\ud83d", planted="zebra")
    done = run("certify", "--nemo", nemo.folder, "--config", config, "--corpus", file)
    found = done.json["pipeline"]
    assert (done.status, ids(found["differences"])) == (1, ["planted"])
    assert {crash["id"]: crash["cause"] for crash in found["crashes"]} == {
        "blank": "blank text",
        "null": "missing text",
        "cut": "surrogates in a column",
    }
    assert "Known divergence, blank text: NeMo raises on a blank document." in done.out


def test_the_old_url_pattern_fails_and_the_setting_in_the_message_removes_it(
    run, corpus, pipeline, fuzzing, monkeypatch
):
    monkeypatch.setattr("parity.strategies.matches", lambda *_: [])
    config = pipeline(("ScoreFilter", "UrlsFilter", {"max_url_to_text_ratio": 0.9}))
    args = ("certify", "--nemo", "1.2.0", "--config", config)
    file = corpus(hash="http://a.b/c#d", plain="see http://a.b/c")
    done = run(*args, "--corpus", file)
    assert (done.status, ids(done.json["pipeline"]["differences"])) == (1, ["hash"])
    setting = shlex.split(re.search("add (--set .*)", done.out)[1])
    assert run(*args, "--corpus", file, *setting).status == 0
    without_corpus = run(*args)
    assert without_corpus.status == 1
    assert "--set urls.url_regex=" in without_corpus.out


def test_two_letter_codes_fail_only_where_the_score_is_stored(run, corpus, pipeline, lid_path):
    stage = ("ScoreFilter", "FastTextLangId", {"model_path": str(lid_path)})
    args = ("certify", "--nemo", "1.2.0", "--corpus", corpus(a="This is English."), "--config")
    done = run(*args, pipeline((*stage, {"score_field": "language"})))
    assert (done.status, done.json["pipeline"]["differing"]) == (1, 1)
    assert "score_field: null" in done.out
    assert run(*args, pipeline(stage)).status == 0


def test_steps_after_a_random_decision_are_still_compared(run, corpus, pipeline, lid_path):
    params = {"model_path": str(lid_path), "label": "__label__de", "alpha": 1}
    config = pipeline(("ScoreFilter", "FastTextQualityFilter", params), NUMBERS)
    file = corpus(*({"text": f"This is sentence {n}."} for n in range(40)))
    done = run("certify", "--config", config, "--corpus", file)
    assert done.status == 0
    assert 0 < done.json["pipeline"]["kept"] == done.json["cases"][1]["corpus_documents"] < 40
    assert any("decisions:" in why for why in done.json["cases"][0]["not_compared"])


def test_a_step_is_fuzzed_with_its_own_parameters(run, pipeline, nemo, fuzzing):
    nemo.change(
        "string.py", "text.endswith(self._substring)", "text.strip().endswith(self._substring)"
    )
    config = pipeline(("ScoreFilter", "SubstringFilter", {"substring": "Q!", "position": "suffix"}))
    done = run("certify", "--nemo", nemo.folder, "--config", config)
    (case,) = done.json["cases"]
    assert done.status == 1
    assert re.search("substring='Q!'.* on 'Q!.+'", case["examples"][0]["summary"])


def test_a_users_class_runs_on_the_nemo_under_test(run, corpus, pipeline, nemo, tmp_path):
    (tmp_path / "parity_own_classes.py").write_text(OWN_CLASSES)
    nemo.change(
        "string.py", "return len(regex_digit", "return 1 if 'Z' in text else len(regex_digit"
    )
    config = pipeline(
        ("Modify", "parity_own_classes.Shout"),
        ("ScoreFilter", "parity_own_classes.Digits", {"_args_": [0.5]}),
    )
    args = ("--import", "parity_own_classes.py", "--corpus", corpus(a="a", z="z", one="1"))
    done = run("certify", "--nemo", nemo.folder, "--config", config, *args)
    assert done.status == 1, done.err
    assert ids(done.json["pipeline"]["differences"]) == ["z"]


def test_a_pipeline_with_nothing_to_compare_is_no_pass(run, corpus, pipeline):
    done = run("certify", "--config", "multilingual", "--corpus", corpus(a="a"))
    assert done.status == 2
    assert "NeMo has no routes" in done.err
    config = pipeline(("ScoreFilter", "MeanWordLengthFilter"))
    done = run("certify", "--config", config, "--corpus", corpus(a=" "))
    assert done.status == 2
    assert "NeMo raised an error on every document" in done.err
