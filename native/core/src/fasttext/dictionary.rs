//! The rows of the input matrix that a line names, as fastText's `Dictionary::getLine` lists them.

use std::ops::RangeInclusive;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::features::{Features, Queue};
use super::fnv;
use super::format::Parts;
use super::line::{LABEL_PREFIX, Line};
use super::subwords::{Lengths, Subwords};
use super::vocabulary::{Known, Probe, SHORT, Vocabulary};

/// The word that ends a line, also where a document spells it out.
const END: &[u8] = b"</s>";
/// The words that are looked up together.
const RUN: usize = 32;

pub struct Dictionary {
    vocabulary: Vocabulary,
    features: Features,
    /// The lengths of character n-grams; empty if the model has none.
    ngram_chars: RangeInclusive<usize>,
    ngram_words: usize,
    end: Option<Known>,
}

#[derive(Default)]
pub struct Scratch {
    queue: Vec<u32>,
    subwords: Subwords,
    word_hashes: Vec<u32>,
    word_ngrams: Vec<[u32; RUN]>,
}

impl Dictionary {
    pub fn new(parts: &Parts) -> Self {
        let vocabulary = Vocabulary::new(parts);
        Self {
            end: vocabulary.find(END, vocabulary.probe(&[END, &[0; SHORT]].concat(), END.len())),
            vocabulary,
            features: Features::new(parts),
            ngram_chars: parts.min_chars.max(1)..=parts.max_chars,
            ngram_words: parts.word_ngrams,
        }
    }

    /// Pass the rows of `line` to `drain`, in order, some at a time.
    pub fn rows(
        &self,
        level: Level,
        line: &Line,
        scratch: &mut Scratch,
        drain: &mut dyn FnMut(&[u32]),
    ) {
        dispatch!(level, simd => list_rows(simd, self, line, scratch, drain));
    }

    /// A word's own feature, after noting its hash; `None` for a label, which is passed over.
    #[inline(always)]
    fn read_word(&self, word: &[u8], known: Option<Known>, hashes: &mut Vec<u32>) -> Option<u32> {
        if known.map_or_else(|| word.starts_with(LABEL_PREFIX), |k| k.number >= self.features.words)
        {
            return None;
        }
        if self.ngram_words > 1 {
            hashes.push(known.map_or_else(|| fnv::of_word(word), |known| known.fnv));
        }
        Some(known.map_or(self.features.none(), |known| known.number))
    }

    #[inline(always)]
    fn queue_word_ngrams(&self, hashes: &[u32], table: &mut Vec<[u32; RUN]>, queue: &mut Queue) {
        // fastText keeps the hashes as `int32_t`, so widening them copies the sign.
        let widen = |hash: u32| hash as i32 as u64;
        let Features { words, buckets, .. } = self.features;
        for (run, firsts) in hashes.chunks(RUN).enumerate() {
            table.clear();
            table.resize(self.ngram_words - 1, [self.features.none(); RUN]);
            for (column, &first) in firsts.iter().enumerate() {
                let mut hash = widen(first);
                for (line, &next) in table.iter_mut().zip(&hashes[run * RUN + column + 1..]) {
                    hash = hash.wrapping_mul(116_049_371).wrapping_add(widen(next));
                    line[column] = words + (hash % u64::from(buckets)) as u32;
                }
            }
            queue.extend(table, firsts.len());
        }
    }
}

#[simd]
fn list_rows<S: Simd>(
    simd: S,
    dictionary: &Dictionary,
    line: &Line,
    scratch: &mut Scratch,
    drain: &mut dyn FnMut(&[u32]),
) {
    let Dictionary { vocabulary, features, ngram_chars, end, .. } = dictionary;
    let Scratch { queue, subwords, word_hashes, word_ngrams } = scratch;
    let mut queue = Queue::new(features, queue, drain);
    let lengths = Lengths { chars: ngram_chars, features };
    word_hashes.clear();

    let mut words = line.words();
    let mut run = [(&[][..], 0, Probe::default()); RUN];
    let mut count = RUN;
    while count == RUN {
        count = 0;
        while count < RUN
            && let Some((bytes, length)) = words.next(simd)
            && &bytes[..length] != END
        {
            run[count] = (bytes, length, vocabulary.probe(bytes, length));
            count += 1;
        }
        let mut own = [features.none(); RUN];
        for (&(bytes, length, probe), own) in run[..count].iter().zip(&mut own) {
            let word = &bytes[..length];
            match dictionary.read_word(word, vocabulary.find(word, probe), word_hashes) {
                None => {}
                Some(feature) if ngram_chars.is_empty() => *own = feature,
                Some(feature) => subwords.push(feature, bytes, length, &lengths, &mut queue),
            }
        }
        if ngram_chars.is_empty() {
            queue.extend(&[own], count);
        }
    }
    subwords.finish(&lengths, &mut queue);
    if let Some(feature) = dictionary.read_word(END, *end, word_hashes) {
        queue.extend(&[[feature]], 1);
    }
    dictionary.queue_word_ngrams(word_hashes, word_ngrams, &mut queue);
    queue.flush();
}
