//! A cache from short words to what was computed for them.
//!
//! Most of a look-up is the wait for memory, so it has two steps. Callers probe for a run of words,
//! which prefetches their buckets, and only then read the values. Neither step branches on a word.

use std::hint::select_unpredictable;

use memmap2::MmapMut;

use crate::allocation::granted;
use crate::memory::{prefetch, zeroed_map};

/// The most bytes in a word that is cached.
pub const KEY_BYTES: usize = 24;

/// A word, padded with NUL. A longer word has the key of a free entry, which is all NUL.
type Key = [u64; KEY_BYTES / 8];
/// A key, then its value.
type Entry = [u64; 4];
/// One cache line, with the newer entry first.
type Bucket = [Entry; 2];

/// The bytes to keep of a word of each length.
const MASKS: [[u8; KEY_BYTES]; KEY_BYTES + 2] = {
    let (mut masks, mut at) = ([[0; KEY_BYTES]; KEY_BYTES + 2], 0);
    while at < (KEY_BYTES + 1) * KEY_BYTES {
        let (length, byte) = (at / KEY_BYTES, at % KEY_BYTES);
        masks[length][byte] = if byte < length { 0xFF } else { 0 };
        at += 1;
    }
    masks
};

/// A look-up under way. The default is that of a word that is never cached.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    key: Key,
    hash: usize,
}

/// Holds up to `2 * BUCKETS` words. Memory is committed on first use.
pub struct WordCache<const BUCKETS: usize>(MmapMut);

impl<const BUCKETS: usize> Default for WordCache<BUCKETS> {
    fn default() -> Self {
        Self(granted(zeroed_map(BUCKETS * size_of::<Bucket>())))
    }
}

impl<const BUCKETS: usize> WordCache<BUCKETS> {
    /// The entries, with their size and alignment checked once for many look-ups.
    #[inline(always)]
    pub fn entries(&mut self) -> Entries<'_, BUCKETS> {
        let buckets: &mut [Bucket] = bytemuck::cast_slice_mut(&mut self.0);
        Entries(buckets.try_into().expect("the map has this size"))
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }
}

pub struct Entries<'a, const BUCKETS: usize>(&'a mut [Bucket; BUCKETS]);

impl<const BUCKETS: usize> Entries<'_, BUCKETS> {
    /// Start to look for the word in the first `length` of `bytes`. It must not end in NUL.
    #[inline(always)]
    pub fn probe(&self, bytes: &[u8; KEY_BYTES], length: usize) -> Probe {
        let [bytes, mask]: [Key; 2] = bytemuck::cast([*bytes, MASKS[length.min(KEY_BYTES + 1)]]);
        let key = [bytes[0] & mask[0], bytes[1] & mask[1], bytes[2] & mask[2]];
        // A collision only costs a miss, so the hash needs no secret.
        let product = u128::from(key[0] ^ key[2].rotate_left(29) ^ 0x243F_6A88_85A3_08D3)
            * u128::from(key[1] ^ 0x9E37_79B9_7F4A_7C15);
        let hash = (((product >> 64) ^ product) >> 24) as usize;
        prefetch(self.0.as_flattened().as_flattened(), hash % BUCKETS * 8, 1);
        Probe { key, hash }
    }

    /// The word's value, or 0 if it has none.
    #[inline(always)]
    pub fn get(&self, Probe { key, hash }: &Probe) -> u64 {
        let holds = |at: &Entry| (at[0] ^ key[0]) | (at[1] ^ key[1]) | (at[2] ^ key[2]) == 0;
        let [newer, older] = &self.0[hash % BUCKETS];
        select_unpredictable(
            holds(newer),
            newer[3],
            select_unpredictable(holds(older), older[3], 0),
        )
    }

    /// Store a value, unless the word is too long. The oldest entry of its bucket makes way.
    #[inline(always)]
    pub fn insert(&mut self, &Probe { key, hash }: &Probe, value: u64) {
        if key != Key::default() {
            let bucket = &mut self.0[hash % BUCKETS];
            *bucket = [[key[0], key[1], key[2], value], bucket[0]];
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_word_has_its_last_value_or_none(
            words in prop::collection::vec("[a\0]{0,2}b|a{22,25}[bc]", 0..60),
        ) {
            let (mut cache, mut stored) = (WordCache::<4>::default(), HashMap::new());
            let mut entries = cache.entries();
            for (value, word) in (1..).zip(&words) {
                let text = format!("{word}{value:x<24}");
                let probe = entries.probe(text.as_bytes().first_chunk().unwrap(), word.len());
                let last = stored.insert(word, value).unwrap_or(0);
                prop_assert!([0, last].contains(&entries.get(&probe)));
                entries.insert(&probe, value);
                prop_assert_eq!(entries.get(&probe), if word.len() <= 24 { value } else { 0 });
            }
        }
    }
}
