import sys

import numpy as np
import pytest
import regex

from nemo_sklearn import FilterSelector, ScoreTransformer, filters, language
from nemo_sklearn.language import UnicodeNumbersFilter, UnicodePunctuationFilter

CHARACTERS = "".join(map(chr, range(sys.maxunicode + 1)))
# Each text has a bar wherever a space is to be put.
SYLLABLES = [
    "“绿|茶”|涨|了|3.5%，|茶|Tea|也|是。 好",
    "アポロ|11|号|で|月|へ|行|っ|た。|コーヒー",
    "ฉัน|กิน|ข้าว|ที่|โรง|เรียน ปี|๒๕|คน",
    "ເມືອງ|ລາວ",
    "ខ្ញុំ\u200b|ស្រ|ឡាញ់|ភា|សា",
    "မြန်|မာ|နိုင်|ငံ။",
    "བོད་|སྐད། ཡིན།",
    "ሰላም፡|ነው።",
    "Plain words, पूरे शब्द, 한국어 \ud83d stay",
]


@pytest.mark.parametrize(
    ("ours", "nemos"),
    [
        (language.SpacedWordCountFilter(), filters.WordCountFilter()),
        (language.SpacedMeanWordLengthFilter(), filters.MeanWordLengthFilter()),
        (language.SpacedLongWordFilter(), filters.LongWordFilter()),
        (language.SpacedSymbolsToWordsFilter(), filters.SymbolsToWordsFilter()),
        (language.SpacedTopNGramsFilter(3, 0.5), filters.RepeatingTopNGramsFilter(3, 0.5)),
        (language.SpacedDuplicateNGramsFilter(4), filters.RepeatingDuplicateNGramsFilter(4)),
    ],
    ids=lambda each: each.name,
)
def test_a_spaced_filter_scores_the_text_with_spaces_between_syllables(ours, nemos):
    marked = ["", *SYLLABLES, *(f"{text} # {text}" for text in SYLLABLES)]
    plain, spaced = ([text.replace("|", gap) for text in marked] for gap in ("", " "))
    np.testing.assert_array_equal(
        ScoreTransformer([ours]).transform(plain), ScoreTransformer([nemos]).transform(spaced)
    )
    np.testing.assert_array_equal(
        FilterSelector([ours]).mask(plain), FilterSelector([nemos]).mask(spaced)
    )
    assert "lang" not in ours.get_params()


@pytest.mark.needs_nemo  # for the release of regex that is pinned with it
def test_the_digits_are_unicodes():
    digits = regex.findall(r"\p{Nd}", CHARACTERS)
    assert UnicodeNumbersFilter().score_document("".join(digits)) == 1
    assert UnicodeNumbersFilter().score_document(CHARACTERS) == len(digits) / len(CHARACTERS)


@pytest.mark.needs_nemo  # likewise
def test_every_sentence_terminal_is_an_end_mark():
    lines = [f"a{mark}" for mark in regex.findall(r"\p{Sentence_Terminal}", CHARACTERS)]
    assert UnicodePunctuationFilter().score_document("\n".join([*lines, "a,"])) == 1 / (
        len(lines) + 1
    )


@pytest.mark.parametrize(
    ("line", "params", "is_sentence"),
    [
        ("「はい。」", {}, True),
        ("« Oui ! »\u200f", {}, True),
        ('say "no"', {}, True),
        ("（注）", {}, False),
        ("ཡིན།", {}, False),
        ("ཡིན།", {"extra_marks": "།"}, True),
        ("好。再见", {"long_line": 4}, True),
        ("好。再见", {"long_line": 5}, False),
        ("a.com 3.5", {"long_line": 4}, False),
        ("สวัสดี", {"long_line": 6, "marks_optional": True}, True),
        ("สวัสดี", {"long_line": 7, "marks_optional": True}, False),
    ],
)
def test_what_counts_as_a_sentence(line, params, is_sentence):
    assert UnicodePunctuationFilter(**params).score_document(line) == (not is_sentence)


@pytest.mark.parametrize("param", ["extra_marks", "long_line", "marks_optional"])
def test_a_parameter_of_the_wrong_type_is_refused(param):
    with pytest.raises(ValueError, match=param):
        FilterSelector([UnicodePunctuationFilter(**{param: None})]).fit()
