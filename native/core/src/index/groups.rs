//! Which items of a sequence are equal: lines, paragraphs or n-grams.

use fearless_simd::{dispatch, prelude::*};

use crate::buffer::Buffer;
use crate::lanes::positions;
use crate::simd::level;

/// An item that has an equal.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Zeroable)]
pub struct Repeat {
    pub at: u32,
    /// Where the first of its kind is.
    pub first: u32,
    /// 1 for the first of its kind, 2 for the second, and so on.
    pub rank: u32,
}

/// The memory for [`Grouper::repeats`].
#[derive(Default)]
pub struct Grouper {
    /// For each bucket, the last item in it, plus one.
    buckets: Buffer<u32>,
    /// For each item, the one before it in its bucket, plus one.
    earlier: Buffer<u32>,
    chosen: Buffer<u32>,
    ranks: Buffer<u32>,
    firsts: Buffer<u32>,
}

impl Grouper {
    /// List the items that have an equal, in order. The high bits of `hashes` must be well mixed.
    ///
    /// Whether an item is new is as good as random, so a hash table would mispredict a branch on
    /// most. Here one pass without branches chains the items by bucket, and only those that landed
    /// on another are compared.
    #[inline(always)]
    pub fn repeats(
        &mut self,
        hashes: &[u32],
        equal: impl Fn(usize, usize) -> bool,
        out: &mut Buffer<Repeat>,
    ) {
        let count = hashes.len();
        if count < 2 {
            return out.truncate(0);
        }
        let bits = (count * 4).next_power_of_two().ilog2().min(28);
        let buckets = self.buckets.zeroed(1 << bits);
        for ((item, &hash), earlier) in (1..).zip(hashes).zip(self.earlier.stale(count)) {
            *earlier = std::mem::replace(&mut buckets[(hash >> (32 - bits)) as usize], item);
        }
        nonzero(&self.earlier, &mut self.chosen);
        if self.chosen.is_empty() {
            return out.truncate(0);
        }

        let (earlier, ranks, firsts) =
            (&self.earlier[..], self.ranks.zeroed(count), self.firsts.stale(count));
        for &item in self.chosen.iter() {
            let item = item as usize;
            let mut link = earlier[item] as usize;
            while link != 0 && !(hashes[link - 1] == hashes[item] && equal(link - 1, item)) {
                link = earlier[link - 1] as usize;
            }
            if let Some(twin) = link.checked_sub(1) {
                let first =
                    std::hint::select_unpredictable(ranks[twin] == 0, twin as u32, firsts[twin]);
                let rank = ranks[twin].max(1);
                (firsts[twin], ranks[twin]) = (first, rank);
                (firsts[item], ranks[item]) = (first, rank + 1);
            }
        }

        nonzero(&self.ranks, &mut self.chosen);
        let ranks = &self.ranks[..];
        for (repeat, &at) in out.stale(self.chosen.len()).iter_mut().zip(self.chosen.iter()) {
            *repeat = Repeat { at, first: firsts[at as usize], rank: ranks[at as usize] };
        }
    }
}

fn nonzero(values: &Buffer<u32>, out: &mut Buffer<u32>) {
    dispatch!(level(), simd => positions(simd, values, #[inline(always)] |value| value.simd_ne(0), out));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn repeats_are_exact_even_when_hashes_collide(items in prop::collection::vec(0..40u32, 0..80)) {
            let hashes: Vec<u32> = items.iter().map(|item| (item % 5) << 28).collect();
            let mut found = Buffer::default();
            Grouper::default().repeats(&hashes, |a, b| items[a] == items[b], &mut found);
            let expected = (0..items.len() as u32).filter_map(|at| {
                let twins: Vec<u32> =
                    (0..items.len() as u32).filter(|&other| items[other as usize] == items[at as usize]).collect();
                let rank = twins.iter().filter(|&&twin| twin <= at).count() as u32;
                (twins.len() > 1).then(|| Repeat { at, first: twins[0], rank })
            });
            prop_assert_eq!(found.to_vec(), expected.collect::<Vec<_>>());
        }
    }
}
