"""Print native/core/src/tokens/characters.rs: the characters on which Unicode's versions agree.

transformers runs tokenizers 0.x, whose tables date from Unicode 8 to 16. The crate has Unicode 17
or later. A character is listed if Unicode 14 has it, and the installed `tokenizers` and `regex`
treat it as Unicode 14 does. Run this with Python 3.11, which has that version.
"""

import itertools
import sys
import textwrap
import unicodedata
from functools import cache
from typing import Any, Literal

import regex
from tokenizers import normalizers, pre_tokenizers

_FORMS: dict[Literal["NFD", "NFKC"], Any] = {"NFD": normalizers.NFD(), "NFKC": normalizers.NFKC()}
_PUNCTUATION = pre_tokenizers.Punctuation()
_CATEGORY = cache(lambda name: regex.compile(rf"\p{{{name}}}"))


def _is_stable(char: str) -> bool:
    category = unicodedata.category(char)
    if category in ("Cn", "Cs") or (category == "Co" and char > "\uffff"):
        return False
    if char.isascii() or unicodedata.name(char, "").startswith(("CJK UNIFIED", "HANGUL SYLLABLE")):
        return True
    # Between marks of a high and a low combining class, the order shows the character's own.
    marked = f"a\u0345{char}\u0334"
    return (
        bool(_CATEGORY(category).match(char))
        and (len(_PUNCTUATION.pre_tokenize_str(f"a{char}a")) > 1) == category.startswith("P")
        and all(
            old.normalize_str(text) == unicodedata.normalize(form, text)
            for form, old in _FORMS.items()
            for text in (marked, unicodedata.normalize("NFD", char))
        )
    )


def table() -> str:
    """The source of the table."""
    stable = set(filter(_is_stable, map(chr, range(sys.maxunicode + 1))))
    for char in map(chr, range(0x20000)):
        # Only one version composes this character from its parts.
        if char not in stable and len(parts := unicodedata.normalize("NFD", char)) > 1:
            stable.discard(parts[-1])
    ranges = []
    for _, group in itertools.groupby(enumerate(sorted(map(ord, stable))), lambda x: x[1] - x[0]):
        run = [point for _, point in group]
        ranges.append(f"0x{run[0]:X}..0x{run[-1] + 1:X},")
    body = textwrap.fill(" ".join(ranges), 100, initial_indent="    ", subsequent_indent="    ")
    return (
        "//! The characters on which Unicode's versions agree. Written by "
        "scripts/token_characters.py.\n\n"
        f"#[rustfmt::skip]\npub const STABLE: &[std::ops::Range<usize>] = &[\n{body}\n];\n"
    )


if __name__ == "__main__":
    print(table(), end="")
