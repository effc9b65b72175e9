"""Cases for the modifiers."""

from hypothesis import strategies as st

from parity.cases.case import Case
from parity.cases.heuristics import BOILERPLATE_PIECES
from parity.outcomes import Built
from parity.sweeps import IN_A_ROW, WHOLE_LINE, Sweep

_BOUND = st.none() | st.integers(-9, 9) | st.sampled_from(("a", "ab", "é", " ", "", "🍵", 10**30))
_FTFY_SWITCHES = (
    *("remove_terminal_escapes", "fix_encoding", "restore_byte_a0", "replace_lossy_sequences"),
    *("decode_inconsistent_utf8", "fix_c1_controls", "fix_latin_ligatures", "fix_character_width"),
    *("uncurl_quotes", "fix_line_breaks", "fix_surrogates", "remove_control_chars", "explain"),
)
_DAMAGE = (
    *("â€œ", "â€\x9d", "Ã ", "Ã perturber", "â€?", "â€�", "Ä°", "ðŸ˜€", "Ð¿Ñ€Ð¸", "ÃƒÂ©", "Â\xa0"),
    *(
        "茶 Ã©",
        "茶\x85",
        "\x80",
        "\x1b[36m",
        "\x01",
        "\ufeff",
        "\ud83d\ude00",
        "ﬁ",
        "Ａ",
        "ｶﾞ",
        "“",
        "’",
    ),
    *("\r", "\r\n", "\u2028", "e\u0301", "é", "²", "\u1100\u1161", "&lt;", "&#x41;", "&EACUTE;"),
    *("&amp;amp;", "&amp", "<b>"),
)

CASES = [
    Case(
        "remove_boilerplate_strings",
        "BoilerPlateStringModifier",
        ("terms of use\n\n", "a\n\n", "terms of use"),
        BOILERPLATE_PIECES,
        [Sweep("use coo@ies\n", "@\n\na", assigned_only=True), Sweep("@", "terms of use\n\n@")],
        [{}, {"remove_if_at_top_or_bottom": False}],
    ),
    Case(
        "remove_markdown",
        "MarkdownRemover",
        ("*", "_", "a", "[", "](", ")", "\n"),
        ("**", "**a**", "*a*", "_a_", "__", "[a](b)", "[](", "]", "(", "![a](b)", "`a`", "# "),
        [Sweep("@", "**@** *a*"), Sweep("_@_", assigned_only=True), Sweep("@", "[@](a)")],
    ),
    Case(
        "normalize_newlines",
        "NewlineNormalizer",
        ("\n", "\r\n", "\r", "a"),
        ("\n\n\n", "\r\n\r\n\r\n"),
        [Sweep("\n\n@")],
    ),
    Case(
        "remove_quotation",
        "QuotationRemover",
        ('"', "a", "\n", " "),
        ('"a"', '"a"\nb"', '"a\nb"', '"a\n"\nb"', "'a'", "“a”"),
        [Sweep("@", '"@"'), Sweep("@", '"a"@b"')],
    ),
    Case(
        "remove_urls",
        "UrlRemover",
        ("http://", "www.", "a", " ", "s"),
        ("https://a", "HTTP://a", "httpſ://a", "WWW.a", "ftp://a", "wwwa", "ww.a", "http:/a"),
        [
            Sweep("www.@a "),
            Sweep("http@://a ", assigned_only=True),
            Sweep("www@a ", assigned_only=True),
        ],
    ),
    Case(
        "remove_lines",
        "LineRemover",
        ("a", "b", "\n", " "),
        ("é", "A", "a\r", "🍵"),
        [WHOLE_LINE, Sweep("a@\n")],
        [{"patterns": p} for p in (["a", "é"], [], [""], ["a\nb", "ab", " "], ["\ud83d"])],
        {"patterns": st.lists(st.text("ab é🍵", max_size=2), max_size=4)},
    ),
    Case(
        "slice_text",
        "Slicer",
        ("a", "b", " ", "é"),
        ("ab", "🍵"),
        [IN_A_ROW],
        [
            {},
            {"left": 1, "right": -1, "strip": False},
            {"left": None, "right": 2},
            {"left": "a", "right": "b"},
            {"left": "ab", "include_left": False},
            {"right": "ab", "include_right": False},
        ],
        {
            "left": _BOUND,
            "right": _BOUND,
            **dict.fromkeys(("include_left", "include_right", "strip"), st.booleans()),
        },
    ),
    Case(
        "fasttext_label",
        "FastTextLabelModifier",
        ("__label__", "_", "\n", "a"),
        ("__label__hq", "__label", "label__", "\r"),
        [IN_A_ROW],
        [{"label": label} for label in ("__label__hq", "", "é\n", 7)],
    ),
    Case(
        "unicode_reformatter",
        "UnicodeReformatter",
        ("&amp;", "<", "\n", "Ã©", " "),
        _DAMAGE,
        [Sweep("@", assigned_only=True)],
        [
            {},
            *({switch: value} for switch in _FTFY_SWITCHES for value in (True, False)),
            *({"unescape_html": value} for value in (True, False)),
            *({"normalization": form} for form in ("NFC", "NFD", "NFKC", "NFKD")),
            {"max_decode_length": 3},
            {"config": Built("ftfy", "TextFixerConfig()")},
        ],
        {
            **dict.fromkeys(_FTFY_SWITCHES, st.booleans()),
            "unescape_html": st.sampled_from(("auto", True, False)),
            "normalization": st.sampled_from((None, "NFC", "NFD", "NFKC", "NFKD")),
            "max_decode_length": st.sampled_from((1_000_000, 1, 2, 7, 64)),
        },
        slow=True,
        whole_corpus=True,
        function_name=None,
    ),
]
