"""The shapes of a postal address: a street, then perhaps a unit, a town, a country and a code."""

from typing import Final

_WORD = r"(?:(?:St|Mt|Ft|\p{Lu})\.|\p{Lu}[\p{L}'’-]{0,30}+)"
_NAME = rf"(?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}"
_NUMBER = r"\d{1,6}[A-Za-z]?(?:[-/]\d{1,4})?\b"
# The next line may be indented, or quoted as in an e-mail.
_BREAK = r"(?>(?:[ ,]{0,3}\r?\n[^\w\r\n]{0,12}){1,2}|,? {1,2})"

_COMMON_TYPES = "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln"
_TYPES = (
    f"{_COMMON_TYPES}|alley|circle|cir|close|court|ct|crescent|crossing|drive|dr|expressway|freeway|"
    "gardens|grove|heights|highway|hwy|hill|loop|mews|parade|park|parkway|pkwy|pike|place|pl|plaza|"
    "ridge|route|row|square|sq|terrace|ter|trail|turnpike|walk|way"
)
_TYPES_BEFORE = (
    r"[Rr]ue|Avenue|Boulevard|Chemin|Allée|Quai|Via|Viale|Piazza|Corso|Calle|Avenida|Avda\.|Paseo|"
    r"Plaza|Rua|Praça|Strada|[Uu]l\."
)
_TYPES_JOINED = (
    r"stra(?:ss|ß)e|str\.|weg|platz|gasse|allee|straat|laan|plein|gracht|gatan|vägen|gade|vej|"
    "veien|gata|katu|kuja|(?<=n)tie|utca"
)
_PARTICLE = r"(?:de|del|della|dei|des|di|du|da|do|dos|das|la|le|las|los|am|an|der|upon|nad)"
_PLACE = rf"{_WORD}(?: (?:{_PARTICLE} ){{0,2}}{_WORD}){{0,2}}"

_STREETS = (
    rf"{_NUMBER},? {_NAME}(?i:{_TYPES})\b(?: [NS]?[EW]\b| [NS]\b)?",
    # In lower case, only the words that seldom mean anything else.
    rf"{_NUMBER} (?:[a-z]{{1,20}} ){{1,2}}(?:{_COMMON_TYPES})\b",
    rf"(?:{_TYPES_BEFORE})(?: {_PARTICLE}){{0,2}} {_PLACE},? {_NUMBER}",
    rf"{_NUMBER},? (?:{_TYPES_BEFORE})(?: {_PARTICLE}){{0,2}} {_PLACE}",
    rf"\p{{Lu}}[\p{{L}}-]{{1,30}} ?(?i:{_TYPES_JOINED}) {_NUMBER}",
    r"(?i:p\.? ?o\.? box|post office box|(?:psc|unit) \d{1,5},? box) \d{1,6}",
)
# "Tylova 285" looks like "Apollo 11", so it counts only beside another sign of an address.
_BARE_STREET = rf"{_PLACE}(?: \p{{Ll}}{{1,6}}\.?)? {_NUMBER}"
_BUILDING = rf"(?:{_NUMBER} )?"
_UNIT = r"(?i:apt|apartment|suite|ste|flat)\.? #?\d{1,5}[A-Za-z]?\b"
_US_CODE = r"[A-Z]{2},? \d{5}(?:-\d{4})?\b"
_POSTCODE = r"(?:\d{4,6}(?:-\d{3,4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
_UNIT_LINE = rf"\.?{_BREAK}(?:{_UNIT}|(?:Unit |#)\w{{1,5}})"
_TOWN_LINES = (
    rf"(?:\.(?=[,\r\n]))?"
    rf"(?:(?:{_BREAK}{_PLACE}){{1,3}}{_BREAK}{_POSTCODE}"
    rf"|{_BREAK}{_POSTCODE} {_PLACE}|, (?!I\b){_PLACE})"
)

PATTERNS: Final = (
    rf"\b{_BUILDING}(?:{'|'.join(_STREETS)})(?:{_UNIT_LINE})?(?:{_TOWN_LINES})?",
    rf"\b(?:{_BUILDING}{_BARE_STREET}\.?{_BREAK})?{_UNIT}(?:{_TOWN_LINES})?",
    rf"(?i:\baddress(?: is)?:?|\b(?:lives?|living|resides?|located) (?:at|on))\s{{1,8}}"
    rf"\K{_BUILDING}{_BARE_STREET}(?:{_UNIT_LINE})?(?:{_TOWN_LINES})?",
    rf"\b{_PLACE}, {_US_CODE}",
    r"(?i)\b[adf]po a[aep] \d{5}\b",
)
