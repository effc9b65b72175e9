//! Spaces for text that is written without them, so that the scores over words apply to it.
//!
//! Words cannot be found without a dictionary, but syllables nearly can, so they take the place of
//! words. A run of katakana, of digits or of letters of a spaced script stays whole, and punctuation
//! stays with what it follows.

use super::ROLES;
use super::Role::{self, *};
use crate::index::text::Text;
use crate::unicode::first_char;

/// Write `text` to `out`, with a space before each syllable that has none.
pub fn space_syllables(text: &Text, out: &mut Vec<u8>) {
    const WIDEST: usize = 4;
    let (roles, padded) = (&*ROLES, text.padded());
    let read = |at: usize| {
        let bytes = *padded[at..].first_chunk::<WIDEST>().expect("the text is padded");
        let (point, size) = first_char(&bytes).expect("no character is wider");
        (bytes, size, roles.of(point))
    };
    out.resize(text.bytes().len() + text.chars() + WIDEST, 0);
    // `last` is the role of the last character that is not punctuation.
    let (mut last, mut at, mut written, mut next) = (Space, 0, 0, read(0));
    while at < text.bytes().len() {
        let (bytes, size, role) = next;
        at += size;
        next = read(at);
        // Where syllables start is hard to predict, so nothing here branches on it.
        out[written] = b' ';
        written += usize::from(STARTS[last as usize][role as usize] >> next.2 as u16 & 1);
        out[written..written + WIDEST].copy_from_slice(&bytes);
        written += size;
        last = if matches!(role, Symbol | EndMark | Closer) { last } else { role };
    }
    out.truncate(written);
}

/// [`starts_syllable`] for every three roles, with the third as a bit.
const STARTS: [[u16; Role::ALL.len()]; Role::ALL.len()] = {
    const COUNT: usize = Role::ALL.len();
    let (mut table, mut cell) = ([[0; COUNT]; COUNT], 0);
    while cell < COUNT.pow(3) {
        let (last, role, next) = (cell / COUNT / COUNT, cell / COUNT % COUNT, cell % COUNT);
        let starts = starts_syllable(Role::ALL[last], Role::ALL[role], Role::ALL[next]);
        table[last][role] |= (starts as u16) << next;
        cell += 1;
    }
    table
};

const fn starts_syllable(last: Role, role: Role, next: Role) -> bool {
    match (last, role) {
        (Space, _) => false,
        (_, Syllable | LeadingVowel) => true,
        (Katakana, Katakana) | (LeadingVowel | Stacker, Consonant) => false,
        // A consonant with no sign of its own more often ends a syllable than begins one.
        (Consonant | Sign | Final, Consonant) => matches!(next, Sign | Stacker),
        (Letter | Capital | Digit, Letter | Capital | Digit) => false,
        (_, Katakana | Consonant | Letter | Capital | Digit) => true,
        _ => false,
    }
}
