//! Where a set puts its items: Objects/setobject.c.

use crate::buffer::Buffer;

const MIN_SIZE: usize = 8;
/// How many slots after the first a probe tries before it jumps.
const LINEAR_PROBES: usize = 9;
const PERTURB_SHIFT: u32 = 5;

#[derive(Default)]
pub struct Table {
    /// A bit a slot.
    taken: Buffer<u64>,
    slots: Buffer<u32>,
}

impl Table {
    /// Add distinct `items` one by one to an empty set. Each is an index into `hashes`. They are
    /// left in no useful order.
    #[inline(always)]
    pub fn fill(&mut self, items: &mut [u32], hashes: &[u64]) {
        let mut size = MIN_SIZE;
        loop {
            // A set grows as soon as it is three fifths full.
            let full = ((size - 1) * 3).div_ceil(5);
            self.place(size, &items[..full.min(items.len())], hashes);
            if items.len() < full {
                return;
            }
            // The items move to the new table in the old one's order.
            let mut moved = 0;
            for (word, &(mut bits)) in self.taken.iter().enumerate() {
                while bits != 0 {
                    items[moved] = self.slots[word * 64 + bits.trailing_zeros() as usize];
                    moved += 1;
                    bits &= bits - 1;
                }
            }
            size = (full * if full > 50_000 { 2 } else { 4 } + 1).next_power_of_two();
        }
    }

    #[inline(always)]
    fn place(&mut self, size: usize, items: &[u32], hashes: &[u64]) {
        let (taken, slots) = (self.taken.zeroed(size.div_ceil(64)), self.slots.stale(size));
        let mask = size - 1;
        for &item in items {
            let hash = hashes[item as usize];
            let home = hash as usize & mask;
            // Nearly always, the first probe ends in the word of bits where it starts.
            let word = &mut taken[home / 64];
            let steps = (!*word >> (home % 64)).trailing_zeros() as usize;
            let slot = if steps <= reach(home, mask) {
                *word |= 1 << (home % 64 + steps);
                home + steps
            } else {
                probe(taken, mask, hash)
            };
            slots[slot] = item;
        }
    }

    /// The items in the order that Python iterates over them.
    pub fn items(&self) -> impl Iterator<Item = u32> {
        self.taken.iter().enumerate().flat_map(move |(word, &(mut bits))| {
            std::iter::from_fn(move || {
                let slot = (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(self.slots[slot])
            })
        })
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
