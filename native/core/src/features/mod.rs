//! Hashed n-grams of a text: the quality models' features, and linear models of them.
//!
//! Saved models hold one weight per bucket, so the hashing and the existing views must never
//! change. Add a view instead: each model records the [`Layout`] that it was trained with.

mod explain;
mod solver;
mod tokens;
mod views;

use std::sync::LazyLock;

use fearless_simd::dispatch;
pub use solver::{Example, FOLDS, Solver};
pub use tokens::{SIGNATURE, Sketch, Tokens};
pub use views::View;

use crate::memory::prefetch;
use crate::simd::level;
use crate::source::Source;

const MAX_BITS: u32 = 22;
const MAX_CHANNELS: usize = 64;
const MAX_LENGTH: usize = 5;
/// How many buckets ahead weights are fetched. A model is too large for the nearest caches.
const LOOK_AHEAD: usize = 48;

/// The two weights of a bucket. The first is averaged over the buckets that a document occupies in
/// the channel, and the second is multiplied by the bucket's frequency.
pub type Weights = [f32; 2];

/// Which n-grams are counted.
///
/// A channel is the n-grams of one length in one view. A block is the channels whose frequencies
/// are scaled together to unit length.
#[derive(Clone, Debug)]
pub struct Layout {
    blocks: Vec<(View, Vec<usize>)>,
    bits: u32,
}

impl Layout {
    /// `blocks` gives a view and n-gram lengths for each block. A channel has `2^bits` buckets.
    pub fn new(blocks: Vec<(View, Vec<usize>)>, bits: u32) -> Result<Self, String> {
        let layout = Self { blocks, bits };
        let valid = |lengths: &[usize]| {
            !lengths.is_empty() && lengths.iter().all(|n| (1..=MAX_LENGTH).contains(n))
        };
        if !(1..=MAX_BITS).contains(&bits) {
            Err(format!("a channel must have from 2 to 2**{MAX_BITS} buckets"))
        } else if !(1..=MAX_CHANNELS).contains(&layout.channels()) {
            Err(format!("there must be from 1 to {MAX_CHANNELS} channels"))
        } else if !layout.blocks.iter().all(|(_, lengths)| valid(lengths)) {
            Err(format!("each block needs n-gram lengths from 1 to {MAX_LENGTH}"))
        } else {
            Ok(layout)
        }
    }

    pub fn channels(&self) -> usize {
        self.blocks.iter().map(|(_, lengths)| lengths.len()).sum()
    }

    /// The number of buckets in each channel.
    pub fn buckets(&self) -> usize {
        1 << self.bits
    }
}

/// The n-grams of one channel that a document has.
#[derive(Clone, Default)]
pub struct Bag {
    /// Each occupied bucket once, with its damped count. Entries from `len` on are stale.
    entries: Vec<(u32, f32)>,
    len: usize,
    scale: f32,
}

impl Bag {
    /// Each occupied bucket with its frequency: `1 + ln(count)`, scaled with the rest of the block.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> {
        let entries = self.entries[..self.len].iter();
        entries.map(|&(bucket, damped)| (bucket as usize, damped * self.scale))
    }

    /// This channel's part of a linear model's value.
    pub fn value(&self, weights: &[Weights]) -> f64 {
        let (mut present, mut frequent) = (0.0, 0.0);
        for ((bucket, frequency), ahead) in self.iter().zip(LOOK_AHEAD..) {
            if let Some(&(coming, _)) = self.entries.get(ahead) {
                prefetch(weights, coming as usize, 1);
            }
            let [if_present, if_frequent] = weights[bucket];
            present += f64::from(if_present);
            frequent += f64::from(if_frequent * frequency);
        }
        present / self.len.max(1) as f64 + frequent
    }

    /// Count the n-grams, and return the sum of their squared damped counts.
    #[inline(never)]
    fn fill(&mut self, symbols: &[u32], n: usize, counts: &mut [u16]) -> f64 {
        let room = symbols.len().min(counts.len()) + 1;
        if self.entries.len() < room {
            self.entries.resize(room, (0, 0.0));
        }
        let (entries, mut len) = (&mut self.entries[..], 0);
        for_each_run(symbols, n, counts.len().ilog2(), |buckets| {
            // The loop below cannot run far ahead, since where it writes depends on each count.
            buckets.iter().for_each(|&bucket| prefetch(counts, bucket as usize, 1));
            for &bucket in buckets {
                let count = &mut counts[bucket as usize];
                // Whether a bucket is new cannot be predicted, so write first and advance after.
                entries[len].0 = bucket;
                len += usize::from(*count == 0);
                *count = count.saturating_add(1);
            }
        });
        self.len = len;
        let (damped, mut squares) = (&**DAMPED, 0);
        for entry in &mut entries[..len] {
            let (value, square) =
                damped[usize::from(std::mem::take(&mut counts[entry.0 as usize]))];
            entry.1 = value;
            squares += u64::from(square);
        }
        squares as f64 / SQUARE_UNIT
    }
}

/// An `f32` from 1 to 512 is a whole number of these fractions of 1, and integers add faster.
const SQUARE_UNIT: f64 = (1 << 23) as f64;

/// `1 + ln(count)` for every count, and its square.
static DAMPED: LazyLock<Box<[(f32, u32); 1 << 16]>> = LazyLock::new(|| {
    let values = (0..=u16::MAX).map(|count| 1.0 + f32::from(count).ln());
    let pairs: Vec<_> = values.map(|v| (v, (f64::from(v * v) * SQUARE_UNIT) as u32)).collect();
    pairs.try_into().expect("there is a value for each count")
});

/// Counts the n-grams of one document after another, reusing its memory.
pub struct Counter {
    layout: Layout,
    tokens: Tokens,
    symbols: views::Symbols,
    /// All zero between channels.
    counts: Vec<u16>,
    bags: Vec<Bag>,
}

impl Counter {
    pub fn new(layout: &Layout) -> Self {
        Self {
            layout: layout.clone(),
            tokens: Tokens::default(),
            symbols: views::Symbols::default(),
            counts: vec![0; layout.buckets()],
            bags: vec![Bag::default(); layout.channels()],
        }
    }

    /// One bag per channel, or none at all for a blank text.
    pub fn count(&mut self, text: Source<'_>) -> &[Bag] {
        self.tokens.read(text);
        if self.tokens.is_blank() {
            return &[];
        }
        let (mut rest, mut last_view, mut symbols) = (&mut self.bags[..], None, &[][..]);
        for (view, lengths) in &self.layout.blocks {
            if last_view.replace(view) != Some(view) {
                symbols = self.symbols.of(*view, &self.tokens);
            }
            let bags;
            (bags, rest) = rest.split_at_mut(lengths.len());
            let fill = |(bag, &n): (&mut Bag, _)| bag.fill(symbols, n, &mut self.counts);
            let squares: f64 = bags.iter_mut().zip(lengths).map(fill).sum();
            bags.iter_mut().for_each(|bag| bag.scale = squares.sqrt().recip() as f32);
        }
        &self.bags
    }
}

/// Call `visit` with the buckets of the n-grams of `symbols`, in order, a run of them at a time.
#[inline(always)]
fn for_each_run(symbols: &[u32], n: usize, bits: u32, mut visit: impl FnMut(&[u32])) {
    const RUN: usize = 256;
    let hash_run = [hash::<1>, hash::<2>, hash::<3>, hash::<4>, hash::<MAX_LENGTH>][n - 1];
    let (mut buckets, count) = ([0; RUN], (symbols.len() + 1).saturating_sub(n));
    for start in (0..count).step_by(RUN) {
        let buckets = &mut buckets[..RUN.min(count - start)];
        hash_run(&symbols[start..], bits, buckets);
        visit(buckets);
    }
}

fn hash<const N: usize>(symbols: &[u32], bits: u32, buckets: &mut [u32]) {
    dispatch!(level(), _ => {
        // One slice for each place in the n-gram, which lets the compiler use vectors.
        let places: [&[u32]; N] = std::array::from_fn(|at| &symbols[at..][..buckets.len()]);
        for (at, bucket) in buckets.iter_mut().enumerate() {
            *bucket = top_half(places.iter().fold(0, |hash, place| mix(hash, place[at]))) >> (32 - bits);
        }
    });
}

/// Fibonacci hashing, which leaves its best bits at the top.
#[inline(always)]
fn mix(hash: u64, symbol: u32) -> u64 {
    (hash.rotate_left(32) ^ (u64::from(symbol) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

#[inline(always)]
fn top_half(hash: u64) -> u32 {
    (hash >> 32) as u32
}
