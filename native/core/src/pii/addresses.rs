//! Postal addresses: a street, then perhaps a unit, a town, a country and a postcode.
//!
//! Every form has a number. The patterns read forwards and backwards from it.

use std::ops::Range;
use std::sync::LazyLock;

use super::folded::{CURRENCY, LETTER, LOWER, Text, UPPER, is_letter};
use super::pattern::{BLANK, Pattern, pattern};

const NUMBER: &str = r"\d{1,6}[A-Za-z]?(?:[-—/]\d{1,4})?\b";
/// Four digits that are not a recent year.
const NO_YEAR: &str = r"(?:[03-9]\d|1[0-8]|2[1-9])\d\d";
/// What parts two lines of an address. The next may be indented, or quoted as in an e-mail.
const BREAK: &str = r"(?:(?:[ ,]{0,3}\r?\n[ >,*|?-]{0,12}){1,2}|,? {1,4})";
/// The words for a street that seldom mean anything else.
const COMMON_TYPES: &str = "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln";
const OTHER_TYPES: &str = "alley|circle|cir|close|court|cove|ct|crescent|crossing|drive|dr|\
    expressway|freeway|gardens|grove|heights|highway|hwy|hill|loop|mews|parade|park|parkway|pkwy|\
    pike|place|pl|plaza|ridge|route|row|square|sq|terrace|ter|trail|turnpike|walk|way";
const TYPES_BEFORE: &str = "[Rr]ue|Avenue|Boulevard|Chemin|Allée|Quai|Via|Viale|Piazza|Corso|\
    Calle|Avenida|Avda[.]|Paseo|Plaza|Rua|Praça|Strada|[Uu]l[.]";
const TYPES_JOINED: &str = "stra(?:ss|ß)e|str[.]|weg|platz|gasse|allee|straat|laan|plein|\
    gracht|gatan|vägen|gade|vej|veien|gata|katu|kuja|ntie|utca";
/// Long streets whose names have no word for a street at their end.
const WITHOUT_TYPE: &str = "Broadway|El Camino Real|Avenue of the Americas";
/// What says that an address comes next.
const ANNOUNCEMENT: &str =
    r"(?i:\baddress(?: is)?:?|\b(?:lives?|living|resides?|located) (?:at|on))\s{1,8}";
const PARTICLE: &str =
    "(?:de|del|della|dei|des|di|du|da|do|dos|das|la|le|las|los|am|an|der|upon|nad)";
const UNIT: &str = r"(?i:apt|apartment|suite|ste|flat)\.?";
const MILITARY: &str = "(?i:[adf]po a[aep])";
const STATES: &str = "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|\
    N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]";
/// Words that are seldom in the name of a street.
const PROSE: &str = "a|an|the|of|on|in|to|for|and|or|at|by|from|with|per|is|are|was|my|\
    your|our|this|that|best|easy|ways?|off|miles?|km|minutes?|hours?|days?|weeks?|copyright|\
    years?|feet|foot|inch|hard|disk|flash|usb|wheel|supreme|district|national";

struct Patterns {
    /// A street that starts with its number.
    number_first: Pattern,
    /// A street, a box or a unit, up to its number.
    before_number: Pattern,
    /// "Tylova 285" looks like "Apollo 11", so it needs words such as "lives at" before it.
    announced: Pattern,
    announcement: Pattern,
    /// A town and a state, up to the ZIP code.
    before_zip: Pattern,
    number: Pattern,
    /// All that may follow a street.
    rest: Pattern,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let space = " {1,4}";
    let word = format!(r"(?:(?:St|Mt|Ft|Jr|U\.S|{UPPER})\.|{UPPER}(?:['-]?{LETTER})*)");
    let place = format!("{word}(?:{space}(?:{PARTICLE} ){{0,2}}{word}){{0,2}}");
    let name = format!(r"(?:(?:{word}|\d{{1,3}}(?:st|nd|rd|th)){BLANK}){{1,4}}");
    let named_after_type =
        format!("(?:{TYPES_BEFORE})(?:{BLANK}{PARTICLE}){{0,2}}{BLANK}(?:[dl]')?{place}");
    let building = format!(r"(?:\b(?:\d{{1,3}}|{NO_YEAR}|\d{{5,6}}) )?");
    let bare_street = format!(r"{building}{place}(?: {LOWER}{{1,6}}\.?)? ");

    let direction = r"(?: [NS]?[EW]\b| [NS]\b)?";
    let number_first = [
        format!(r"{NUMBER}{space}(?:{name})?(?:Highway|Hwy\.?|Route) \d{{1,3}}\b{direction}"),
        format!(r"{building}{NUMBER},?{space}{name}(?i:{COMMON_TYPES}|{OTHER_TYPES})\b{direction}"),
        format!(r"{NUMBER}{BLANK}{name}(?i:{COMMON_TYPES}|drive|terrace|parkway)\b{direction}"),
        format!(r"{building}{NUMBER}{space}(?:[a-z]{{1,20}}{BLANK}){{1,2}}(?:{COMMON_TYPES})\b"),
        format!("{building}{NUMBER},?{space}{named_after_type}"),
        format!(r"\d{{3,5}}{space}(?:[NSEW]\.? )?(?:{WITHOUT_TYPE})\b"),
    ];
    let before_number = [
        format!("{building}{named_after_type},?{BLANK}"),
        format!("{building}{UPPER}(?:-?{LETTER})+[ -]?(?i:{TYPES_JOINED}){BLANK}?"),
        format!(
            r"{building}(?i:p\.? ?o\.?{BLANK}box|post office box|(?:psc|unit) \d{{1,5}},? box){BLANK}#?"
        ),
        format!(
            r"(?:(?:{bare_street}{NUMBER}\.?|{building}\b{NUMBER} {place}){BREAK})?\b{UNIT} #?"
        ),
    ];

    // Four digits that could be a year are a postcode only after an Australian state.
    let digits = format!(r"(?:\d{{5,6}}|{NO_YEAR})(?:-\d{{3,4}})?");
    let british = format!(r"[A-Z]{{1,2}}\d[A-Z\d]?{BLANK}\d[A-Z]{{2}}");
    let postcode = format!(r"(?:{digits}|(?:NSW|ACT) \d{{4}}|{british}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b");
    let units = [
        format!(r"{UNIT}{BLANK}#?(?:\d{{1,5}}[A-Za-z]?|[A-Z]\d{{0,4}})"),
        r"(?:Box |Unit |Room |R[Mm]\.? |Floor |#)[A-Z0-9]{1,5}".to_owned(),
        r"\d{1,3}(?:st|nd|rd|th) (?i:floor|fl)".to_owned(),
    ];
    let unit = format!(r"\.?{BREAK}(?:{})\b", units.join("|"));
    let long_word = format!("{UPPER}(?:-?{LETTER})+");
    let town_alone = format!(r"(?:St\. )?{long_word}(?: (?:{PARTICLE} ){{0,2}}{long_word}){{0,2}}");
    let after_dot = r"\.[ ,]{0,3}\r?\n[ >]{0,12}|\., {1,4}";
    let town = [
        format!(r"{BREAK}{MILITARY} {postcode}"),
        format!(r"(?:{BREAK}|{after_dot})(?:{place}{BREAK}){{1,4}}{postcode}"),
        format!(r"\. {place},?{BLANK}(?:{STATES}){BLANK}{postcode}"),
        format!(r"(?:{BREAK}|{after_dot}){postcode} {place}"),
        format!(r"\.?,{space}{town_alone}(?:, (?:{STATES})\b| [B-HJ-Z]\b)?"),
    ];
    Patterns {
        number_first: Pattern::new(&number_first.join("|")),
        before_number: Pattern::new(&format!("(?:{})$", before_number.join("|"))),
        announced: Pattern::new(&format!("{ANNOUNCEMENT}{bare_street}$")),
        announcement: Pattern::new(ANNOUNCEMENT),
        before_zip: Pattern::new(&format!(
            r"(?:{place},{BLANK}(?:{STATES}),?|\b{MILITARY}){BLANK}$"
        )),
        number: Pattern::new(NUMBER),
        rest: Pattern::new(&format!("(?:{unit}){{0,2}}(?:{})?", town.join("|"))),
    }
});

/// The address that has a number at `at`.
pub fn find(text: Text, at: usize) -> Option<Range<usize>> {
    let (bytes, patterns) = (text.bytes, &*PATTERNS);
    if bytes[at - 1].is_ascii_alphabetic() {
        return None;
    }
    let number_end = patterns.number.end_from(text, at)?;
    let with_rest = |end: usize| patterns.rest.end_from(text, end).unwrap_or(end);
    let numbered = street_after(text, at).and_then(|end| {
        let whole = with_rest(end);
        (whole > end + 8 || !is_prose(text, at..end)).then_some(at..whole)
    });
    if !matches!(bytes[at - 1], b' ' | b'\n' | b'#' | b'.') {
        return numbered;
    }
    let announced =
        || patterns.announcement.end_from(text, patterns.announced.start_before(text, at)?);
    let named = patterns.before_number.start_before(text, at).into_iter().chain(announced()).min();
    if let Some(start) = named.filter(|&start| !is_letter(bytes[start - 1])) {
        let end = with_rest(number_end);
        // "Via PayPal" before the next item of a list, "Garantie 2 Jahre" and "a flat 2.5%".
        let is_doubtful = pattern!(r"^[^Pp].*\n\d+$|^flat|[ae]ntie ")
            .is_in(&bytes[start..number_end])
            || bytes[number_end] == b'.' && bytes[number_end + 1].is_ascii_digit();
        if end > number_end || !is_doubtful {
            return Some(start..end.max(numbered.map_or(0, |span| span.end)));
        }
    }
    numbered.or_else(|| {
        let is_zip = bytes[at..at + 5].iter().all(u8::is_ascii_digit)
            && !bytes[at + 5].is_ascii_alphanumeric();
        Some(is_zip.then(|| patterns.before_zip.start_before(text, at))??..number_end)
    })
}

/// The end of the street whose number is at `at`.
fn street_after(text: Text, at: usize) -> Option<usize> {
    let bytes = text.bytes;
    let is_fraction = b".,:-".contains(&bytes[at - 1]) && bytes[at - 2].is_ascii_digit();
    let end = PATTERNS.number_first.end_from(text, at)?;
    (!is_fraction && !matches!(bytes[at - 1], b'$' | CURRENCY) && !is_letter(bytes[end]))
        .then_some(end)
}

/// Whether what has the form of a street is more likely a phrase, such as "2 miles of road".
fn is_prose(text: Text, street: Range<usize>) -> bool {
    let has_common_word = pattern!(r"\s(?i:{PROSE})\s");
    let goes_on = pattern!(" [A-Z]|-").end_from(text, street.end).is_some();
    let is_in_sentence = pattern!(r"[.,)\x00]| [a-z]").end_from(text, street.end).is_some();
    let follows = |words: &Pattern| words.start_before(text, street.start).is_some();
    let street = &text.bytes[street.clone()];
    if street.ends_with(b"Americas")
        || follows(pattern!("{ANNOUNCEMENT}$")) && !has_common_word.is_in(street)
    {
        return false;
    }
    let has_common_type = || pattern!(r"\b(?i:{COMMON_TYPES}|dr|drive|rue)\b").is_in(street);
    has_common_word.is_in(street)
        || street.contains(&b'\n') && (goes_on || !is_in_sentence && !has_common_type())
        || pattern!(r"^(?:19|20)\d\d,").is_in(street)
        || pattern!(r"^(?:19|20)\d\d Wall St").is_in(street)
            && follows(pattern!(r"\b(?i:in|since|by|the) $"))
        || pattern!(r"^(?:(?:19[89]|20[0-3])\d |\d+,)").is_in(street) && !has_common_type()
}
