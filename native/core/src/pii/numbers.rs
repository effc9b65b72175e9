//! The rules for values that are mostly digits, and how one of them is chosen at a position.

use std::sync::LazyLock;

use super::candidate::Candidate;
use super::cues::{self, Support};
use super::folded::{INVISIBLE, LONG_DASH, Text, UNDERSCORE, WIDE_CLOSE, WIDE_OPEN};
use super::pattern::{BLANK, Pattern, WRAP, pattern};
use super::{Finder, Found, Kind, ip, phones};

/// The score from which a value may start inside the one before it.
const STRONG: f64 = 0.8;
/// The most digits that a rule asks for before its pattern is tried.
const ENOUGH_DIGITS: usize = 12;

/// Gives a candidate's score, or `None` if it is not a value. It may shorten the candidate.
type Judge = fn(&mut Candidate) -> Option<f64>;

/// What a value may have before its first digit.
#[derive(Clone, Copy)]
enum Lead {
    Nothing,
    /// `+` and `(`.
    Signs,
    /// Letters, and perhaps a hyphen after them.
    Letters,
}

struct Rule {
    kind: Kind,
    lead: Lead,
    min_digits: usize,
    pattern: Pattern,
    judge: Judge,
}

/// Of the rules that give the same score at a position, the first is taken.
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    use Kind::*;
    use Lead::*;
    let rule = |kind, lead, min_digits, pattern: &str, judge| {
        // The last byte of a match is the one after the value.
        Rule { kind, lead, min_digits, pattern: Pattern::new(&format!(r"(?:{pattern})\D")), judge }
    };
    let gap = format!(r"(?:{BLANK}?[-—]{BLANK}?|{BLANK}|\.{WRAP}?)");
    let card_gap = format!("(?:{gap}|[_/])");
    let four = format!(r"\d{{4}}{card_gap}");
    let uneven_card = [
        format!(r"{four}\d{{6}}{card_gap}\d{{4,5}}"),
        format!(r"(?:{four}){{3}}\d{{1,3}}"),
        format!(r"\d{{4}}(?:{card_gap}\d{{3}}){{3}}"),
        format!(r"\d{{6,8}}{card_gap}\d{{6,13}}"),
    ]
    .join("|");
    let any_card = format!(r"\d(?:{card_gap}?\d){{14,15}}");
    let nine_digits =
        format!(r"\d{{3}}(?:{gap}|[_/])?\d\d(?:{gap}|[_/])?\d{{4}}|\d(?:-?{WRAP}?\d){{8}}");
    let passport = format!(
        r"(?:[A-Za-z][ -]?|\d)\d\d{gap}?\d{{3}}{gap}?\d{{3}}|(?:[A-Za-z]|\d)(?:{BLANK}?\d){{8}}"
    );
    let letters = format!("(?:[A-Za-z*]{{1,9}}(?:-|{WRAP})?|[A-Z] )");
    let group = format!(r"(?:(?:-{WRAP}?| - )[A-Z0-9]{{1,9}}|{BLANK}\d{{2,9}})");
    let license = format!(r"{letters}?\d[A-Za-z0-9*]{{0,18}}{group}{{0,4}}");
    vec![
        rule(Ip, Nothing, 4, &ip::v4_pattern(), ip::judge_v4 as Judge),
        rule(Card, Nothing, 12, r"\d{12,19}", judge_card),
        rule(Card, Nothing, 12, &format!(r"(?:{four}){{4}}\d{{3}}"), judge_card),
        rule(Card, Nothing, 12, &format!(r"(?:{four}){{3}}\d{{4}}"), judge_card),
        rule(Card, Nothing, 12, &uneven_card, judge_card),
        rule(Card, Nothing, 12, &format!(r"(?:{four}){{2}}\d{{4}}"), judge_odd_card),
        rule(Card, Nothing, 12, &any_card, judge_odd_card),
        rule(Ssn, Nothing, 9, &nine_digits, judge_ssn),
        rule(Passport, Letters, 8, &passport, judge_passport),
        rule(Passport, Letters, 4, r"[A-Z]{0,3}\d[A-Z\d]{5,8}", judge_foreign_passport),
        rule(Phone, Signs, 10, &phones::north_american(&gap), phones::judge_north_american),
        rule(Phone, Signs, 7, &phones::any(&gap), phones::judge_any),
        rule(License, Letters, 3, &license, judge_license),
        rule(Date, Letters, 1, &date_pattern(), judge_date),
    ]
});

/// The value whose first digit is at `at`. `last` is the one that was found before it.
pub fn find(finder: Finder, text: Text, at: usize, last: Option<&Found>) -> Option<Found> {
    let digits = digits_ahead(text, at);
    let mut best: Option<Found> = None;
    for rule in RULES.iter().filter(|rule| digits >= rule.min_digits && finder.wants(rule.kind)) {
        let lead = rule.lead.start(text, at);
        let mut starts = (lead..=at).filter(|&start| rule.lead.may_start(start, lead, at));
        if let Some(found) = starts.find_map(|start| rule.apply(text, start, last))
            && best.as_ref().is_none_or(|best| found.score > best.score)
        {
            best = Some(found);
        }
    }
    best
}

impl Rule {
    fn apply(&self, text: Text, start: usize, last: Option<&Found>) -> Option<Found> {
        let end = self.pattern.end_from(text, start)? - 1;
        let last_end = last.map_or(0, |last| last.span.end);
        if end <= last_end {
            return None;
        }
        let listed = last.is_some_and(|last| last.kind == self.kind)
            && (last_end..last_end + 8).contains(&start)
            && pattern!(r"^ *(?:(?:[,;/、\r\n]|or|and|或) *)+$")
                .is_in(&text.bytes[last_end..start]);
        let mut candidate = Candidate::new(text, start..end, listed);
        let score = (self.judge)(&mut candidate)?;
        // In a row of card numbers, some of the windows across two of them pass Luhn's check.
        let is_clear = start >= last_end || score >= STRONG && !candidate.is_followed_by_number();
        is_clear.then_some(Found { kind: self.kind, span: candidate.span, score })
    }
}

impl Lead {
    /// The earliest start of a value whose first digit is at `at`.
    fn start(self, text: Text, at: usize) -> usize {
        let back = |from: usize, most: usize, test: fn(&u8) -> bool| {
            from - text.bytes[from - most..from].iter().rev().take_while(|byte| test(byte)).count()
        };
        match self {
            Self::Nothing => at,
            Self::Signs if matches!(&text.bytes[at - 2..at], b"+ " | b"( ") => at - 2,
            Self::Signs => back(at, 2, |&byte| matches!(byte, b'+' | b'(' | WIDE_OPEN)),
            Self::Letters => {
                let letters_end = back(at, 1, |&byte| matches!(byte, b'-' | b' ' | b'\n'));
                let start =
                    back(letters_end, 9, |&byte| byte.is_ascii_alphabetic() || byte == b'*');
                // Asterisks pad a name in a licence number, but before one they are Markdown.
                let start =
                    start + text.bytes[start..at].iter().take_while(|&&b| b == b'*').count();
                let is_word = letters_end - start > 1 && text.bytes[at - 1].is_ascii_whitespace();
                if start == letters_end || is_word { at } else { start }
            }
        }
    }

    fn may_start(self, start: usize, earliest: usize, at: usize) -> bool {
        matches!(self, Self::Signs) || start == earliest || start == at
    }
}

/// Whether the number at `at` starts three that count up with spaces between, as page numbers do.
pub fn counts_up(text: Text, at: usize) -> bool {
    let number = |at: usize| {
        let end = text.run_end(at, |byte| byte.is_ascii_digit());
        let next = text.run_end(end, |byte| byte.is_ascii_whitespace());
        ((1..=5).contains(&(end - at)) && next > end).then(|| (value(&text.bytes[at..end]), next))
    };
    let successor = |(last, at): (u64, usize)| number(at).filter(|&(next, _)| next == last + 1);
    number(at).and_then(successor).and_then(successor).is_some()
}

/// What at most 19 digits stand for.
pub fn value(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |sum, &digit| sum * 10 + u64::from(digit - b'0'))
}

/// How many digits come next, with only separators and capitals between them, and no blank line.
fn digits_ahead(text: Text, at: usize) -> usize {
    let (mut digits, mut is_line_start) = (0, false);
    for &byte in &text.bytes[at..at + 64] {
        match byte {
            b'0'..=b'9' if digits + 1 == ENOUGH_DIGITS => return ENOUGH_DIGITS,
            b'0'..=b'9' => (digits, is_line_start) = (digits + 1, false),
            b'\n' if !is_line_start => is_line_start = true,
            b' ' | b'\r' | b'>' | b'-' | b'.' | b'/' | b'(' | b')' | b'A'..=b'Z' => {}
            UNDERSCORE | LONG_DASH | INVISIBLE | WIDE_OPEN | WIDE_CLOSE => {}
            _ => break,
        }
    }
    digits
}

fn judge_card(card: &mut Candidate) -> Option<f64> {
    let digits = card.digits();
    if !(12..=19).contains(&digits.len()) || !passes_luhn(&digits) {
        return None;
    }
    let groups = card.groups().count();
    if groups == 2 && card.has(|byte| byte == b'.') || card.touches_code() {
        return None;
    }
    // As in "receipt-1-4111111111111111".
    let is_in_name = groups == 1
        && matches!(digits.len(), 15 | 16)
        && card.before(1) != b'.'
        && card.after(1) != b'.';
    match card.support(&cues::CARD) {
        Support::Label if card.before(1) != b'.' || !card.is_fragment() => return Some(0.9),
        _ if card.is_fragment() && !is_in_name => return None,
        Support::Nearby if digits.len() != 13 && !card.is_date_or_decimal() => return Some(0.9),
        _ => {}
    }

    let is_series =
        groups > 1 && card.groups().all(|group| group.ends_with(b"00") && group != b"0000");
    let is_other = digits.len() < 15 && (card.around().names_a_thing() || card.is_quantity());
    // A row of two fields looks like a decimal, but has a line to itself.
    let is_row = || {
        matches!(card.after(1), 0 | b'\r' | b'\n')
            && pattern!(r"[\n\x00][1-9]\d*,$").start_before(card.text, card.span.start).is_some()
    };
    let is_decimal = card.follows_decimal_comma() && !is_row();
    (has_issuer(&digits) && !is_decimal && !is_series && !is_other).then_some(0.9)
}

/// A number in groups that no card has printed on it needs a cue, unless a line break made them.
fn judge_odd_card(card: &mut Candidate) -> Option<f64> {
    judge_card(card)?;
    let is_wrapped = card.line_breaks() == 1
        && card.digits().len() >= 15
        && card.groups().filter(|group| group.len() != 4).count() <= 2;
    (!card.is_in_row() && (is_wrapped || card.support(&cues::CARD) == Support::Label))
        .then_some(0.88)
}

fn passes_luhn(digits: &[u8]) -> bool {
    const DOUBLED: [u32; 10] = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
    let worth = |(place, &digit): (usize, &u8)| match place % 2 {
        0 => u32::from(digit - b'0'),
        _ => DOUBLED[usize::from(digit - b'0')],
    };
    digits.iter().rev().enumerate().map(worth).sum::<u32>().is_multiple_of(10)
        && digits.iter().any(|&digit| digit != b'0')
}

/// Whether a card network issues numbers with this start and length.
fn has_issuer(digits: &[u8]) -> bool {
    matches!(
        (value(&digits[..4]), digits.len()),
        (4000..=4999, 13 | 16 | 19) // Visa
            | (2200..=2720 | 5100..=5599, 16) // Mir, Mastercard
            | (3400..=3499 | 3700..=3799, 15) // American Express
            | (3000..=3099 | 3600..=3699 | 3800..=3999, 14 | 16) // Diners Club
            | (3500..=3599, 16..=19) // JCB
            | (1800 | 2131, 15) // JCB's old ranges
            | (5000..=5099 | 5600..=6999 | 8100..=8299, 16..=19) // Maestro, Discover, UnionPay, RuPay
            | (5018 | 5020 | 5038 | 5893 | 6304 | 6759 | 6761..=6763, 12..=15) // short Maestro
    )
}

fn judge_ssn(ssn: &mut Candidate) -> Option<f64> {
    if ssn.is_fragment() || ssn.touches_code() {
        return None;
    }
    let lengths: Vec<_> = ssn.groups().map(<[u8]>::len).collect();
    let is_usual = lengths == [3, 2, 4];
    let is_decimal = lengths.len() == 2 && ssn.has(|byte| byte == b'.');
    match ssn.support(&cues::SSN) {
        Support::Label if !is_decimal => return Some(0.86),
        Support::Nearby if is_usual || lengths == [9] && !ssn.is_quantity() => return Some(0.82),
        _ => {}
    }
    // With hyphens, even a number that was never issued counts: a slip can make one of any.
    let is_hyphenated = pattern!(r"^\d+(?:{BLANK}?[-—]{BLANK}?\d+){{2}}$").is_in(ssn.value());
    let is_wrapped = ssn.line_breaks() == 1 && ssn.has_dash();
    let is_cut = || pattern!(r"^\d{{3}}-\d{WRAP}?\d-(?:{WRAP}?\d){{4}}$").is_in(ssn.value());
    if is_usual && (is_hyphenated || is_wrapped) || is_wrapped && is_cut() {
        return (!ssn.before(1).is_ascii_uppercase()).then_some(0.8);
    }
    let digits = ssn.digits();
    let is_issued = !matches!(&digits[..3], b"000" | b"666") && &digits[3..5] != b"00";
    let is_mixed =
        ssn.has(|byte| byte == b'.') && ssn.has(|byte| byte != b'.' && !byte.is_ascii_digit());
    let has_form =
        is_usual && !is_mixed && !ssn.is_in_row() && !ssn.is_round() && ssn.line_breaks() < 2;
    (is_issued && (has_form || lengths == [9]) && !is_made_up(&digits) && ssn.stands_alone())
        .then_some(0.4)
}

/// Whether digits are round, all the same or in order, as the constants in examples and code are.
pub fn is_made_up(digits: &[u8]) -> bool {
    digits.ends_with(b"0000")
        || digits.iter().all(|&digit| digit == digits[0])
        || b"01234567890".windows(digits.len()).any(|run| run == digits)
        || digits == b"987654321"
}

fn judge_passport(passport: &mut Candidate) -> Option<f64> {
    if passport.is_fragment()
        || passport.before(1).is_ascii_digit()
        || passport.after(1).is_ascii_alphabetic()
        || passport.touches_code()
    {
        return None;
    }
    let is_plain = passport.is_plain();
    match passport.support(&cues::PASSPORT) {
        // In "a 12345678" the letter is a word.
        _ if !is_plain && passport.value()[0].is_ascii_lowercase() => None,
        Support::Label if !passport.is_date_or_decimal() => Some(0.86),
        Support::Nearby if is_plain && !passport.is_quantity() => Some(0.81),
        _ => (is_plain
            && !passport.value()[0].is_ascii_lowercase()
            && !is_made_up(&passport.digits())
            && passport.stands_alone())
        .then_some(0.35),
    }
}

/// Other countries mix capitals and digits freely, so only a label tells such a number from a code.
fn judge_foreign_passport(passport: &mut Candidate) -> Option<f64> {
    let is_whole = !passport.before(1).is_ascii_alphanumeric()
        && !passport.after(1).is_ascii_alphabetic()
        && (8..=9).contains(&passport.value().len());
    (is_whole
        && passport.has(|byte| byte.is_ascii_uppercase())
        && passport.support(&cues::PASSPORT) == Support::Label)
        .then_some(0.86)
}

/// Nearly any code could be some state's licence number, so most forms need a cue.
fn judge_license(license: &mut Candidate) -> Option<f64> {
    if license.value().len() < 5 {
        return None;
    }
    // What follows a whole number, or closes Markdown's emphasis, is not part of it.
    let whole =
        pattern!(r"[A-Za-z]{{0,2}}\d{{7,}}[ \r\n]|\d{{6}}[\r\n]|[A-Z]?\d+(?:-\d+){{2,4}}[ \r\n]")
            .end_from(license.text, license.span.start);
    let end = whole.map_or(license.span.end, |end| license.span.end.min(end - 1));
    license.end_at(license.text.run_start(end, |byte| byte == b'*'));
    let (value, digits) = (license.value(), license.groups().map(<[u8]>::len).sum::<usize>());
    let has_name = digits > 2
        && value.len() > 10
        && !license.has(|byte| byte.is_ascii_lowercase() || byte == b' ');
    if digits < 5 && !has_name || license.is_fragment() || license.after(1).is_ascii_alphabetic() {
        return None;
    }
    // "DL" and "license" are the label, even where they touch the number.
    if license.before(1).is_ascii_digit()
        || license.touches_code()
        || pattern!(r"^(?:(?i:c?dl|lic|no)-|[A-Za-z]*[a-z]{{2}})").is_in(value) && !has_name
    {
        return None;
    }
    let has_form = pattern!(
        r"^(?:[A-Z]\d{{6,14}}|[A-Z]{{2}}\d{{6,8}}|[A-Z]\d{{3,4}}(?:-{WRAP}?\d{{1,5}}){{2,4}})$"
    )
    .is_in(value)
        && (digits >= 11 || !license.has_dash());
    if license.is_date_or_decimal() || license.around().has_unit() {
        return None;
    }
    match (license.support(&cues::DRIVER_LICENSE), license.support(&cues::ANY_LICENSE)) {
        (Support::Label, _) | (_, Support::Label) if license.before(1) != b'$' => Some(0.85),
        (Support::Nearby, _) | (_, Support::Nearby) if has_form => Some(0.7),
        (Support::Nearby, _) if digits > 5 && license.stands_alone() => Some(0.7),
        // Colours, and the numbers of Microsoft's articles and of patents.
        _ if license.before(1) == b'#'
            && value.len() == 8
            && value[..2].iter().all(|it| (b'A'..=b'F').contains(it)) =>
        {
            None
        }
        _ if matches!(&value[..2], b"KB" | b"US" | b"EP" | b"WO" | b"CN" | b"JP" | b"DE") => None,
        _ => (has_form && license.stands_alone()).then_some(0.3),
    }
}

fn date_pattern() -> String {
    const DAY: &str = r"(?:0?[1-9]|[12]\d|3[01])";
    const MONTH: &str = "(?:0?[1-9]|1[0-2])";
    const NAME: &str = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
    const YEAR: &str = r"(?:\d{4}|\d\d)";
    const TIME: &str = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)?";
    [
        format!(r"\d{{4}}[-/]{MONTH}[-/]{DAY}(?:{TIME})?"),
        format!(r"(?:{DAY}/{MONTH}|{MONTH}/{DAY})/{YEAR}|{DAY}\.{MONTH}\.{YEAR}"),
        format!(r"(?:{DAY}-{MONTH}|{MONTH}-{DAY})-\d{{4}}"),
        format!("{DAY}-{NAME}(?:-{YEAR})?|{NAME}-{YEAR}|{MONTH}/{YEAR}"),
    ]
    .join("|")
}

fn judge_date(date: &mut Candidate) -> Option<f64> {
    (!date.touches_letter()).then_some(0.6)
}
