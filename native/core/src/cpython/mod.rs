//! The order in which 64-bit CPython iterates over `set(ngrams)`.

mod hash;
mod set;

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*};

pub use self::hash::HashKey;
use self::hash::WordHashes;
use self::set::Table;
use crate::buffer::Buffer;
use crate::index::ngrams::Counted;
use crate::index::text::Text;
use crate::index::words::Words;
use crate::lanes::positions;
use crate::scores::Undefined;
use crate::simd::level;

/// Given words and `n`, the first start of each distinct n-gram, in a set's order.
pub type RealOrder = dyn Fn(&[&[u8]], usize) -> Result<Vec<u32>, Undefined> + Send + Sync;

#[derive(Clone)]
pub enum SetOrder {
    /// That of an interpreter with this key.
    Simulated(HashKey),
    /// That of a real set, where the simulation does not match the interpreter.
    Real(Arc<RealOrder>),
}

/// The memory of a simulated set. One document must keep to one [`SetOrder`].
#[derive(Default)]
pub struct NgramSet {
    /// Whether `words` are this document's.
    hashed: bool,
    words: WordHashes,
    ngram_hashes: Buffer<u64>,
    ranks: Buffer<u32>,
    starts: Buffer<u32>,
    places: Buffer<u32>,
    table: Table,
}

impl NgramSet {
    pub fn forget(&mut self) {
        self.hashed = false;
    }
}

impl SetOrder {
    /// For each word at which an n-gram first starts, up to `last_needed`: a number that grows with
    /// that n-gram's place in the set. The other entries mean nothing.
    pub fn places<'a>(
        &self,
        text: &Text,
        words: &Words,
        Counted { n, keys, repeats, set }: Counted<'a>,
        last_needed: u32,
    ) -> Result<&'a [u32], Undefined> {
        let places = set.places.stale(keys.len() + 1 - n);
        let key = match self {
            Self::Simulated(key) => key,
            Self::Real(order) => {
                let words: Vec<_> = words.spans().iter().map(|&span| text.at(span)).collect();
                for (place, start) in (0..).zip(order(&words, n)?) {
                    places[start as usize] = place;
                }
                return Ok(places);
            }
        };
        if !std::mem::replace(&mut set.hashed, true) {
            dispatch!(level(), simd => set.words.compute(simd, *key, text, words.spans(), keys));
        }
        hash::hash_tuples(&set.words.hashes, n, &mut set.ngram_hashes);
        let ranks = set.ranks.zeroed(set.ngram_hashes.len());
        for repeat in repeats {
            ranks[repeat.at as usize] = repeat.rank;
        }
        dispatch!(level(), simd => {
            positions(simd, &set.ranks, #[inline(always)] |rank| rank.simd_le(1), &mut set.starts);
            // Repeats come out of the list, so no start moves to a later position in it.
            let needed = set.starts.len().min(last_needed as usize + 1);
            set.table.fill(simd, &mut set.starts, &set.ngram_hashes, needed, places);
        });
        Ok(places)
    }
}
