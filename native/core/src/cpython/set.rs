//! Where a set puts its items: Objects/setobject.c.

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::buffer::Buffer;
use crate::lanes::list;
use crate::memory::prefetch;

const MIN_SIZE: usize = 8;
/// How many slots after the first a probe tries before it jumps.
const LINEAR_PROBES: usize = 9;
const PERTURB_SHIFT: u32 = 5;

#[derive(Default)]
pub struct Table {
    /// A bit a slot.
    taken: Buffer<u64>,
    slots: Buffer<u32>,
    order: Buffer<u32>,
}

impl Table {
    /// Find where a set puts distinct `items` that are added one by one. Each is an index into
    /// `hashes` and into `places`, which gets the slots of at least the first `needed`. The items
    /// are left in no useful order.
    #[simd]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        items: &mut [u32],
        hashes: &[u64],
        needed: usize,
        places: &mut [u32],
    ) {
        let (mut size, mut moved) = (MIN_SIZE, 0);
        loop {
            // A set grows as soon as it is three fifths full, and its items move to the new table
            // in the old one's order. In the last table, an item has no effect on earlier ones.
            let full = ((size - 1) * 3).div_ceil(5);
            let taken = self.taken.zeroed(size.div_ceil(64));
            if items.len() < full {
                let (items, places) = (&items[..needed.max(moved)], &mut places[..hashes.len()]);
                return insert(taken, size - 1, items, hashes, |item, slot| {
                    places[item] = slot as u32
                });
            }
            let slots = self.slots.stale(size);
            insert(taken, size - 1, &items[..full], hashes, |item, slot| slots[slot] = item as u32);
            let (order, mut found) = (self.order.stale_with_slack(full), 0);
            for (word, &bits) in taken.iter().enumerate() {
                found += list(simd, word * 64, bits, &mut order[found..]);
            }
            for (item, &slot) in items[..full].iter_mut().zip(order.iter()) {
                *item = slots[slot as usize];
            }
            moved = full;
            size = (full * if full > 50_000 { 2 } else { 4 } + 1).next_power_of_two();
        }
    }
}

/// Tell `note` the slot that each item takes.
#[inline(always)]
fn insert(
    taken: &mut [u64],
    mask: usize,
    items: &[u32],
    hashes: &[u64],
    mut note: impl FnMut(usize, usize),
) {
    // After a move the items are shuffled, so in a large table each hash would be a cache miss.
    let step = if mask >= 1 << 16 { 32 } else { mask };
    for start in (0..items.len()).step_by(step) {
        let (run, later) = items[start..].split_at(step.min(items.len() - start));
        for &item in later.iter().take(step) {
            prefetch(hashes, item as usize, 1);
        }
        for &item in run {
            let hash = hashes[item as usize];
            let home = hash as usize & mask;
            // Nearly always, the first probe ends in the word of bits where it starts.
            let word = &mut taken[home / 64];
            let free = !*word & u64::MAX << (home % 64);
            let slot = home & !63 | free.trailing_zeros() as usize;
            if free != 0 && slot - home <= reach(home, mask) {
                *word |= free & free.wrapping_neg();
                note(item as usize, slot);
            } else {
                note(item as usize, probe(taken, mask, hash));
            }
        }
    }
}

/// How many slots past `start` a probe tries. Near the end of the table it tries none.
#[inline(always)]
fn reach(start: usize, mask: usize) -> usize {
    if start + LINEAR_PROBES <= mask { LINEAR_PROBES } else { 0 }
}

/// Take the first free slot in the sequence that `hash` probes.
#[inline(always)]
fn probe(taken: &mut [u64], mask: usize, hash: u64) -> usize {
    let (mut start, mut perturb) = (hash as usize & mask, hash);
    loop {
        let next = taken.get(start / 64 + 1).copied().unwrap_or(0);
        let window = (u128::from(next) << 64 | u128::from(taken[start / 64])) >> (start % 64);
        let steps = (window as u64).trailing_ones() as usize;
        if steps <= reach(start, mask) {
            let slot = start + steps;
            taken[slot / 64] |= 1 << (slot % 64);
            return slot;
        }
        perturb >>= PERTURB_SHIFT;
        start = (start * 5 + 1).wrapping_add(perturb as usize) & mask;
    }
}
