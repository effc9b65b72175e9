"""PiiModifier, with a tiny spaCy pipeline that is built here. All the personal data is made up."""

import json
import logging
import pickle
import socket
import subprocess
import sys
import traceback
from itertools import pairwise

import pandas as pd
import pyarrow as pa
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from presidio_analyzer import PatternRecognizer
from presidio_anonymizer.entities import OperatorConfig
from sklearn.base import clone

from nemo_sklearn import Modifier
from nemo_sklearn.cli import main
from nemo_sklearn.modifiers.pii import PiiModifier, language_model

EMAIL = "ada@example.org"
SHAPED = [
    *("ADDRESS", "CREDIT_CARD", "EMAIL_ADDRESS", "IP_ADDRESS", "PHONE_NUMBER", "URL"),
    *("US_DRIVER_LICENSE", "US_PASSPORT", "US_SSN"),
]


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    attempts = []

    def refuse(*args, **kwargs):
        attempts.append(args)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert not attempts


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    nlp = spacy.blank("en")
    names = {"Ada Lovelace": "PERSON", "Paris": "GPE", "Monday": "DATE", "Acme": "ORG"}
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"pattern": name, "label": label} for name, label in names.items()])
    nlp.to_disk(folder := tmp_path_factory.mktemp("model"))
    return str(folder)


@pytest.fixture(scope="module")
def labeller(model):
    return PiiModifier(anonymize_action="replace", model=model)


@pytest.mark.parametrize(
    ("kind", "before", "value"),
    [
        ("ADDRESS", "Send it to", "1600 N Elm Street, Apt. 4B, Springfield, IL 62704"),
        ("ADDRESS", "Send it to", "221B Baker Street\r\n> London\r\n> NW1 6XE"),
        ("ADDRESS", "Send it to", "Goethestraße 12, 10623 Berlin"),
        ("ADDRESS", "Send it to", "12 rue de la Paix"),
        ("ADDRESS", "Send it to", "P.O. Box 99"),
        ("ADDRESS", "She lives at", "Vodičkova 12, Brno"),
        ("CREDIT_CARD", "Pay with", "4111 1111 1111 1111"),
        ("CREDIT_CARD", "Pay with", "4111\xa01111\xa01111\xa01111"),
        ("CREDIT_CARD", "Pay with", "2223003122003222"),
        ("CREDIT_CARD", "Pay with", "3782-822463-10005"),
        ("DATE_TIME", "Born on", "Monday"),
        ("DATE_TIME", "Born on", "12/05/1983"),
        ("EMAIL_ADDRESS", "Ask", "o'neil+news@mail.example.co.uk"),
        ("EMAIL_ADDRESS", "Ask", "josé@corp.internal"),
        ("IP_ADDRESS", "From", "192.0.2.17"),
        ("IP_ADDRESS", "From", "2001:db8::8a2e:370:7334"),
        ("IP_ADDRESS", "From", "::ffff:192.0.2.1"),
        ("LOCATION", "In", "Paris"),
        ("PERSON", "Ask", "Ada Lovelace"),
        ("PHONE_NUMBER", "Try", "(212) 555-0147"),
        ("PHONE_NUMBER", "Try", "２１２‑５５５‑０１４７"),
        ("PHONE_NUMBER", "Try", "+44 20 7946 0958"),
        ("PHONE_NUMBER", "Try", "020 7946 0958"),
        ("PHONE_NUMBER", "Call", "555-0147"),
        ("URL", "See", "https://intranet/~ada?id=" + "7a" * 5000),
        ("URL", "See", "example.community/ada"),
        ("US_DRIVER_LICENSE", "My driver's license is", "F255-921-50-094-0"),
        ("US_DRIVER_LICENSE", "It reads", "D1234567"),
        ("US_PASSPORT", "My passport is", "912803456"),
        ("US_PASSPORT", "My passport is", "A12803456"),
        ("US_SSN", "It reads", "123-45-6789"),
        ("US_SSN", "SSN", "536904399"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_each_kind_is_removed_whole(labeller, model, kind, before, value):
    text = f"{before} {value}. Then go."
    alone = PiiModifier(supported_entities=[kind], model=model)
    assert labeller.modify_document(text) == f"{before} <{kind}>. Then go."
    assert alone.modify_document(text) == f"{before} . Then go."


def test_only_the_kinds_asked_for_are_removed(model):
    own = PiiModifier(supported_entities=["LOCATION"], model=model)
    assert own.modify_document(f"Ada Lovelace, Paris, {EMAIL}") == f"Ada Lovelace, , {EMAIL}"


def test_the_nine_kinds_need_no_model_and_import_neither_spacy_nor_presidio():
    script = f"""
import sys
sys.modules.update(spacy=None, presidio_analyzer=None, presidio_anonymizer=None)
from nemo_sklearn.modifiers import PiiModifier
assert PiiModifier("en", {SHAPED}, model="absent").modify_document("{EMAIL}") == ""
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "value",
    [
        "1983-05-12",
        "1983/5/12",
        "25.12.83",
        "12-25-1983",
        "5-JAN-1983",
        "Jan-1983",
        "12/1983",
        "1983-05-12T10:30:07.25+01:00",
    ],
)
def test_a_numeric_date_is_removed_whole(labeller, value):
    assert (
        labeller.modify_document(f"生于{value}。On {value}.") == "生于<DATE_TIME>。On <DATE_TIME>."
    )


def test_threads_and_containers_do_not_change_the_result():
    texts = [f"{'é東😀'[: row % 4]} {'x ' * 900}{EMAIL} {row}" for row in range(200)]
    expected = [text.replace(EMAIL, "") for text in texts]
    modifier = Modifier([PiiModifier("en", SHAPED)], threads=3)
    assert modifier.fit_transform(texts) == expected
    assert modifier.fit_transform(pa.array(texts)).to_pylist() == expected


@pytest.mark.parametrize(
    ("action", "options", "expected"),
    [
        ("replace", {"new_value": "?"}, "?"),
        ("replace", {"new_value": None}, "<EMAIL_ADDRESS>"),
        ("mask", {}, "*" * len(EMAIL)),
        ("mask", {"chars_to_mask": 3, "masking_char": "#"}, "###@example.org"),
        ("lambda", {"lambda": str.upper}, EMAIL.upper()),
    ],
)
def test_each_action_writes_its_stand_in(action, options, expected):
    own = pickle.loads(pickle.dumps(PiiModifier("en", SHAPED, action, **options)))
    assert own.modify_document(f"({EMAIL}) {EMAIL}") == f"({expected}) {expected}"


def test_a_mask_covers_a_long_value_to_its_end():
    url = "https://example.org/" + "a" * 200
    assert PiiModifier("en", SHAPED, "mask").modify_document(url) == "*" * len(url)


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"anonymize_action": "redcat"}, ValueError, "one of redact, .* not 'redcat'"),
        ({"anonymize_action": "lambda"}, ValueError, "needs a function"),
        ({"anonymize_action": "hash", "hash_type": "crc"}, ValueError, "not 'crc'"),
        ({"anonymize_action": "mask", "chars_to_mask": 0}, ValueError, "at least 1"),
        ({"anonymize_action": "mask", "masking_char": "ab"}, ValueError, "masking_char"),
        ({"supported_entities": ["EMAIL"]}, ValueError, "unknown kind 'EMAIL'.*EMAIL_ADDRESS"),
        ({"supported_entities": "URL"}, ValueError, "a list"),
        ({"supported_entites": ["URL"]}, ValueError, "no parameter 'supported_entites'"),
        ({"batch_size": 0}, ValueError, "at least 1"),
        ({"device": "tpu"}, ValueError, "not 'tpu'"),
        ({"language": "de"}, ValueError, "does not read 'de'"),
        ({"model": "blank:en"}, ValueError, "cannot find DATE_TIME, LOCATION, PERSON"),
        ({"model": "en_absent"}, OSError, "python -m spacy download en_absent"),
    ],
)
def test_a_setting_that_would_leak_is_refused_at_fit(model, params, error, message):
    with pytest.raises(error, match=message):
        Modifier([PiiModifier(**{"model": model} | params)]).fit([EMAIL])


def test_a_text_past_spacys_limit_is_cleaned_to_its_end(model):
    line = "x" * 997 + " Ada Lovelace\n"
    own = PiiModifier(supported_entities=["PERSON", "EMAIL_ADDRESS"], model=model)
    assert own.modify_document(line * 1000 + EMAIL) == line.replace("Ada Lovelace", "") * 1000


def test_a_name_across_the_edge_of_a_window_is_removed_once(labeller):
    edge = language_model.WINDOW
    pads = ["." * length + " " for length in range(edge - 15, edge + 2)]
    cleaned = labeller.modify_document([f"{pad}Ada Lovelace left." for pad in pads])
    assert cleaned == [f"{pad}<PERSON> left." for pad in pads]


@given(
    st.lists(st.tuples(st.sampled_from(["a", " ", "\n", ". "]), st.integers(1, 5000)), min_size=1)
)
def test_windows_cover_a_text_with_room_for_a_name_in_each_overlap(runs):
    text = "".join(piece * count for piece, count in runs)
    windows = list(language_model.windows(text))
    assert (windows[0][0], windows[-1][1]) == (0, len(text))
    assert all(end - start <= language_model.WINDOW for start, end in windows)
    assert all(first[1] - second[0] >= 200 for first, second in pairwise(windows))


def test_lone_surrogates_stay_and_hide_nothing(labeller):
    text = f"\ud83dAda Lovelace\ud83d {EMAIL}\udc00 http://a.example/\ud83d/ada"
    assert labeller.modify_document(text) == "\ud83d<PERSON>\ud83d <EMAIL_ADDRESS>\udc00 <URL>"
    assert (
        len(PiiModifier("en", SHAPED, "hash", hash_key="k").modify_document("http://a/\ud83d/b"))
        == 64
    )


def test_no_error_or_log_quotes_the_text(caplog):
    caplog.set_level(logging.DEBUG)
    own = PiiModifier("en", SHAPED, "lambda", **{"lambda": int})
    with pytest.raises(RuntimeError, match="met a ValueError") as raised:
        Modifier([own]).fit_transform(["clean", f"{EMAIL} example.org"])
    assert raised.value.row == 1
    assert "example.org" not in caplog.text + str(raised.value)
    assert EMAIL not in "".join(traceback.format_exception(raised.value))


def test_it_works_in_an_estimator_that_is_cloned_and_pickled(labeller):
    estimator = clone(Modifier([labeller])).set_params(pii_modifier__new_value="?")
    X = pd.Series(["Ada Lovelace", None, "", "nothing"], index=list("abcd"))
    cleaned = pickle.loads(pickle.dumps(estimator.fit(X))).transform(X)
    pd.testing.assert_series_equal(cleaned, X.replace("Ada Lovelace", "?"))


def test_the_command_runs_it_from_a_pipeline_file(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = {"_target_": "nemo_curator.modifiers.PiiModifier", "model": model, "masking_char": "#"}
    stage = {"_target_": "nemo_curator.stages.text.modifiers.Modify", "modifier_fn": own}
    (tmp_path / "pii.yaml").write_text(json.dumps({"stages": [stage]}))
    (tmp_path / "a.jsonl").write_text('{"text": "In Paris \\ud83d", "n": 1.0}\n')
    call = "filter a.jsonl -o out --config pii.yaml --set pii_modifier.anonymize_action=mask"
    assert main(call.split()) == 0
    assert (tmp_path / "out/a.jsonl").read_text() == '{"text": "In ##### \\ud83d", "n": 1.0}\n'


def test_the_deidentifier_takes_presidios_recognisers_and_operators():
    deidentifier = PiiModifier(supported_entities=["EMAIL_ADDRESS"]).load_deidentifier()
    deidentifier.add_custom_recognizer(PatternRecognizer("TITLE", deny_list=["Countess"]))
    deidentifier.add_custom_operator("TITLE", OperatorConfig("replace"))
    assert deidentifier.list_supported_entities() == ["EMAIL_ADDRESS", "TITLE"]
    assert deidentifier.deidentify_text_batch([f"Countess {EMAIL}", ""]) == ["<TITLE> ", ""]
    operators = deidentifier.list_operators()
    assert {kind: each.operator_name for kind, each in operators.items()} == {
        "DEFAULT": "redact",
        "TITLE": "replace",
    }
    (found,) = deidentifier.analyze_text(f"Countess {EMAIL}", ["TITLE"])
    assert (found.entity_type, found.start, found.end) == ("TITLE", 0, 8)
