//! The likeliest way to spell a passage with the dictionary's words.
//!
//! Looking a word up costs a cache miss and a mispredicted branch for each character. So the
//! passage is looked up a length at a time: every pair of characters, then every three that are
//! still in the running, and so on. The misses overlap, and the branches become arithmetic.

use std::hint::{black_box, select_unpredictable};

use super::BREAK;
use super::dictionary::{Dictionary, Prefix};
use crate::buffer::Buffer;

/// Words of up to this many characters, which are 98% of all, are looked up in that way.
const SHORT: usize = 4;

#[derive(Default)]
pub struct Route {
    /// For each character, the prefixes that start there, by length. `BREAK` is no word.
    prefixes: Buffer<[Prefix; SHORT]>,
    /// Where those start that may be longer still.
    open: Buffer<u32>,
    /// For each character, the log-probability of the best words from there to the next break.
    weights: Buffer<f64>,
    /// For each character, the length of the first of those words.
    lengths: Buffer<u32>,
}

impl Route {
    #[inline(always)]
    pub fn word_length(&self, start: usize) -> usize {
        self.lengths[start] as usize
    }

    pub fn find(&mut self, dictionary: &Dictionary, chars: &[u16]) {
        self.look_up(dictionary, chars);
        let lengths = self.lengths.stale(chars.len());
        let weights = self.weights.zeroed(chars.len() + SHORT);
        let mut after = 0.0;
        for (start, prefixes) in self.prefixes.iter().enumerate().rev() {
            let mut best = (f64::NEG_INFINITY, 1);
            let mut offer = |prefix: Prefix, length: usize| {
                let weight = dictionary.weight(prefix) + weights[start + length];
                // Of equally likely words, jieba takes the longest.
                best = select_unpredictable(weight >= best.0, (weight, length), best);
            };
            (2..=SHORT).for_each(|length| offer(prefixes[length - 1], length));
            let (mut prefix, mut length) = (prefixes[SHORT - 1], SHORT);
            while prefix != BREAK.into()
                && let Some(&next) = chars.get(start + length)
                && dictionary.may_follow(prefix, next)
            {
                (prefix, length) = (dictionary.child(prefix, next), length + 1);
                offer(prefix, length);
            }
            // An unknown character stands alone only where no word starts with it.
            let own = dictionary.weight(prefixes[0]);
            let own = select_unpredictable(own.max(best.0).is_finite(), own, dictionary.unknown);
            // The one sum that waits for the last turn of the loop comes last.
            let alone = select_unpredictable(chars[start] == BREAK, 0.0, own + after);
            best = select_unpredictable(alone > best.0, (alone, 1), best);
            (after, weights[start], lengths[start]) = (best.0, best.0, best.1 as u32);
        }
    }

    fn look_up(&mut self, dictionary: &Dictionary, chars: &[u16]) {
        let prefixes = self.prefixes.zeroed(chars.len());
        let open = self.open.stale(chars.len());
        let char_at = |at: usize| chars.get(at).copied().unwrap_or(BREAK);
        let goes_on =
            |prefix, next| usize::from(dictionary.may_follow(prefix, next) & (next != BREAK));
        let mut count = 0;
        for (start, &first) in chars.iter().enumerate() {
            prefixes[start][0] = first.into();
            open[count] = start as u32;
            count += goes_on(first.into(), char_at(start + 1));
        }
        for length in 1..SHORT {
            black_box(open[..count].iter().fold(0, |sum, &start| {
                let start = start as usize;
                sum ^ dictionary.touch(prefixes[start][length - 1], chars[start + length])
            }));
            for place in 0..std::mem::take(&mut count) {
                let start = open[place] as usize;
                let prefix = dictionary.child(prefixes[start][length - 1], chars[start + length]);
                prefixes[start][length] = prefix;
                open[count] = start as u32;
                count += goes_on(prefix, char_at(start + length + 1));
            }
        }
    }
}
