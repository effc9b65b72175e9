"""The action "hash" and its key. Python's `hmac` gives the right digests."""

import copy
import hashlib
import hmac
import json
import pickle
from pathlib import Path

import pytest
import skops.io
from sklearn.base import clone

from nemo_sklearn import FilterSelector, Modifier
from nemo_sklearn.filters import WordCountFilter
from nemo_sklearn.modifiers import PiiModifier
from nemo_sklearn.text.secrets import pickling_for_workers

EMAIL, KEY, VARIABLE = "ada@example.org", "open sésame", "NEMO_SKLEARN_HASH_KEY"
KEYED = hmac.digest(KEY.encode(), EMAIL.encode(), "sha256").hex()


@pytest.fixture(autouse=True)
def no_key_in_the_environment(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)


def hasher(**options):
    return PiiModifier("en", ["EMAIL_ADDRESS"], "hash", **options)


@pytest.mark.parametrize("name", ["sha256", "sha512", "md5"])
@pytest.mark.parametrize("key", [KEY, KEY.encode()])
def test_a_digest_is_an_hmac(name, key):
    digest = hmac.digest(KEY.encode(), EMAIL.encode(), name).hex()
    assert (
        hasher(hash_key=key, hash_type=name).modify_document(f"{EMAIL}, {EMAIL}")
        == f"{digest}, {digest}"
    )


def test_the_environment_gives_the_key_unless_the_parameter_does(monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY)
    assert hasher().modify_document(EMAIL) == KEYED
    monkeypatch.setenv(VARIABLE, "another")
    assert hasher(hash_key=KEY).modify_document(EMAIL) == KEYED


def test_the_empty_key_gives_nemos_digests_even_after_a_pickle(monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY)
    modifier = pickle.loads(pickle.dumps(hasher(hash_key="")))
    assert modifier.modify_document(EMAIL) == hashlib.sha256(EMAIL.encode()).hexdigest()


@pytest.mark.parametrize(
    ("key", "message"),
    [(None, VARIABLE), ("***", "the key itself"), (987654, "in quotes"), (b"", "non-empty")],
)
def test_no_mistake_gives_unkeyed_digests(monkeypatch, key, message):
    monkeypatch.setenv(VARIABLE, "")
    with pytest.raises(ValueError, match=message) as raised:
        Modifier([hasher(hash_key=key)]).fit([EMAIL])
    assert "987654" not in str(raised.value)


@pytest.mark.parametrize("source", ["constructor", "set_params", "environment"])
def test_the_key_is_never_shown_or_saved(monkeypatch, source):
    estimator = Modifier([hasher(hash_key=KEY) if source == "constructor" else hasher()])
    if source == "set_params":
        estimator.set_params(pii_modifier__hash_key=KEY)
    elif source == "environment":
        monkeypatch.setenv(VARIABLE, KEY)
    assert estimator.fit_transform([EMAIL]) == [KEYED]
    params = estimator.get_params()
    shown = [repr(estimator), repr(params), json.dumps(params, default=repr)]
    assert not [text for text in shown if "open s" in text]
    saved = [pickle.dumps(estimator), pickle.dumps(params), skops.io.dumps(estimator)]
    assert not [data for data in saved if b"open s" in data]


def test_a_pipeline_file_has_no_key(tmp_path):
    FilterSelector([hasher(hash_key=KEY), WordCountFilter()]).to_yaml(tmp_path / "a.yaml")
    written = (tmp_path / "a.yaml").read_text()
    assert "anonymize_action: hash" in written
    assert "open s" not in written
    assert "***" not in written


def test_copies_and_clones_keep_the_key():
    modifier = hasher(hash_key=KEY)
    twins = [copy.copy(modifier), copy.deepcopy(modifier), clone(modifier)]
    twins += [PiiModifier(**modifier.get_params()), *clone(Modifier([modifier])).modifiers]
    assert [twin.modify_document(EMAIL) for twin in twins] == [KEYED] * 5


def test_a_pickle_asks_for_the_key_again(monkeypatch):
    modifier = pickle.loads(pickle.dumps(hasher(hash_key=KEY)))
    with pytest.raises(ValueError, match="never saved"):
        modifier.modify_document(EMAIL)
    monkeypatch.setenv(VARIABLE, KEY)
    assert modifier.modify_document(EMAIL) == KEYED


def test_a_worker_gets_the_key_without_the_environment(monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY)
    with pickling_for_workers():
        payload = pickle.dumps(hasher())
    monkeypatch.delenv(VARIABLE)
    assert pickle.loads(payload).modify_document(EMAIL) == KEYED


def test_the_fingerprint_tells_keys_apart(monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY)
    assert hasher().key_fingerprint() == hasher(hash_key=KEY).key_fingerprint()
    assert hasher().key_fingerprint() != hasher(hash_key="another").key_fingerprint()
    assert hasher(hash_key="").key_fingerprint() is None


def test_the_first_releases_pickles_give_the_same_results_and_say_that_they_have_no_key():
    with pytest.warns(UserWarning, match="unkeyed"):
        saved = pickle.loads((Path(__file__).parent / "format_1/modifiers.pickle").read_bytes())
    assert saved["mask"].modify_document(EMAIL) == "***@example.org"
    assert saved["hash"].modify_document(EMAIL) == hashlib.md5(EMAIL.encode()).hexdigest()
