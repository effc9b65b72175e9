//! Spaces for text that is written without them, so that the scores over words apply to it.
//!
//! Words cannot be found without a dictionary, but syllables nearly can, so they take the place of
//! words. A run of katakana, of digits or of letters of a spaced script stays whole, and punctuation
//! stays with what it follows.

use super::ROLES;
use super::Role::{self, *};
use crate::unicode::{first_char, is_space};

/// Write `text` to `out`, with a space before each syllable that has none.
pub fn space_syllables(text: &[u8], out: &mut Vec<u8>) {
    let roles = &*ROLES;
    let read = |at: usize| {
        first_char(&text[at..])
            .map_or((0, Symbol, 0), |(point, size)| (point, roles.of(point), size))
    };
    out.clear();
    // The role of the last character since white space that is not punctuation.
    let mut last = None;
    let (mut copied, mut at, mut next) = (0, 0, read(0));
    while let (point, role, size @ 1..) = next {
        next = read(at + size);
        match role {
            Symbol if is_space(point) => last = None,
            Symbol | EndMark | Closer => {}
            _ => {
                if last.replace(role).is_some_and(|last| starts_syllable(last, role, next.1)) {
                    out.extend_from_slice(&text[copied..at]);
                    out.push(b' ');
                    copied = at;
                }
            }
        }
        at += size;
    }
    out.extend_from_slice(&text[copied..]);
}

#[inline(always)]
fn starts_syllable(last: Role, role: Role, next: Role) -> bool {
    match (last, role) {
        (_, Syllable | LeadingVowel) => true,
        (Katakana, Katakana) | (LeadingVowel | Stacker, Consonant) => false,
        // A consonant with no sign of its own more often ends a syllable than begins one.
        (Consonant | Sign | Final, Consonant) => matches!(next, Sign | Stacker),
        (Letter | Capital | Digit, Letter | Capital | Digit) => false,
        (_, Katakana | Consonant | Letter | Capital | Digit) => true,
        _ => false,
    }
}
