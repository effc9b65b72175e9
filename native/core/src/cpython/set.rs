//! Where a set puts its items: Objects/setobject.c.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::buffer::Buffer;
use crate::lanes::{BLOCK, pack};
use crate::memory::prefetch;
use crate::simd::level;

const MIN_SIZE: usize = 8;
/// How many slots after the first a probe tries before it jumps.
const LINEAR_PROBES: usize = 9;
const PERTURB_SHIFT: u32 = 5;
/// A set of more items doubles when it grows. A smaller one quadruples.
const LARGE_SET: usize = 50_000;

/// Each table that a set of `count` items outgrows, as its size and the items that it then holds,
/// and the size of the last one. A set grows as soon as it is three fifths full.
fn tables(count: usize, mut outgrown: impl FnMut(usize, usize)) -> usize {
    let mut size = MIN_SIZE;
    loop {
        let full = ((size - 1) * 3).div_ceil(5);
        if count < full {
            return size;
        }
        outgrown(size, full);
        size = (full * if full > LARGE_SET { 2 } else { 4 } + 1).next_power_of_two();
    }
}

/// A set to which distinct items are added one by one. Each item is an index into its hashes.
#[derive(Default)]
pub struct Table {
    /// A bit a slot.
    taken: Buffer<u64>,
    taken_by_moved: Buffer<u64>,
    /// By slot, the items of an outgrown table. By item, the slots of the last one.
    entries: Buffer<u32>,
}

impl Table {
    /// By item, the slots of at least the first `needed` items, which are left in no useful order.
    pub fn slots(&mut self, items: &mut [u32], hashes: &[u64], needed: usize) -> &[u32] {
        let mut moved = 0;
        let size = tables(items.len(), |size, full| {
            let taken = self.taken.zeroed(size.div_ceil(BLOCK));
            let (entries, mut found) = (self.entries.stale_with_slack(size), 0);
            dispatch!(level(), simd => {
                insert(taken, size, &items[..full], hashes, |item, slot| entries[slot] = item);
                // The items move to the new table in the old one's order.
                for (word, &bits) in taken.iter().enumerate() {
                    found = pack(simd, entries, word * BLOCK, bits, found);
                }
            });
            items[..full].copy_from_slice(&entries[..full]);
            moved = full;
        });
        // In the last table, an item has no effect on earlier ones.
        self.taken.zeroed(size.div_ceil(BLOCK));
        self.add_to_last(size, &items[..needed.max(moved)], hashes);
        &self.entries
    }

    /// Which of `among` the set gives first. They are within the first `needed` items. An empty
    /// `among` stands for all items, which must then be 0, 1, 2 and so on.
    pub fn first(
        &mut self,
        items: &mut [u32],
        hashes: &[u64],
        among: &[u32],
        needed: usize,
    ) -> u32 {
        let first = self
            .first_by_last_table(items, hashes, among, needed)
            .unwrap_or_else(|| least(self.slots(items, hashes, needed), among));
        self.entries.release();
        first
    }

    /// The outgrown tables only decide the order in which items move to the last one. While no
    /// probe jumps, every order fills the same slots, and keeps each item in the same run of them.
    /// So those tables can be skipped, unless a jump is possible or the answer turns on that order.
    fn first_by_last_table(
        &mut self,
        items: &[u32],
        hashes: &[u64],
        among: &[u32],
        needed: usize,
    ) -> Option<u32> {
        let mut moved = 0;
        let size = tables(items.len(), |_, full| moved = full);
        if size < 2 * BLOCK || moved > LARGE_SET {
            return None;
        }
        self.taken.zeroed(size / BLOCK);
        if self.add_to_last(size, &items[..moved], hashes) || may_jump(&self.taken) {
            return None;
        }
        self.taken_by_moved.stale(size / BLOCK).copy_from_slice(&self.taken);
        self.add_to_last(size, &items[moved..needed.max(moved)], hashes);

        let first = least(&self.entries, among);
        let slot = self.entries[first as usize] as usize;
        let run = slot..slot + window(&self.taken_by_moved, slot).trailing_ones() as usize;
        let rivals = if run.len() < 2 {
            1
        } else if among.is_empty() {
            // No slot before this one is taken, so only an item whose probe starts here can have it.
            hashes[..moved].iter().filter(|&&hash| hash as usize & (size - 1) == slot).count()
        } else {
            let slots = among.iter().map(|&item| self.entries[item as usize] as usize);
            slots.filter(|slot| run.contains(slot)).count()
        };
        (rivals == 1).then_some(first)
    }

    /// Tells whether a probe jumped.
    fn add_to_last(&mut self, size: usize, items: &[u32], hashes: &[u64]) -> bool {
        let (taken, slots) = (&mut self.taken[..], self.entries.stale(hashes.len()));
        dispatch!(level(), simd => insert_noting_slots(simd, taken, size, items, hashes, slots))
    }
}

#[simd]
fn insert_noting_slots<S: Simd>(
    _simd: S,
    taken: &mut [u64],
    size: usize,
    items: &[u32],
    hashes: &[u64],
    slots: &mut [u32],
) -> bool {
    let slots = &mut slots[..hashes.len()];
    insert(taken, size, items, hashes, |item, slot| slots[item as usize] = slot as u32)
}

/// The one of `among` with the least of `places`. An empty `among` stands for all.
pub fn least(places: &[u32], among: &[u32]) -> u32 {
    among.iter().copied().min_by_key(|&item| places[item as usize]).unwrap_or_else(|| {
        dispatch!(level(), _ => {
            let least = places.iter().fold(u32::MAX, |least, &place| least.min(place));
            let items = (0..places.len() as u32).zip(places);
            items.fold(0, |found, (item, &place)| found | if place == least { item } else { 0 })
        })
    })
}

/// Whether the items that took these slots with no jump could jump in another order. One that
/// jumps would else have taken the slot after all that it tried.
fn may_jump(taken: &[u64]) -> bool {
    const { assert!(LINEAR_PROBES + 2 == 11) };
    let has_eleven_in_a_row = |pair: &[u64]| {
        let one = u128::from(pair[1]) << 64 | u128::from(pair[0]);
        let two = one & one >> 1;
        let four = two & two >> 2;
        four & four >> 4 & four >> 7 != 0
    };
    // Near the end one collision is enough. There was none, but an item from before may spill over.
    let spills = window(taken, taken.len() * BLOCK - LINEAR_PROBES - 1) & 0b111 == 0b111;
    spills || taken.windows(2).any(has_eleven_in_a_row)
}

/// Tell `note` each item and the slot that it takes. Tells whether a probe jumped.
#[inline(always)]
fn insert(
    taken: &mut [u64],
    size: usize,
    items: &[u32],
    hashes: &[u64],
    mut note: impl FnMut(u32, usize),
) -> bool {
    let (mask, mut jumped) = (size - 1, false);
    let (taken, near_end) = (&mut taken[..=mask / BLOCK], size.saturating_sub(LINEAR_PROBES));
    // After a move the items are shuffled, so in a large table each hash would be a cache miss.
    let step = if size > 1 << 16 { 32 } else { size };
    let mut rest = items;
    while !rest.is_empty() {
        let run;
        (run, rest) = rest.split_at(step.min(rest.len()));
        for &item in rest.iter().take(step) {
            prefetch(hashes, item as usize, 1);
        }
        for &item in run {
            let hash = &hashes[item as usize];
            let home = *hash as usize & mask;
            // Nearly always, the first probe ends in the word of bits where it starts.
            // SAFETY: `home` is at most `mask`, and `taken` was cut to the word that has `mask`.
            let word = unsafe { taken.get_unchecked_mut(home / BLOCK) };
            let steps = (!*word >> (home % BLOCK)).trailing_zeros() as usize;
            let mut slot = home + steps;
            if steps <= reach(home, near_end) {
                *word |= 1 << (slot % BLOCK);
            } else {
                slot = probe(taken, size, hash, &mut jumped);
            }
            note(item, slot);
        }
    }
    jumped
}

/// How many slots past `start` a probe tries. Near the end of the table it tries none.
#[inline(always)]
fn reach(start: usize, near_end: usize) -> usize {
    if start < near_end { LINEAR_PROBES } else { 0 }
}

/// The bits from `start` on.
#[inline(always)]
fn window(taken: &[u64], start: usize) -> u64 {
    let next = taken.get(start / BLOCK + 1).copied().unwrap_or(0);
    ((u128::from(next) << 64 | u128::from(taken[start / BLOCK])) >> (start % BLOCK)) as u64
}

/// Take the first free slot in the sequence that `hash` probes.
#[cold]
#[inline(never)]
fn probe(taken: &mut [u64], size: usize, &hash: &u64, jumped: &mut bool) -> usize {
    let (mut start, mut perturb) = (hash as usize & (size - 1), hash);
    loop {
        let steps = window(taken, start).trailing_ones() as usize;
        if steps <= reach(start, size.saturating_sub(LINEAR_PROBES)) {
            let slot = start + steps;
            taken[slot / BLOCK] |= 1 << (slot % BLOCK);
            return slot;
        }
        *jumped = true;
        perturb >>= PERTURB_SHIFT;
        start = (start * 5 + 1).wrapping_add(perturb as usize) & (size - 1);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 6000, ..crate::seeded() })]

        /// Some hashes are crowded into a few slots, at the start, the end or anywhere.
        #[test]
        fn skipping_the_outgrown_tables_changes_no_answer(
            draws in prop::collection::vec((any::<u64>(), 0..40u8), 19..120),
            place in prop_oneof![Just(0u64), 494..510u64, 0..512u64],
            (width, crowd) in (1..14u64, 0..24u8),
            ties in prop::collection::btree_set(0..19u32, 0..6),
        ) {
            let crowded = |hash: u64| hash & !511 | (place + hash % width) & 511;
            let hashes: Vec<u64> =
                draws.iter().map(|&(hash, draw)| if draw < crowd { crowded(hash) } else { hash }).collect();
            let (among, count) = (Vec::from_iter(ties), hashes.len());
            let (items, mut table) = (Vec::from_iter(0..count as u32), Table::default());
            let whole = least(table.slots(&mut items.clone(), &hashes, count), &among);
            let needed = among.last().map_or(count, |&last| last as usize + 1);
            prop_assert_eq!(table.first(&mut items.clone(), &hashes, &among, needed), whole);
        }
    }
}
