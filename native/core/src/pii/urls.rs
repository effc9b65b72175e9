//! URLs: with a scheme, with `www.`, or a host name alone.

use std::ops::Range;

use super::cues::Around;
use super::folded::{
    HIRAGANA, INVISIBLE, LONG_DASH, SYMBOL, Text, UNDERSCORE, is_alphanumeric, is_letter,
    is_unspaced,
};
use super::hosts::{self, Suffix};
use super::pattern::{after_wrap, pattern};
use super::{Found, Kind};

/// Names that more often hold an object with an attribute, as in `log.info`, than start a host.
const VARIABLES: &str = "app|args|cfg|client|config|console|context|ctx|data|env|err|error|event|\
    file|flask|instance|item|log|logger|logging|model|node|obj|operator|options|opts|params|parser|\
    person|player|props|req|request|res|response|result|row|scipy|script|server|service|session|\
    settings|state|sys|table|torch|user|window";
/// The ambiguous suffixes that many sites have, so that a word such as "see" is enough for them.
const POPULAR: &str = "at|be|in|it|no|pl|pt|agency|cloud|news|store|studio|website";

/// The URL that has a colon or its first dot at `at`. `read` becomes the end of what was looked at.
pub fn find(text: Text, at: usize, read: &mut usize) -> Option<Found> {
    let (span, score) = if text.bytes[at] == b':' {
        (with_scheme(text, at, read)?, 1.0)
    } else {
        without_scheme(text, at, read)?
    };
    *read = span.end.max(*read);
    Some(Found { kind: Kind::Url, span, score })
}

fn with_scheme(text: Text, colon: usize, read: &mut usize) -> Option<Range<usize>> {
    let bytes = text.bytes;
    if bytes[colon + 1] != b'/' && bytes[colon + 1] != b'\\' {
        return None;
    }
    // JSON may escape each slash.
    let slashes_end = pattern!(r":(?://|\\/\\/)").end_from(text, colon)?;
    let start = pattern!(r"(?i:https?|s?ftps?|wss?|git|ssh|postgres(?:ql)?|mysql|mongodb|redis)$")
        .start_before(text, colon)?;
    let has_dots =
        |&next: &usize| hosts::labels_end(text, next) > text.run_end(next, hosts::is_label_byte);
    let mut host = after_wrap(text, slashes_end).filter(has_dots).unwrap_or(slashes_end);
    let user_end = text.run_end(host, |byte| {
        is_alphanumeric(byte) || b".-:%+~!$&*".contains(&byte) || byte == UNDERSCORE
    });
    if bytes[user_end] == b'@' {
        host = user_end + 1;
    }
    let mut host_end = pattern!(r"\[[0-9a-fA-F:.%]{{2,60}}\]|東{{1,30}}\.(?:[a-z]{{2,}}|東{{2}})")
        .end_from(text, host)
        .unwrap_or_else(|| hosts::wrapped_end(text, host));
    // Private hosts have underscores, but one after a public suffix closes Markdown's emphasis.
    while bytes[host_end] == UNDERSCORE && is_alphanumeric(bytes[host_end + 1]) {
        host_end = hosts::end(text, host_end + 1);
    }
    *read = host_end;
    (host_end > host).then(|| start..end_after_host(text, start, host_end))
}

fn without_scheme(text: Text, dot: usize, read: &mut usize) -> Option<(Range<usize>, f64)> {
    let bytes = text.bytes;
    if !(is_alphanumeric(bytes[dot - 1]) || bytes[dot - 1] == INVISIBLE)
        || !is_alphanumeric(bytes[dot + 1]) && &bytes[dot - 3..dot] != b"www"
    {
        return None;
    }
    let label = text.run_start(dot, hosts::is_label_byte);
    let dashes = bytes[label..dot]
        .windows(2)
        .rposition(|it| it == b"--")
        .filter(|_| !bytes[label..].starts_with(b"xn--"));
    let start = text
        .run_end(dashes.map_or(label, |at| label + at), |byte| matches!(byte, b'-' | INVISIBLE));
    *read = hosts::labels_end(text, start);
    // A word may have lost its space before "www", but "awww" is a word of its own.
    if bytes[dot - 3..dot].eq_ignore_ascii_case(b"www") && !b"@aAwW".contains(&bytes[dot - 4]) {
        let start = dot - 3;
        let host_end = hosts::wrapped_end(text, start);
        return (host_end > dot).then(|| (start..end_after_host(text, start, host_end), 0.94));
    }
    if !bytes[dot..*read].iter().any(|&byte| is_letter(byte))
        || bytes[start - 1] == b'@'
        || bytes[*read] == b'@'
    {
        return None;
    }
    let host_end = hosts::end(text, start);
    let suffix = hosts::suffix(text, start..host_end);
    if suffix == Suffix::Unknown || host_end <= dot {
        return None;
    }
    let end = end_after_host(text, start, host_end);
    *read = end.max(*read);
    is_host(text, start..host_end, end, suffix).then_some((start..end, 0.6))
}

/// Whether a dotted name with a public suffix is a host, rather than code, a file or two sentences.
fn is_host(text: Text, host: Range<usize>, end: usize, suffix: Suffix) -> bool {
    let name = &text.bytes[host.clone()];
    let has_path =
        pattern!(r"(?::\d+)?/(?:[A-Za-z~@#?%]|\d\d|[\s\x00])").end_from(text, host.end).is_some();
    let is_code = pattern!(
        r"^(?:(?:self|this|cls|super|java|javax|System|com|org)\.|(?i:asp|vb|ado)\.(?i:net)$)"
    )
    .is_in(name);
    // "the end.It is" lacks only a space.
    let is_two_sentences = pattern!(r"\.[A-Z][a-z]+$|[a-z]\.[A-Z]{{2}}$").is_in(name);
    let is_used = pattern!(r"\((?:[a-z0-9_'\x22)\[]|\s)|\[[0-9'\x22]| ?[-+]?=[ =]|_[a-z]")
        .end_from(text, host.end)
        .is_some();
    if is_code {
        return false;
    }
    if suffix == Suffix::Certain {
        let is_com = name[name.len() - 3..].eq_ignore_ascii_case(b"com");
        return is_com || !is_used && (!is_two_sentences || name[0].is_ascii_uppercase());
    }
    let is_imported = pattern!(r"\bimport $").start_before(text, host.start).is_some()
        || pattern!(" import ").end_from(text, host.end).is_some();
    if is_used || is_two_sentences || is_imported {
        return false;
    }
    let is_in_path = matches!(text.bytes[host.start - 1], b'/' | b'\\' | b'$')
        || text.bytes[host.start - 1] == UNDERSCORE && is_alphanumeric(text.bytes[host.start - 2]);
    let is_variable =
        pattern!(r"(?:^(?:[A-Za-z]{{1,2}}|\d+|[a-z]+[A-Z]\w*)|(?:^|\.)(?:{VARIABLES}))\.[^.]*$")
            .is_in(name);
    let is_announced = || Around::new(text, host.start..end).names_a_site();
    let is_pointed_to = || {
        pattern!(r"\.(?:{POPULAR})$").is_in(name)
            && pattern!(r"\b(?i:see|at|on|via) $").start_before(text, host.start).is_some()
    };
    let is_country = name[name.len() - 3] == b'.';
    has_path && (is_country || !is_variable)
        || !is_in_path
            && (!is_variable && (suffix == Suffix::Likely || is_pointed_to()) || is_announced())
}

/// The end of the URL that starts at `start`: after the port, path, query and fragment that it has.
fn end_after_host(text: Text, start: usize, host_end: usize) -> usize {
    let bytes = text.bytes;
    let root = pattern!(r":\d{{1,5}}\b").end_from(text, host_end).unwrap_or(host_end);
    if !matches!(bytes[root..], [b'/' | b'?' | b'#', ..] | [b'\\', b'/', ..]) {
        return root;
    }
    let is_among_unspaced = is_unspaced(bytes[start - 1]);
    let (mut at, mut open_brackets) = (root, 0);
    loop {
        at = match bytes[at] {
            b'(' | b'[' | b'{' if opens_within(text, at) => {
                open_brackets += 1;
                at + 1
            }
            b')' | b']' | b'}' if open_brackets > 0 => {
                open_brackets -= 1;
                at + 1
            }
            b'\'' if is_alphanumeric(bytes[at + 1]) => at + 1,
            b'|' if is_alphanumeric(bytes[at + 1]) && bytes[start - 1] != b'|' => at + 1,
            b',' | b';' if pattern!(r".(?:https?://|www\.)").end_from(text, at).is_some() => break,
            b'\\' if bytes[at + 1] == b'/' => at + 1,
            byte if is_path_byte(byte) => at + 1,
            byte if is_unspaced(byte) => {
                match unspaced_end(text, at, at > root + 1 && !is_among_unspaced) {
                    Some(end) => end,
                    None => break,
                }
            }
            // An emoji or a dash is punctuation, unless the path clearly goes on after it.
            SYMBOL | LONG_DASH => {
                match pattern!("(?:★{{1,4}}/|—[A-Za-z0-9]{{1,20}}[_/])[A-Za-z0-9]")
                    .end_from(text, at)
                {
                    Some(end) => end,
                    None => break,
                }
            }
            _ => match continuation(text, at) {
                Some(next) => next,
                None => break,
            },
        };
    }
    let closes_emphasis = |byte: u8| matches!(byte, UNDERSCORE | b'~') && bytes[start - 1] == byte;
    let is_punctuation =
        |byte: u8| b".,;:!?*".contains(&byte) || byte == INVISIBLE || closes_emphasis(byte);
    text.run_start(at, is_punctuation).max(root)
}

fn is_path_byte(byte: u8) -> bool {
    is_alphanumeric(byte)
        || matches!(byte, UNDERSCORE | INVISIBLE)
        || b"/.-~%?#&=+:;,@!$*^".contains(&byte)
}

/// Whether the bracket at `at` is closed within the URL, and is not a footnote's.
fn opens_within(text: Text, at: usize) -> bool {
    let is_footnote = text.bytes[at] == b'[' && b".,".contains(&text.bytes[at - 1]);
    !is_footnote
        && pattern!(r"[(\[{{][^\s\x00()\[\]{{}}<>]{{0,100}}[()\[\]{{}}]")
            .end_from(text, at)
            .is_some()
}

/// The end of the Chinese or Japanese at `at`, if it is part of the path rather than prose.
///
/// `may_end` says whether the URL may end with it, as `/wiki/東京` does.
fn unspaced_end(text: Text, at: usize, may_end: bool) -> Option<usize> {
    let bytes = text.bytes;
    if !matches!(bytes[at - 1], b'/' | b'=' | b'#' | b'-' | b'+' | UNDERSCORE)
        || bytes[at] == HIRAGANA
    {
        return None;
    }
    let end = pattern!("[東のー]{{1,40}}").end_from(text, at)?;
    let goes_on = pattern!(r"/|[.?&_-][A-Za-z0-9]").end_from(text, end).is_some();
    let is_last = pattern!(r#"[.,]?[\s\x00]|[)>"]"#).end_from(text, end).is_some();
    (goes_on || is_last && may_end).then_some(end)
}

/// Where a path goes on in the next line, if the line break at `at` is within it.
fn continuation(text: Text, at: usize) -> Option<usize> {
    let next = after_wrap(text, at)?;
    let word_end = text.run_end(next, is_path_byte);
    let word =
        &text.bytes[next..text.run_start(word_end, |byte| b".,;:!?".contains(&byte)).max(next)];
    let is_new =
        pattern!(r"^(?:[^/]*[:@]|www\.|[^/]*\.(?:com|org|net|edu|gov)\b|and/or|[\d/-]+$|[-*#/]+$)")
            .is_in(word);
    let is_path =
        pattern!(r"^[^A-Z].*(?:[/=%][A-Za-z0-9]|\.(?:html?|php|aspx?|pdf)$)|^[?&#/]\w+[=/]")
            .is_in(word);
    let goes_on = match text.bytes[at - 1] {
        b'-' | b'=' | b'&' | b'%' => word.first().is_some_and(|&byte| is_alphanumeric(byte)),
        b'/' | UNDERSCORE => is_path || pattern!(r"^[a-z0-9]+(?:[-_][a-z0-9]+){{2}}").is_in(word),
        b'.' | b',' => false,
        _ => is_path,
    };
    (goes_on && !is_new).then_some(next)
}
