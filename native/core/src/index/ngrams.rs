//! The word n-grams that repeat, exactly.

use std::hash::BuildHasher;

use fearless_simd::dispatch;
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
#[derive(Clone, Copy, PartialEq, bytemuck::Zeroable)]
pub struct Key(pub [u64; 2]);

impl Key {
    /// The key of a word, or `None` for a long one.
    #[inline(always)]
    fn short(padded: &[u8], [start, end]: Span) -> Option<Self> {
        const MASKS: [u128; 16] = {
            let (mut masks, mut length) = ([0; 16], 0);
            while length < 16 {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        let (start, length) = (start as usize, end - start);
        let bytes = padded.get(start..start + 16)?.first_chunk()?;
        let word = u128::from_le_bytes(*bytes) & MASKS.get(length as usize)?;
        Some(Self([word as u64, (word >> 64) as u64 | u64::from(length) << 56]))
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
    fn build(&mut self, text: &Text, spans: &[Span]) {
        self.long_words.clear();
        let (keys, hashes) = (self.keys.stale(spans.len()), self.hashes.stale(spans.len()));
        let padded = text.padded();
        let seeds = [self.hasher.hash_one(0), self.hasher.hash_one(1)];
        for (word, ((key, hash), &span)) in keys.iter_mut().zip(hashes).zip(spans).enumerate() {
            let found = Key::short(padded, span).unwrap_or_else(|| {
                Key::long(first_long(&mut self.long_words, &self.hasher, text, spans, word as u32))
            });
            let product = u128::from(found.0[0] ^ seeds[0]) * u128::from(found.0[1] ^ seeds[1]);
            (*key, *hash) = (found, ((product >> 64 ^ product) >> 16) as u32);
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
    /// For an n-gram that may repeat: the first starts of its two (n-1)-grams, and its own start.
    candidates: Buffer<(u64, u32)>,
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
        let Keys { keys, hashes, .. } = self.keys.get(|keys| keys.build(text, words.spans()));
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
            lengthen(&mut self.repeats, &mut self.candidates, &mut self.hashes, &mut self.grouper);
            self.n += 1;
        }
        Counted { n, keys, repeats: &self.repeats, set: &mut self.set }
    }
}

/// From the repeats of n-grams to those of (n+1)-grams. One can repeat only if both its n-grams do,
/// and those two tell it from any other.
fn lengthen(
    repeats: &mut Buffer<Repeat>,
    candidates: &mut Buffer<(u64, u32)>,
    hashes: &mut Buffer<u32>,
    grouper: &mut Grouper,
) {
    let (candidates, hashes, mut found) =
        (candidates.stale(repeats.len()), hashes.stale(repeats.len()), 0);
    for (left, right) in repeats.iter().zip(&repeats[1..]) {
        let pair = u64::from(left.first) << 32 | u64::from(right.first);
        candidates[found] = (pair, left.at);
        hashes[found] = (pair.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32;
        found += usize::from(left.at + 1 == right.at);
    }
    grouper.repeats(&hashes[..found], |a, b| candidates[a].0 == candidates[b].0, repeats);
    for repeat in repeats.iter_mut() {
        repeat.at = candidates[repeat.at as usize].1;
        repeat.first = candidates[repeat.first as usize].1;
    }
}
