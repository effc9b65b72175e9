//! A few bytes about each word: enough to pass over most words, and to bound the n-gram scores
//! without counting any n-gram.

use fearless_simd::{dispatch, mask32x16, prelude::*, u32x16};

use super::text::Text;
use super::words::Words;
use crate::buffer::{Buffer, Lazy};
use crate::lanes::{LANES, load, positions, store};
use crate::simd::level;

/// Gaps between words fall into this many kinds, by the characters on either side.
const GAP_KINDS: usize = 1 << 10;

/// What equal words have in common.
#[derive(Default)]
pub struct Outlines {
    /// From the low byte up: a byte of the first character, the last byte, zero, the first byte.
    ends: Buffer<u32>,
    /// In bytes.
    pub lengths: Buffer<u32>,
}

impl Outlines {
    fn draw(&mut self, text: &Text, words: &Words) {
        let (padded, count) = (text.padded(), words.count());
        let ends = self.ends.stale_with_slack(count);
        let lengths = self.lengths.stale_with_slack(count);
        for (ends, &[start, end]) in ends.iter_mut().zip(words.spans()) {
            let first = u16::from_le_bytes([padded[start as usize], padded[start as usize + 1]]);
            *ends = u32::from(first) | u32::from(padded[end as usize - 1]) << 16;
        }
        dispatch!(level(), simd => {
            let edges = words.edges();
            for at in (0..count).step_by(LANES) {
                let bytes = load(simd, ends, at);
                // A whole alphabet may share a lead byte; the byte after it says more.
                let first = (bytes & 0xFF).simd_ge(0xC0).select(bytes >> 8, bytes) & 0xFF;
                store(first | (bytes >> 16) << 8 | bytes << 24, ends, at);
                let (start, end) = load(simd, edges, 2 * at).deinterleave(load(simd, edges, 2 * at + LANES));
                store(end - start, lengths, at);
            }
        });
    }
}

/// The rare words that a score has to read whole.
#[derive(Clone, Copy)]
pub enum Suspects {
    /// Those with no ASCII letter.
    NoLetter,
    /// Those that, once stripped, are empty or start and end with ASCII punctuation, `…` or `»`.
    Symbol,
}

#[derive(Default)]
pub struct Sketch {
    outlines: Lazy<Outlines>,
    chosen: Buffer<u32>,
    gap_counts: Lazy<Buffer<u32>>,
    /// The `n` that `echoes` is for, or 0.
    echo_length: usize,
    echoes: Vec<[u32; 2]>,
    cells: Buffer<u32>,
    marks: Buffer<u32>,
    filter: Buffer<u32>,
}

#[inline(always)]
fn is_within<S: Simd>(byte: u32x16<S>, low: u8, high: u8) -> mask32x16<S> {
    ((byte & 0xFF) - u32::from(low)).simd_le(u32::from(high - low))
}

impl Sketch {
    pub(super) fn forget(&mut self) {
        self.outlines.forget();
        self.gap_counts.forget();
        self.echo_length = 0;
    }

    /// The numbers of the words that `suspects` takes in, and perhaps of others.
    pub fn find(&mut self, text: &Text, words: &Words, suspects: Suspects) -> &[u32] {
        let outlines = self.outlines.get(|outlines| outlines.draw(text, words));
        dispatch!(level(), simd => positions(
            simd,
            &outlines.ends,
            #[inline(always)]
            |ends| {
                let folded = ends | 0x2020;
                let letter = is_within(folded, b'a', b'z') | is_within(folded >> 8, b'a', b'z');
                let digit = is_within(ends, b'0', b'9') | is_within(ends >> 8, b'0', b'9');
                // All white space and symbols outside ASCII start with 0xC2, 0xE1, 0xE2 or 0xE3.
                let script = is_within(ends >> 24, 0xC3, 0xE0) | is_within(ends >> 24, 0xE4, 0xFF);
                match suspects {
                    Suspects::NoLetter => !letter,
                    Suspects::Symbol => !(letter | digit | script),
                }
            },
            &mut self.chosen,
        ));
        &self.chosen
    }

    /// For the gap after each word, at least the number of gaps in the document that have the same
    /// character on either side. From the last word on, the slack holds zeros.
    pub fn gap_counts(&mut self, text: &Text, words: &Words) -> (&Buffer<u32>, &Outlines) {
        let outlines = self.outlines.get(|outlines| outlines.draw(text, words));
        let gap_counts = self.gap_counts.get(|gaps| {
            let (count, ends) = (words.count().saturating_sub(1), outlines.ends.with_slack());
            let gaps = gaps.stale_with_slack(count);
            dispatch!(level(), simd => {
                for at in (0..count).step_by(LANES) {
                    let (before, after) = (load(simd, ends, at), load(simd, ends, at + 1));
                    store(((before >> 8) & 31) << 5 | after & 31, gaps, at);
                }
            });
            let mut counts = [0; GAP_KINDS];
            for &kind in &gaps[..count] {
                counts[kind as usize % GAP_KINDS] += 1;
            }
            for gap in &mut gaps[..count] {
                *gap = counts[*gap as usize % GAP_KINDS];
            }
            gaps[count..count + LANES].fill(0);
        });
        (gap_counts, outlines)
    }

    /// Runs of words, as first and last, at which an `n`-gram starts that may have come earlier.
    /// Every one that did come earlier is in a run. There must be at least `n` words.
    pub fn echoes(&mut self, text: &Text, words: &Words, n: usize) -> &[[u32; 2]] {
        if std::mem::replace(&mut self.echo_length, n) == n {
            return &self.echoes;
        }
        let Outlines { ends, lengths } = self.outlines.get(|outlines| outlines.draw(text, words));
        let count = words.count() + 1 - n;
        // A Bloom filter that sets three bits of one cell.
        let bits = (count + 1).next_power_of_two().ilog2().min(22);
        let filter = self.filter.zeroed(1 << bits);
        let (cells, marks) =
            (self.cells.stale_with_slack(count), self.marks.stale_with_slack(count));
        dispatch!(level(), simd => {
            let (ends, lengths, one) = (ends.with_slack(), lengths.with_slack(), u32x16::splat(simd, 1));
            for at in (0..count).step_by(LANES) {
                let mut hash = u32x16::splat(simd, 0);
                for word in at..at + n {
                    hash = (hash ^ load(simd, ends, word) ^ load(simd, lengths, word) << 16) * 0x9E37_79B1;
                    hash ^= hash >> 16;
                }
                store(hash >> (32 - bits), cells, at);
                store(one << (hash & 31) | one << (hash >> 5 & 31) | one << (hash >> 10 & 31), marks, at);
            }
        });
        // Each mark gives way to those of its bits that were not yet set.
        for (&cell, mark) in cells[..count].iter().zip(marks) {
            let before = filter[cell as usize];
            filter[cell as usize] = before | *mark;
            *mark &= !before;
        }
        dispatch!(level(), simd => {
            positions(simd, &self.marks, #[inline(always)] |new| new.simd_eq(0), &mut self.chosen)
        });
        let runs = self.chosen.chunk_by(|start, next| start + 1 == *next);
        self.echoes.clear();
        self.echoes.extend(runs.map(|run| [run[0], run[run.len() - 1]]));
        &self.echoes
    }
}
