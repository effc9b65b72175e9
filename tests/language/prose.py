"""Seeded text with the letters, spacing and end marks of each script."""

import random
from typing import NamedTuple


def span(first, last):
    return [chr(point) for point in range(ord(first), ord(last) + 1)]


class Writing(NamedTuple):
    route: str
    slots: list
    """A syllable takes one item from each."""
    syllables: tuple
    """The fewest and the most in a word."""
    gap: str
    end: str
    zero: str = "0"


INDIC = [span("क", "न"), span("ा", "ू")]
WRITINGS = {
    "latin": Writing("latin", ["bdgklmnprst", "aeiou"], (1, 4), " ", "."),
    "cyrillic": Writing("cyrillic", ["бвгдклмнпрст", "аеиоу"], (1, 4), " ", ".»"),
    "armenian": Writing("other", [span("բ", "ք"), "աեիո"], (1, 4), " ", "։"),
    "arabic": Writing("arabic", [span("ب", "غ"), "اوي"], (1, 3), " ", "۔\u200f", "۰"),
    "devanagari": Writing("indic", INDIC, (1, 3), " ", " ।", "०"),
    "malayalam": Writing("indic", [span("ക", "ന"), span("ാ", "ൂ")], (4, 8), " ", ".", "൦"),
    "ethiopic": Writing("ethiopic", [span("ሀ", "ቆ")], (2, 5), "፡", "።"),
    "han": Writing("han", [span("一", "凿")], (1, 2), "", "。”", "０"),
    "kana": Writing("kana", [span("一", "凿"), span("あ", "ん")], (1, 2), "", "。", "０"),
    "hangul": Writing("hangul", [span("가", "깋")], (1, 4), " ", "."),
    "thai": Writing("southeast_asian", [span("ก", "ร"), "าิีุู", "งนมก"], (1, 2), "", "", "๐"),
    "lao": Writing("southeast_asian", ["ເແໂ", "ກຂຄງຈຊດຕນບປມລວສ", "ງນມກ"], (1, 2), "", ".", "໐"),
    "khmer": Writing(
        "southeast_asian", [span("ក", "ស"), ["", "្រ"], span("ា", "ូ")], (1, 3), "\u200b", "។", "០"
    ),
    "myanmar": Writing(
        "southeast_asian", [span("က", "အ"), span("ာ", "ူ"), ["", "င်"]], (1, 3), "", "။", "၀"
    ),
    "tibetan": Writing("tibetan", ["ཀཁགངཅཆཇཏཐདནཔཕབམ", "ིེོུ", "གངནས", "་"], (1, 2), "", "།", "༠"),
}


def sentences(script, count, seed=0):
    writing, rng = WRITINGS[script], random.Random(seed)

    def word():
        length = rng.randint(*writing.syllables)
        return "".join(rng.choice(slot) for _ in range(length) for slot in writing.slots)

    return [
        writing.gap.join(word() for _ in range(rng.randint(9, 18))) + writing.end
        for _ in range(count)
    ]


def documents(script, count):
    """Clean documents of ten lines."""
    return ["\n".join(sentences(script, 10, seed)) for seed in range(count)]


def table(script):
    """Rows of a label and numbers in the script's own digits, each with an end mark."""
    writing, rng = WRITINGS[script], random.Random(0)
    digits = str.maketrans(
        dict(zip("0123456789", span(writing.zero, chr(ord(writing.zero) + 9)), strict=True))
    )
    return [
        f"{line[:9]} {rng.randrange(10**5)} {rng.randrange(10**6)}{writing.end}".translate(digits)
        for line in sentences(script, 40)
    ]
