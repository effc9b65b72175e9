//! Text as a language model wants it: on one line, and not in capitals.

use fearless_simd::dispatch;

use super::{NAMES, ROLES, Role, SCRIPTS, count_both};
use crate::simd::level;
use crate::source::{Owned, Source};
use crate::unicode::{chars, first_char, is_space};

/// `" ".join(text.split())`, in lower case if most of its letters are capitals.
pub fn prepare(source: Source, buffer: &mut Vec<u8>) -> Owned {
    let text = collapse_white_space(source.utf8(buffer));
    owned(if is_mostly_capitals(&text) { lower_case(&text) } else { text }, source)
}

/// The text in lower case if most of its letters are capitals, and otherwise `None`.
pub fn fold_capitals(source: Source, buffer: &mut Vec<u8>) -> Option<Owned> {
    let text = source.utf8(buffer);
    is_mostly_capitals(text).then(|| owned(lower_case(text), source))
}

fn owned(text: Vec<u8>, source: Source) -> Owned {
    // Text with a lone surrogate must not pass for UTF-8.
    if source.has_surrogate() { Owned::Ucs4(chars(&text).collect()) } else { Owned::Utf8(text) }
}

fn collapse_white_space(text: &[u8]) -> Vec<u8> {
    /// The bytes that are tested at once for anything but single spaces between words.
    const RUN: usize = 32;
    // All white space outside ASCII starts with 0xC2, 0xE1, 0xE2 or 0xE3.
    let is_suspect = |byte: u8| (byte < b' ') | (byte == 0xC2) | (byte.wrapping_sub(0xE1) < 3);
    let (mut out, mut at) = (Vec::with_capacity(text.len()), 0);
    dispatch!(level(), _ => while at < text.len() {
        if let Some(run) = text[at..].first_chunk::<{ RUN + 1 }>() {
            let mut is_plain = run[0] != b' ' || out.last().is_some_and(|&last| last != b' ');
            for index in 0..RUN {
                is_plain &= !(is_suspect(run[index]) | ((run[index] == b' ') & (run[index + 1] == b' ')));
            }
            if is_plain {
                out.extend_from_slice(&run[..RUN]);
                at += RUN;
                continue;
            }
        }
        let end = text.len().min(at + RUN);
        while at < end {
            let byte = text[at];
            if is_suspect(byte)
                && let Some((point, size)) = first_char(&text[at..])
                && is_space(point)
            {
                out.push(b' ');
                at += size;
            } else {
                out.push(byte);
                at += 1;
            }
            let is_extra = matches!(out[..], [b' '] | [.., b' ', b' ']);
            out.truncate(out.len() - usize::from(is_extra));
        }
    });
    out.pop_if(|last| *last == b' ');
    out
}

fn is_mostly_capitals(text: &[u8]) -> bool {
    let [small, doubtful] = dispatch!(level(), _ => count_both(text, |byte| {
        [byte.is_ascii_lowercase(), byte.is_ascii_uppercase() | (byte >= 0xC0)]
    }));
    if small >= doubtful {
        return false;
    }
    let (roles, scripts, mut capitals, mut letters) = (&*ROLES, &*SCRIPTS, 0, 0);
    for point in chars(text) {
        capitals += usize::from(roles.of(point) == Role::Capital);
        letters += usize::from(usize::from(scripts.of(point)) < NAMES.len());
    }
    2 * capitals > letters
}

fn lower_case(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        out.extend_from_slice(chunk.valid().to_lowercase().as_bytes());
        out.extend_from_slice(chunk.invalid());
    }
    out
}
