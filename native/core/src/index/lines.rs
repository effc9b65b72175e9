//! A document's lines and paragraphs.

use std::hash::BuildHasher;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use foldhash::fast::RandomState;

use super::groups::{Grouper, Groups};
use super::text::{Text, count};
use super::{LONG, Span};
use crate::allocation::Grow;
use crate::buffer::{Buffer, Lazy};
use crate::lanes::{BLOCK, list};
use crate::simd::level;
use crate::unicode::stripped;

/// Up to this many pieces are told apart by their length and ends, not read whole. Even if all
/// look alike, comparing them costs little.
const FEW_PIECES: usize = 256;

/// The pieces between `\n`s that are not blank.
#[derive(Default)]
pub struct Lines {
    pub whole: Pieces,
    /// The same lines after `strip`.
    pub stripped: Vec<Span>,
}

/// Where each `\n` is, and last the end of the text.
pub fn find_line_ends(text: &Text, ends: &mut Buffer<u32>) {
    let most = match text.bytes().len() {
        bytes @ ..LONG => bytes,
        _ => count!(text, |block| block.is(b'\n')),
    };
    let room = ends.stale_with_slack(most + 1);
    let found = dispatch!(level(), simd => list_newlines(simd, text, room));
    room[found] = text.bytes().len() as u32;
    ends.truncate(found + 1);
}

#[simd]
fn list_newlines<S: Simd>(simd: S, text: &Text, room: &mut [u32]) -> usize {
    let mut found = 0;
    for block in text.blocks(simd) {
        let mut bits = block.is(b'\n').to_bitmask();
        let (room, count) = (&mut room[found..found + BLOCK], bits.count_ones() as usize);
        // Writing a few whether or not there are any spares a branch that is hard to predict.
        for end in &mut room[..3] {
            *end = block.start as u32 + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
        if bits != 0 {
            list(simd, block.start, block.is(b'\n').to_bitmask(), room);
        }
        found += count;
    }
    found
}

impl Lines {
    pub fn find(&mut self, text: &Text, ends: &[u32]) {
        self.whole.clear();
        self.stripped.clear();
        let mut start = 0;
        for &end in ends {
            self.add(text, [start, end]);
            start = end + 1;
        }
    }

    #[inline(always)]
    fn add(&mut self, text: &Text, line: Span) {
        let inner = match text.at(line) {
            bytes @ [b'!'..=b'~', .., b'!'..=b'~'] => 0..bytes.len(),
            bytes => stripped(bytes),
        };
        if !inner.is_empty() {
            self.whole.spans.add(line);
            self.stripped.add([inner.start, inner.end].map(|at| line[0] + at as u32));
        }
    }
}

/// The pieces between `\n\n`s, empty ones included.
#[derive(Default)]
pub struct Paragraphs(pub Pieces);

impl Paragraphs {
    pub fn find(&mut self, ends: &[u32]) {
        self.0.clear();
        let (mut start, (&text_end, newlines)) = (0, ends.split_last().expect("a text has an end"));
        for pair in newlines.windows(2) {
            // The second newline of one break does not begin another.
            if (pair[0] + 1 == pair[1]) & (pair[0] >= start) {
                self.0.spans.add([start, pair[0]]);
                start = pair[0] + 2;
            }
        }
        self.0.spans.add([start, text_end]);
    }
}

/// How many pieces there are and how many characters they have.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub pieces: usize,
    pub chars: usize,
}

/// Parts of the text that may equal one another.
#[derive(Default)]
pub struct Pieces {
    pub spans: Vec<Span>,
    tallies: Lazy<(Tally, Tally)>,
    hasher: RandomState,
    hashes: Buffer<u32>,
    grouper: Grouper,
    groups: Groups,
}

impl Pieces {
    fn clear(&mut self) {
        self.spans.clear();
        self.tallies.forget();
    }

    /// The tallies of the distinct pieces and of all.
    pub fn distinct_and_all(&mut self, text: &Text) -> (Tally, Tally) {
        let spans = &self.spans[..];
        *self.tallies.get(|(distinct, all)| {
            dispatch!(level(), _ => {
                *all = Tally { pieces: spans.len(), chars: 0 };
                for &span in spans {
                    all.chars += text.chars_in(span);
                }
                *distinct = *all;
                if spans.len() < 2 {
                    return;
                }
                let hashes = self.hashes.stale(spans.len());
                for (hash, &span) in hashes.iter_mut().zip(spans) {
                    *hash = match text.at(span) {
                        piece @ [first, .., last] if spans.len() <= FEW_PIECES => {
                            let ends = u32::from(*first) << 16 | u32::from(*last) << 24;
                            (ends ^ piece.len() as u32).wrapping_mul(0x9E37_79B1).swap_bytes()
                        }
                        piece => self.hasher.hash_one(piece) as u32,
                    };
                }
                let hashes = &*hashes;
                let equal = |a: usize, b: usize| {
                    a == b || hashes[a] == hashes[b] && text.at(spans[a]) == text.at(spans[b])
                };
                self.grouper.group(hashes, equal, &mut self.groups);
                distinct.pieces -= self.groups.repeats.len();
                for &repeat in self.groups.repeats.iter() {
                    distinct.chars -= text.chars_in(spans[repeat as usize]);
                }
                self.hashes.release();
                self.groups.release();
            })
        })
    }
}
