//! The word n-grams that repeat, exactly. An n-gram goes by the number of its first word.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use hashbrown::DefaultHashBuilder;

use super::Span;
use super::groups::{Grouper, Groups};
use super::keys::{Key, Keys};
use super::text::Text;
use crate::buffer::Buffer;
use crate::cpython::NgramSet;

/// The groups of equal n-grams, for one `n` at a time. Asking for a larger `n` builds on them.
#[derive(Default)]
pub struct Ngrams {
    /// The length of the n-grams in `groups`, or 0.
    n: usize,
    keys: Keys,
    groups: Groups,
    grouper: Grouper,
    lengthener: Lengthener,
    tally: Tally,
    set: NgramSet,
}

/// The `n`-grams of a document.
pub struct Counted<'a> {
    pub n: usize,
    /// The `n`-grams that equal an earlier one, in order.
    pub repeats: &'a [u32],
    /// For each `n`-gram, the first that equals it.
    pub firsts: &'a Buffer<u32>,
    pub keys: &'a mut Keys,
    pub tally: &'a mut Tally,
    pub set: &'a mut NgramSet,
}

impl Ngrams {
    pub(super) fn forget(&mut self) {
        self.set.forget();
        self.n = 0;
    }

    /// Count the `n`-grams, where `n` is from 1 to the number of words.
    pub fn count(&mut self, text: &Text, words: &[Span], n: usize) -> Counted<'_> {
        let mut counted = std::mem::take(&mut self.n);
        if counted == 0 || counted > n {
            // Most words repeat and most pairs do not, so pairs are the place to start.
            counted = n.min(2);
            self.keys.build(text, words);
            let (keys, hashes) = (&self.keys.keys[..], &mut self.keys.hashes[..]);
            if counted == 1 {
                self.grouper.group(hashes, |a, b| keys[a] == keys[b], &mut self.groups);
            } else {
                let pairs = keys.len() - 1;
                for at in 0..pairs {
                    hashes[at] = hashes[at].rotate_left(11).wrapping_sub(hashes[at + 1]);
                }
                let pair = |at: usize| bytemuck::cast_slice::<Key, u8>(&keys[at..at + 2]);
                self.grouper.group(&hashes[..pairs], |a, b| pair(a) == pair(b), &mut self.groups);
            }
            self.keys.release();
        }
        while counted < n && !self.groups.repeats.is_empty() {
            self.lengthener.lengthen(&mut self.groups, &mut self.grouper);
            counted += 1;
        }
        self.n = counted;
        let Self { groups, keys, tally, set, .. } = self;
        // The list may grow again: with no repeat left, it serves every `n` from `counted` on.
        groups.firsts.stale(words.len() + 1 - n);
        Counted { n, repeats: &groups.repeats, firsts: &groups.firsts, keys, tally, set }
    }
}

/// The memory for going from the groups of n-grams to those of (n+1)-grams.
#[derive(Default)]
struct Lengthener {
    /// For each repeated n-gram: the first (n+1)-gram that equals the one that starts with it.
    longer: Buffer<u32>,
    /// The places in the list of repeats that are in doubt, with their hashes and groups.
    doubtful: Buffer<u32>,
    hashes: Buffer<u32>,
    twins: Groups,
    hasher: DefaultHashBuilder,
}

impl Lengthener {
    /// An (n+1)-gram came earlier only if both its n-grams did, and those two tell it from any
    /// other.
    fn lengthen(&mut self, groups: &mut Groups, grouper: &mut Grouper) {
        let (firsts, repeats) = (&mut groups.firsts[..], &mut groups.repeats[..]);
        let count = repeats.len();
        let (longer, doubtful) = (self.longer.stale(count), self.doubtful.stale(count));
        let (mut doubts, mut at) = (0, repeats[0]);
        let mut left = firsts[at as usize];
        for (place, (first, &next)) in longer.iter_mut().zip(&repeats[1..]).enumerate() {
            // If its n-grams first stood side by side, so did it. That settles a copied passage.
            let right = firsts[next as usize];
            let (is_whole, is_settled) = (at + 1 == next, left + 1 == right);
            *first = select_unpredictable(is_whole & is_settled, left, at);
            doubtful[doubts] = place as u32;
            doubts += usize::from(is_whole & !is_settled);
            (at, left) = (next, right);
        }
        longer[count - 1] = at;

        // Where one of its n-grams first stood, a copy of the other may have stood beside it.
        for doubt in 0..std::mem::take(&mut doubts) {
            let place = doubtful[doubt];
            let at = repeats[place as usize];
            let (left, right) = (firsts[at as usize], firsts[at as usize + 1]);
            let before = right.saturating_sub(1);
            let by_left = firsts[left as usize + 1] == right;
            let by_right = (right > 0) & (firsts[before as usize] == left);
            let first = select_unpredictable(by_right, before, at);
            longer[place as usize] = select_unpredictable(by_left, left, first);
            doubtful[doubts] = place;
            doubts += usize::from(!(by_left | by_right));
        }

        // If not, each copy of it is made of two repeats, and so is among the doubtful.
        if doubts > 1 {
            let start = |doubt: usize| repeats[doubtful[doubt] as usize];
            let pair = |doubt| {
                let at = start(doubt) as usize;
                u64::from(firsts[at]) | u64::from(firsts[at + 1]) << 32
            };
            let multiplier = self.hasher.hash_one(0) | 1;
            for (doubt, hash) in self.hashes.stale(doubts).iter_mut().enumerate() {
                *hash = ((pair(doubt) ^ pair(doubt) >> 29).wrapping_mul(multiplier) >> 32) as u32;
            }
            grouper.group(&self.hashes, |a, b| pair(a) == pair(b), &mut self.twins);
            for &twin in self.twins.repeats.iter() {
                let first = self.twins.firsts[twin as usize];
                longer[doubtful[twin as usize] as usize] = start(first as usize);
            }
        }

        let mut kept = 0;
        for (place, &first) in longer.iter().enumerate() {
            let at = repeats[place];
            (firsts[at as usize], repeats[kept]) = (first, at);
            kept += usize::from(first != at);
        }
        groups.repeats.truncate(kept);
        self.longer.release();
        self.doubtful.release();
        self.hashes.release();
        self.twins.release();
    }
}

/// The memory for [`Tally::most_frequent`].
#[derive(Default)]
pub struct Tally {
    counts: Buffer<u32>,
    tied: Buffer<u32>,
}

impl Tally {
    /// The first copy of each n-gram that repeats the most; none if no n-gram repeats.
    pub fn most_frequent(&mut self, repeats: &[u32], firsts: &[u32]) -> &[u32] {
        let (counts, tied) = (self.counts.stale(firsts.len()), self.tied.stale(repeats.len()));
        for &at in repeats {
            counts[firsts[at as usize] as usize] = 0;
        }
        let (mut most, mut found) = (0, 0);
        for &at in repeats {
            let first = firsts[at as usize];
            let count = &mut counts[first as usize];
            *count += 1;
            found = select_unpredictable(*count > most, 0, found);
            most = most.max(*count);
            tied[found] = first;
            found += usize::from(*count == most);
        }
        self.counts.release();
        self.tied.truncate(found);
        &self.tied
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::index::Index;
    use crate::index::words::Splitter;
    use crate::source::Source;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, ..crate::seeded() })]

        #[test]
        fn each_ngram_points_to_its_first_copy(
            string in "((a|a|b|b|c|é|a{16,17}) ){9,90}",
            lengths in prop::collection::vec(1..9usize, 1..5),
        ) {
            let (plain, mut index) = (string.split_whitespace().collect::<Vec<_>>(), Index::reused());
            let mut document = index.open(Source::Utf8(string.as_bytes()), false);
            let (text, words, ngrams) = document.ngrams(&Splitter::WhiteSpace).unwrap();
            for n in lengths {
                let first = |ngram| plain.windows(n).position(|other| other == ngram).unwrap() as u32;
                let firsts: Vec<u32> = plain.windows(n).map(first).collect();
                let repeats = (0..firsts.len() as u32).filter(|&at| firsts[at as usize] != at);
                let counted = ngrams.count(text, words, n);
                prop_assert_eq!(counted.repeats, repeats.collect::<Vec<_>>());
                prop_assert_eq!(counted.firsts.to_vec(), firsts);
            }
        }
    }
}
