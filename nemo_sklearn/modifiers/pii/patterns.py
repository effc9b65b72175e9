"""Personal data that has a shape: Presidio's patterns and checks, and ours where those fall short.

Every pattern takes time in proportion to the text. They are run here and not by Presidio, which
compares each match with every other, and passes over a pattern when it runs out of time.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from ipaddress import ip_address
from typing import Any, Final, cast

import regex
from phonenumbers import PhoneNumberMatcher
from presidio_analyzer import EntityRecognizer, Pattern, PatternRecognizer, RecognizerResult
from presidio_analyzer import predefined_recognizers as presidio
from tldextract import TLDExtract

from nemo_sklearn.modifiers.pii import addresses

Finder = Callable[[str], Iterable[RecognizerResult]]

_CUE_REACH: Final = 60
_PHONE_REGIONS: Final = ("US", "GB", "DE", "FR", "IL", "IN", "BR")
_PHONE_CUES: Final = r"(?:tele|cell)?phone|tel|cell|mobile|fax|call|dial|text|sms|whatsapp|contact"
_LICENSE_CUES: Final = r"driver|driving|licen[cs]e|lic|permit|c?dl"
_EXTENSION: Final = r"(?: ?(?:x|ext\.?) ?\d{1,6})?"
_OCTET: Final = r"(?:25[0-5]|2[0-4][0-9]|[01]?[0-9][0-9]?)"
_URL_TAIL: Final = r"""[^\s<>"]*[^\s<>"'.,;:!?)\]}]"""
# A number neither starts nor ends in the middle of another.
_START, _END = r"(?<!\w|\d[.,-])", r"(?!\w|[.,-]\d)"
_DIGIT_RUN: Final = regex.compile(r"[+(]{0,2}\d(?:[ ()./-]{0,3}+\d){6,}+")
# With no URL and no cache, tldextract uses the list of suffixes that it ships with.
_split_host: Final = TLDExtract(suffix_list_urls=(), cache_dir=None)


def _shape(
    kind: str,
    *patterns: str,
    score: float = 0.6,
    cues: str | None = None,
    valid: Callable[[str], object] = bool,
    overlapped: bool = False,
) -> Finder:
    """A finder of the matches that are `valid` and, if there are `cues`, have one nearby."""
    compiled = [regex.compile(pattern) for pattern in patterns]
    cue = cues and regex.compile(rf"(?i)(?<![a-z])(?:{cues})(?:s|e?d|ing)?(?![a-z])")

    def find(text: str) -> Iterator[RecognizerResult]:
        for pattern in compiled:
            for match in pattern.finditer(text, overlapped=overlapped):
                start, end = match.span()
                near = max(0, start - _CUE_REACH), end + _CUE_REACH
                if valid(match[0]) and (not cue or cue.search(text, *near)):
                    yield RecognizerResult(kind, start, end, score)

    return find


def _from_presidio(
    recognizer: PatternRecognizer, score: float = 0.6, cues: str | None = None
) -> Finder:
    """A finder with the patterns and checks of `recognizer`."""
    patterns: list[Pattern] = recognizer.patterns  # type: ignore[has-type]
    flags = recognizer.global_regex_flags or 0
    return _shape(
        recognizer.supported_entities[0],
        *(regex.compile(pattern.regex, flags) for pattern in patterns),
        score=score,
        cues=cues,
        valid=lambda value: (
            recognizer.validate_result(value) is not False
            and not recognizer.invalidate_result(value)
        ),
    )


def adapt(recognizer: EntityRecognizer, kind: str) -> Finder:
    """A finder of what a user's recogniser takes for `kind`."""
    if type(recognizer).analyze is PatternRecognizer.analyze:
        return _from_presidio(cast(PatternRecognizer, recognizer), score=1)
    return lambda text: recognizer.analyze(text, [kind], cast(Any, None)) or ()


def _dialable_numbers(text: str) -> Iterator[RecognizerResult]:
    """Numbers that some region's plan has. The library is slow, so it sees only runs of digits."""
    for run in _DIGIT_RUN.finditer(text):
        at = max(0, run.start() - 1)
        for region in _PHONE_REGIONS:
            for match in PhoneNumberMatcher(
                text[at : run.end() + 3], region, max_tries=sys.maxsize
            ):
                yield RecognizerResult("PHONE_NUMBER", at + match.start, at + match.end, 0.5)


def _is_ip_address(value: str) -> bool:
    try:
        ip_address(value)
    except ValueError:
        return False
    return _digits(value) > 0  # not C++'s `a::b`


def _digits(value: str) -> int:
    return sum(map(str.isdigit, value))


@cache
def finders() -> dict[str, list[Finder]]:
    """The finders of each kind. Where their matches overlap, the highest score names the kind."""
    card = presidio.CreditCardRecognizer()
    return {
        "ADDRESS": [_shape("ADDRESS", *addresses.PATTERNS, score=0.7)],
        "CREDIT_CARD": [
            # Presidio's pattern knows neither cards that start with 2 nor those of 19 digits.
            _shape(
                "CREDIT_CARD",
                r"(?<!\w|\d\.)[0-9]{12,19}\b",
                r"\b[0-9]{4}(?:[ .-][0-9]{4}){3}\b",
                r"\b[0-9]{4}(?:[ .-][0-9]{4}){3}[ .-][0-9]{3}\b",
                *("(?a)" + pattern.regex for pattern in card.PATTERNS),
                score=0.9,
                valid=lambda value: card.validate_result(value.replace(".", "")),
                overlapped=True,
            )
        ],
        "DATE_TIME": [
            _from_presidio(presidio.DateRecognizer()),
            _shape("DATE_TIME", r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?"),
        ],
        # Presidio's patterns for e-mail and URLs are quadratic, and miss private hosts.
        "EMAIL_ADDRESS": [
            _shape("EMAIL_ADDRESS", r"\w[\w.!#$%&'*+=^~-]{0,63}+@[\w-]++(?:\.[\w-]++)+", score=1)
        ],
        "IP_ADDRESS": [
            _shape("IP_ADDRESS", rf"\b(?:{_OCTET}\.){{3}}{_OCTET}\b", score=0.9),
            # Presidio's pattern for IPv6 stops at a `::`, and leaves the rest.
            _shape(
                "IP_ADDRESS",
                r"(?i)(?<!\w)(?:[0-9a-f]{0,4}:){2,8}"
                r"(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{1,4}|(?<=::))(?!\w)",
                score=0.9,
                valid=_is_ip_address,
                overlapped=True,
            ),
        ],
        "LOCATION": [],
        "PERSON": [],
        "PHONE_NUMBER": [
            _dialable_numbers,
            _shape(
                "PHONE_NUMBER",
                rf"(?<!\w)(?:\+?1[ .-]?|001-)?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])"
                rf"\d{{3}}[ .-]\d{{4}}{_EXTENSION}(?!\d)",
                rf"(?<!\w)\+\d(?:[ ().-]{{0,2}}\d){{7,14}}{_EXTENSION}",
            ),
            _shape(
                "PHONE_NUMBER",
                rf"{_START}(?:\((?=\d{{1,5}}\)))?\d(?:[ ().-]{{0,2}}\d){{6,14}}"
                rf"{_EXTENSION}{_END}",
                score=0.55,
                cues=_PHONE_CUES,
            ),
        ],
        "URL": [
            _shape("URL", rf"(?i)(?:(?:https?|s?ftp)://|\bwww\.){_URL_TAIL}", score=0.95),
            _shape(
                "URL",
                # Not "the end.It is", which lacks only a space.
                r"(?<![\w@-]|[\w-]\.)(?:[\w-]++\.)+(?:\p{Ll}{2,}+|\p{Lu}{2,}+)(?![\w@])"
                rf"(?::\d+)?(?:[/?#]{_URL_TAIL})?",
                valid=lambda value: _split_host(value).suffix,
            ),
        ],
        # Nearly any code could be some state's licence, so most need a cue.
        "US_DRIVER_LICENSE": [
            _shape("US_DRIVER_LICENSE", r"\b[A-Z]{1,2}\d{6,14}\b", score=0.3),
            _shape(
                "US_DRIVER_LICENSE",
                r"\b[A-Za-z*]{0,9}+-?\d[A-Za-z0-9]{0,18}+(?:-[A-Z0-9]{1,9}+| \d{2,9}\b){0,4}",
                score=0.7,
                cues=_LICENSE_CUES,
                valid=lambda value: _digits(value) >= 5 or (_digits(value) > 2 and len(value) > 10),
            ),
        ],
        "US_PASSPORT": [
            _from_presidio(presidio.UsPassportRecognizer(), 0.35),
            _from_presidio(presidio.UsPassportRecognizer(), 0.8, "passport"),
        ],
        "US_SSN": [
            _from_presidio(presidio.UsSsnRecognizer(), 0.4),
            # Presidio passes over numbers that were never issued, which a slip can make of any.
            _shape("US_SSN", r"\b\d{3}-\d\d-\d{4}\b", score=0.8),
            _shape(
                "US_SSN", r"\b\d{3}[ .]?\d\d[ .]?\d{4}\b", score=0.8, cues="ssn|social security"
            ),
        ],
    }
