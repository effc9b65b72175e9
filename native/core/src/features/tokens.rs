//! A text as characters and as tokens.
//!
//! A token is a word, a line feed, or any other single character that is not white space. A word is
//! a run of letters and digits. Its shape is its runs of capitals, other letters and digits, so
//! that "McCoy2" has the shape `AaAa0`.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use super::{mix, top_half};
use crate::allocation::Grow;
use crate::source::Source;
use crate::unicode::{chars, is_space};

/// The number of values in a MinHash signature.
pub const SIGNATURE: usize = 64;
/// The characters that go through each step of tokenising together.
const RUN: usize = 512;

// The fields of a character's description.
const IN_WORD: u32 = 1 << 31;
/// Always set for a mark. For the last character of a word, [`Tokens::read`] sets it.
const ENDS_TOKEN: u32 = 1 << 30;
/// From this bit on is the letter that stands for the character in a shape.
const CLASS: u32 = 22;
/// U+0130, the only character whose lower case is two characters: "i" and U+0307.
const DOTTED: u32 = 1 << 21;
/// The character in lower case.
const LOWER: u32 = DOTTED - 1;

#[derive(Clone, Copy, Default)]
pub(super) struct Token {
    /// A hash of a word in lower case, or else the character itself.
    pub word: u32,
    /// A hash of a word's shape, or else the character itself.
    pub shape: u32,
    /// The position after its last character.
    pub end: u32,
    /// Its length in characters.
    pub length: u32,
}

impl Token {
    /// About one shape in 4,000 has a hash that passes for a character, which does no harm.
    #[inline(always)]
    pub fn is_word(&self) -> bool {
        self.shape > char::MAX as u32
    }

    #[inline(always)]
    pub fn is_line_feed(&self) -> bool {
        (self.word == 0x0A) & (self.shape == 0x0A)
    }
}

/// One document after another, reusing its memory.
#[derive(Default)]
pub struct Tokens {
    /// With a space at the end, which closes the last token.
    characters: Vec<u32>,
    tokens: Vec<Token>,
}

/// What identifies the copies and near copies of a text.
#[derive(Clone, Copy)]
pub struct Sketch {
    /// A hash of the whole text, which is 0 only if it is blank.
    pub digest: u64,
    /// The length in characters.
    pub length: u32,
    /// One-permutation MinHash of the runs of six letters or digits, in lower case and with all
    /// other characters left out. A bin that no run fell into is 0.
    pub signature: [u16; SIGNATURE],
}

impl Sketch {
    pub const BLANK: Self = Self { digest: 0, length: 0, signature: [0; SIGNATURE] };
}

impl Tokens {
    pub(super) fn characters(&self) -> &[u32] {
        &self.characters[..self.characters.len() - 1]
    }

    pub(super) fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub(super) fn is_blank(&self) -> bool {
        self.characters.iter().copied().all(is_space)
    }

    pub(super) fn read(&mut self, text: Source<'_>) {
        self.decode(text);
        self.tokens.clear();
        let (common, mut word) = (&**COMMON, Word::default());
        let (mut described, mut marked) = ([0; RUN + 1], [0; RUN]);
        let mut ended = [Word::default(); RUN];
        for start in (0..self.characters().len()).step_by(RUN) {
            // One more character tells whether the last word of the run goes on.
            let run = &self.characters[start..self.characters.len().min(start + RUN + 1)];
            described.iter_mut().zip(run).for_each(|(out, &point)| *out = describe(common, point));
            for (out, (this, next)) in marked.iter_mut().zip(described.iter().zip(&described[1..]))
            {
                *out = this | (this & !next & IN_WORD) >> 1;
            }
            let count = word.read(&marked[..run.len() - 1], &mut ended);
            self.tokens.make_room(count);
            self.tokens.extend(ended[..count].iter().map(|word| {
                // A mark was read as an empty word.
                let (is_mark, point) = (word.length == 0, run[word.last as usize]);
                Token {
                    word: select_unpredictable(is_mark, point, top_half(word.hash)),
                    shape: select_unpredictable(is_mark, point, top_half(word.shape)),
                    end: start as u32 + word.last + 1,
                    length: word.length.max(1),
                }
            }));
        }
    }

    pub fn sketch(&mut self, text: Source<'_>) -> Sketch {
        self.decode(text);
        if self.is_blank() {
            return Sketch::BLANK;
        }
        let common = &**COMMON;
        let (mut digest, mut window, mut least) = (0, 0u64, [u32::MAX; SIGNATURE]);
        for &point in self.characters() {
            digest = mix(digest, point);
            let described = describe(common, point);
            // Six shifts move a character out of the window.
            let moved = (window << 11).wrapping_add(mix(0, described & LOWER));
            window = select_unpredictable(described & IN_WORD != 0, moved, window);
            let hash = mix(mix(window, 0), 0);
            let bin = &mut least[(hash >> (64 - SIGNATURE.ilog2())) as usize];
            *bin = (*bin).min((hash >> 24) as u32);
        }
        let signature = least.map(|hash| (hash as u16).wrapping_add(1));
        Sketch { digest: digest.max(1), length: self.characters().len() as u32, signature }
    }

    fn decode(&mut self, text: Source<'_>) {
        let characters = &mut self.characters;
        characters.clear();
        characters.make_room(text.units() + 1);
        match text {
            Source::Utf8(bytes) if !bytes.is_ascii() => characters.extend(chars(bytes)),
            Source::Utf8(units) | Source::Latin1(units) => {
                characters.extend(units.iter().map(|&unit| u32::from(unit)));
            }
            Source::Ucs2(units) => characters.extend(units.iter().map(|&unit| u32::from(unit))),
            Source::Ucs4(units) => characters.extend_from_slice(units),
        }
        characters.push(u32::from(' '));
    }
}

/// A word, as far as it has been read. Its hashes and its length are zero between words.
#[derive(Clone, Copy, Default)]
struct Word {
    hash: u64,
    shape: u64,
    length: u32,
    /// The position of its last character in the run.
    last: u32,
    class: u32,
}

impl Word {
    /// Read on through a run of described characters. Returns how many tokens end in it.
    #[inline(never)]
    fn read(&mut self, described: &[u32], ended: &mut [Word; RUN]) -> usize {
        let (Self { mut hash, mut shape, mut length, mut class, .. }, mut count) = (*self, 0);
        for (&this, last) in described.iter().zip(0..) {
            let in_word = i64::from(this as i32 >> 31) as u64;
            hash = mix(hash, this & LOWER) & in_word;
            if this & DOTTED != 0 {
                hash = with_dot(hash);
            }
            let before = std::mem::replace(&mut class, this >> CLASS & 0x7F);
            shape = select_unpredictable(class == before, shape, mix(shape, class)) & in_word;
            length = (length + 1) & in_word as u32;
            // Where a word ends cannot be predicted, so it is written at every character, and
            // `count` advances only past a complete one.
            let out = &mut ended[count % RUN];
            (out.hash, out.shape, out.length, out.last) = (hash, shape, length, last);
            count += (this / ENDS_TOKEN % 2) as usize;
        }
        *self = Self { hash, shape, length, class, last: 0 };
        count
    }
}

/// Opaque, or the compiler would do this for every character and then select.
#[inline(always)]
fn with_dot(word: u64) -> u64 {
    mix(std::hint::black_box(word), 0x307)
}

/// The descriptions of the Basic Multilingual Plane.
static COMMON: LazyLock<Vec<u32>> = LazyLock::new(|| (0..1 << 16).map(look_up).collect());

#[inline(always)]
fn describe(common: &[u32], point: u32) -> u32 {
    common.get(point as usize).copied().unwrap_or_else(|| look_up(point))
}

#[cold]
fn look_up(point: u32) -> u32 {
    let character = char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER);
    let class = match character {
        _ if character.is_alphabetic() && character.is_uppercase() => 'A',
        _ if character.is_alphabetic() => 'a',
        _ if character.is_numeric() => '0',
        _ if character == '\n' || !is_space(point) => return ENDS_TOKEN,
        _ => return 0,
    };
    let mut lower = character.to_lowercase();
    let dotted = if lower.len() > 1 { DOTTED } else { 0 };
    IN_WORD | u32::from(class) << CLASS | dotted | lower.next().map_or(point, u32::from)
}
