//! The order in which 64-bit CPython iterates over `set(ngrams)`.

mod hash;
mod set;
mod tuple;

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*, u32x8};
use fearless_simd_macros::simd;

pub use self::hash::HashKey;
use self::hash::WordHashes;
use self::set::{Table, least};
use self::tuple::TupleHashes;
use crate::allocation::{Grow, joined};
use crate::buffer::Buffer;
use crate::index::Span;
use crate::index::keys::Keys;
use crate::index::text::Text;
use crate::lanes::list_byte;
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
    tuples: TupleHashes,
    starts: Buffer<u32>,
    table: Table,
}

impl NgramSet {
    pub fn forget(&mut self) {
        self.hashed = false;
        self.tuples.forget();
    }
}

/// The n-grams that are added to a set.
pub struct Members<'a> {
    pub text: &'a Text,
    pub words: &'a [Span],
    pub keys: &'a mut Keys,
    pub n: usize,
    /// For each n-gram, the first that equals it.
    pub firsts: &'a Buffer<u32>,
}

impl SetOrder {
    /// Which of the n-grams that first start at `tied` a set gives first. An empty `tied` stands
    /// for all n-grams, which must then be distinct.
    pub fn first(
        &self,
        set: &mut NgramSet,
        members: Members,
        tied: &[u32],
    ) -> Result<u32, Undefined> {
        let Self::Simulated(key) = self else {
            return Ok(least(&self.places(set, members)?, tied));
        };
        set.prepare(*key, members);
        // Repeats are not in the list, so no start is at a later position in it.
        let needed =
            set.starts.len().min(tied.iter().max().map_or(usize::MAX, |&last| last as usize + 1));
        let first = set.table.first(&mut set.starts, set.tuples.hashes(), tied, needed);
        set.starts.release();
        set.tuples.release();
        Ok(first)
    }

    /// For each word at which an n-gram first starts, a number that grows with that n-gram's place
    /// in the set. The other entries mean nothing.
    pub fn places(&self, set: &mut NgramSet, members: Members) -> Result<Vec<u32>, Undefined> {
        match self {
            Self::Simulated(key) => {
                set.prepare(*key, members);
                let needed = set.starts.len();
                Ok(joined(&[set.table.slots(&mut set.starts, set.tuples.hashes(), needed)]))
            }
            Self::Real(order) => {
                let (mut words, mut places) = (Vec::new(), joined(&[&members.firsts[..]]));
                members.words.iter().for_each(|&span| words.add(members.text.at(span)));
                for (place, start) in (0..).zip(order(&words, members.n)?) {
                    places[start as usize] = place;
                }
                Ok(places)
            }
        }
    }
}

impl NgramSet {
    /// Hash the n-grams, and list the first start of each.
    fn prepare(&mut self, key: HashKey, Members { text, words, keys, n, firsts }: Members) {
        if !std::mem::replace(&mut self.hashed, true) {
            if keys.keys.is_empty() {
                keys.build(text, words);
            }
            dispatch!(level(), simd => self.words.compute(simd, key, text, words, &keys.keys));
            keys.release();
        }
        self.tuples.compute(&self.words.terms, n);
        dispatch!(level(), simd => list_firsts(simd, firsts, words.len() + 1 - n, &mut self.starts));
    }
}

/// List the n-grams that are the first of their group.
#[simd]
fn list_firsts<S: Simd>(simd: S, firsts: &Buffer<u32>, count: usize, out: &mut Buffer<u32>) {
    let (starts, mut found) = (out.stale_with_slack(count), 0);
    let (mut start, mut numbers) =
        (u32x8::splat(simd, 0), u32x8::from_fn(simd, |lane| lane as u32));
    for firsts in &firsts.with_slack().as_chunks().0[..count.div_ceil(8)] {
        let is_first =
            u32x8::load_array(simd, *firsts).simd_eq(numbers) & numbers.simd_lt(count as u32);
        found += list_byte(start, is_first.to_bitmask() as u8, &mut starts[found..]);
        (start, numbers) = (start + 8, numbers + 8);
    }
    out.truncate(found);
}
