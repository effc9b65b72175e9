//! `hash(str)`: Python/pyhash.c.

use std::ops::BitXor;

use fearless_simd::{i64x8, mask8x16, prelude::*, u8x16, u8x32, u64x8};
use fearless_simd_macros::simd;

use super::tuple::term;
use crate::buffer::Buffer;
use crate::index::Span;
use crate::index::keys::Key;
use crate::index::text::Text;
use crate::lanes::list_byte;
use crate::unicode::chars;

/// The SipHash key that `PYTHONHASHSEED` sets.
#[derive(Clone, Copy)]
pub struct HashKey(pub u64, pub u64);

/// One 64-bit number, or one in each lane of a vector.
trait Number: Copy + BitXor<Output = Self> + BitXor<u64, Output = Self> {
    fn plus(self, other: Self) -> Self;
    fn rotated(self, bits: u32) -> Self;
}

impl Number for u64 {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn rotated(self, bits: u32) -> Self {
        self.rotate_left(bits)
    }
}

impl<S: Simd> Number for u64x8<S> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn rotated(self, bits: u32) -> Self {
        self << bits | self >> (64 - bits)
    }
}

/// The strings that are hashed at once, one in each lane.
const WIDTH: usize = 8;

/// The state of SipHash-1-3.
#[derive(Clone, Copy)]
struct Sip<T>([T; 4]);

impl Sip<u64> {
    #[inline(always)]
    fn new(HashKey(first, second): HashKey) -> Self {
        let [a, b, c, d] = [b"somepseu", b"dorandom", b"lygenera", b"tedbytes"]
            .map(|word| u64::from_be_bytes(*word));
        Self([first ^ a, second ^ b, first ^ c, second ^ d])
    }

    #[inline(always)]
    fn in_each_lane<S: Simd>(self, simd: S) -> Sip<u64x8<S>> {
        let [a, b, c, d] = self.0;
        Sip([a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)])
    }
}

impl<T: Number> Sip<T> {
    #[inline(always)]
    fn round(self) -> Self {
        let [a, b, c, d] = self.0;
        let (a, c) = (a.plus(b), c.plus(d));
        let (b, d) = (b.rotated(13) ^ a, d.rotated(16) ^ c);
        let (c, a) = (c.plus(b), a.rotated(32).plus(d));
        Self([a, b.rotated(17) ^ c, c.rotated(32), d.rotated(21) ^ a])
    }

    #[inline(always)]
    fn absorb(mut self, block: T) -> Self {
        self.0[3] = self.0[3] ^ block;
        self = self.round();
        self.0[0] = self.0[0] ^ block;
        self
    }

    /// `last` has the bytes after the last whole block, and the length in its top byte.
    #[inline(always)]
    fn finish(self, last: T) -> T {
        let mut state = self.absorb(last);
        state.0[2] = state.0[2] ^ 0xFF;
        let [a, b, c, d] = state.round().round().round().0;
        a ^ b ^ c ^ d
    }
}

/// The SipHash of strings that are shorter than `N` blocks: their bytes, zeros, and last the length.
#[inline(always)]
fn hash_short<S: Simd, const N: usize>(
    mut state: Sip<u64x8<S>>,
    blocks: [u64x8<S>; N],
) -> u64x8<S> {
    let (length, mut last) = (blocks[N - 1] >> 56, blocks[0]);
    for block in 1..N {
        let is_whole = length.bitcast::<i64x8<S>>().simd_gt(8 * block as i64 - 1);
        let absorbed = state.absorb(blocks[block - 1]);
        for (part, absorbed) in state.0.iter_mut().zip(absorbed.0) {
            *part = is_whole.select(absorbed, *part);
        }
        last = is_whole.select(blocks[block], last);
    }
    state.finish(last | length << 56)
}

/// The hash of each word of a document.
#[derive(Default)]
pub(super) struct WordHashes {
    /// The [`term`] of each.
    pub terms: Buffer<u64>,
    /// The words that are not short and ASCII.
    others: Buffer<u32>,
}

impl WordHashes {
    #[simd]
    pub fn compute<S: Simd>(
        &mut self,
        simd: S,
        key: HashKey,
        text: &Text,
        spans: &[Span],
        keys: &Buffer<Key>,
    ) {
        let (start, terms) = (Sip::new(key), self.terms.stale_with_slack(keys.len()));
        let (lanes, others) = (start.in_each_lane(simd), self.others.stale_with_slack(keys.len()));
        let (groups, mut found) = (keys.len().div_ceil(WIDTH), 0);
        let halves: &[[u64; 2 * WIDTH]] =
            bytemuck::cast_slice(&keys.with_slack()[..groups * WIDTH]);
        for (group, (halves, terms)) in halves.iter().zip(terms.as_chunks_mut().0).enumerate() {
            let (low, high) = u64x8::from_slice(simd, &halves[..WIDTH])
                .deinterleave(u64x8::from_slice(simd, &halves[WIDTH..]));
            *terms = hash_short(lanes, [low, high]).to_array();
            for hash in terms {
                *hash = term(*hash);
            }
            // That is right only for the keys that hold a word as CPython stores it.
            let bits = ((low | high) & 0x8080_8080_8080_8080).simd_ne(0).to_bitmask();
            found += list_byte(
                ((group * WIDTH) as u32).simd_into(simd),
                bits as u8,
                &mut others[found..],
            );
        }
        let others =
            &others[..others[..found].partition_point(|&word| (word as usize) < keys.len())];
        for words in others.chunks(WIDTH) {
            let (mut stored, mut too_long) = ([[0; STORED_ROOM]; WIDTH], 0_u8);
            for (lane, (&word, stored)) in words.iter().zip(&mut stored).enumerate() {
                too_long |= u8::from(!store(simd, text, spans[word as usize], stored)) << lane;
            }
            let mut blocks = [[0; WIDTH]; 4];
            for (lane, stored) in stored.iter().enumerate() {
                for (block, bytes) in blocks.iter_mut().zip(stored.as_chunks().0) {
                    block[lane] = u64::from_le_bytes(*bytes);
                }
            }
            let [a, b, c, d] = blocks;
            let blocks =
                [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
            for (lane, (&word, mut hash)) in
                words.iter().zip(hash_short(lanes, blocks).to_array()).enumerate()
            {
                if too_long >> lane & 1 == 1 {
                    hash = hash_string(start, text.at(spans[word as usize]));
                }
                terms[word as usize] = term(hash);
            }
        }
        self.others.release();
    }
}

/// Four blocks, and room for a vector that is written at their end.
const STORED_ROOM: usize = 80;

/// Write a word to `out`, which is zeros, as CPython stores it and [`hash_short`] takes it. Tells
/// whether it fits.
#[inline(always)]
fn store<S: Simd>(simd: S, text: &Text, [start, end]: Span, out: &mut [u8; STORED_ROOM]) -> bool {
    let Some(outside) = 32_u32.checked_sub(end - start) else { return false };
    let (inside, bytes) = (u32::MAX >> outside, text.bytes_from::<34>(start));
    let all = u8x32::from_slice(simd, &bytes[..32]);
    let starts = (all & 0xC0).simd_ne(0x80).to_bitmask() as u32 & inside;
    let is_wide = all.simd_ge(0xC4).to_bitmask() as u32 & inside != 0;
    let length = starts.count_ones() << u32::from(is_wide);
    if length > 31 || all.simd_ge(0xF0).to_bitmask() as u32 & inside != 0 {
        return false;
    }
    let mut written = 0;
    for at in [0, 16] {
        let starts = u64::from((starts >> at) as u16);
        let first = u8x16::from_slice(simd, &bytes[at..at + 16]);
        let second = u8x16::from_slice(simd, &bytes[at + 1..at + 17]) & 0x3F;
        let third = u8x16::from_slice(simd, &bytes[at + 2..at + 18]) & 0x3F;
        let (is_one, is_three) = (first.simd_lt(0x80), first.simd_ge(0xE0));
        let chosen = mask8x16::from_bitmask(simd, starts);
        let low = is_three.select(second << 6 | third, first << 6 | second);
        let low = is_one.select(first, low).compress(chosen);
        let count = starts.count_ones() as usize;
        if is_wide {
            let high = is_three.select(first << 4 | second >> 2, first >> 2 & 7);
            let (left, right) =
                low.interleave(is_one.select(u8x16::splat(simd, 0), high).compress(chosen));
            left.combine(right).store_slice(&mut out[written..written + 32]);
            written += 2 * count;
        } else {
            low.store_slice(&mut out[written..written + 16]);
            written += count;
        }
        if outside >= 16 {
            break;
        }
    }
    out[31] = length as u8;
    true
}

/// CPython hashes a string's buffer, which uses the narrowest code unit that fits every character.
fn hash_string(mut state: Sip<u64>, utf8: &[u8]) -> u64 {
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
