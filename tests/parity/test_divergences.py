import sys
from dataclasses import replace

import pytest

from nemo_sklearn.filters import FastTextQualityFilter
from parity import divergences
from parity.cases import select
from parity.certify import certify
from parity.compare import Comparer, Trial
from parity.divergences import OLD_URL_PATTERN
from parity.examination import Effort
from parity.outcomes import Subject
from parity.reference import Reference
from parity.reference.releases import _installed, import_path

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def old_nemo(nemo):
    """A copy with the version, URL pattern and parameters of 1.2."""
    nemo.change("package_info.py", "MINOR = 4", "MINOR = 2")
    nemo.change("string.py", "url_regex: re.Pattern | str | None = None,", "")
    nemo.change("string.py", "class UrlsFilter", "url_regex = None\nclass UrlsFilter")
    return nemo


def with_pattern(nemo, pattern):
    line = f"regex_url = re.compile({pattern!r})\nregex_paren ="
    nemo.change("constants.py", "regex_paren =", line)
    return nemo.certify("urls", examples=1)


def test_an_old_release_passes_with_its_divergence_counted(tmp_path):
    effort = Effort(examples=1, hash_seeds=1)
    effort = replace(effort, corpus=["http://a.b/#porn", "http://a.b/porn"])
    certificate = certify(select(["pornographic_urls"]), import_path("1.2.0"), effort, tmp_path)
    assert (certificate.nemo, certificate.verdict) == ("1.2.0", "pass")
    assert certificate.cases[0].divergences["old URL pattern"] > 0
    assert certificate.cases[0].corpus_divergences == {"old URL pattern": 1}


def test_a_divergence_that_no_longer_occurs_fails(old_nemo):
    (mismatch,) = old_nemo.certify("urls").cases[0].examples
    assert "'old URL pattern' no longer occurs" in mismatch.summary


def test_a_divergence_hides_no_other_fault_in_its_filter(old_nemo):
    certificate = with_pattern(old_nemo, OLD_URL_PATTERN.replace("[!*", "[*"))
    assert certificate.cases[0].divergences["old URL pattern"] > 0
    assert "!" in certificate.cases[0].examples[0].summary


def test_the_divergence_of_an_old_release_is_no_excuse_in_a_new_one(nemo):
    assert with_pattern(nemo, OLD_URL_PATTERN).verdict == "fail"


def test_under_another_regex_just_its_other_letters_are_listed(tmp_path):
    path = [_installed(["regex==2024.11.6"]), *sys.path]
    certificate = certify(select(["alpha"]), path, Effort(examples=1, hash_seeds=1), tmp_path)
    assert certificate.verdict == "pass"
    # Sidetic, from U+10940, came with Unicode 17 in 2025.
    assert "U+10940..U+10959" in certificate.details["letters of another regex"]


@pytest.fixture(scope="module")
def reference():
    with Reference(0, sys.path) as process:
        yield process


@pytest.mark.parametrize(
    ("entry", "kind", "lang", "text"),
    [
        ("blank words", "SymbolsToWordsFilter", "zh", "天 气 #"),
        ("surrogates in libraries", "RepeatingDuplicateNGramsFilter", "ja", "猫と猫と\ud83d"),
    ],
)
def test_where_nemo_raises_only_the_right_result_is_explained(reference, entry, kind, lang, text):
    (explains,) = (each.explains for each in divergences.DIVERGENCES if each.name == entry)
    comparer = Comparer(reference, None, seeded=False)
    trial = Trial(Subject(kind, {"lang": lang}), [text], ["default mask", "fused plan"])
    mask, score = comparer.run([trial])[0].differences
    assert explains(mask, comparer)
    assert explains(score, comparer)
    assert not explains(replace(mask, ours=not mask.ours), comparer)
    assert not explains(replace(score, ours=score.ours + 0.1), comparer)


def test_the_old_url_pattern_does_not_excuse_our_scanner(monkeypatch, tmp_path):
    monkeypatch.setattr(divergences, "URL_PATTERN", divergences.URL_PATTERN.replace("#", ""))
    effort = Effort(examples=1, hash_seeds=1)
    assert certify(select(["urls"]), import_path("1.2.0"), effort, tmp_path).verdict == "fail"


@pytest.mark.parametrize("spoil", [lambda keep: ~keep, lambda keep: keep | True])
def test_a_quality_mask_that_keeps_at_another_rate_fails(monkeypatch, tmp_path, spoil):
    judge = FastTextQualityFilter.judge_batch

    def spoiled(*args):
        judgement = judge(*args)
        return judgement._replace(keeps=spoil(judgement.keeps))

    monkeypatch.setattr(FastTextQualityFilter, "judge_batch", spoiled)
    monkeypatch.setattr("parity.shrink._SECONDS", 0)
    effort = Effort(examples=1, hash_seeds=1)
    assert certify(select(["fasttext_quality"]), sys.path, effort, tmp_path).verdict == "fail"


def test_another_regex_does_not_excuse_a_letter_dropped_from_our_table(monkeypatch):
    letters = divergences._our_letters()
    monkeypatch.setattr(divergences, "_our_letters", lambda: letters.replace("é", ""))
    with Reference(0, [_installed(["regex==2024.11.6"]), *sys.path]) as other:
        assert divergences._other_letters(other) == ""
