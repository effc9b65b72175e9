//! A few bytes about each word: enough to bound the n-gram scores without counting any n-gram.

use fearless_simd::{dispatch, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::text::Text;
use super::words::Words;
use crate::allocation::Grow;
use crate::buffer::{Buffer, Lazy};
use crate::lanes::{BLOCK, LANES, load, store};
use crate::simd::level;

/// Gaps between words fall into this many kinds, by the characters on either side.
const GAP_KINDS: usize = 1 << 10;

/// The longest n-grams that are worth a sketch of their own.
pub const ECHO_WORDS: usize = 5;

/// What equal words have in common.
#[derive(Default)]
struct Outlines {
    /// A hash of each word's length and of the characters at its ends.
    hashes: Buffer<u32>,
    /// In bytes.
    lengths: Buffer<u32>,
    /// For the gap before each word, its kind.
    kinds: Buffer<u32>,
}

impl Outlines {
    #[simd]
    fn draw<S: Simd>(&mut self, simd: S, text: &Text, words: &Words) {
        let count = words.count();
        // One item ahead, so that each word has one before it.
        let ends = self.kinds.stale_with_slack(count + 1);
        let (spans, padded) = (words.spans(), text.padded());
        assert!(padded.len() >= words.reach() + 2);
        for (ends, &[start, end]) in ends[1..].iter_mut().zip(spans) {
            let (start, last) = (start as usize, end as usize - 1);
            // SAFETY: no word is empty, and none ends after `reach`.
            let (first, last) =
                unsafe { (padded.get_unchecked(start..start + 2), *padded.get_unchecked(last)) };
            *ends = u32::from(bytemuck::pod_read_unaligned::<u16>(first)) | u32::from(last) << 16;
        }
        let (hashes, lengths) =
            (self.hashes.stale_with_slack(count), self.lengths.stale_with_slack(count));
        let (edges, ends) =
            (words.edges().as_chunks::<{ 2 * LANES }>().0, &mut ends[..count + LANES + 1]);
        let outputs = hashes.as_chunks_mut().0.iter_mut().zip(lengths.as_chunks_mut().0);
        for ((at, edges), (hashes, lengths)) in (0..count).step_by(LANES).zip(edges).zip(outputs) {
            let ends = &mut ends[at..][..LANES + 1];
            let (before, bytes) = (load(simd, ends, 0), load(simd, ends, 1));
            // A whole alphabet may share a lead byte; the byte after it says more.
            let first = (bytes & 0xC0).simd_eq(0xC0).select(bytes >> 8, bytes) & 0xFF;
            store(before >> 11 & 0x3E0 | first & 31, ends, 0);
            let (start, end) = load(simd, edges, 0).deinterleave(load(simd, edges, LANES));
            *lengths = (end - start).to_array();
            let hash = ((bytes & 0xFF_0000 | first) ^ (end - start) << 8) * 0x9E37_79B1;
            *hashes = ((hash ^ hash >> 15) * 0x85EB_CA6B).to_array();
        }
        self.kinds.truncate(count);
    }
}

/// For each word, with slack. The counts of the first word, and from the last on, are 0.
pub struct Gaps<'a> {
    /// A number of gaps that have the same characters on either side as the gap before the word,
    /// or more.
    pub counts: &'a [u32],
    /// The word's bytes.
    pub lengths: &'a [u32],
}

/// Which gaps are counted for each gap.
#[derive(Clone, Copy, PartialEq)]
pub enum Counting {
    /// Itself and those before it.
    SoFar,
    All,
}

#[derive(Default)]
pub struct Sketch {
    outlines: Lazy<Outlines>,
    /// What `gap_counts` holds.
    counted: Option<Counting>,
    gap_counts: Buffer<u32>,
    /// By kind.
    totals: Buffer<u32>,
    /// The `n` that `echoes` is for, or 0.
    echo_length: usize,
    echoes: Vec<[u32; 2]>,
    filter: Buffer<u32>,
}

impl Sketch {
    pub(super) fn forget(&mut self) {
        self.outlines.forget();
        self.counted = None;
        self.echo_length = 0;
    }

    /// There must be a word. Once all gaps were counted, they stay so.
    pub fn gaps(&mut self, text: &Text, words: &Words, counting: Counting) -> Gaps<'_> {
        let Outlines { kinds, lengths, .. } = self
            .outlines
            .get(|outlines| dispatch!(level(), simd => outlines.draw(simd, text, words)));
        let (counts, slack) =
            self.gap_counts.stale_with_slack(kinds.len()).split_at_mut(kinds.len());
        let totals = &mut self.totals.stale(GAP_KINDS)[..GAP_KINDS];
        if self.counted.is_none() {
            totals.fill(0);
            for (count, &kind) in counts[1..].iter_mut().zip(&kinds[1..]) {
                totals[kind as usize % GAP_KINDS] += 1;
                *count = totals[kind as usize % GAP_KINDS];
            }
            counts[0] = 0;
            slack[..LANES].fill(0);
            self.counted = Some(Counting::SoFar);
        }
        if counting == Counting::All && self.counted.replace(counting) != Some(counting) {
            for (count, &kind) in counts[1..].iter_mut().zip(&kinds[1..]) {
                *count = totals[kind as usize % GAP_KINDS];
            }
        }
        Gaps { counts: self.gap_counts.with_slack(), lengths: lengths.with_slack() }
    }

    /// Runs of words, as first and last, at which an `n`-gram starts that may have come earlier.
    /// Every one that did come earlier is in a run. There must be at least `n` words.
    pub fn echoes(&mut self, text: &Text, words: &Words, n: usize) -> &[[u32; 2]] {
        if std::mem::replace(&mut self.echo_length, n) == n {
            return &self.echoes;
        }
        let hashes = self
            .outlines
            .get(|outlines| dispatch!(level(), simd => outlines.draw(simd, text, words)))
            .hashes
            .with_slack();
        let count = words.count() + 1 - n;
        let bits = (count + 1).next_power_of_two().ilog2().min(22);
        let filter = self.filter.zeroed(1 << bits);
        self.echoes.clear();
        dispatch!(level(), simd => match n {
            // The usual length gets a loop of its own, which is unrolled.
            ECHO_WORDS => find_echoes(simd, hashes, ECHO_WORDS, count, filter, &mut self.echoes),
            _ => find_echoes(simd, hashes, n, count, filter, &mut self.echoes),
        });
        &self.echoes
    }
}

/// Pass each of `count` `n`-grams through a Bloom filter that sets three bits of one cell.
#[inline(always)]
fn find_echoes<S: Simd>(
    simd: S,
    hashes: &[u32],
    n: usize,
    count: usize,
    filter: &mut [u32],
    echoes: &mut Vec<[u32; 2]>,
) {
    let (one, mask) = (u32x16::splat(simd, 1), (filter.len() - 1) as u32);
    let filter = &mut filter[..mask as usize + 1];
    let shift = mask.leading_zeros();
    let (mut cells, mut marks) = ([0; BLOCK], [0; BLOCK]);
    for start in (0..count).step_by(BLOCK) {
        let hashes = &hashes[start..][..BLOCK + n - 1];
        for at in (0..BLOCK).step_by(LANES) {
            let mut hash = load(simd, hashes, at);
            for word in 1..n {
                hash = hash + hash + load(simd, hashes, at + word);
            }
            store(hash >> shift, &mut cells, at);
            store(
                one << (hash >> 3 & 31) | one << (hash >> 8 & 31) | one << (hash >> 13 & 31),
                &mut marks,
                at,
            );
        }
        // The last block ends with n-grams of stale words, which come too late to matter.
        // Each mark gives way to those of its bits that were not yet set.
        let eights = cells.as_chunks::<8>().0.iter().zip(marks.as_chunks_mut::<8>().0);
        for (cells, marks) in eights.take((count - start).div_ceil(8)) {
            for (&cell, mark) in cells.iter().zip(marks) {
                let cell = &mut filter[(cell & mask) as usize];
                (*cell, *mark) = (*cell | *mark, *mark & !*cell);
            }
        }
        let mut bits = 0;
        for at in (0..BLOCK).step_by(LANES) {
            bits |= load(simd, &marks, at).simd_eq(0).to_bitmask() << at;
        }
        bits &= u64::MAX >> (start + BLOCK).saturating_sub(count);
        while bits != 0 {
            let first = bits.trailing_zeros();
            let [first, last] =
                [first, first + (bits >> first).trailing_ones() - 1].map(|bit| start as u32 + bit);
            bits &= bits.wrapping_add(bits & bits.wrapping_neg());
            match echoes.last_mut() {
                Some([_, end]) if *end + 1 == first => *end = last,
                _ => echoes.add([first, last]),
            }
        }
    }
}
