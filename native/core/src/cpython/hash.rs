//! `hash(str)` and `hash(tuple)`: Python/pyhash.c and Objects/tupleobject.c.

use fearless_simd::{dispatch, mask8x64, mask16x32, prelude::*, u8x64, u64x8};
use fearless_simd_macros::simd;

use crate::buffer::Buffer;
use crate::index::Span;
use crate::index::ngrams::Key;
use crate::index::text::Text;
use crate::lanes::BLOCK;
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

/// The hash of a string that is shorter than `N` blocks: its bytes, zeros, and last its length.
///
/// It has no branch, so that the compiler can hash a string in each lane.
#[inline(always)]
fn hash_short<const N: usize>(mut state: Sip, blocks: [u64; N]) -> u64 {
    let (length, mut last) = (blocks[N - 1] >> 56, blocks[0]);
    for block in 1..N {
        let pick = |whole, part| if length >= 8 * block as u64 { whole } else { part };
        let ([a, b, c, d], [e, f, g, h]) = (state.absorb(blocks[block - 1]).0, state.0);
        state = Sip([pick(a, e), pick(b, f), pick(c, g), pick(d, h)]);
        last = pick(blocks[block], last);
    }
    state.finish(last | length << 56)
}

/// The hash of each word of a document.
#[derive(Default)]
pub(super) struct WordHashes {
    pub hashes: Buffer<u64>,
    /// The words that are not short and ASCII, yet fit four blocks: their numbers, their blocks
    /// and their hashes.
    others: Vec<u32>,
    blocks: Vec<[u64; 4]>,
    other_hashes: Buffer<u64>,
}

impl WordHashes {
    #[simd]
    pub fn compute<S: Simd>(
        &mut self,
        simd: S,
        key: HashKey,
        text: &Text,
        spans: &[Span],
        keys: &[Key],
    ) {
        let (start, hashes) = (Sip::new(key), self.hashes.stale(keys.len()));
        for (hash, key) in hashes.iter_mut().zip(keys) {
            *hash = hash_short(start, key.0);
        }
        // That was right only for the keys that hold a word as CPython stores it.
        self.others.clear();
        self.blocks.clear();
        for (word, key) in keys.iter().enumerate() {
            if key.is_short_ascii() {
                continue;
            }
            match stored_form(simd, text, spans[word]) {
                Some(blocks) => {
                    self.others.push(word as u32);
                    self.blocks.push(blocks);
                }
                None => hashes[word] = hash_string(start, text.at(spans[word])),
            }
        }
        let other_hashes = self.other_hashes.stale(self.blocks.len());
        for (hash, &blocks) in other_hashes.iter_mut().zip(&self.blocks) {
            *hash = hash_short(start, blocks);
        }
        for (&word, &hash) in self.others.iter().zip(other_hashes.iter()) {
            hashes[word as usize] = hash;
        }
    }
}

/// A word as CPython stores it, in the form that [`hash_short`] takes, if it fits.
#[inline(always)]
fn stored_form<S: Simd>(simd: S, text: &Text, [start, end]: Span) -> Option<[u64; 4]> {
    let inside = u32::MAX >> 32_u32.checked_sub(end - start)?;
    let bytes = &text.padded()[start as usize..][..BLOCK + 2];
    let first = u8x64::from_slice(simd, &bytes[..BLOCK]).widen().0;
    let second = u8x64::from_slice(simd, &bytes[1..=BLOCK]).widen().0 & 0x3F;
    let third = u8x64::from_slice(simd, &bytes[2..]).widen().0 & 0x3F;
    let (two, three) = ((first & 0x1F) << 6 | second, first << 12 | second << 6 | third);
    let points = first.simd_lt(0x80).select(first, first.simd_lt(0xE0).select(two, three));
    let starts = (first & 0xC0).simd_ne(0x80).to_bitmask() & u64::from(inside);
    let points = points.compress(mask16x32::from_bitmask(simd, starts));

    let is_wide = points.simd_gt(0xFF).any_true();
    let length = starts.count_ones() << u32::from(is_wide);
    if length > 31 || first.simd_ge(0xF0).to_bitmask() & starts != 0 {
        return None;
    }
    let width = mask8x64::from_bitmask(simd, 0_u64.wrapping_sub(is_wide.into()));
    let stored: u8x64<S> = width.select(points.to_bytes(), points.narrow(points));
    let last = mask8x64::from_bitmask(simd, 1 << 31);
    Some(bytemuck::cast(last.select(u8x64::splat(simd, length as u8), stored).split().0.to_array()))
}

/// CPython hashes a string's buffer, which has the fewest bytes a character that fit them all.
fn hash_string(mut state: Sip, utf8: &[u8]) -> u64 {
    let bits = match utf8.iter().fold(0, |most, &byte| most.max(byte)) {
        0xF0.. => 32,
        0xC4.. => 16,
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
