"""Cases for the heuristic filters."""

import re
from dataclasses import replace
from functools import partial
from random import Random

from hypothesis import strategies as st

from parity import documents
from parity.cases import tables
from parity.cases.case import Case
from parity.outcomes import Params
from parity.sweeps import ALONE, IN_A_ROW, IN_A_WORD, LINE_END, LINE_START, WHOLE_LINE, Sweep

_WORDS = ("a", "bc", " ", "\n")
_LINES = ("a", "bc", "\n", " ")
_REPEATS = ("a\n", "a\n\n", "é\n", "a \n", "\r\n", "A\n", "\n\n\n")
_URLS = (
    *("https://", "http://a.b/c?d=e#f", "HTTP://a", "httpſ://a", "ftp://a", "www.a.b", "http:/"),
    *("http://%41", "http://%4", "http://%zz", "http://a.b/porn", "http://PORN", "http://por"),
    *("%", "%fF", "<", ";", "~"),
)
_URL_PATTERNS: tuple[Params, ...] = (
    {},
    *({"url_regex": p} for p in (r"https?://[^\s]+", r"(\w+)://(\w+)", r"(p)orn|\w*", "", "(")),
    {"url_regex": re.compile(r"HTTP\S+", re.IGNORECASE)},
)
_OTHER_LANGUAGES: tuple[Params, ...] = ({}, {"lang": "de"}, {"lang": "zh-cn"})

BOILERPLATE_PIECES = (
    *tables.POLICIES,
    "USE COO\u212aIES",
    "PRİVACY POLICY",
    "LOREM İPSUM",
    "uſe cookies",
)


def _repetitive(random: Random) -> list[str]:
    """Few distinct words, so that n-grams repeat, overlap, and stand inside longer words."""
    texts = []
    for _ in range(300):
        words = random.sample(("a", "an", "ana", "na", "é", "茶", "🍵a", "x" * 17), 3)
        gaps = random.choice(((" ",), (" ",) * 9 + ("\n", "  ")))
        cycle = random.choices(words, k=random.randint(1, 12))
        chosen = [w if random.random() < 0.95 else "odd" for w in cycle * random.randint(1, 9)]
        texts.append("".join(w + random.choice(gaps) for w in chosen)[: random.choice((-1, None))])
    return texts


def _tied(n: int, largest: int, random: Random) -> list[str]:
    return _repetitive(random) + documents.ties(n, largest, random)


def _one_word_short(n: int) -> Sweep:
    """A document one word short of an n-gram, unless a code point splits a word."""
    return Sweep("a@", "@a" + " b" * (n - 2))


def top_ngrams(n: int) -> Case:
    return Case(
        f"repeating_top_{n}grams",
        "RepeatingTopNGramsFilter",
        ("a ", "bc ", "a", "\n"),
        sweeps=[_one_word_short(n), *[Sweep("@ ", assigned_only=True)] * (n == 2)],
        settings=[{"n": n}, *({"n": other} for other in (1, 5, 11, 0, -1) if n == 2)],
        documents=partial(_tied, n, 80_000 if n == 2 else 5_000),
        function_name="repeating_top_ngrams",
        seeded=True,
    )


def duplicate_ngrams(n: int) -> Case:
    return Case(
        f"repeating_duplicate_{n}grams",
        "RepeatingDuplicateNGramsFilter",
        ("a ", "bc ", "a " * (n - 1), "\n"),
        sweeps=[_one_word_short(n)],
        settings=[{"n": n}, *({"n": other} for other in (1, 3, 4, 11, 40, 0, -1) if n == 2)],
        documents=_repetitive,
        function_name="repeating_duplicate_ngrams",
    )


_ON_WORDS = [
    Case("word_count", "WordCountFilter", _WORDS, sweeps=[IN_A_WORD, ALONE]),
    Case("mean_word_length", "MeanWordLengthFilter", _WORDS, sweeps=[IN_A_WORD, ALONE]),
    Case("long_word", "LongWordFilter", _WORDS, ("x" * 1001,), [IN_A_WORD]),
    Case(
        "symbols_to_words",
        "SymbolsToWordsFilter",
        ("#", "a", " ", "..."),
        (*tables.ELLIPSES, "##", "#a#", "#a" * 500 + "#"),
        [ALONE, IN_A_WORD],
    ),
    Case(
        "words_without_alphabets",
        "WordsWithoutAlphabetsFilter",
        ("a", "1", " ", "é"),
        ("_", "\u0345", "Ⅷ", "٣", "1" * 70),
        [ALONE, Sweep("1@", "@1")],
    ),
]

CASES = [
    Case("non_alpha_numeric", "NonAlphaNumericFilter", ("a", "+", "é"), "Z09\n?!,.", [IN_A_ROW]),
    Case("numbers", "NumbersFilter", ("1", "a", "é"), "09٣²Ⅷ", [IN_A_ROW]),
    Case("white_space", "WhiteSpaceFilter", (" ", "a", "é"), "\t\n\r\b\x0b\f", [IN_A_ROW]),
    Case("parentheses", "ParenthesesFilter", ("(", "a", "⟩"), tables.PARENTHESES, [IN_A_ROW]),
    Case(
        "urls",
        "UrlsFilter",
        ("http://", "a", "%", "4", " "),
        _URLS,
        [Sweep("http://a@b "), Sweep("http://%@1 "), Sweep("http@://a ", assigned_only=True)],
        _URL_PATTERNS,
    ),
    Case(
        "pornographic_urls",
        "PornographicUrlsFilter",
        ("http://", "porn", "a", "%", " "),
        _URLS,
        [Sweep("http://@porn ")],
        _URL_PATTERNS,
    ),
    Case(
        "bullets",
        "BulletsFilter",
        ("•", "a", "\n", " "),
        (*tables.BULLETS, "-", "*"),
        [LINE_START, Sweep("@•\n")],
    ),
    Case(
        "punctuation",
        "PunctuationFilter",
        (".", "a", "\n", " "),
        (*tables.END_MARKS, "”", "。"),
        [LINE_END, Sweep(".@\n"), WHOLE_LINE],
    ),
    Case(
        "ellipsis",
        "EllipsisFilter",
        ("...", ".", "a", "\n", " "),
        (*tables.ELLIPSES, "READ MORE", "read more."),
        [LINE_END, Sweep("…@\n")],
    ),
    Case(
        "boilerplate_string",
        "BoilerPlateStringFilter",
        ("terms of use", "\n\n", "\n", "a", "lorem ipsum"),
        BOILERPLATE_PIECES,
        # Only k and i are the lower case of a letter outside ASCII.
        [
            Sweep("use coo@ies\n\n", assigned_only=True),
            Sweep("use cook@es\n\n", assigned_only=True),
            Sweep("@\n\n"),
        ],
        [{}, {"remove_if_at_top_or_bottom": False}],
    ),
    Case(
        "substring",
        "SubstringFilter",
        ("a", "b", "é", " "),
        ("ab", "🍵", "AB"),
        [Sweep("a@b")],
        [
            *(
                {"substring": substring, "position": position}
                for substring in ("ab", "", "é", "🍵", " a", "\ud83d")
                for position in ("any", "prefix", "suffix")
            ),
            {"substring": "a", "position": "middle"},
        ],
        # Other long documents contain the substring near their start too.
        documents=lambda _: ["x" * 2_000_000 + "ab"],
    ),
    Case(
        "common_english_words",
        "CommonEnglishWordsFilter",
        ("the ", "of", " ", "a"),
        (*tables.COMMON_WORDS, "The", "the,"),
        [Sweep("the@"), ALONE],
        [{"stop_at_false": False}, {}, *({"min_num_common_words": n} for n in (0, 1, 3, -1, 2.5))],
        {"stop_at_false": st.booleans(), "min_num_common_words": st.integers(-1, 9)},
    ),
    *(replace(case, settings=_OTHER_LANGUAGES) for case in _ON_WORDS),
    Case("repeated_lines", "RepeatedLinesFilter", _LINES, _REPEATS, [WHOLE_LINE, Sweep("a@a\n")]),
    Case(
        "repeated_lines_by_char",
        "RepeatedLinesByCharFilter",
        _LINES,
        _REPEATS,
        [Sweep("@\n", "ab\nab\n@")],
    ),
    Case(
        "repeated_paragraphs",
        "RepeatedParagraphsFilter",
        _LINES,
        _REPEATS,
        [Sweep("a\n@\n\n", "\n\n\n\n@")],
    ),
    Case(
        "repeated_paragraphs_by_char",
        "RepeatedParagraphsByCharFilter",
        _LINES,
        _REPEATS,
        [Sweep("@\n\n", "ab\n\nab\n\n@")],
    ),
    *map(top_ngrams, (2, 3, 4)),
    *map(duplicate_ngrams, (2, 5, 6, 7, 8, 9, 10)),
]

_CHINESE = (
    *(
        "今天",
        "天气很好",
        "中华人民共和国",
        "研究生命起源",
        "杭研大厦",
        "臺灣",
        "鿕",
        "鿖",
        "㐀",
        "。",
        "，",
    ),
    *("e-mail", "2020-10-13", "3.5%", "C++", "C#", "AT&T", "x_9", "T恤", "...", "…", "\r\n"),
)
_JAPANESE = (
    *(
        "今日は",
        "天気がいい",
        "東京都",
        "すもももももも",
        "コンピューター",
        "ｶﾀｶﾅ",
        "々",
        "。",
        "、",
    ),
    *("EOS", "\t", "\u3000", "2020年", "１２３", "abc", "#", "…", "\0"),
)


def _split_as(lang: str, case: Case) -> Case:
    chinese = lang == "zh"
    counts = case.name == "word_count"
    first = {"lang": lang, **({"n": int(n[0])} if (n := re.search(r"\d+", case.name)) else {})}
    return replace(
        case,
        part=lang,
        atoms=("天", "气" if chinese else "の", "a", " ", "#"),
        pieces=_CHINESE if chinese else _JAPANESE,
        # The splitter is the same for every filter, so one of them sweeps it and reads it all.
        sweeps=[Sweep("@", assigned_only=True)] if counts else [],
        whole_corpus=counts,
        settings=[first, {**first, "lang": lang.upper()}],
        documents=None,
        needs=["jieba"] if chinese else ["MeCab", "unidic_lite"],
        slow=True,
        suits=re.compile("[一-鿕]{4}" if chinese else "[ぁ-ヿ]{2}").search,
    )


CASES += [
    _split_as(lang, case)
    for lang in ("zh", "ja")
    for case in (*_ON_WORDS, top_ngrams(2), duplicate_ngrams(2))
]
