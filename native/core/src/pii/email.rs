//! E-mail addresses.

use std::ops::Range;

use super::folded::{
    HIRAGANA, INVISIBLE, Text, UNDERSCORE, is_alphanumeric, is_letter, is_unspaced,
};
use super::hosts::{self, Suffix};
use super::pattern::{WRAP, after_wrap, pattern};

/// A longer run of Chinese or Japanese before an `@` is prose that ends in a name.
const LONGEST_UNSPACED_NAME: usize = 4;

/// The address that has its `@`, or the bracket of its `[at]`, at `at`.
pub fn find(text: Text, at: usize) -> Option<Range<usize>> {
    let bytes = text.bytes;
    let is_spelled = bytes[at] != b'@';
    let sign_end =
        if is_spelled { pattern!(r".(?i:at)[)\]}}]").end_from(text, at)? } else { at + 1 };
    let name_end = pattern!("(?:{WRAP}| {{1,4}})$").start_before(text, at).unwrap_or(at);
    let host_start =
        after_wrap(text, sign_end).unwrap_or_else(|| text.run_end(sign_end, |b| b == b' '));
    let start = name_start(text, name_end)?;
    let (end, suffix) = host(text, host_start, is_spelled)?;

    let is_wrapped = bytes[name_end..host_start].contains(&b'\n');
    let (space_before, space_after) = (name_end < at, host_start > sign_end);
    let name = &bytes[start..name_end];
    let accepted = if is_unspaced(name[0]) {
        suffix >= Suffix::Likely
            && !space_before
            && !space_after
            && name[name.len() - 1] != HIRAGANA
    } else if is_spelled {
        suffix > Suffix::Unknown
    } else if space_before || space_after {
        // "Follow @example.org" has a handle, and "find us @ example.org" a preposition.
        let is_word =
            pattern!(r"^(?i:us|me|it|is|out|here|more|now|online|available|visit|on|at|to|and)$")
                .is_in(name);
        let is_plain = name.iter().all(|&byte| is_letter(byte));
        let is_even = space_after || is_wrapped || !is_plain && bytes[name_end - 1] != b'.';
        suffix >= Suffix::Likely && is_even && !is_word && is_alphanumeric(bytes[name_end - 1])
    } else {
        // A private host has no public suffix, but neither has `icon@2x.png` or `a@b.sum()`.
        suffix > Suffix::Unknown
            || bytes[end] != b'('
                && !pattern!(r"^\d+(?:\.\d+)?x\.|\.(?i:png|jpe?g|gif|svg|webp|js|css)$")
                    .is_in(&bytes[host_start..end])
    };
    accepted.then_some(start..end)
}

/// The start of the part before the `@`, which ends at `end`.
fn name_start(text: Text, end: usize) -> Option<usize> {
    let bytes = text.bytes;
    if is_unspaced(bytes[end - 1]) {
        return Some(text.run_start(end, is_unspaced).max(end - LONGEST_UNSPACED_NAME));
    }
    if bytes[end - 1] == b'"' {
        return pattern!(r#""[A-Za-z0-9][A-Za-z0-9 ._-]*"$"#).start_before(text, end);
    }
    let is_mark =
        |byte: u8| b".-+'&%*$#~^".contains(&byte) || matches!(byte, UNDERSCORE | INVISIBLE);
    let start_of = |end: usize| {
        let run = text.run_start(end, |byte| is_alphanumeric(byte) || is_mark(byte));
        // An ellipsis or a dash of two hyphens is punctuation.
        let prose = bytes[run..end].windows(3).rposition(|it| it == b"..." || it[..2] == *b"--");
        (prose.map_or(run, |at| run + at)..end).find(|&at| is_alphanumeric(bytes[at]))
    };
    let start = start_of(end)?;
    // The name may have been broken after a hyphen, or after a dot if the line has more before it.
    let broken = pattern!(
        r"(?:[a-z0-9][-_+]|[.a-z]o'|(?:(?i:to|at|mail|contact|is):? |: |<)[a-z]+\.){WRAP}$"
    )
    .start_before(text, start);
    let line_end = text.run_start(start, |byte| b" >\r\n".contains(&byte));
    Some(broken.and_then(|_| start_of(line_end)).unwrap_or(start))
}

/// The end of the part after the `@`, and what its suffix says.
fn host(text: Text, start: usize, is_spelled: bool) -> Option<(usize, Suffix)> {
    const LABEL: &str = "[A-Za-z0-9-]{1,63}";
    const DOT: &str = r" ?[(\[{](?i:dot|\.)[)\]}] ?";
    let bytes = text.bytes;
    let spelled = pattern!(r"{LABEL}(?:\.{LABEL}){{0,4}}(?:{DOT}{LABEL}){{1,4}}(?:\.{LABEL})?");
    let literal = pattern!(r"\[(?:IPv6:)?[0-9a-fA-F.:]{{7,45}}\]");
    if let Some(end) = spelled.end_from(text, start).or_else(|| literal.end_from(text, start)) {
        return Some((end, Suffix::Certain));
    }
    if is_unspaced(bytes[start]) && !is_spelled {
        // Nothing marks where such a host ends and the prose goes on, except the list of suffixes.
        let dot = text.run_end(start, is_unspaced);
        let ends = if is_unspaced(bytes[dot + 1]) {
            [dot + 3, dot + 4]
        } else {
            [hosts::end(text, dot + 1); 2]
        };
        let ends = ends.into_iter().filter(|_| bytes[dot] == b'.');
        let mut hosts = ends.map(|end| (end, hosts::suffix(text, start..end)));
        return hosts
            .find(|&(end, suffix)| end > dot + 1 && suffix > Suffix::Unknown)
            .map(|(end, _)| (end, Suffix::Likely));
    }
    // A private host may have underscores. After its first dot, one is more likely a neighbour.
    let start = pattern!("(?:{LABEL}_){{1,4}}").end_from(text, start).unwrap_or(start);
    let end = hosts::wrapped_end(text, start);
    let last_dot = (start..end).rfind(|&at| bytes[at] == b'.')?;
    let last_start = text.run_end(last_dot + 1, |byte| b" >\r\n".contains(&byte));
    if end < last_start + 2 || !is_letter(bytes[last_start]) {
        return None;
    }
    let is_wrapped = bytes[start..end].contains(&b'\n');
    Some((end, if is_wrapped { Suffix::Likely } else { hosts::suffix(text, start..end) }))
}
