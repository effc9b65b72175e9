//! Vector steps that several parts of the index share.

use fearless_simd::{mask8x64, mask32x8, prelude::*, u8x64, u32x8, u32x16};

/// The numbers in one [`u32x16`].
pub const LANES: usize = 16;
/// The positions in one bit mask.
pub const BLOCK: usize = 64;

/// For each byte, the positions of its set bits.
static SET_BITS: [[u32; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut bits, mut found) = (byte, 0);
        while bits != 0 {
            table[byte][found] = bits.trailing_zeros();
            (bits, found) = (bits & (bits - 1), found + 1);
        }
        byte += 1;
    }
    table
};

/// Whether `compress` on 64 bytes is one instruction. Elsewhere it is best done in small parts.
#[inline(always)]
pub fn compresses_quickly<S: Simd>(_: S) -> bool {
    S::u8s::LEN == BLOCK
}

/// The numbers from `values[at]` on.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[u32], at: usize) -> u32x16<S> {
    u32x16::from_slice(simd, &values[at..at + LANES])
}

#[inline(always)]
pub fn store<S: Simd>(vector: u32x16<S>, values: &mut [u32], at: usize) {
    vector.store_slice(&mut values[at..at + LANES]);
}

/// Write `start` plus the position of each set bit to `out`, which has room for a whole block.
/// Gives their number.
#[inline(always)]
pub fn list<S: Simd>(simd: S, start: usize, bits: u64, out: &mut [u32]) -> usize {
    const OFFSETS: [u8; BLOCK] = {
        let (mut offsets, mut offset) = ([0; BLOCK], 0);
        while offset < BLOCK {
            offsets[offset] = offset as u8;
            offset += 1;
        }
        offsets
    };
    let (count, start, out) = (bits.count_ones() as usize, start as u32, &mut out[..BLOCK]);
    if !compresses_quickly(simd) {
        let (mut starts, mut found) = (u32x8::splat(simd, start), 0);
        for byte in bits.to_le_bytes() {
            found += list_byte(starts, byte, &mut out[found..]);
            starts += 8;
        }
        return count;
    }
    let chosen = mask8x64::from_bitmask(simd, bits);
    let (low, high) = u8x64::load_array(simd, OFFSETS).compress(chosen).widen();
    let (first, second) = low.widen();
    store(first + start, out, 0);
    store(second + start, out, LANES);
    if count > 2 * LANES {
        let (third, fourth) = high.widen();
        store(third + start, out, 2 * LANES);
        store(fourth + start, out, 3 * LANES);
    }
    count
}

/// As [`list`], for eight positions.
#[inline(always)]
pub fn list_byte<S: Simd>(start: u32x8<S>, bits: u8, out: &mut [u32]) -> usize {
    (u32x8::load_array(start.simd, SET_BITS[usize::from(bits)]) + start).store_slice(&mut out[..8]);
    bits.count_ones() as usize
}

/// Move the values of the block at `start` whose bits are set, in order, back to `end`, which is no
/// later than `start`. Gives where they end.
#[inline(always)]
pub fn pack<S: Simd>(simd: S, values: &mut [u32], start: usize, bits: u64, end: usize) -> usize {
    for part in (0..BLOCK).step_by(8) {
        let to = end + (bits & ((1 << part) - 1)).count_ones() as usize;
        let chosen = mask32x8::from_bitmask(simd, bits >> part & 0xFF);
        let packed = u32x8::from_slice(simd, &values[start + part..][..8]).compress(chosen);
        packed.store_slice(&mut values[to..to + 8]);
    }
    end + bits.count_ones() as usize
}
