//! `hash(tuple)`: Objects/tupleobject.c.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::buffer::Buffer;
use crate::simd::level;

const PRIME_1: u64 = 11_400_714_785_074_694_791;
const PRIME_2: u64 = 14_029_467_366_897_019_727;
const PRIME_5: u64 = 2_870_177_450_012_600_261;

/// What a string's SipHash adds to the hash of a tuple.
#[inline(always)]
pub(super) fn term(siphash: u64) -> u64 {
    // -1 means an error in C, so it is never a hash.
    siphash.min(-2_i64 as u64).wrapping_mul(PRIME_2)
}

/// The hash of the tuple of `n` words at each start: a variant of xxHash.
#[derive(Default)]
pub(super) struct TupleHashes {
    hashes: Buffer<u64>,
    /// The length of the tuples, if a longer one's hash can go on from `hashes`; else 0.
    n: usize,
}

impl TupleHashes {
    pub fn forget(&mut self) {
        self.n = 0;
    }

    pub fn release(&mut self) {
        self.hashes.release();
    }

    pub fn hashes(&self) -> &[u64] {
        &self.hashes
    }

    /// Hash the tuples of `n` words, given the [`term`] of each.
    pub fn compute(&mut self, terms: &Buffer<u64>, n: usize) {
        let done = if self.n > n || self.hashes.is_empty() { 0 } else { self.n };
        let count = terms.len() + 1 - n;
        // Going on into the slack spares each loop a tail.
        let hashes = &mut self.hashes.stale_with_slack(count)[..count.next_multiple_of(16)];
        let terms = terms.with_slack();
        let has_error = dispatch!(level(), simd => lengthen(simd, hashes, terms, done, n));
        self.n = n;
        if has_error {
            // -1 means an error in C, so it is never a hash.
            hashes
                .iter_mut()
                .filter(|hash| **hash == u64::MAX)
                .for_each(|hash| *hash = 1_546_275_796);
            self.n = 0;
        }
    }
}

/// Turn the `hashes` of tuples of `done` words into those of `n`. Tells whether one is -1.
#[simd]
fn lengthen<S: Simd>(_simd: S, hashes: &mut [u64], terms: &[u64], done: usize, n: usize) -> bool {
    let ending = |n: usize| n as u64 ^ PRIME_5 ^ 3_527_539;
    if done == 0 {
        hashes.fill(PRIME_5.wrapping_add(ending(0)));
    }
    let mut errors = 0;
    for item in done..n {
        errors = 0;
        for (hash, &term) in hashes.iter_mut().zip(&terms[item..]) {
            let state = hash.wrapping_sub(ending(item)).wrapping_add(term);
            *hash = state.rotate_left(31).wrapping_mul(PRIME_1).wrapping_add(ending(item + 1));
            errors += u64::from(*hash == u64::MAX);
        }
    }
    errors > 0
}
