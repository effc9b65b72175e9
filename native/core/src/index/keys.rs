//! Each word as a number of fixed size, to compare and to hash.

use std::hash::BuildHasher;

use fearless_simd::{dispatch, prelude::*, u8x16, u32x16, u64x2, u64x8};
use fearless_simd_macros::simd;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::Span;
use super::text::Text;
use crate::allocation::granted;
use crate::buffer::Buffer;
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
}

#[derive(Default)]
pub struct Keys {
    pub keys: Buffer<Key>,
    pub hashes: Buffer<u32>,
    long_words: HashTable<u32>,
    /// Random, so that no text can be made to collide.
    hasher: DefaultHashBuilder,
}

impl Keys {
    /// Make the key and the hash of each word.
    pub fn build(&mut self, text: &Text, spans: &[Span]) {
        dispatch!(level(), simd => self.build_with(simd, text, spans));
    }

    #[simd]
    fn build_with<S: Simd>(&mut self, simd: S, text: &Text, spans: &[Span]) {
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
            let hash = (left.unzip_low(right) * 0xC2B2_AE35 + left.unzip_high(right)) * 0x9E37_79B1;
            store(hash ^ hash >> 15, hashes, at);
        }
    }

    /// Give back the memory of a long document, whose keys must then be built again.
    pub fn release(&mut self) {
        self.keys.release();
        self.hashes.release();
    }
}

#[cold]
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
    granted(seen.try_reserve(1, hash));
    *seen.entry(hash(&word), |other| bytes(other) == bytes(&word), hash).or_insert(word).get()
}
