"""Documents made from pieces, which are the strings that affect a rule's result."""

import itertools
import string
from collections.abc import Sequence
from random import Random

SPACES = (" ", "\n", "\n\n", "\t", "\r\n", "\x1c", "\x85", "\xa0", "\u2028", "\u3000")
LETTERS = ("a", "é", "茶", "🍵")
"""One for each way in which CPython stores a string, and each length in UTF-8."""
ODDITIES = ("\0", "\b", "\r", "\x0b", "\u200b", "\ufeff", "İ", "\u212a", "ſ", "ß", "Σ", "\ud83d")
VECTOR_EDGES = tuple(size + step for size in (8, 16, 32, 64, 128, 256) for step in (-2, -1, 0, 1))

_FRAMES = (
    *("@", "@@", "@ @", "x@", "@x", "x@y", " @ ", "x @", "@ x", "x @ y", "\xa0@\u3000"),
    *("@\nx", "x\n@", "x\n@\ny", "@\n@\nx", "@\n\nx", "x\n\n@", "x\n\n@\n\ny", "@\n\nx\n\n@"),
)
_ALPHABETS = (string.ascii_lowercase, "abcdéñüÿ", "茶馆水火木жλa", "🍵🐍𠀀𐐀茶a")
# A set of n-grams grows fourfold as it reaches each of these sizes, and twofold at the last.
_SET_RESIZES = (5, 19, 77, 307, 1229, 4915, 19661, 78643)


def framed(pieces: Sequence[str]) -> list[str]:
    """Each piece in each kind of place, and its near misses."""
    texts = ["", *SPACES]
    for piece in pieces:
        texts += [frame.replace("@", piece) for frame in _FRAMES]
        near = (piece.upper(), piece.title(), piece[1:], piece[:-1], piece.replace(" ", "\n"))
        texts += [text for miss in near for text in (miss, f"x\n\n{miss}")]
    return list(dict.fromkeys(texts))


def across_vectors(pieces: Sequence[str]) -> list[str]:
    """Each piece at each offset at which it straddles, or touches, the end of 64 bytes."""
    return [
        f"{'x' * (offset - 1)}{gap}{piece}{tail}"
        for piece in pieces
        for offset in range(max(64 - len(piece.encode(errors="replace")), 52), 66)
        for gap, tail in (("\n", ""), (" ", " é"))
    ]


def combinations(pieces: Sequence[str], limit: int) -> list[str]:
    """All short sequences of the pieces, shortest first."""
    lengths = (itertools.product(pieces, repeat=length) for length in range(1, 13))
    return list(map("".join, itertools.islice(itertools.chain.from_iterable(lengths), limit)))


def jumble(pieces: Sequence[str], random: Random) -> str:
    """A few of the pieces, often repeated, among white space and runs of letters."""
    chosen = random.choices(pieces, k=random.randint(1, 6))
    chosen += random.choices(SPACES[: random.choice((1, 3, len(SPACES)))], k=random.randint(0, 3))
    if random.random() < 0.5:
        chosen.append(random.choice(LETTERS) * random.choice((1, 2, *VECTOR_EDGES)))
    if random.random() < 0.1:
        chosen.append(random.choice(ODDITIES))
    return "".join(random.choices(chosen, k=random.choice((2, 3, 5, 8, 13, 30, 80))))


def prose(pieces: Sequence[str], words: int, random: Random) -> str:
    """Text shaped like a page: common and rare words, lines, paragraphs and repeated passages."""
    vocabulary = _words(min(words // random.choice((1, 2, 8)) + 2, 5000), random)
    vocabulary[4:4] = ("the", "and")
    ranks = list(itertools.accumulate(1 / rank for rank in range(8, len(vocabulary) + 8)))
    gaps = random.choices((" ", ".\n", ".\n\n", "  "), (60, 3, 1, random.choice((0, 1))), k=words)
    parts = list(map(str.__add__, random.choices(vocabulary, cum_weights=ranks, k=words), gaps))
    for _ in range(int(words * random.choice((0.002, 0.01, 0.03))) + 1):
        source, target = random.randrange(words), random.randrange(words)
        passage = parts[source : source + random.randint(2, 14)]
        parts[target : target + len(passage)] = passage
        if pieces:
            gap = random.choice(("", " ", "\n", "\n\n"))
            parts[random.randrange(words)] = gap + random.choice(pieces) + gap
    return "".join(parts)


def long(pieces: Sequence[str], size: int, random: Random) -> list[str]:
    """Documents with just over `size` characters, or words, or lines, or paragraphs."""
    # One piece can settle a score, so some documents have none before their end.
    plain = prose((), size // 4 + 8, random).ljust(size + 1, "x")
    units = random.choices([*_words(50, random), *(p for p in pieces if len(p) < 9)], k=size + 8)
    return [
        prose(pieces, size // 4 + 8, random),
        *(f"{plain}{gap}{gap.join(pieces)}" for gap in (" ", "\n\n")),
        f"{pieces[0]}{'x' * (size + 1)}{pieces[0]}",
        f"{pieces[0]}{'x' * (size + 1)}\n{pieces[1]}",
        *(gap.join(units) for gap in (" ", "\n\n")),
    ]


def ties(n: int, largest: int, random: Random) -> list[str]:
    """Documents whose n-grams tie, on each side of each size at which their set is resized."""
    texts = []
    for resize in (size for size in _SET_RESIZES if size <= largest):
        steps = (-1, 0, 1) if resize < 10_000 else (0,)
        for count in [resize + step for step in steps] * max(1, 400 // (resize + 20)):
            words = _words(count + n - 1, random)
            texts.append(" ".join(words))
            if resize < 10_000:  # a tie among the few n-grams that come twice
                starts = random.sample(range(count), min(count, 6))
                texts.append(" ".join(words + [w for at in starts for w in words[at : at + n]]))
    return texts


def _words(count: int, random: Random) -> list[str]:
    """Distinct words, of lengths that vary enough for a score to tell which n-gram won."""
    alphabet = random.choice((*_ALPHABETS, _ALPHABETS[0], "".join(_ALPHABETS)))
    letters = "".join(random.choices(alphabet, k=count + 400))
    lengths = random.choices(
        (1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 33), (*[9] * 9, 1, 1, 1, 1), k=count
    )
    words: dict[str, None] = {}
    for start, length in enumerate(lengths):
        word = letters[start : start + length]
        words[f"{word}{start}" if word in words else word] = None
    return list(words)
