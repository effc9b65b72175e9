//! A model's words and labels, by their text.
//!
//! Most of a look-up is the wait for memory. So short words have a table of their own, whose slot
//! can be asked for well before it is read, and which holds all there is to compare.

use std::hash::BuildHasher;
use std::io;

use bytemuck::{Pod, Zeroable};
use foldhash::fast::RandomState;
use hashbrown::HashMap;
use memmap2::MmapMut;

use super::{fnv, format::Parts};
use crate::memory::{prefetch, zeroed_map};

/// The most bytes in a short word.
pub const SHORT: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Known {
    /// Labels are numbered after the words.
    pub number: u32,
    pub fnv: u32,
}

/// A short word, filled up with NUL, which no word holds. A free slot has only NUL.
type Key = [u64; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot(Key, Known);

/// A look-up under way.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    key: Key,
    slot: usize,
}

pub struct Vocabulary {
    /// Slots with open addressing, under half of them in use.
    short: MmapMut,
    slots: usize,
    hasher: RandomState,
    long: HashMap<Box<[u8]>, Known>,
}

impl Vocabulary {
    pub fn new(parts: &Parts) -> io::Result<Self> {
        let slots = (parts.words.len() + parts.labels.len()) * 5 / 2;
        let short = zeroed_map(slots * size_of::<Slot>())?;
        let mut vocabulary =
            Self { short, slots, hasher: RandomState::default(), long: HashMap::new() };
        for (number, entry) in (0..).zip(parts.words.iter().chain(&parts.labels)) {
            let (word, known) = (entry.text, Known { number, fnv: fnv::of_word(entry.text) });
            if (1..=SHORT).contains(&word.len()) {
                let mut padded = [0; SHORT];
                padded[..word.len()].copy_from_slice(word);
                let probe = vocabulary.probe(&padded, word.len());
                let slot = vocabulary.slot(probe);
                bytemuck::cast_slice_mut(&mut vocabulary.short)[slot] = Slot(probe.key, known);
            } else {
                vocabulary.long.insert(word.into(), known);
            }
        }
        Ok(vocabulary)
    }

    #[inline(always)]
    fn at(&self, slot: usize) -> Slot {
        bytemuck::pod_read_unaligned(&self.short[slot * size_of::<Slot>()..][..size_of::<Slot>()])
    }

    /// Start to look for the first `length` of `bytes`, of which there are at least [`SHORT`].
    #[inline(always)]
    pub fn probe(&self, bytes: &[u8], length: usize) -> Probe {
        let bytes: u128 = bytemuck::pod_read_unaligned(&bytes[..SHORT]);
        let key = bytes & u128::MAX >> (8 * SHORT.saturating_sub(length));
        let slot = ((u128::from(self.hasher.hash_one(key)) * self.slots as u128) >> 64) as usize;
        prefetch(&self.short, slot * size_of::<Slot>(), 2 * size_of::<Slot>());
        Probe { key: bytemuck::cast(key), slot }
    }

    #[inline(always)]
    pub fn find(&self, word: &[u8], probe: Probe) -> Option<Known> {
        if word.len() > SHORT {
            return self.long.get(word).copied();
        }
        let Slot([first, _], known) = self.at(self.slot(probe));
        (first != 0).then_some(known)
    }

    /// The slot that holds the word, or else is free for it.
    #[inline(always)]
    fn slot(&self, Probe { key, mut slot }: Probe) -> usize {
        loop {
            let [first, second] = self.at(slot).0;
            if ((first ^ key[0]) | (second ^ key[1])).min(first) == 0 {
                return slot;
            }
            slot = if slot + 1 == self.slots { 0 } else { slot + 1 };
        }
    }
}
