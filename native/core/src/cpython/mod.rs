//! The order in which 64-bit CPython iterates over `set(ngrams)`.

mod hash;
mod set;

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*};

pub use self::hash::HashKey;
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
    /// Whether `word_hashes` are this document's.
    hashed: bool,
    word_hashes: Buffer<u64>,
    ngram_hashes: Buffer<u64>,
    ranks: Buffer<u32>,
    starts: Buffer<u32>,
    table: Table,
}

impl NgramSet {
    pub fn forget(&mut self) {
        self.hashed = false;
    }
}

impl SetOrder {
    /// The first n-gram in the set's order for which `wanted` holds. Each is named by the word at
    /// which it first starts.
    pub fn find(
        &self,
        text: &Text,
        words: &Words,
        Counted { n, keys, repeats, set }: Counted,
        mut wanted: impl FnMut(u32) -> bool,
    ) -> Result<Option<u32>, Undefined> {
        let key = match self {
            Self::Simulated(key) => key,
            Self::Real(order) => {
                let words: Vec<_> = words.spans().iter().map(|&span| text.at(span)).collect();
                return Ok(order(&words, n)?.into_iter().find(|&start| wanted(start)));
            }
        };
        if !std::mem::replace(&mut set.hashed, true) {
            key.hash_words(text, words.spans(), keys, &mut set.word_hashes);
        }
        hash::hash_tuples(&set.word_hashes, n, &mut set.ngram_hashes);
        let ranks = set.ranks.zeroed(set.ngram_hashes.len());
        for repeat in repeats {
            ranks[repeat.at as usize] = repeat.rank;
        }
        dispatch!(level(), simd => {
            positions(simd, &set.ranks, #[inline(always)] |rank| rank.simd_le(1), &mut set.starts);
            set.table.fill(&mut set.starts, &set.ngram_hashes);
        });
        Ok(set.table.items().find(|&start| wanted(start)))
    }
}
