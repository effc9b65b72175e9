"""A certification can fail. scripts/mutate_nemo.py tries many more changes than these."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.filterwarnings("ignore")

MUTANTS = {
    "a bullet added": ("bullets", "constants.py", '"⦿",', '"⦿", "➤",'),
    "a phrase added": (
        "boilerplate_string",
        "constants.py",
        '"use cookies",',
        '"use cookies", "all rights reserved",',
    ),
    "a word added": ("common_english_words", "constants.py", '"with"}', '"with", "from"}'),
    "an ellipsis removed": ("ellipsis", "constants.py", '"-»", ', ""),
    "a range one wider": ("non_alpha_numeric", "constants.py", "[a-zA-Z0-9\\n", "[a-{A-Z0-9\\n"),
    "a rare letter dropped": (
        "alpha",
        "constants.py",
        '"[[:alpha:]]"',
        '"(?!\\U00016e40)[[:alpha:]]"',
    ),
    "another scheme": ("urls", "constants.py", 'r"https?://', 'r"(?:https?|gopher)://'),
    "< for <=": ("parentheses", "string.py", "score <= self._max_par", "score < self._max_par"),
    "< for the lower of two <=": (
        "word_count",
        "string.py",
        "_min_words <= score",
        "_min_words < score",
    ),
    "a default": (
        "long_word",
        "string.py",
        "max_word_length: int = 1000",
        "max_word_length: int = 1001",
    ),
    "another tie-break": (
        "repeating_top_3grams",
        "repetition.py",
        "set(ngrams)",
        "dict.fromkeys(ngrams)",
    ),
    "the last bit": (
        "numbers",
        "string.py",
        "digit.findall(text)) / nchar",
        "digit.findall(text)) * (1 / nchar)",
    ),
    "an exception swallowed": (
        "repeated_lines",
        "repetition.py",
        "/ len(sentences)",
        "/ max(len(sentences), 1)",
    ),
    "an int for a float": ("white_space", "string.py", "else 1.0", "else 1"),
    "long documents only": (
        "mean_word_length",
        "string.py",
        "(text.strip()) if",
        "(text[:1_500_000].strip()) if",
    ),
    "other line breaks": (
        "remove_lines",
        "line_remover.py",
        'text.split("\\n")',
        'text.replace("\\u2029", "\\n").split("\\n")',
    ),
    "a flag dropped": (
        "remove_urls",
        "url_remover.py",
        "re.IGNORECASE",
        "re.IGNORECASE | re.ASCII",
    ),
    ">= on a random draw": ("fasttext_quality", "fasttext_filters.py", ") > 1 -", ") >= 1 -"),
    "a download allowed": (
        "token_count",
        "token_count.py",
        "local_files_only=True",
        "local_files_only=False",
    ),
    "a published __init__ changed": (
        "remove_quotation",
        "modifiers/string/__init__.py",
        "__all__ =",
        "QuotationRemover.modify_document = lambda self, text: text\n__all__ =",
    ),
}


@pytest.mark.parametrize(("name", "file", "old", "new"), MUTANTS.values(), ids=MUTANTS)
def test_a_quiet_change_to_nemo_is_caught(nemo, name, file, old, new):
    nemo.change(file, old, new)
    certificate = nemo.certify(name)
    assert certificate.verdict == "fail"
    assert certificate.cases[0].examples


def test_an_error_swallowed_only_for_japanese_is_caught(nemo):
    old = "            parsed = mecab.parse(text)\n"
    nemo.change(
        "text_utils.py", old, f"            text = text.encode(errors='replace').decode()\n{old}"
    )
    assert nemo.certify("ja", examples=1).verdict == "fail"


def test_an_unchanged_copy_passes(nemo):
    assert nemo.certify("numbers").verdict == "pass"


def test_a_mismatch_in_a_corpus_is_shrunk_and_its_snippet_shows_it(nemo, environment):
    hidden = "0.5 if chr(0x436) + chr(0x437) in text else "
    nemo.change("string.py", "return len(regex_digit", f"return {hidden}len(regex_digit")
    certificate = nemo.certify("numbers", examples=1, corpus=["filler " * 500 + "жз tail"])
    (mismatch,) = certificate.cases[0].examples
    assert mismatch.summary.endswith("on 'жз'")

    variables = environment(nemo.folder)
    variables["PATH"] = f"{Path(sys.executable).parent}:{variables['PATH']}"
    for init in ("__init__.py", "stages/text/filters/__init__.py"):  # the copy lacks their imports
        (nemo.package / init).write_text("")
    shown = subprocess.check_output(["sh", "-c", mismatch.snippet], env=variables, text=True)
    assert shown == "NeMo [0.5]\nours [0.0]\n"
