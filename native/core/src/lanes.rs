//! Vector steps that several parts of the index share.

use fearless_simd::{mask8x64, mask32x16, prelude::*, u8x64, u32x16};

use crate::buffer::Buffer;

/// The numbers in one [`u32x16`].
pub const LANES: usize = 16;
/// The positions in one bit mask.
pub const BLOCK: usize = 64;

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

/// List where in `values` those are that pass `test`, without a branch on any of them.
#[inline(always)]
pub fn positions<S: Simd>(
    simd: S,
    values: &Buffer<u32>,
    test: impl Fn(u32x16<S>) -> mask32x16<S>,
    out: &mut Buffer<u32>,
) {
    let (count, mut found) = (values.len(), 0);
    let room = out.stale_with_slack(count);
    for start in (0..count).step_by(BLOCK) {
        let block = &values.with_slack()[start..start + BLOCK];
        let mut bits = 0;
        for at in (0..BLOCK).step_by(LANES) {
            bits |= test(load(simd, block, at)).to_bitmask() << at;
        }
        let inside = u64::MAX >> (start + BLOCK).saturating_sub(count);
        found += list(simd, start, bits & inside, &mut room[found..]);
    }
    out.truncate(found);
}
