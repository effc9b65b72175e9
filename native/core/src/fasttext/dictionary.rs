//! The rows of the input matrix that a line names, as fastText's `Dictionary::getLine` lists them.

use std::io;
use std::ops::RangeInclusive;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::cached::CachedRows;
use super::features::{Features, Queue};
use super::fnv;
use super::format::Parts;
use super::line::{END, LABEL_PREFIX, Line, MOST_WORDS};
use super::subwords::Lengths;
use super::vocabulary::{Known, Probe, SHORT, Vocabulary};
use crate::allocation::Grow;

/// The words whose n-grams are hashed together.
const RUN: usize = 120;

pub struct Dictionary {
    pub vocabulary: Vocabulary,
    pub features: Features,
    /// The lengths of character n-grams; empty if the model has none.
    ngram_chars: RangeInclusive<usize>,
    ngram_words: usize,
    end: Option<Known>,
}

/// It caches rows, so it must stay with one model.
#[derive(Default)]
pub struct Scratch {
    queue: Vec<u32>,
    cached: Option<CachedRows>,
    word_hashes: Vec<u32>,
    word_ngrams: Vec<[u32; RUN]>,
}

impl Dictionary {
    pub fn new(parts: &Parts) -> io::Result<Self> {
        let vocabulary = Vocabulary::new(parts)?;
        Ok(Self {
            end: vocabulary.find(END, vocabulary.probe(&[END, &[0; SHORT]].concat(), END.len())),
            vocabulary,
            features: Features::new(parts),
            ngram_chars: parts.min_chars.max(1)..=parts.max_chars,
            ngram_words: parts.word_ngrams,
        })
    }

    /// Pass the rows of `line` to `drain`, in order, some at a time.
    pub fn rows(
        &self,
        level: Level,
        line: &Line,
        scratch: &mut Scratch,
        drain: &mut dyn FnMut(&[u32]),
    ) {
        if !self.ngram_chars.is_empty() {
            let cached = scratch.cached.get_or_insert_default();
            dispatch!(level, simd => list_subword_rows(simd, self, line, cached, drain));
        }
        dispatch!(level, simd => list_word_rows(simd, self, line, scratch, drain));
    }

    #[inline(always)]
    pub fn lengths(&self) -> Lengths<'_> {
        Lengths { chars: &self.ngram_chars, features: &self.features }
    }

    /// The feature of the word in the first `length` of `bytes`; `None` for a label.
    #[inline(always)]
    pub fn own_feature(&self, bytes: &[u8], length: usize) -> Option<u32> {
        let word = &bytes[..length];
        self.feature(word, self.vocabulary.find(word, self.vocabulary.probe(bytes, length)))
    }

    /// fastText passes over labels, and over unknown words that look like labels.
    #[inline(always)]
    fn feature(&self, word: &[u8], known: Option<Known>) -> Option<u32> {
        match known {
            Some(Known { number, .. }) => (number < self.features.words).then_some(number),
            None => (!word.starts_with(LABEL_PREFIX)).then_some(self.features.none()),
        }
    }

    /// A word's own feature, if it has one. Its hash is noted unless it is a label.
    #[inline(always)]
    fn read_word(&self, word: &[u8], known: Option<Known>, hashes: &mut Vec<u32>) -> u32 {
        let Some(feature) = self.feature(word, known) else { return self.features.none() };
        if self.ngram_words > 1 {
            hashes.add(known.map_or_else(|| fnv::of_word(word), |known| known.fnv));
        }
        feature
    }

    #[inline(always)]
    fn queue_word_ngrams(&self, hashes: &[u32], table: &mut Vec<[u32; RUN]>, queue: &mut Queue) {
        // fastText keeps the hashes as `int32_t`, so widening them copies the sign.
        let widen = |hash: u32| hash as i32 as u64;
        let (words, buckets) = (self.features.words, u64::from(self.features.buckets));
        let reciprocal = u128::from(u64::MAX / buckets.max(1));
        table.resize(self.ngram_words - 1, [0; RUN]);
        let mut joined = [0; RUN];
        for (run, firsts) in hashes.chunks(RUN).enumerate() {
            joined.iter_mut().zip(firsts).for_each(|(hash, &first)| *hash = widen(first));
            for (distance, line) in (1..).zip(table.iter_mut()) {
                let nexts = hashes.get(run * RUN + distance..).unwrap_or_default();
                for ((feature, hash), &next) in line.iter_mut().zip(&mut joined).zip(nexts) {
                    *hash = hash.wrapping_mul(116_049_371).wrapping_add(widen(next));
                    // The quotient is right, or one too small.
                    let rest = *hash - ((u128::from(*hash) * reciprocal) >> 64) as u64 * buckets;
                    *feature = words + rest.min(rest.wrapping_sub(buckets)) as u32;
                }
                line[nexts.len().min(RUN)..].fill(self.features.none());
            }
            queue.extend(table, firsts.len());
        }
    }
}

/// The rows of the words and their character n-grams.
#[simd]
fn list_subword_rows<S: Simd>(
    simd: S,
    dictionary: &Dictionary,
    line: &Line,
    cached: &mut CachedRows,
    drain: &mut dyn FnMut(&[u32]),
) {
    cached.list(simd, dictionary, line, drain);
}

/// The rows of the words if the model has no character n-grams, then of the end of the line, then
/// of the word n-grams.
#[simd]
fn list_word_rows<S: Simd>(
    simd: S,
    dictionary: &Dictionary,
    line: &Line,
    scratch: &mut Scratch,
    drain: &mut dyn FnMut(&[u32]),
) {
    let Dictionary { vocabulary, features, ngram_chars, ngram_words, end } = dictionary;
    let Scratch { queue, word_hashes, word_ngrams, .. } = scratch;
    let mut queue = Queue::new(features, queue, drain);
    word_hashes.clear();

    if ngram_chars.is_empty() || *ngram_words > 1 {
        let mut words = line.words();
        let mut probes = [Probe::default(); MOST_WORDS];
        let mut own = [[0; MOST_WORDS]];
        while let Some(run) = words.next_run(simd) {
            for (probe, (bytes, length)) in probes.iter_mut().zip(run.iter()) {
                *probe = vocabulary.probe(bytes, length);
            }
            for ((own, &probe), (bytes, length)) in own[0].iter_mut().zip(&probes).zip(run.iter()) {
                let word = &bytes[..length];
                *own = dictionary.read_word(word, vocabulary.find(word, probe), word_hashes);
            }
            if ngram_chars.is_empty() {
                queue.extend(&own, run.len());
            }
        }
    }
    queue.extend(&[[dictionary.read_word(END, *end, word_hashes)]], 1);
    if *ngram_words > 1 {
        dictionary.queue_word_ngrams(word_hashes, word_ngrams, &mut queue);
    }
    queue.flush();
}
