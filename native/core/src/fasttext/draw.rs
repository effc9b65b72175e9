//! A random number that belongs to a text, for the quality filter.

// Unlike its successor, this hasher is bound to one algorithm, and draws must never change.
#![allow(deprecated)]

use std::hash::{Hasher, SipHasher};

/// A number from 0 up to 1: the top 53 bits of the text's SipHash-2-4 under the key `(seed, 0)`.
pub fn uniform(seed: u64, text: &[u8]) -> f64 {
    let mut hasher = SipHasher::new_with_keys(seed, 0);
    hasher.write(text);
    (hasher.finish() >> 11) as f64 / (1u64 << 53) as f64
}
