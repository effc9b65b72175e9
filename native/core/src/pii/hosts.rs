//! Host names, as e-mail addresses and URLs have them.

use std::ops::Range;

use super::folded::{INVISIBLE, Text, is_alphanumeric, is_letter};
use super::pattern::{after_wrap, pattern};

/// The longest name that DNS allows.
const LONGEST: usize = 253;

/// How likely a dotted name is to be a host, by its last part.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Suffix {
    /// It is not a public suffix.
    Unknown,
    /// It is more often a word, an attribute or a file's extension, as in `user.name`.
    Ambiguous,
    /// It is common in hosts, but also in code, as in `log.info`.
    Likely,
    Certain,
}

pub fn suffix(text: Text, host: Range<usize>) -> Suffix {
    if host.len() > LONGEST {
        return Suffix::Unknown;
    }
    let name = text.words(host);
    let Some(suffix) = psl::suffix(name.as_bytes()).filter(psl::Suffix::is_known) else {
        return Suffix::Unknown;
    };
    let last = name.rsplit('.').next().unwrap_or_default();
    let is_national = suffix.as_bytes().len() > last.len()
        && pattern!(r"(?:^|\.)(?:com?|org?|net?|ac|edu|gov?|gob)\.[a-z]{{2}}$")
            .is_in(name.as_bytes());
    let is_among = |names: &str| names.split(' ').any(|each| each == last);
    if is_national || is_among("com org net edu gov mil") {
        Suffix::Certain
    } else if is_among("info biz xyz app dev online site blog shop tech club travel asia mobi рф")
    {
        Suffix::Likely
    } else if last.len() > 2 || is_among(AMBIGUOUS_COUNTRIES) {
        Suffix::Ambiguous
    } else {
        Suffix::Likely
    }
}

/// Country codes that are more often short words, attributes or extensions of files.
const AMBIGUOUS_COUNTRIES: &str = "ac ad al am as at ax be bz by cc cf do et gd id im in is it la \
    ls ma md mk ml mm mo mp ms mv my na ne no pa pf pl pm ps pt py re rs sc sh sl so st sv tf to";

pub fn is_label_byte(byte: u8) -> bool {
    is_alphanumeric(byte) || matches!(byte, b'-' | INVISIBLE)
}

/// The end of the labels, joined by dots, that start at `start`.
pub fn labels_end(text: Text, start: usize) -> usize {
    let mut end = text.run_end(start, is_label_byte);
    while end > start
        && text.bytes[end] == b'.'
        && (is_alphanumeric(text.bytes[end + 1]) || text.bytes[end + 1] == INVISIBLE)
    {
        end = text.run_end(end + 1, is_label_byte);
    }
    end
}

/// The end of the host that starts at `start`, without the prose that touches it.
pub fn end(text: Text, start: usize) -> usize {
    let bytes = text.bytes;
    let mut end = labels_end(text, start);
    let last_dot = |end: usize| (start..end).rfind(|&at| bytes[at] == b'.');
    // "example.org-based", and "example.org--or not".
    if let Some(dot) = last_dot(end)
        && let letters_end = text.run_end(dot + 1, |byte| byte.is_ascii_alphabetic())
        && (letters_end < end && !bytes[dot + 1..].starts_with(b"xn--"))
        && suffix(text, start..letters_end) >= Suffix::Likely
    {
        end = letters_end;
    }
    // "example.org.Then", which lacks only a space.
    if let Some(dot) = last_dot(end)
        && bytes[dot + 1].is_ascii_uppercase()
        && !bytes[dot + 2].is_ascii_uppercase()
        && last_dot(dot).is_some()
        && suffix(text, start..dot) >= Suffix::Likely
        && suffix(text, start..end) < Suffix::Certain
    {
        end = dot;
    }
    text.run_start(end, |byte| matches!(byte, b'-' | b'.' | INVISIBLE)).max(start)
}

/// Like [`end`], for a host that is known to be one, and so may go on in the next line.
pub fn wrapped_end(text: Text, start: usize) -> usize {
    let first_end = end(text, start);
    let has_dot = text.bytes[start..first_end].contains(&b'.');
    let mark = text.bytes[first_end];
    let Some(next) = after_wrap(text, first_end + usize::from(matches!(mark, b'.' | b'-'))) else {
        return first_end;
    };
    let is_whole = has_dot && suffix(text, start..first_end) >= Suffix::Likely;
    let second_start = next + usize::from(text.bytes[next] == b'.');
    let second_end = end(text, second_start);
    if first_end == start || second_end == second_start || text.bytes[second_end] == b'@' {
        return first_end;
    }
    let second = &text.bytes[second_start..second_end];
    let is_parted_at_dot = mark == b'.' || second_start > next;
    let is_suffix = || {
        let name = [b"a.", second].concat();
        psl::suffix(&name).is_some_and(|it| it.is_known() && it.as_bytes() == second)
    };
    // "example.o\nrg"
    let last_label = text.run_start(first_end, is_letter);
    let is_cut_suffix = has_dot
        && !is_parted_at_dot
        && pattern!("^(?:com|org|net|edu|gov)$")
            .is_in(&[&text.bytes[last_label..first_end], second].concat())
        && last_label < first_end;
    let goes_on = if is_cut_suffix {
        true
    } else if is_whole {
        // "example.co.\nuk"
        is_parted_at_dot
            && second.len() == 2
            && is_suffix()
            && !is_letter(text.bytes[second_end + 1])
            || is_parted_at_dot && text.bytes[..first_end].ends_with(b".co") && is_suffix()
    } else if second.contains(&b'.') {
        suffix(text, second_start..second_end) >= Suffix::Likely
    } else {
        is_parted_at_dot && is_suffix() && (!has_dot || second.len() <= 3)
    };
    if goes_on { second_end } else { first_end }
}
