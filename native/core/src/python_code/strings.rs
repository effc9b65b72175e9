//! Python's string literals.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::Outline;

/// What stands for a literal in a shape. None ends as another does.
pub const STOCK_TEXT: &[u8] = b"\"q\"";
pub const STOCK_FORMATTED: &[u8] = b"f\"f\"";
const STOCK_BYTES: &[u8] = b"b\"b\"";

pub struct Literal<'a> {
    source: &'a [u8],
    start: usize,
    prefix: &'a [u8],
    /// Between the quotes.
    inside: Range<usize>,
    pub end: usize,
}

impl<'a> Literal<'a> {
    pub fn is_prefix(word: &[u8]) -> bool {
        let prefixes = ["r", "u", "b", "f", "br", "rb", "fr", "rf"];
        prefixes.iter().any(|prefix| word.eq_ignore_ascii_case(prefix.as_bytes()))
    }

    /// The literal with its prefix at `start` and its first quote at `quoted`, if it is closed.
    pub fn read(source: &'a [u8], start: usize, quoted: usize) -> Option<Self> {
        let quote = source[quoted];
        let is_triple = |at: usize| source[at..].starts_with(&[quote; 3]);
        let quotes = if is_triple(quoted) { 3 } else { 1 };
        let mut at = quoted + quotes;
        loop {
            at +=
                memchr3(quote, b'\\', if quotes == 1 { b'\n' } else { quote }, source.get(at..)?)?;
            at += match source[at..] {
                [b'\n', ..] => return None,
                [b'\\', b'\r', ..] => 3,
                [b'\\', ..] => 2,
                _ if quotes == 1 || is_triple(at) => break,
                _ => 1,
            };
        }
        let prefix = &source[start..quoted];
        Some(Self { source, start, prefix, inside: quoted + quotes..at, end: at + quotes })
    }

    fn is(&self, kind: u8) -> bool {
        self.prefix.iter().any(|letter| letter.to_ascii_lowercase() == kind)
    }

    pub fn stock(&self) -> &'static [u8] {
        match (self.is(b'b'), self.is(b'f')) {
            (true, _) => STOCK_BYTES,
            (_, true) => STOCK_FORMATTED,
            _ => STOCK_TEXT,
        }
    }

    /// Where its value is, if that is just what is written.
    pub fn value(&self) -> Option<Range<usize>> {
        let escape = if self.is(b'r') { b'\r' } else { b'\\' };
        memchr2(escape, b'\r', &self.source[self.inside.clone()])
            .is_none()
            .then(|| self.inside.clone())
    }

    /// Add the parts that CPython could refuse. `None` if it may not end where Python 3.11 says.
    pub fn add_shapes(&self, outline: &mut Outline) -> Option<()> {
        let mut rest = &self.source[self.inside.clone()];
        let may_fail = |at: usize| matches!(rest.get(at + 1), Some(b'N' | b'U' | b'u' | b'x'));
        if !self.is(b'r') && memchr_iter(b'\\', rest).any(may_fail)
            || self.is(b'b') && !rest.is_ascii()
        {
            outline.add_shape(&[&self.source[self.start..self.end], b"\n"]);
        }
        let (opening, closing) = (self.start..self.inside.start, self.inside.end..self.end);
        while self.is(b'f')
            && let Some(at) = memchr2(b'{', b'}', rest)
        {
            // Releases differ on a brace after a backslash, and `\N{` starts no field.
            if rest[..at].ends_with(b"\\") || rest[..at].ends_with(b"\\N") {
                return None;
            }
            rest = match rest[at..] {
                [b'{', b'{', ..] | [b'}', b'}', ..] => &rest[at + 2..],
                [b'}', ..] => return None,
                _ => {
                    let (field, after) = rest[at..].split_at(field_length(&rest[at..], true)?);
                    let [opening, closing] =
                        [&opening, &closing].map(|part| &self.source[part.clone()]);
                    outline.add_shape(&[opening, field, closing, b"\n"]);
                    after
                }
            };
        }
        Some(())
    }
}

/// The length of the replacement field that `text` starts with, if every release reads it alike.
fn field_length(text: &[u8], may_nest: bool) -> Option<usize> {
    let is_odd = |byte: &u8| matches!(byte, b'\\' | b'#' | b'{' | b'}' | ..b' ');
    let (mut at, mut brackets, mut in_format) = (1, 0_usize, false);
    loop {
        at += match *text.get(at)? {
            b'}' if brackets == 0 => return Some(at + 1),
            b'{' if in_format && may_nest => field_length(&text[at..], false)?,
            b'{' | b'"' | b'\'' if in_format => return None,
            b'\\' | ..b' ' => return None,
            _ if in_format => 1,
            b'#' => return None,
            quote @ (b'"' | b'\'') => {
                let inside = &text[at + 1..][..memchr(quote, &text[at + 1..])?];
                if inside.iter().any(is_odd) || text[at..].starts_with(&[quote; 3]) {
                    return None;
                }
                inside.len() + 2
            }
            byte => {
                match byte {
                    b'(' | b'[' | b'{' => brackets += 1,
                    b')' | b']' | b'}' => brackets = brackets.checked_sub(1)?,
                    _ => in_format = byte == b':' && brackets == 0,
                }
                1
            }
        };
        // A long field could add more depth to the tree than its line has left.
        if at > 200 {
            return None;
        }
    }
}
