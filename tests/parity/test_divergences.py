import sys

import pytest

from parity.cases import select
from parity.certify import certify
from parity.divergences import OLD_URL_PATTERN
from parity.examination import Effort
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
    certificate = certify(select(["pornographic_urls"]), import_path("1.2.0"), effort, tmp_path)
    assert (certificate.nemo, certificate.verdict) == ("1.2.0", "pass")
    assert certificate.cases[0].divergences["old URL pattern"] > 0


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
