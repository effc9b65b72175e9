//! `hash(str)` and `hash(tuple)`: Python/pyhash.c and Objects/tupleobject.c.

use fearless_simd::{dispatch, prelude::*, u64x8};

use crate::buffer::Buffer;
use crate::index::Span;
use crate::index::ngrams::Key;
use crate::index::text::Text;
use crate::simd::level;
use crate::unicode::chars;

/// The SipHash key that `PYTHONHASHSEED` sets.
#[derive(Clone, Copy)]
pub struct HashKey(pub u64, pub u64);

/// The state of SipHash-1-3. It is written out here so that the compiler can run one in each lane.
#[derive(Clone, Copy)]
struct Sip([u64; 4]);

impl Sip {
    #[inline(always)]
    fn new(HashKey(first, second): HashKey) -> Self {
        let [a, b, c, d] = [b"somepseu", b"dorandom", b"lygenera", b"tedbytes"]
            .map(|word| u64::from_be_bytes(*word));
        Self([first ^ a, second ^ b, first ^ c, second ^ d])
    }

    #[inline(always)]
    fn round(self) -> Self {
        let [a, b, c, d] = self.0;
        let (a, c) = (a.wrapping_add(b), c.wrapping_add(d));
        let (b, d) = (b.rotate_left(13) ^ a, d.rotate_left(16) ^ c);
        let (c, a) = (c.wrapping_add(b), a.rotate_left(32).wrapping_add(d));
        Self([a, b.rotate_left(17) ^ c, c.rotate_left(32), d.rotate_left(21) ^ a])
    }

    #[inline(always)]
    fn absorb(mut self, block: u64) -> Self {
        self.0[3] ^= block;
        self = self.round();
        self.0[0] ^= block;
        self
    }

    /// `last` has the bytes after the last whole block, and the length in its top byte.
    #[inline(always)]
    fn finish(self, last: u64) -> u64 {
        let mut state = self.absorb(last);
        state.0[2] ^= 0xFF;
        let [a, b, c, d] = state.round().round().round().0;
        // -1 means an error in C, so it is never a hash.
        (a ^ b ^ c ^ d).min(-2_i64 as u64)
    }
}

impl HashKey {
    pub(super) fn hash_words(
        self,
        text: &Text,
        spans: &[Span],
        keys: &[Key],
        out: &mut Buffer<u64>,
    ) {
        let out = out.stale(keys.len());
        let start = Sip::new(self);
        dispatch!(level(), _ => {
            for (hash, &Key([low, high])) in out.iter_mut().zip(keys) {
                let has_block = high >> 56 >= 8;
                let pick = |long, short| if has_block { long } else { short };
                let ([a, b, c, d], [e, f, g, h]) = (start.absorb(low).0, start.0);
                let state = Sip([pick(a, e), pick(b, f), pick(c, g), pick(d, h)]);
                *hash = state.finish(pick(high, low | high));
            }
        });
        // That was right only for the keys that hold a word as CPython stores it.
        for (word, key) in keys.iter().enumerate() {
            if !key.is_short_ascii() {
                out[word] = match key.first_long() {
                    Some(first) if first < word => out[first],
                    _ => hash_string(start, text.at(spans[word])),
                };
            }
        }
    }
}

/// CPython hashes a string's buffer, which has the fewest bytes a character that fit them all.
fn hash_string(mut state: Sip, utf8: &[u8]) -> u64 {
    let bits = match utf8.iter().max() {
        Some(0xF0..) => 32,
        Some(0xC4..) => 16,
        _ => 8,
    };
    let (mut block, mut length) = (0, 0_u64);
    for point in chars(utf8) {
        block |= u64::from(point) << (length % 64);
        length += bits;
        if length % 64 == 0 {
            state = state.absorb(std::mem::take(&mut block));
        }
    }
    state.finish(block | (length / 8) << 56)
}

/// The hash of the tuple of `n` words at each start: a variant of xxHash.
pub(super) fn hash_tuples(words: &Buffer<u64>, n: usize, out: &mut Buffer<u64>) {
    const PRIME_1: u64 = 11_400_714_785_074_694_791;
    const PRIME_2: u64 = 14_029_467_366_897_019_727;
    const PRIME_5: u64 = 2_870_177_450_012_600_261;
    let count = words.len() + 1 - n;
    let (words, out) = (words.with_slack(), out.stale_with_slack(count));
    dispatch!(level(), simd => {
        for at in (0..count).step_by(8) {
            let mut hash = u64x8::splat(simd, PRIME_5);
            for item in at..at + n {
                hash += u64x8::from_slice(simd, &words[item..item + 8]) * PRIME_2;
                hash = (hash << 31 | hash >> 33) * PRIME_1;
            }
            hash += n as u64 ^ PRIME_5 ^ 3_527_539;
            hash.simd_eq(u64::MAX).select(u64x8::splat(simd, 1_546_275_796), hash).store_slice(&mut out[at..at + 8]);
        }
    });
}
