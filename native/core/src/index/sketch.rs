//! A few bytes about each word: enough to pass over most words, and to bound the n-gram scores
//! without counting any n-gram.

use fearless_simd::dispatch;

use super::Span;
use super::text::Text;
use super::words::Words;
use crate::buffer::{Buffer, Lazy};
use crate::simd::level;

/// What equal words share: a byte of the first character, the last byte, and the length.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Outline(u32);

impl Outline {
    #[inline(always)]
    fn of(padded: &[u8], [start, end]: Span) -> Self {
        // A whole alphabet may share a lead byte; the byte after it says more.
        let first = padded[start as usize + usize::from(padded[start as usize] >= 0xC0)];
        Self(u32::from(first) | u32::from(padded[end as usize - 1]) << 8 | (end - start) << 16)
    }

    #[inline(always)]
    fn starts_with_ascii_letter(self) -> bool {
        (self.0 as u8).is_ascii_alphabetic()
    }

    /// One of [`GAP_KINDS`] numbers for the characters on both sides of the gap before `next`.
    #[inline(always)]
    fn gap(self, next: Self) -> u32 {
        (self.0 >> 8 & 31) << 5 | next.0 & 31
    }
}

const GAP_KINDS: usize = 1 << 10;

#[derive(Default)]
pub struct Sketch {
    outlines: Lazy<Buffer<Outline>>,
    unusual: Lazy<Buffer<u32>>,
    gap_counts: Lazy<Buffer<u32>>,
    /// The `n` that `echoes` is for, or 0.
    echo_length: usize,
    echoes: Vec<[u32; 2]>,
    hashes: Buffer<u32>,
    filter: Buffer<u32>,
}

fn outlines<'a>(lazy: &'a mut Lazy<Buffer<Outline>>, text: &Text, words: &Words) -> &'a [Outline] {
    lazy.get(|outlines| {
        let padded = text.padded();
        for (outline, &span) in outlines.stale(words.count()).iter_mut().zip(words.spans()) {
            *outline = Outline::of(padded, span);
        }
    })
}

impl Sketch {
    pub(super) fn forget(&mut self) {
        self.outlines.forget();
        self.unusual.forget();
        self.gap_counts.forget();
        self.echo_length = 0;
    }

    /// The numbers of the words that do not start with an ASCII letter.
    pub fn unusual(&mut self, text: &Text, words: &Words) -> &[u32] {
        let outlines = outlines(&mut self.outlines, text, words);
        self.unusual.get(|unusual| {
            let (list, mut found) = (unusual.stale(outlines.len()), 0);
            for (word, outline) in outlines.iter().enumerate() {
                list[found] = word as u32;
                found += usize::from(!outline.starts_with_ascii_letter());
            }
            unusual.truncate(found);
        })
    }

    /// For the gap after each word but the last, at least the number of gaps in the document that
    /// have the same character on either side.
    pub fn gap_counts(&mut self, text: &Text, words: &Words) -> &[u32] {
        let outlines = outlines(&mut self.outlines, text, words);
        self.gap_counts.get(|gaps| {
            let gaps = gaps.stale(outlines.len().saturating_sub(1));
            dispatch!(level(), _ => {
                for (gap, pair) in gaps.iter_mut().zip(outlines.windows(2)) {
                    *gap = pair[0].gap(pair[1]);
                }
            });
            let mut counts = [0; GAP_KINDS];
            for &gap in gaps.iter() {
                counts[gap as usize % GAP_KINDS] += 1;
            }
            for gap in gaps {
                *gap = counts[*gap as usize % GAP_KINDS];
            }
        })
    }

    /// Runs of words, as first and last, at which an `n`-gram starts that may have come earlier.
    /// Every one that did come earlier is in a run. There must be at least `n` words.
    pub fn echoes(&mut self, text: &Text, words: &Words, n: usize) -> &[[u32; 2]] {
        if self.echo_length == n {
            return &self.echoes;
        }
        self.echo_length = n;
        self.echoes.clear();
        let outlines = outlines(&mut self.outlines, text, words);
        let hashes = self.hashes.zeroed(outlines.len() + 1 - n);
        // A Bloom filter that sets two bits of one cell.
        let bits = (hashes.len() * 2).next_power_of_two().ilog2().min(22);
        let filter = self.filter.zeroed(1 << bits);
        dispatch!(level(), _ => {
            for word in 0..n {
                for (hash, outline) in hashes.iter_mut().zip(&outlines[word..]) {
                    let mixed = (*hash ^ outline.0).wrapping_mul(0x9E37_79B1);
                    *hash = mixed ^ mixed >> 16;
                }
            }
            for (start, &hash) in (0..).zip(hashes.iter()) {
                let cell = &mut filter[(hash >> (32 - bits)) as usize];
                let mark = 1 << (hash & 31) | 1 << (hash >> 5 & 31);
                if *cell & mark == mark {
                    match self.echoes.last_mut() {
                        Some([_, last]) if *last + 1 == start => *last = start,
                        _ => self.echoes.push([start, start]),
                    }
                }
                *cell |= mark;
            }
        });
        &self.echoes
    }
}
