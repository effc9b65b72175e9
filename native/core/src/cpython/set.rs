//! Where a set puts its items: Objects/setobject.c.

use fearless_simd::{Simd, dispatch};

use crate::buffer::Buffer;
use crate::lanes::list;
use crate::simd::level;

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
    /// Put distinct `items` in the order of a set to which they were added one by one. Each is an
    /// index into `hashes`. Gives how many it has arranged, which include the first `needed`.
    pub fn arrange(&mut self, items: &mut [u32], hashes: &[u64], needed: usize) -> usize {
        let (mut size, mut moved) = (MIN_SIZE, 0);
        loop {
            // A set grows as soon as it is three fifths full, and its items move to the new table
            // in the old one's order. In the last table, an item has no effect on earlier ones.
            let full = ((size - 1) * 3).div_ceil(5);
            if items.len() < full {
                let count = needed.max(moved);
                dispatch!(level(), simd => self.place(simd, size, &mut items[..count], hashes));
                return count;
            }
            dispatch!(level(), simd => self.place(simd, size, &mut items[..full], hashes));
            moved = full;
            size = (full * if full > 50_000 { 2 } else { 4 } + 1).next_power_of_two();
        }
    }

    /// Put `items` in the order of a table of `size` slots.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, size: usize, items: &mut [u32], hashes: &[u64]) {
        let mask = size - 1;
        let taken = &mut self.taken.zeroed(mask / 64 + 1)[..=mask / 64];
        let slots = &mut self.slots.stale(size)[..=mask];
        for &item in items.iter() {
            let hash = hashes[item as usize];
            let home = hash as usize & mask;
            // Nearly always, the first probe ends in the word of bits where it starts.
            let word = &mut taken[(hash as usize / 64) & (mask / 64)];
            let steps = (!*word >> (home % 64)).trailing_zeros() as usize;
            let slot = if steps <= reach(home, mask) {
                *word |= 1 << ((home + steps) % 64);
                home + steps
            } else {
                probe(taken, mask, hash)
            };
            slots[slot & mask] = item;
        }
        let (order, mut found) = (self.order.stale_with_slack(items.len()), 0);
        for (word, &bits) in taken.iter().enumerate() {
            found += list(simd, word * 64, bits, &mut order[found..]);
        }
        for (item, &slot) in items.iter_mut().zip(order.iter()) {
            *item = slots[slot as usize & mask];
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
