"""`UnicodeReformatter` against live NeMo, and its screen against ftfy."""

import inspect
import pickle
import re
import sys
import unicodedata

import ftfy
import pyarrow as pa
import pytest
from ftfy import TextFixerConfig, badness, chardata
from hypothesis import given, settings
from hypothesis import strategies as st
from nemo_curator.stages.text.modifiers.unicode import UnicodeReformatter as NemoReformatter

from nemo_sklearn._native import Texts
from nemo_sklearn.modifiers import UnicodeReformatter
from nemo_sklearn.modifiers.screen import screen_for
from nemo_sklearn.text.operators import Settings

FORMS = ["NFC", "NFD", "NFKC", "NFKD"]
SWITCHES = [name for name, default in TextFixerConfig()._asdict().items() if default is True]
NOTHING = TextFixerConfig(unescape_html=False, normalization=None)._replace(
    **dict.fromkeys(SWITCHES, False)
)
configs = st.builds(
    TextFixerConfig,
    unescape_html=st.sampled_from(["auto", "auto", True, False]),
    normalization=st.sampled_from([None, None, None, *FORMS]),
    max_decode_length=st.sampled_from([1_000_000, 1_000_000, 1, 3, 7]),
    **dict.fromkeys(SWITCHES, st.booleans()),
)

MOJIBAKE = [
    word.encode().decode(encoding, "replace")
    for word in ["é", "à ", "’", "”", "да", "ή", "好", "😀"]
    for encoding in chardata.CHARMAP_ENCODINGS
]
PIECES = [
    *["\n"] * 8,
    *["a", "Z", " ", ".", "x" * 50, "<", "&", "#", ";", "amp;", "&amp;", "&lt;", "&#233;"],
    *["\x1b", "\x1b[1m", "\x00", "\x7f", "\x85", "\x93", "\r", "\t", "\u2028", "\ufeff"],
    *["ﬁ", "Ａ", "\u3000", "“", "ʼ", "\ud83d", "\ude00", "😀", "é", "好", "Ã", "Â", "²"],
    *["\u0301", "\u0323", "\u1100", "\u1161", "\u09c7", "\u09be", "\U0002f800"],
]


def documents(random):
    for size in (1, 2, 4, 8, 16, 32):
        for pieces in (PIECES, PIECES * 3 + MOJIBAKE):
            yield "".join(random.choices(pieces, k=size))


@pytest.fixture
def another_ftfy(monkeypatch):
    """Lets a test change ftfy, with no screen kept from before or for after."""
    screen_for.cache_clear()
    yield monkeypatch
    screen_for.cache_clear()


def passed_over(config, text):
    """The lines of `text` that the screen does not hand to ftfy."""
    done = 0
    for start, end in [*screen_for(config).one(text), (len(text), len(text))]:
        yield from re.findall(r".*\n|.+", text[done:start])
        done = end


@settings(max_examples=200)
@given(config=configs, random=st.randoms(use_true_random=True))
def test_any_options_give_nemos_text(config, random):
    theirs = NemoReformatter(config)
    texts = list(documents(random))
    expected = [theirs.modify_document(text) for text in texts]
    assert [UnicodeReformatter(config).modify_document(text) for text in texts] == expected

    ours = pickle.loads(pickle.dumps(UnicodeReformatter.from_nemo(theirs)))
    assert ours.modify_batch(Texts([*texts, None]), Settings()).to_list() == [*expected, None]
    valid = [text for text in texts if not re.search("[\ud800-\udfff]", text)]
    utf8 = Texts.from_arrow(pa.table({"text": pa.array(valid, pa.string())}))
    assert ours.modify_batch(utf8, Settings()).to_list() == [*map(theirs.modify_document, valid)]


@settings(max_examples=200)
@given(config=configs, random=st.randoms(use_true_random=True))
def test_the_screen_never_passes_over_a_line_that_ftfy_would_change(config, random):
    # Line by line, "auto" forgets an earlier "<". The test above covers that.
    for text in documents(random):
        for line in passed_over(config, text.replace("<", "")):
            assert ftfy.fix_text(line, config) == line


@settings(max_examples=400)
@given(st.from_regex(badness.BADNESS_RE, fullmatch=True).filter(lambda text: "\n" not in text))
def test_the_screen_stops_at_whatever_ftfy_takes_for_mojibake(text):
    assert screen_for(NOTHING._replace(fix_encoding=True)).one(text) == [(0, len(text))]


@pytest.mark.parametrize("option", SWITCHES)
def test_no_character_that_an_option_changes_is_passed_over(option):
    config = NOTHING._replace(**{option: True})
    rest = "".join(passed_over(config, "\n".join(map(chr, range(0x10000))))).replace("\n", "|")
    assert len(rest) > 100_000
    assert ftfy.fix_text(rest, config) == rest


@pytest.mark.parametrize("form", FORMS)
def test_whatever_is_not_in_a_normal_form_is_stopped_at(form):
    characters = [
        c for c in map(chr, range(sys.maxunicode)) if not unicodedata.is_normalized("NFKD", c)
    ]
    spellings = {unicodedata.normalize(each, c) for c in characters for each in FORMS}
    text = "\n".join([*characters, *sorted(spellings)])
    rest = "".join(passed_over(NOTHING._replace(normalization=form), text))
    assert rest
    assert unicodedata.is_normalized(form, rest)


def test_sound_text_is_not_handed_to_ftfy():
    text = "Größe: 3 m², R&D “café”\nВ России\t好。😀\n<p>\n&amp;"
    assert NemoReformatter().modify_document(text) == text
    assert screen_for(NemoReformatter().config).one(text) == []


def test_the_parameters_and_their_defaults_are_nemos():
    def defaults(kind):
        return [(p.name, p.default) for p in inspect.signature(kind).parameters.values()]

    assert defaults(UnicodeReformatter) == defaults(NemoReformatter)


@pytest.mark.parametrize("pattern", ["é(?=x)", "(é)+x", "(?i)É", "[^a]x", r"\w{2,}"])
def test_a_change_to_ftfys_patterns_is_followed(another_ftfy, pattern):
    another_ftfy.setattr(chardata, "SINGLE_QUOTE_RE", re.compile(pattern))
    another_ftfy.setattr(ftfy.fixes, "SINGLE_QUOTE_RE", re.compile(pattern))
    expected = NemoReformatter(uncurl_quotes=True).modify_document("éx")
    assert expected != "éx"
    assert UnicodeReformatter(uncurl_quotes=True).modify_document("éx") == expected


def test_a_later_ftfy_reads_every_line(another_ftfy):
    another_ftfy.setattr(ftfy, "__version__", "6.4.0")
    another_ftfy.setitem(ftfy.FIXERS, "fix_surrogates", str.upper)
    repaired = UnicodeReformatter().modify_batch(Texts(["a\nb", None, "C"]), Settings())
    assert repaired.to_list() == ["A\nB", None, "C"]
    assert repaired.changed().tolist() == [True, False, False]


@pytest.mark.parametrize(
    "params", [{"normalization": "nfc"}, {"max_decode_length": 0}, {"config": {}}]
)
def test_a_bad_option_is_named_before_any_text_is_read(params):
    with pytest.raises((TypeError, ValueError), match=next(iter(params))):
        UnicodeReformatter(**params).check()
