//! Scores that know the digits and the end marks of every script.

use super::{Score, ratio, share};
use crate::index::Document;
use crate::index::text::{count, for_each_position};
use crate::scripts::{ROLES, Role};
use crate::unicode::{CharSet, chars, first_char, is_space, last_char};

/// The share of characters that are decimal digits, in any script.
pub fn numbers(document: &mut Document) -> Score {
    let (text, roles) = (document.text(), &*ROLES);
    let mut digits = count!(text, |block| block.within(b'0', b'9'));
    // The first digits outside ASCII are Arabic. Han, kana and most of Hangul are passed over.
    for_each_position!(
        text,
        |block| block.within(0xD9, 0xE1) | block.is(0xEA) | block.within(0xEF, 0xF0),
        |at| {
            let point = first_char(&text.padded()[at..]).map_or(0, |(point, _)| point);
            digits += usize::from(roles.of(point) == Role::Digit);
        }
    );
    share(digits, text.chars())
}

/// What makes a line a sentence, besides Unicode's end marks.
pub struct Sentences {
    pub extra_marks: CharSet,
    /// From this many characters on, a line may have its end mark anywhere.
    pub long_line: f64,
    /// Whether a long line needs no end mark at all.
    pub marks_optional: bool,
}

impl Sentences {
    fn is_mark(&self, point: u32) -> bool {
        ROLES.of(point) == Role::EndMark || self.extra_marks.contains(point)
    }

    fn ends_with_mark(&self, mut line: &[u8]) -> bool {
        while let Some((point, size)) = last_char(line) {
            // NeMo takes a straight quote for an end mark.
            if self.is_mark(point) || matches!(line.last(), Some(b'"' | b'\'')) {
                return true;
            }
            if !matches!(ROLES.of(point), Role::Closer | Role::Separator | Role::Space) {
                break;
            }
            line = &line[..line.len() - size];
        }
        false
    }

    fn holds_mark(&self, line: &[u8]) -> bool {
        // A full stop with no space after it is more likely part of a number or an address.
        let mut pairs = chars(line).zip(chars(line).skip(1));
        pairs.any(|(point, next)| self.is_mark(point) && (point >= 0x80 || is_space(next)))
    }
}

/// The share of lines that are not sentences.
pub fn punctuation(document: &mut Document, sentences: &Sentences) -> Score {
    let (text, lines) = document.lines();
    let unmarked = lines.stripped.iter().filter(|&&span| {
        let (line, is_long) = (text.at(span), text.chars_in(span) as f64 >= sentences.long_line);
        !(sentences.ends_with_mark(line)
            || is_long && (sentences.marks_optional || sentences.holds_mark(line)))
    });
    ratio(unmarked.count(), lines.stripped.len())
}
