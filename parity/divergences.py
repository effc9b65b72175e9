"""The one list of known differences from NeMo.

A difference that no entry explains fails a certification. So does an entry whose example no
longer differs. An entry explains a difference by checking its cause, and so hides no other fault.
"""

import ast
import hashlib
import itertools
import math
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import Any

import ftfy

from nemo_sklearn import filters, functional, modifiers
from parity.compare import SURROGATE, Comparer, Difference
from parity.interfaces import interfaces, observe
from parity.models import WORDS
from parity.outcomes import Params, Raised, Subject, same
from parity.reference import Reference, child, fma
from parity.reference.child import Installation
from parity.reference.releases import Release, release_of

REGEX_VERSION = "2026.12.32"
"""The release of `regex` from which our table of letters was made."""

LETTERS_DIGEST = "9261a1c3a50b6dddd0b9663a2738e540890468a1bf85db0b2ba1ae0f8c59338d"
"""The SHA-256 of that release's letters, in order, as UTF-8."""

OLD_URL_PATTERN = r"http[s]?://(?:[a-zA-Z]|[0-9]|[$-_@.&+]|[!*\(\),]|(?:%[0-9a-fA-F][0-9a-fA-F]))+"
URL_PATTERN = r"https?://(?:[A-Za-z0-9$\-_@.&+/:=?#~]|[!*\(\),]|(?:%[0-9A-Fa-f]{2}))+"

_FUNCTIONS = ("string", "list", "Arrow")
_FORGIVING = ("default mask", "fused plan", "cascade")
_ESTIMATORS = ("estimator", "keep mask", *_FORGIVING)
_FASTTEXT = ("FastTextLangId", "FastTextQualityFilter")
_URLS = ("UrlsFilter", "PornographicUrlsFilter")


@dataclass(frozen=True)
class Example:
    case: str
    text: str | Callable[[Reference], str]
    params: Params = field(default_factory=dict)
    times: int = 1


@dataclass(frozen=True)
class Divergence:
    name: str
    cause: str
    example: Example | None = None
    """A document that shows it, where one can."""
    explains: Callable[[Difference, Comparer], bool] = lambda *_: False
    kinds: Sequence[str] | None = None
    """The classes in which it shows, or `None` for any."""
    up_to: Release | None = None
    """The last release in which it shows, or `None` for all."""
    only_if: Callable[[Installation, Reference], bool] = lambda *_: True
    prevents: bool = False
    """Nothing else can be compared in these classes."""
    detail: Callable[[Reference], str] = lambda _: ""
    holds: Callable[[Reference, Subject], bool] = lambda *_: True
    """Checks that a divergence with no example still occurs."""
    remedy: str = ""
    """What removes a divergence that comes from the release. ``STEP`` is the step's name."""
    in_score_field_only: bool = False
    """It changes how a score is written, and neither its number nor the decision."""

    def applies(self, kind: str, nemo: Installation, reference: Reference) -> bool:
        return (
            (self.kinds is None or kind in self.kinds)
            and (self.up_to is None or release_of(nemo.version) <= self.up_to)
            and self.only_if(nemo, reference)
        )

    def advice(self, step: str) -> str:
        """The cause, and what removes it from the step of this name."""
        return f"{self.name}: {self.cause} {self.remedy.replace('STEP', step)}".strip()


@dataclass(frozen=True)
class OldParameters:
    """Parameters that older releases lack (`None`), or give another default."""

    kinds: Sequence[str]
    up_to: Release
    defaults: Mapping[str, str | None]


def _raised(outcome: object, *types: str) -> bool:
    return isinstance(outcome, Raised) and outcome.type in types


def _refused(d: Difference) -> bool:
    return d.way.name in _ESTIMATORS and _raised(d.ours, "ValueError")


def _blank(d: Difference, _: Comparer) -> bool:
    rejected = d.ours is False or same(d.ours, math.nan)
    crashed = _raised(d.theirs, "ZeroDivisionError", "ValueError")
    # MeCab reads no further than a NUL.
    text = d.text.partition("\0")[0] if d.params.get("lang") in ("ja", "JA") else d.text
    return d.way.name in _FORGIVING and crashed and rejected and not text.strip()


def _unparsed(d: Difference, _: Comparer) -> bool:
    rejected = d.ours is False or same(d.ours, math.nan)
    # Beautiful Soup 4.12 defines the error in another module.
    refused = _raised(
        d.theirs, *(f"bs4.{m}.ParserRejectedMarkup" for m in ("exceptions", "builder"))
    )
    return d.way.name in _FORGIVING and refused and rejected


def _not_text(d: Difference, _: Comparer) -> bool:
    refused = _raised(d.ours, "UnicodeEncodeError")
    return d.way.name in _FUNCTIONS and refused and bool(SURROGATE.search(d.text))


def _replaced(d: Difference, comparer: Comparer) -> bool:
    refused = _raised(d.theirs, "TypeError", "RuntimeError", "UnicodeEncodeError")
    if not (d.way.name in _FORGIVING and refused and SURROGATE.search(d.text)):
        return False
    replaced = SURROGATE.sub("\ufffd", d.text)
    # Top n-grams are hashed, and the quality filter draws, from the text with its surrogate.
    kind = d.trial.subject.kind
    if kind == "RepeatingTopNGramsFilter" or (
        kind == "FastTextQualityFilter" and d.way.gives != "number"
    ):
        alike = not isinstance(d.ours, Raised)
    else:
        alike = same(d.ours, comparer.ours(d, replaced))
    return alike and comparer.agrees_on(d, replaced)


def _blank_word(d: Difference, comparer: Comparer) -> bool:
    if not (d.way.name in _FORGIVING and _raised(d.theirs, "ZeroDivisionError")):
        return False
    score, keep = comparer.reference.call(child.with_blank_words_filled, d.trial.subject, d.text)
    return not isinstance(score, Raised) and same(
        d.ours, score if d.way.gives == "number" else keep
    )


def _mistake(d: Difference, _: Comparer) -> bool:
    kind, params = d.trial.subject.kind, d.params
    return _refused(d) and (
        params.get("lang") == "zh-cn"
        or params.get("label") == "hq"
        or params.get("language") == "text/unknown"
        or (kind == "FastTextLangId" and params.get("lang") in ("fr", "zho_Hant"))
        or (kind.endswith("NGramsFilter") and params.get("n", 2) < 1)
        or params.get("extension") == "absent"
        or (kind == "PerExtensionFilter" and params["lang"] in ("C#", "Python", "visual basic"))
    )


def _other_draw(d: Difference, comparer: Comparer) -> bool:
    decided = isinstance(d.theirs, bool) and isinstance(d.ours, bool)
    if not (d.way.name in _ESTIMATORS and decided):
        return False
    # Few documents reach the end of a cascade, so it is compared with the mask, not a rate.
    if d.way.gives == "reason":
        (mask,) = _masks(d.trial.subject, [d.text], ["default mask"])
        if mask != [d.ours]:
            return False
    return _draws_fairly(comparer.reference, d.trial.subject.kind, tuple(d.params.items()))


def _masks(subject: Subject, texts: Sequence[str], names: Sequence[str]) -> list[list[Any]]:
    ways = [way for way in interfaces(subject, None, None) if way.name in names]
    return observe(subject, ways, texts, [])


@cache
def _draws_fairly(reference: Reference, kind: str, params: tuple[tuple[str, Any], ...]) -> bool:
    """Whether our masks keep low and high scores as often as NeMo's Pareto rule would."""
    subject = Subject(kind, dict(params))
    texts = [f"{word} {n}" for n, word in zip(range(1000), itertools.cycle(WORDS))]
    (answer,) = reference.call(child.answer, [(subject, texts)])
    alpha = subject.build(filters.FastTextQualityFilter).alpha
    # A Pareto draw exceeds 1 - score with this chance.
    chances = [max(2 - score, 1) ** -alpha for score in answer.values]
    rows = sorted(range(len(texts)), key=chances.__getitem__)
    for mask in _masks(subject, texts, ["keep mask", "default mask"]):
        if any(chances[row] == 1 and mask[row] is not True for row in rows):
            return False
        for part in (rows[:500], rows[500:], rows):
            surplus = sum((mask[row] is True) - chances[row] for row in part)
            deviation = math.sqrt(sum(chances[row] * (1 - chances[row]) for row in part))
            if abs(surplus) > 6 * deviation + 3:  # fair draws almost never stray so far
                return False
    return True


def _our_letters() -> str:
    every = [chr(point) for point in range(sys.maxunicode + 1) if not 0xD800 <= point < 0xE000]
    scores = functional.words_without_alphabets([f"1{character}" for character in every])
    return "".join(itertools.compress(every, scores))


@cache
def _other_letters(reference: Reference) -> str:
    """The code points that are letters to only one of NeMo's `regex` and the pinned one."""
    ours = _our_letters()
    if hashlib.sha256(ours.encode()).hexdigest() != LETTERS_DIGEST:
        return ""  # our table is at fault, and no version of `regex` excuses that
    return "".join(sorted(set(ours) ^ reference.call(child.alphabetic)))


@cache
def _without_other_letters(reference: Reference) -> dict[int, str]:
    return dict.fromkeys(map(ord, _other_letters(reference)), "1")


def _other_regex(d: Difference, comparer: Comparer) -> bool:
    rest = d.text.translate(_without_other_letters(comparer.reference))
    return rest != d.text and comparer.agrees_on(d, rest)


def _ranges(characters: str) -> str:
    runs = itertools.groupby(enumerate(map(ord, characters)), lambda pair: pair[1] - pair[0])
    points = ([point for _, point in run] for _, run in runs)
    return " ".join(f"U+{p[0]:04X}" + (f"..U+{p[-1]:04X}" if p[1:] else "") for p in points)


def _other_ftfy(d: Difference, comparer: Comparer) -> bool:
    ours = d.trial.subject.build(modifiers.UnicodeReformatter).get_params()
    config = ours.pop("config") or ftfy.TextFixerConfig(**ours)
    return same(d.ours, child.repaired(d.text, config)) and same(
        d.theirs, comparer.reference.call(child.repaired, d.text, config)
    )


def _old_urls(d: Difference, comparer: Comparer) -> bool:
    # A given pattern bypasses our scanner, so the scanner is checked against its own pattern too.
    return same(d.theirs, comparer.ours(d, d.text, url_regex=OLD_URL_PATTERN)) and same(
        d.ours, comparer.ours(d, d.text, url_regex=URL_PATTERN)
    )


def _two_letters(d: Difference, _: Comparer) -> bool:
    if not isinstance(d.ours, str):
        return False
    probability, language = ast.literal_eval(d.ours)
    return same(d.theirs, str([probability, language[-2:].upper()]))


@cache
def _fuses(reference: Reference) -> bool:
    return reference.call(fma.fuses)


# These three show only in a whole pipeline, where the documents are counted apart.
MISSING_TEXT = Divergence(
    "missing text",
    "NeMo raises on a null or absent field. A filter of ours rejects the record as `missing_text`, "
    "and it passes through `Modify` and `Score`.",
)
SURROGATE_IN_A_COLUMN = Divergence(
    "surrogates in a column",
    "NeMo's `Modify` stage raises on a lone surrogate, which a pandas string column cannot hold. "
    "Our modifiers change the text as NeMo's `modify_document` does.",
)
TOO_LONG_FOR_MECAB = Divergence(
    "too long for MeCab",
    "NeMo raises on a Japanese document that is too long for MeCab. Estimators parse it in halves, "
    'unless `errors="raise"`.',
)

DIVERGENCES = [
    MISSING_TEXT,
    SURROGATE_IN_A_COLUMN,
    TOO_LONG_FOR_MECAB,
    Divergence(
        "blank text",
        "NeMo raises on a blank document. Estimators score it NaN and reject it, unless "
        '`errors="raise"`.',
        Example("mean_word_length", ""),
        _blank,
    ),
    Divergence(
        "markup that cannot be parsed",
        "NeMo raises on markup that Beautiful Soup refuses, such as a marked section with an "
        "unknown keyword, on most releases of Python. Estimators score it NaN and reject it, "
        'unless `errors="raise"`.',
        explains=_unparsed,
        kinds=["HTMLBoilerplateFilter"],
    ),
    Divergence(
        "quadratic time",
        "Some text takes Beautiful Soup, `tokenize`, MeCab or ftfy time that grows with the square "
        "of its length. Past the limits in the manual, estimators score it NaN and reject it, "
        'unless `errors="raise"`, and `UnicodeReformatter` raises `LimitError`.',
    ),
    Divergence(
        "surrogates in functions",
        "A string with a lone surrogate is not valid text, so the functions raise "
        "`UnicodeEncodeError`. Filters, modifiers and estimators take it as NeMo does.",
        Example("word_count", "\ud83d"),
        _not_text,
    ),
    Divergence(
        "surrogates in libraries",
        "fastText, MeCab and the tokenizers raise on a lone surrogate. Estimators read U+FFFD in "
        'its place, unless `errors="raise"`.',
        Example("fasttext_lang_id", "\ud83d"),
        _replaced,
    ),
    Divergence(
        "blank words",
        "jieba and MeCab can give white space as a word, and NeMo then divides by zero. "
        'Estimators count it as a word and no symbol, unless `errors="raise"`.',
        Example("symbols_to_words (zh)", "天 气"),
        _blank_word,
        ["SymbolsToWordsFilter"],
    ),
    Divergence(
        "mistaken parameters",
        'Estimators refuse what NeMo silently misreads: `lang="zh-cn"`, a label or language that '
        "the model lacks, a language that comment_parser lacks, a file type that "
        "`PerExtensionFilter`'s table lacks, and an n-gram with `n < 1`.",
        Example("word_count", "a", {"lang": "zh-cn"}),
        _mistake,
    ),
    Divergence(
        "quality draws",
        "Estimators derive the Pareto draw from the seed and the text, so that batching changes "
        "nothing. The scores are exact, and `keep_document` draws NeMo's own sequence.",
        Example("fasttext_quality", "a", {"alpha": 0.5, "label": "__label__cc"}, times=400),
        _other_draw,
        ["FastTextQualityFilter"],
        only_if=lambda nemo, _: release_of(nemo.version) > (1, 0),
    ),
    Divergence(
        "letters of another regex",
        f"Our table of letters is that of regex {REGEX_VERSION}. Under another version, the "
        "certificate lists the code points that differ.",
        Example("words_without_alphabets", lambda reference: _other_letters(reference)[0]),
        _other_regex,
        ["WordsWithoutAlphabetsFilter", "AlphaFilter"],
        only_if=lambda nemo, reference: (
            nemo.libraries["regex"] != REGEX_VERSION and bool(_other_letters(reference))
        ),
        detail=lambda reference: _ranges(_other_letters(reference)),
        remedy=f"To remove the difference, install regex=={REGEX_VERSION} beside NeMo.",
    ),
    Divergence(
        "two-letter language codes",
        "The language is the last two letters of the label, in upper case: `EB` for `ceb`.",
        Example("fasttext_lang_id", "a"),
        _two_letters,
        ["FastTextLangId"],
        up_to=(1, 3),
        remedy="No decision depends on it. To remove the difference, do not store the score of "
        "STEP (`score_field: null` in a `ScoreFilter`), or use NeMo 1.4.",
        in_score_field_only=True,
    ),
    Divergence(
        "old URL pattern",
        "NeMo's pattern ends a URL at `#` and `~`, and continues through `<`, `>`, `;` and "
        "others. Passing that pattern as `url_regex` gives the old scores exactly.",
        Example("urls", "http://a.b/c#d"),
        _old_urls,
        _URLS,
        up_to=(1, 2),
        remedy=f"To remove the difference, add --set STEP.url_regex={shlex.quote(OLD_URL_PATTERN)}",
    ),
    Divergence(
        "old ftfy",
        "NeMo pins ftfy 6.1.1, which repairs less. Each side gives just what its own ftfy gives.",
        Example("unicode_reformatter", "Ä°"),
        _other_ftfy,
        ["UnicodeReformatter"],
        up_to=(1, 0),
        only_if=lambda nemo, _: nemo.libraries["ftfy"] != metadata.version("ftfy"),
        remedy="No setting removes the difference; NeMo 1.1 and later do not have it.",
    ),
    Divergence(
        "fastText on NumPy 2",
        "NeMo calls fastText in a way that raises `ValueError` on NumPy 2.",
        Example("fasttext_lang_id", "a"),
        lambda d, _: _raised(d.theirs, "ValueError"),
        _FASTTEXT,
        up_to=(1, 0),
        only_if=lambda nemo, _: (
            release_of(nemo.version) == (1, 0) and not str(nemo.libraries["numpy"]).startswith("1.")
        ),
        prevents=True,
    ),
    Divergence(
        "fastText without Dask",
        "The fastText filters take a series, and outside a Dask worker give 1.0 without scoring.",
        Example("fasttext_lang_id", "a"),
        lambda d, _: d.theirs == "<Series>" or d.way.gives in ("keep", "reason"),
        _FASTTEXT,
        up_to=(0, 9),
        prevents=True,
    ),
    Divergence(
        "fastText built with FMA",
        "NeMo's fastText was compiled with fused multiply-add (FMA), which changes the last bits "
        "of its scores. Ours are those of a build without it, such as one compiled with "
        "`CXXFLAGS=-ffp-contract=off`.",
        kinds=[*_FASTTEXT, "FastTextProbabilityFilter"],
        only_if=lambda _, reference: _fuses(reference),
        prevents=True,
    ),
    Divergence(
        "tokenizer download",
        "NeMo's `load_tokenizer` reads only files that are already downloaded. Ours downloads a "
        "missing tokenizer at first use.",
        kinds=["TokenCountFilter"],
        only_if=lambda nemo, _: release_of(nemo.version) >= (1, 0),
        holds=lambda reference, subject: reference.call(child.loads_only_local_files, subject),
    ),
]

OLD_PARAMETERS = [
    OldParameters(["FastTextLangId"], (1, 3), {"lang": None}),
    OldParameters(_URLS, (1, 2), {"url_regex": None}),
    OldParameters(["TokenCountFilter"], (1, 1), {"transformers_init_kwargs": None}),
    OldParameters(
        ["TokenCountFilter"],
        (0, 9),
        {"tokenizer": "required", "hf_model_name": None, "hf_token": None},
    ),
]

BUILT_IN = {"url_regex": OLD_URL_PATTERN}
"""Values of newer parameters that say just what the releases without those parameters do."""

BY_NAME = {divergence.name: divergence for divergence in DIVERGENCES}
CAUSES = {
    **{divergence.name: divergence.cause for divergence in DIVERGENCES},
    "old parameters": "An older release lacks one of our parameters, or requires it.",
}

STATED = [
    "A class that NeMo lacks is listed as not compared. That includes `PiiModifier`: only NeMo 0.9 "
    "has one, and it never looks for URLs, passports or driving licences, although it lists them. "
    "Ours finds them, so its accuracy is measured instead.",
    "A null or non-string document is an `InputError`, except that estimators reject a null "
    "as `missing_text`. NeMo mostly raises `TypeError` or `AttributeError`.",
    "Words added with `jieba.add_word` or `jieba.load_userdict` change NeMo's Chinese words, and "
    "not ours.",
    "After about 65,535 spaces in a row MeCab splits a character, and the scores of Japanese text "
    "can differ.",
    "`FastTextLangId.keep_document` parses its score, where NeMo calls `eval`. "
    "`FastTextQualityFilter` leaves NumPy's global generator alone.",
    "A damaged or unsupervised fastText model, or one with `maxn` or `wordNgrams` over 32, is "
    "refused when it is loaded. Weights that give NaN always raise `RuntimeError`.",
    "`HistogramFilter` downloads its histograms at first use. "
    "Histograms and `PerExtensionFilter`'s table are read as UTF-8 whatever the locale.",
    "In a pipeline file, `FastTextQualityFilter` inside a `Filter` stage is refused, since that "
    "stage does not see the text.",
    "`UnicodeReformatter` refuses an unknown `normalization`, a `config` of another type, and "
    "`max_decode_length < 1`, on which NeMo never returns. Estimators refuse a `Slicer` bound "
    "that is not an int, a str or `None`, and a bare `str` of `LineRemover` patterns. "
    "`LineRemover` reads `patterns` once, and refuses an iterator.",
    "Under `accelerate`, a batch that loses every row keeps its columns, and NeMo's hashed output "
    "file names change with the number of stages.",
    "The comment filters do not warn about code that does not parse.",
]
"""Differences outside what a certification exercises."""
