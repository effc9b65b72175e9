"""Print native/core/src/scripts/table.rs: each character's script and role, from `regex`."""

import sys
import textwrap
from importlib.metadata import version
from itertools import groupby

import regex

NAMED = """Latin Cyrillic Greek Armenian Georgian Hebrew Arabic Ethiopic Hangul Devanagari Bengali
Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Thai Lao Khmer Myanmar Tibetan"""
LETTER = r"[\p{Alphabetic}\p{Mark}]"
SOUTHEAST_ASIAN = r"[\p{Line_Break=Complex_Context}\p{Javanese}\p{Balinese}]"
SYLLABIC = r"[\p{Han}\p{Yi}\p{Bopomofo}]"
KATAKANA = r"[\p{Katakana}ーｰﾞﾟ]"


def syllabic_categories(*names: str) -> str:
    """The Southeast Asian characters that have one of these Indic syllabic categories."""
    categories = "".join(rf"\p{{Indic_Syllabic_Category={name}}}" for name in names)
    return f"[{SOUTHEAST_ASIAN}&&[{categories}]]"


# In both tables, the first pattern that matches a character decides.
SCRIPTS = {
    **{name: rf"[\p{{Script={name}}}&&{LETTER}]" for name in NAMED.split()},
    "Han": f"[{SYLLABIC}&&{LETTER}]",
    "Kana": rf"[[\p{{Hiragana}}{KATAKANA}]&&{LETTER}]",
    "SoutheastAsian": f"[{SOUTHEAST_ASIAN}&&{LETTER}]",
    "Other": rf"[{LETTER}--[\p{{Common}}\p{{Inherited}}]]",
}
ROLES = {
    "Space": r"[\p{White_Space}\x1c-\x1f]",
    "Digit": r"\p{Decimal_Number}",
    "EndMark": r"\p{Sentence_Terminal}",
    # The zero width space, Tibetan's two syllable marks and Ethiopic's word space.
    "Separator": "[\u200b\u0f0b\u0f0c\u1361]",
    "Closer": r"[\p{Sentence_Break=Close}\p{Format}]",
    "Syllable": rf"[[{SYLLABIC}\p{{Hiragana}}]&&{LETTER}]",
    "Katakana": f"[{KATAKANA}&&{LETTER}]",
    "LeadingVowel": r"\p{Logical_Order_Exception}",
    "Consonant": syllabic_categories("Consonant", "Vowel_Independent"),
    "Stacker": syllabic_categories("Invisible_Stacker", "Virama"),
    "Sign": syllabic_categories(
        "Vowel_Dependent", "Tone_Mark", "Consonant_Medial", "Bindu", "Visarga", "Register_Shifter"
    ),
    "Final": f"[{SOUTHEAST_ASIAN}&&{LETTER}]",
    "Capital": r"[\p{Uppercase}&&\p{Letter}]",
    "Letter": rf"[{LETTER}--\p{{Inherited}}]",
}


def ranges(patterns: dict[str, str]) -> str:
    """The runs of characters that each pattern is the first to match, as Rust."""
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    names = [""] * len(everything)
    for name, pattern in reversed(patterns.items()):
        for run in regex.finditer(f"{pattern}+", everything, regex.VERSION1):
            names[run.start() : run.end()] = [name] * len(run[0])
    entries, start = [], 0
    for name, points in groupby(names):
        end = start + len(list(points))
        entries += [f"(0x{start:X}..0x{end:X},{name}),"] * bool(name)
        start = end
    return textwrap.fill(" ".join(entries), 100, initial_indent="    ", subsequent_indent="    ")


def table() -> str:
    """The source of the tables."""
    return (
        f"//! Unicode's properties in regex {version('regex')}. "
        "Written by scripts/script_table.py.\n\n"
        "use std::ops::Range;\n\n"
        "use super::Role::{self, *};\nuse super::Script::{self, *};\n\n"
        "#[rustfmt::skip]\n"
        f"pub const SCRIPTS: &[(Range<usize>, Script)] = &[\n{ranges(SCRIPTS)}\n];\n\n"
        "#[rustfmt::skip]\n"
        f"pub const ROLES: &[(Range<usize>, Role)] = &[\n{ranges(ROLES)}\n];\n"
    )


if __name__ == "__main__":
    print(table(), end="")
