//! The rows of the input matrix that a line names, as fastText's `Dictionary::getLine` lists them.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use hashbrown::HashMap;

use super::LoadError;
use super::format::Parts;
use super::line::{LABEL_PREFIX, Line};
use super::ngrams::{Ngrams, Pending, Queue, RUN, fnv};
use crate::simd::level;

/// The word that ends a line, also where a document spells it out.
const END: &[u8] = b"</s>";

/// A word of up to 16 bytes, filled up with NUL, which no word holds.
type Key = [u64; 2];

/// The key of the first `length` of `bytes`, of which there are at least 16.
#[inline(always)]
fn key(bytes: &[u8], length: usize) -> Key {
    let bytes: u128 = bytemuck::pod_read_unaligned(&bytes[..16]);
    bytemuck::cast(bytes & u128::MAX >> (8 * (16 - length)))
}

#[derive(Clone, Copy, Default)]
struct Known {
    /// Where its rows are in [`Dictionary::rows`]: its own, then its n-grams'. A label has none.
    start: u32,
    count: u32,
    hash: u32,
}

pub struct Dictionary {
    short: HashMap<Key, Known>,
    long: HashMap<Box<[u8]>, Known>,
    /// `None` if [`END`] is a label.
    end: Option<Known>,
    rows: Vec<u32>,
    ngrams: Ngrams,
}

impl Dictionary {
    pub fn new(parts: &Parts) -> Result<Self, LoadError> {
        let ngrams = Ngrams::new(parts);
        let mut short = HashMap::with_capacity(parts.words.len() + parts.labels.len());
        let (mut long, mut rows) = (HashMap::new(), Vec::new());
        let mut end = Some(Known { hash: fnv(END), ..Known::default() });
        let mut pending = Pending::default();
        for (id, entry) in parts.words.iter().chain(&parts.labels).enumerate() {
            let (word, start) = (entry.text, rows.len());
            if id < parts.words.len() {
                rows.push(id as u32);
                if ngrams.has_subwords() && word != END {
                    let mut append = |found: &[u32]| rows.extend_from_slice(found);
                    let mut queue = Queue::new(&mut pending, &mut append);
                    ngrams.of_characters(&[b"<", word, b">"].concat(), &mut queue);
                    queue.flush();
                }
            }
            let limit = u32::MAX as usize;
            if rows.len() > limit {
                return Err(LoadError::OverLimit("subwords", rows.len(), limit));
            }
            let known =
                Known { start: start as u32, count: (rows.len() - start) as u32, hash: fnv(word) };
            if word == END {
                end = (known.count > 0).then_some(known);
            } else if word.len() <= size_of::<Key>() {
                let mut padded = [0; size_of::<Key>()];
                padded[..word.len()].copy_from_slice(word);
                short.insert(bytemuck::cast(padded), known);
            } else {
                long.insert(word.into(), known);
            }
        }
        rows.extend([0; RUN]);
        Ok(Self { short, long, end, rows, ngrams })
    }

    /// Pass the rows of `line` to `drain`, in order, some at a time.
    pub fn rows(
        &self,
        line: &mut Line,
        hashes: &mut Vec<u32>,
        pending: &mut Pending,
        drain: &mut dyn FnMut(&[u32]),
    ) {
        dispatch!(level(), simd => queue_rows(simd, self, line, hashes, pending, drain));
    }

    #[inline(always)]
    fn queue_known(&self, known: Known, hashes: &mut Vec<u32>, queue: &mut Queue) {
        queue.extend(&self.rows[known.start as usize..], known.count as usize);
        if self.ngrams.max_words > 1 {
            hashes.push(known.hash);
        }
    }
}

#[simd]
fn queue_rows<S: Simd>(
    simd: S,
    dictionary: &Dictionary,
    line: &mut Line,
    hashes: &mut Vec<u32>,
    pending: &mut Pending,
    drain: &mut dyn FnMut(&[u32]),
) {
    let Dictionary { short, long, end, ngrams, .. } = dictionary;
    let mut queue = Queue::new(pending, drain);
    hashes.clear();
    let mut words = line.words();
    while let Some(span) = words.next(simd) {
        let word = &words.bytes[span.clone()];
        let known = match word.len() {
            ..=16 => short.get(&key(&words.bytes[span.start..], word.len())),
            _ => long.get(word),
        };
        match known {
            Some(Known { count: 0, .. }) => {}
            Some(&known) => dictionary.queue_known(known, hashes, &mut queue),
            None if word == END => break,
            None if word.starts_with(LABEL_PREFIX) => {}
            None => {
                if ngrams.max_words > 1 {
                    hashes.push(fnv(word));
                }
                if ngrams.has_subwords() {
                    let bracketed = &mut words.bytes[span.start - 1..=span.end];
                    (bracketed[0], bracketed[span.len() + 1]) = (b'<', b'>');
                    ngrams.of_characters(bracketed, &mut queue);
                    (bracketed[0], bracketed[span.len() + 1]) = (b' ', b' ');
                }
            }
        }
    }
    if let Some(end) = *end {
        dictionary.queue_known(end, hashes, &mut queue);
    }
    ngrams.of_words(hashes, &mut queue);
    queue.flush();
}
