//! Which items of a sequence are equal: lines, paragraphs or n-grams.

use crate::buffer::Buffer;

/// The items of a sequence, sorted into groups of equals.
#[derive(Default)]
pub struct Groups {
    /// For each item, where the first of its group is.
    pub firsts: Buffer<u32>,
    /// The items that equal an earlier one, in order.
    pub repeats: Buffer<u32>,
}

impl Groups {
    pub fn release(&mut self) {
        self.firsts.release();
        self.repeats.release();
    }
}

/// The memory for [`Grouper::group`].
#[derive(Default)]
pub struct Grouper {
    /// For each bucket, the first item in it.
    buckets: Buffer<u32>,
    unsettled: Buffer<u32>,
}

impl Grouper {
    /// Group the items that are `equal`. All bits of `hashes` must be well mixed.
    ///
    /// Whether an item is new is as good as random, so a hash table would mispredict a branch on
    /// most. Here each item is written to its bucket, last to first, and then compared with the one
    /// that remains there. The few that differ from it go round again, in other buckets. No loop
    /// branches on the data, and no bucket is read before it is written, so none is cleared.
    #[inline(always)]
    pub fn group(
        &mut self,
        hashes: &[u32],
        equal: impl Fn(usize, usize) -> bool,
        groups: &mut Groups,
    ) {
        const ROOMY: usize = 1 << 16;
        let count = hashes.len();
        let size = (count / 3 * 2).max(ROOMY.min(4 * count)).next_power_of_two();
        let mask = (size - 1) as u32;
        let buckets = &mut self.buckets.stale(size)[..mask as usize + 1];
        for (item, &hash) in (0..count as u32).zip(hashes).rev() {
            buckets[(hash & mask) as usize] = item;
        }
        let (firsts, later) = (groups.firsts.stale(count), groups.repeats.stale(count));
        let mut found = 0;
        for ((item, &hash), first) in (0..count as u32).zip(hashes).zip(firsts.iter_mut()) {
            let holder = buckets[(hash & mask) as usize];
            *first = holder;
            // SAFETY: `found` is at most `item`, and `later` has room for every item.
            *unsafe { later.get_unchecked_mut(found) } = item;
            found += usize::from(holder < item);
        }

        let (later, unsettled) = (&mut later[..found], self.unsettled.stale(found));
        let mut left = 0;
        for &item in &*later {
            unsettled[left] = item;
            left += usize::from(!equal(firsts[item as usize] as usize, item as usize));
        }
        let mut multiplier = 1_u64;
        while left > 0 {
            multiplier = multiplier.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let bucket = |item: u32| {
                ((u64::from(hashes[item as usize]).wrapping_mul(multiplier) >> 32) as u32 & mask)
                    as usize
            };
            for &item in unsettled[..left].iter().rev() {
                buckets[bucket(item)] = item;
            }
            for at in 0..std::mem::take(&mut left) {
                let item = unsettled[at];
                let first = buckets[bucket(item)];
                (firsts[item as usize], unsettled[left]) = (first, item);
                left += usize::from(!equal(first as usize, item as usize));
            }
        }

        let mut kept = 0;
        for at in 0..found {
            let item = later[at];
            later[kept] = item;
            kept += usize::from(firsts[item as usize] != item);
        }
        groups.repeats.truncate(kept);
        self.buckets.release();
        self.unsettled.release();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn groups_are_exact_even_when_hashes_collide(items in prop::collection::vec(0..40u32, 0..80)) {
            let hashes: Vec<u32> = items.iter().map(|item| (item % 5) << 28).collect();
            let mut groups = Groups::default();
            Grouper::default().group(&hashes, |a, b| items[a] == items[b], &mut groups);
            let first = |item| items.iter().position(|other| other == item).unwrap() as u32;
            let firsts: Vec<u32> = items.iter().map(first).collect();
            let repeats = (0..items.len() as u32).filter(|&at| firsts[at as usize] != at);
            prop_assert_eq!(groups.repeats.to_vec(), repeats.collect::<Vec<_>>());
            prop_assert_eq!(groups.firsts.to_vec(), firsts);
        }
    }
}
