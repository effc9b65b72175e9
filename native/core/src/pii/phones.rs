//! Telephone numbers.

use super::candidate::{Candidate, is_dash};
use super::cues::{PHONE, Support};
use super::folded::WIDE_OPEN;
use super::numbers::{is_made_up, value};
use super::pattern::{WRAP, any_of, pattern};

const OPEN: &str = "[(（]";
const CLOSE: &str = "[)）]";
const EXTENSION: &str = r"(?: ?[xX]|,? ?(?i:ext\.?|extension) ?)\d{1,6}";

/// Ten digits in groups of three, three and four, where `gap` is what may part two groups.
pub fn north_american(gap: &str) -> String {
    let country = format!(r"(?:\+ ?1{gap}?|{OPEN}\+1{CLOSE} ?|1[-—. ]?|001[- ])");
    let area = format!(r"(?:{OPEN} ?\d{{3}} ?{CLOSE}{gap}?|\d{{3}}(?:{gap}|/))");
    let cut = format!(r"-(?:\d{WRAP}\d{{3}}|\d\d{WRAP}\d\d|\d{{3}}{WRAP}\d)");
    format!(r"{country}?{area}\d{{3}}(?:{gap}?\d{{4}}|{cut})(?:{EXTENSION})?")
}

pub fn judge_north_american(phone: &mut Candidate) -> Option<f64> {
    if phone.is_fragment() || phone.touches_code() || phone.before(1).is_ascii_digit() {
        return None;
    }
    let has_sign = phone.has(|byte| matches!(byte, b'+' | b'(' | WIDE_OPEN));
    let is_punctuated = pattern!(
        r"\d{{3}}(?:\.\s*\d{{3}}\.\s*|\D+\d{{3}}\s*[-—][\s>]*|\s*[-—]\s*\d{{3}}\D+)\d{{4}}"
    )
    .is_in(phone.value());
    let accepted = if has_sign {
        true
    } else if is_punctuated {
        !phone.before(1).is_ascii_uppercase() || phone.support(&PHONE) > Support::None
    } else if phone.is_date_or_decimal() {
        false
    } else {
        let has_groups = phone.groups().count() > 2 && phone.line_breaks() < 2;
        phone.support(&PHONE) > Support::None && !phone.is_round()
            || has_groups
                && pattern!(r"^(?:1\D*)?[2-9]").is_in(phone.value())
                && !is_in_table(phone)
                && !phone.is_round()
                && phone.stands_alone()
    };
    // Other countries' numbers may start alike and go on, so `judge_any` may score higher.
    accepted.then_some(if has_sign || is_punctuated { 0.75 } else { 0.5 })
}

/// Whether its groups are cells in a row of like numbers, or double as the sizes of buffers do.
fn is_in_table(phone: &Candidate) -> bool {
    let (text, span) = (phone.text, &phone.span);
    let has_like_neighbour = pattern!(r"\d{{3}} $").start_before(text, span.start).is_some()
        || pattern!(r" \d{{3}}").end_from(text, span.end).is_some();
    // No amount starts with a zero.
    has_like_neighbour && phone.groups().last().is_some_and(|group| group[0] != b'0')
        || phone.groups().all(|group| value(group).is_power_of_two())
}

/// Seven digits or more in any groups. [`judge_any`] finds where the number ends.
pub fn any(gap: &str) -> String {
    let area = format!(r"{OPEN}\+?\d{{1,5}}{CLOSE}");
    let group = r"\d{1,15}";
    format!(
        r"(?:\+ ?)?(?:{area}{gap}?)?{group}(?:(?:{gap}| ?/ ?|{gap}?{area}{gap}?){group}){{0,7}}"
    )
}

pub fn judge_any(phone: &mut Candidate) -> Option<f64> {
    let is_international = phone.has(|byte| byte == b'+');
    if phone.value().len() < 7 {
        return None;
    }
    phone.end_at(end_of_number(phone, is_international));
    let digits = phone.digits();
    let is_local = || {
        pattern!(r"^[2-9]\d\d\.\d{{4}}$").is_in(phone.value())
            && phone.support(&PHONE) == Support::Label
    };
    let is_date = || !is_international && phone.is_date_or_decimal() && !is_local();
    if !(7..=16).contains(&digits.len()) || phone.before(1).is_ascii_digit() || is_date() {
        return None;
    }
    let number = phone.value();
    if let Some(end) = pattern!(r"{EXTENSION}\b").end_from(phone.text, phone.span.end) {
        phone.end_at(end);
    }
    let is_hour = phone.after(1) == b':' && phone.after(2).is_ascii_digit();
    if phone.is_fragment() || phone.touches_code() || is_hour {
        return None;
    }
    if is_international {
        let is_decimal = pattern!(r"^\+ ?\d+\.\d+(?:$|[^.\d])").is_in(number);
        let is_sum = pattern!(r"^\+ \d+$|^\+ ?\d{{1,3}}(?:[ .]\d{{3}})*[ .]000$").is_in(number);
        let has_form = digits.len() >= 10 && digits[0] != b'0' && !is_decimal && !is_sum;
        let is_operand =
            phone.before(1).is_ascii_alphabetic() && number[1..].iter().all(u8::is_ascii_digit);
        return (has_form && !is_operand || phone.support(&PHONE) == Support::Label)
            .then_some(0.74);
    }
    // Round thousands, an IP address, and a range of hours.
    let is_amount = any_of![
        r"^[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000$",
        r"^\d{1,3}(?:\.\d{1,3}){3}$",
        r"^\d+00 ?[-—] ?\d+00$"
    ]
    .is_in(number);
    let is_plain = digits.len() == number.len();
    // Thousands, a version, a range of amounts or years, and the columns of a table.
    let needs_label = || {
        any_of![
            r"^[1-9]\d?(?: \d{3})+$|^[1-9]\d*(?:\.\d{3})+$",
            r"^[1-9]\d*\.\d\d?\.",
            r"^\d+0 ?[-—] ?\d+0$",
            r"^1\d{3} ?[-—] ?[12]\d{3}$",
            " {3}"
        ]
        .is_in(number)
    };
    match phone.support(&PHONE) {
        _ if is_amount => None,
        Support::Label if !phone.is_quantity() || digits.len() >= 10 => Some(0.72),
        Support::Nearby
            if !is_plain && !needs_label() && !is_series(phone) && phone.stands_alone() =>
        {
            Some(0.55)
        }
        _ => (has_national_form(phone, number, &digits) && phone.stands_alone()).then_some(0.52),
    }
}

/// Whether a number with no country code and no cue is written as only telephone numbers are.
fn has_national_form(phone: &Candidate, number: &[u8], digits: &[u8]) -> bool {
    if digits.len() == number.len() {
        // North America, India and China, or a trunk prefix. 2^31 and 2^32 would fit too.
        let has_plan = pattern!(
            r"^(?:1?[2-9][0-8]\d[2-9]\d{{6}}|[6-9]\d{{9}}|1[3-9]\d{{9}}|0[1-9]\d{{8,9}})$"
        );
        let is_isbn = digits.len() == 10 && digits[0] == b'0' && passes_isbn_check(digits);
        return (has_plan.is_in(digits) || digits.len() == 10 && digits.starts_with(b"555"))
            && !is_made_up(digits)
            && !is_isbn
            && !digits.starts_with(b"214748364")
            && !digits.starts_with(b"429496729");
    }
    let has_form = any_of![
        format!(r"^{OPEN}?00?[1-9]\d{{0,4}}\D"), // a trunk or an international prefix
        format!(r"^{OPEN}\d{{2,4}}{CLOSE}"),     // an area code
        r"^1[3-9]\d\D+\d{4}\D+\d{4}$",           // China
        r"^[6-9]\d{4}[- ]\d{5}$",                // India
        r"^1[38]00\D\d{3}\D\d{3,4}$",            // free calls
        r"^[2-9]\d\d-[2-9]\d{6}$",               // North America
        r"^[78][- ]\(?\d{3}\)?[- ]\d{3}\D\d\d\D\d\d$", // Russia
        r"^44 \d\d \d{4} \d{4}$",                // Britain, without the plus
        r"^(?:91[- ][6-9]|86[- ]1[3-9])\d{9}$",  // India and China, without the plus
    ];
    let is_isbn = digits.len() == 10 && phone.groups().last().is_some_and(|group| group.len() == 1);
    let may_be_short = phone.groups().count() > 2 && digits[0] == b'0' && phone.has_dash()
        || pattern!(r"^0\d{{2,3}}[ /]\d+$").is_in(number);
    let min_digits = if may_be_short { 9 } else { 10 };
    let starts_in_row =
        phone.before(1) == b' ' && phone.before(2).is_ascii_digit() && !phone.has_dash();
    (min_digits..=15).contains(&digits.len())
        && has_form.is_in(number)
        && !is_isbn
        && !is_series(phone)
        && !(starts_in_row && number[0].is_ascii_digit())
}

/// Whether the groups count up as page numbers do, form a column, or end as an ISBN does.
fn is_series(phone: &Candidate) -> bool {
    let values: Vec<_> = phone.groups().map(value).collect();
    values.len() > 2 && values.windows(2).all(|pair| pair[1] == pair[0] + 1)
        || phone.line_breaks() > 1
        || phone.after(1) == b'-' && phone.after(2) == b'X'
        || phone.groups().skip(1).any(|group| group.len() == 1)
}

fn passes_isbn_check(digits: &[u8]) -> bool {
    let weighted = digits.iter().zip(1..).map(|(&digit, weight)| u32::from(digit - b'0') * weight);
    weighted.sum::<u32>().is_multiple_of(11)
}

/// The end of the last group that belongs to the number, as opposed to "24 hours" or a next number.
fn end_of_number(phone: &Candidate, is_international: bool) -> usize {
    let (text, span) = (phone.text, &phone.span);
    let digits = phone.digits();
    let (usual, most) = match digits.strip_prefix(b"00").map(lengths_in_country) {
        _ if is_international => lengths_in_country(&digits),
        Some((usual, most)) => (usual + 2, most + 2),
        // North America's international prefix, and a country code.
        None if pattern!(r"^011[- ][1-9]\d?[- ]").is_in(phone.value()) => {
            let (usual, most) = lengths_in_country(&digits[3..]);
            (usual + 3, most + 3)
        }
        None => (10, 12),
    };
    let (mut count, mut end, mut last_length, mut last_was_dash) = (0, span.start, 0, false);
    while end < span.end {
        let start = text.run_end(end, |byte| !byte.is_ascii_digit() && byte != 0);
        let group_end = text.run_end(start, |byte| byte.is_ascii_digit());
        let (gap, length) = (&text.bytes[end..start], group_end - start);
        let is_tight = matches!(gap, [b'-' | b'.']);
        if count >= 7 && !is_tight {
            let is_unit = pattern!(r"[:/,]\d|%|(?i:[ap]m|st|nd|rd|th|h)\b")
                .end_from(text, group_end)
                .is_some();
            let starts_line = gap.contains(&b'\n') && !gap.iter().copied().any(is_dash);
            let is_short = length <= 2 && (last_length >= 4 || last_was_dash);
            let is_whole =
                count >= usual || !is_international && (last_was_dash || starts_line && count >= 9);
            // Groups that hyphens or dots join are taken or left together.
            let joined = text.bytes[start..span.end]
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.'));
            let ahead = joined.filter(|byte| byte.is_ascii_digit()).count();
            if count + ahead > most
                || gap.contains(&b'/') && (count >= usual || !is_international)
                || is_unit && length <= 2
                || is_whole && (starts_line || is_short || gap.len() > 1 && count >= usual)
            {
                break;
            }
        }
        // The 0 of "+44 (0)20" is not dialled.
        if !(is_international && text.bytes[start - 1..=group_end] == *b"(0)") {
            count += length;
        }
        (end, last_length, last_was_dash) = (group_end, length, gap.iter().copied().any(is_dash));
    }
    end
}

/// The usual and the greatest number of digits, with the country code that `digits` start with.
fn lengths_in_country(digits: &[u8]) -> (usize, usize) {
    match digits {
        [b'1' | b'7', ..] | [b'3', b'3' | b'4', ..] => (11, 11),
        [b'4', b'4', b'0', ..] => (13, 13),
        [b'4', b'4', ..] | [b'9', b'1', ..] => (12, 12),
        [b'4', b'5' | b'7', ..] | [b'6', b'5', ..] => (10, 10),
        [b'4', b'3' | b'9', ..] => (12, 15),
        [b'8', b'6', ..] | [b'5', b'5', ..] => (12, 13),
        _ => (11, 14),
    }
}
