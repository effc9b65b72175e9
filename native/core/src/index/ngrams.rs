//! The word n-grams that repeat, exactly.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use fearless_simd::{dispatch, prelude::*, u8x16, u32x16, u64x2, u64x8};
use fearless_simd_macros::simd;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::Span;
use super::groups::{Grouper, Repeat};
use super::text::Text;
use super::words::Words;
use crate::buffer::{Buffer, Lazy};
use crate::cpython::NgramSet;
use crate::lanes::{LANES, load, store};
use crate::simd::level;

/// A word in 16 bytes, equal only for equal words of one document.
///
/// A short word is its bytes, then zeros, then its length: just the blocks that SipHash reads.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Key(pub [u64; 2]);

impl Key {
    /// The key of a word, or `None` for a long one.
    #[inline(always)]
    fn short<S: Simd>(simd: S, padded: &[u8], [start, end]: Span) -> Option<Self> {
        /// For each length: a mask of that many bytes, and the length in the last byte.
        const SHAPES: [[[u8; 16]; 2]; 16] = {
            let (mut shapes, mut length) = ([[[0; 16]; 2]; 16], 0);
            while length < 16 {
                shapes[length][0] = ((1_u128 << (8 * length)) - 1).to_le_bytes();
                shapes[length][1][15] = length as u8;
                length += 1;
            }
            shapes
        };
        let [mask, length] = SHAPES.get((end - start) as usize)?;
        let bytes = u8x16::from_slice(simd, &padded[start as usize..start as usize + 16]);
        let key = bytes & u8x16::load_array_ref(simd, mask) | u8x16::load_array_ref(simd, length);
        Some(bytemuck::cast(key.to_array()))
    }

    /// The key of a long word that first stands as word number `first`.
    fn long(first: u32) -> Self {
        Self([first.into(), u64::MAX])
    }

    /// Whether the key holds the word, and that is ASCII.
    #[inline(always)]
    pub fn is_short_ascii(self) -> bool {
        (self.0[0] | self.0[1]) & 0x8080_8080_8080_8080 == 0
    }
}

#[derive(Default)]
struct Keys {
    keys: Buffer<Key>,
    hashes: Buffer<u32>,
    long_words: HashTable<u32>,
    /// Random, so that no text can be made to collide.
    hasher: DefaultHashBuilder,
}

impl Keys {
    #[simd]
    fn build<S: Simd>(&mut self, simd: S, text: &Text, spans: &[Span]) {
        self.long_words.clear();
        // Else each later document would pay to clear a table that one long document grew.
        self.long_words.shrink_to(spans.len().max(1024), |_| 0);
        let (keys, padded) = (self.keys.stale_with_slack(spans.len()), text.padded());
        for (word, (key, &span)) in keys.iter_mut().zip(spans).enumerate() {
            *key = match Key::short(simd, padded, span) {
                Some(key) => key,
                None => Key::long(first_long(
                    &mut self.long_words,
                    &self.hasher,
                    text,
                    spans,
                    word as u32,
                )),
            };
        }
        let (quarters, hashes) =
            (bytemuck::cast_slice(keys), self.hashes.stale_with_slack(spans.len()));
        let [low, high] = [0, 1].map(|seed| self.hasher.hash_one(seed));
        let seeds =
            u64x8::block_splat(u64x2::load_array(simd, [low, high])).bitcast::<u32x16<S>>() | 1;
        for at in (0..spans.len()).step_by(LANES) {
            let mut mixed = [seeds; 4];
            for (part, mixed) in mixed.iter_mut().enumerate() {
                let product = load(simd, quarters, 4 * at + part * LANES) * seeds;
                *mixed = product ^ product >> 15;
            }
            let [a, b, c, d] = mixed;
            let (left, right) = (
                a.unzip_low(b) * 0x85EB_CA6B + a.unzip_high(b),
                c.unzip_low(d) * 0x85EB_CA6B + c.unzip_high(d),
            );
            store(
                (left.unzip_low(right) * 0xC2B2_AE35 + left.unzip_high(right)) * 0x9E37_79B1,
                hashes,
                at,
            );
        }
    }
}

#[inline(never)]
fn first_long(
    seen: &mut HashTable<u32>,
    hasher: &DefaultHashBuilder,
    text: &Text,
    spans: &[Span],
    word: u32,
) -> u32 {
    let bytes = |word: &u32| text.at(spans[*word as usize]);
    let hash = |word: &u32| hasher.hash_one(bytes(word));
    *seen.entry(hash(&word), |other| bytes(other) == bytes(&word), hash).or_insert(word).get()
}

/// The repeats for one `n` at a time. Asking for a larger `n` builds on them.
#[derive(Default)]
pub struct Ngrams {
    keys: Lazy<Keys>,
    /// The length of the n-grams in `repeats`, or 0.
    n: usize,
    repeats: Buffer<Repeat>,
    lengthener: Lengthener,
    hashes: Buffer<u32>,
    grouper: Grouper,
    set: NgramSet,
}

/// The `n`-grams of a document.
pub struct Counted<'a> {
    pub n: usize,
    pub keys: &'a [Key],
    /// Every `n`-gram that has an equal, by the word that it starts at.
    pub repeats: &'a [Repeat],
    pub set: &'a mut NgramSet,
}

impl Ngrams {
    pub(super) fn forget(&mut self) {
        self.keys.forget();
        self.set.forget();
        self.n = 0;
    }

    /// Count the `n`-grams, where `n` is from 1 to the number of words.
    pub fn count(&mut self, text: &Text, words: &Words, n: usize) -> Counted<'_> {
        let Keys { keys, hashes, .. } =
            self.keys.get(|keys| dispatch!(level(), simd => keys.build(simd, text, words.spans())));
        let keys = &keys[..];
        if n == 1 && self.n != 1 {
            self.grouper.repeats(hashes, |a, b| keys[a] == keys[b], &mut self.repeats);
            self.n = 1;
        } else if self.n == 0 || self.n > n {
            // Most words repeat and most pairs do not, so pairs are the place to start.
            let (count, words) = (keys.len() - 1, hashes.with_slack());
            let pairs = self.hashes.stale_with_slack(count);
            dispatch!(level(), simd => {
                for at in (0..count).step_by(LANES) {
                    let mixed = load(simd, words, at) * 0x85EB_CA6B;
                    store((mixed >> 15 ^ mixed ^ load(simd, words, at + 1)) * 0x9E37_79B1, pairs, at);
                }
            });
            let equal = |a: usize, b: usize| keys[a] == keys[b] && keys[a + 1] == keys[b + 1];
            self.grouper.repeats(&self.hashes, equal, &mut self.repeats);
            self.n = 2;
        }
        while self.n < n && !self.repeats.is_empty() {
            self.lengthener.lengthen(&mut self.repeats, keys.len(), &mut self.grouper);
            self.n += 1;
        }
        Counted { n, keys, repeats: &self.repeats, set: &mut self.set }
    }
}

/// The memory for going from the repeats of n-grams to those of (n+1)-grams.
#[derive(Default)]
struct Lengthener {
    /// For each (n+1)-gram that is in doubt: the first starts of its two n-grams, and its number.
    doubtful: Buffer<(u64, u32)>,
    hashes: Buffer<u32>,
    hasher: DefaultHashBuilder,
    twins: Buffer<Repeat>,
    /// By first start.
    counts: Buffer<u32>,
}

impl Lengthener {
    /// An (n+1)-gram can repeat only if both its n-grams do, and those two tell it from any other.
    fn lengthen(&mut self, buffer: &mut Buffer<Repeat>, words: usize, grouper: &mut Grouper) {
        let repeats = &mut buffer[..];
        let (doubtful, hashes) =
            (self.doubtful.stale(repeats.len()), self.hashes.stale(repeats.len()));
        let multiplier = self.hasher.hash_one(0) | 1;
        let (mut found, mut doubts, mut left) = (0, 0, repeats[0]);
        for next in 1..repeats.len() {
            let right = repeats[next];
            // If its n-grams first stood side by side, so did it. That settles a copied passage.
            let is_settled = left.first + 1 == right.first;
            let first = select_unpredictable(is_settled, left.first, left.at);
            repeats[found] = Repeat { first, ..left };
            let pair = u64::from(left.first) << 32 | u64::from(right.first);
            doubtful[doubts] = (pair, found as u32);
            hashes[doubts] = ((pair ^ pair >> 29).wrapping_mul(multiplier) >> 32) as u32;
            let is_whole = left.at + 1 == right.at;
            found += usize::from(is_whole);
            doubts += usize::from(is_whole & !is_settled);
            left = right;
        }
        grouper.repeats(&hashes[..doubts], |a, b| doubtful[a].0 == doubtful[b].0, &mut self.twins);
        for twin in self.twins.iter() {
            let [at, first] =
                [twin.at, twin.first].map(|doubt| doubtful[doubt as usize].1 as usize);
            repeats[at].first = repeats[first].at;
        }

        let (counts, mut kept) = (self.counts.stale(words), 0);
        for repeat in &mut repeats[..found] {
            let count = &mut counts[repeat.first as usize];
            *count = select_unpredictable(repeat.at == repeat.first, 0, *count) + 1;
            repeat.rank = *count;
        }
        for at in 0..found {
            let repeat = repeats[at];
            repeats[kept] = repeat;
            kept += usize::from(counts[repeat.first as usize] > 1);
        }
        buffer.truncate(kept);
    }
}
