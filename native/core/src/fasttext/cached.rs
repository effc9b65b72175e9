//! The rows of each word in a model with character n-grams, cached from line to line.
//!
//! A word's rows depend on the word alone, and most words of a line have been seen before.

use fearless_simd::{prelude::*, u32x8};

use super::dictionary::Dictionary;
use super::features::{BATCH, Queue};
use super::line::{Line, MOST_WORDS, Run};
use super::subwords::Subwords;
use crate::lanes::list_byte;
use crate::memory::prefetch;
use crate::word_cache::{Probe, WordCache};

/// The cache starts afresh once it holds this many rows.
const MOST_ROWS: usize = 1 << 20;
/// The rows of a word with more bytes are summed as they are found, so they take no memory.
const LONGEST_WORD: usize = 256;
/// The rows that are copied at once, whether or not a word has so many.
const PIECE: usize = 16;
/// Stands for each new word's own feature, so that its rows can be told from the next word's.
/// It is the first word of the vocabulary, and so has row 0, which no n-gram has.
const MARKER: u32 = 0;

#[derive(Default)]
pub struct CachedRows {
    /// Where in `rows` each word's are: the start in the low half, and the end in the high half.
    cache: WordCache<{ 1 << 15 }>,
    rows: Vec<u32>,
    subwords: Subwords,
    queue: Vec<u32>,
    markers: Vec<u32>,
    /// The rows that `drain` has yet to get. Only grows, so that it need not be cleared.
    batch: Vec<u32>,
}

impl CachedRows {
    /// Pass the rows of the words of `line` to `drain`, in order, some at a time.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        dictionary: &Dictionary,
        line: &Line,
        drain: &mut dyn FnMut(&[u32]),
    ) {
        // A model without words has no marker.
        let longest = if dictionary.features.words == 0 { 0 } else { LONGEST_WORD };
        let mut probes = [Probe::default(); MOST_WORDS];
        let mut spans = [0; MOST_WORDS];
        let (mut words, mut batched) = (line.words(), 0);
        while let Some(mut run) = words.next_run(simd) {
            while run.len() > 0 {
                let short = run.take_while_within(longest);
                let spans = &mut spans[..short.len()];
                self.find(simd, dictionary, short, &mut probes, spans);
                batched = self.copy(spans, batched);
                if batched >= BATCH || run.len() > 0 {
                    drain(&self.batch[..std::mem::take(&mut batched)]);
                }
                if let Some((bytes, length)) = run.take_first() {
                    self.stream(dictionary, bytes, length, drain);
                }
            }
        }
        drain(&self.batch[..batched]);
    }

    /// Set each word's span of `self.rows`, after adding the rows of new words.
    #[inline(always)]
    fn find<S: Simd>(
        &mut self,
        simd: S,
        dictionary: &Dictionary,
        run: Run,
        probes: &mut [Probe; MOST_WORDS],
        spans: &mut [u64],
    ) {
        let Self { cache, rows, subwords, queue, markers, .. } = self;
        if rows.len() > MOST_ROWS {
            cache.clear();
            rows.clear();
        }
        let mut cache = cache.entries();
        for (probe, (bytes, length)) in probes.iter_mut().zip(run.iter()) {
            *probe = cache.probe(bytes.first_chunk().expect("a line is padded"), length);
        }
        let (mut misses, mut missed) = ([0u8; MOST_WORDS], 0);
        for (word, (span, probe)) in spans.iter_mut().zip(&*probes).enumerate() {
            *span = cache.get(probe);
            prefetch(rows, *span as u32 as usize, PIECE / 2);
            misses[missed] = word as u8;
            missed += 1 - (*span).min(1) as usize;
        }
        if missed == 0 {
            return;
        }

        let misses = &misses[..missed];
        let (lengths, none) = (dictionary.lengths(), dictionary.features.none());
        // The padding that `copy` reads makes way for the new rows.
        let first = rows.len().saturating_sub(PIECE);
        rows.truncate(first);
        let mut append = |new: &[u32]| rows.extend_from_slice(new);
        let mut queue = Queue::new(&dictionary.features, queue, &mut append);
        for &word in misses {
            let (bytes, length) = run.word(word.into());
            // This prefetches what `own_feature` reads below.
            dictionary.vocabulary.probe(bytes, length);
            subwords.push(MARKER, bytes, length, &lengths, &mut queue);
        }
        subwords.finish(&lengths, &mut queue);
        queue.flush();
        rows.extend([MARKER; PIECE]);

        // The padding ends the last word, and up to 15 more markers are found in it.
        markers.resize(missed + 2 * PIECE, 0);
        let mut found = 0;
        for (at, &eight) in (first as u32..).step_by(8).zip(rows[first..].as_chunks().0) {
            let bits = u32x8::load_array(simd, eight).simd_eq(MARKER).to_bitmask();
            found += list_byte(u32x8::splat(simd, at), bits as u8, &mut markers[found..]);
        }
        for (&word, bounds) in misses.iter().zip(markers.windows(2)) {
            let (bytes, length) = run.word(word.into());
            let Some(own) = dictionary.own_feature(bytes, length) else { continue };
            // A word's feature is also its row, in a pruned model too.
            rows[bounds[0] as usize] = own;
            let span = u64::from(bounds[0] + u32::from(own == none)) | u64::from(bounds[1]) << 32;
            spans[usize::from(word)] = span;
            cache.insert(&probes[usize::from(word)], span);
        }
    }

    /// Append the rows in `spans` to the first `batched` of `self.batch`. Gives the new length.
    #[inline(always)]
    fn copy(&mut self, spans: &[u64], mut batched: usize) -> usize {
        let bounds = |&span: &u64| (span as u32 as usize, (span >> 32) as usize);
        let total: usize = spans.iter().map(bounds).map(|(start, end)| end - start).sum();
        self.batch.resize(self.batch.len().max(batched + total + PIECE), 0);
        let (batch, rows) = (&mut self.batch[..], &self.rows[..]);
        for (start, end) in spans.iter().map(bounds) {
            let mut done = 0;
            loop {
                batch[batched + done..][..PIECE].copy_from_slice(&rows[start + done..][..PIECE]);
                done += PIECE;
                if done >= end - start {
                    break;
                }
            }
            batched += end - start;
        }
        batched
    }

    #[inline(always)]
    fn stream(
        &mut self,
        dictionary: &Dictionary,
        bytes: &[u8],
        length: usize,
        drain: &mut dyn FnMut(&[u32]),
    ) {
        let Some(own) = dictionary.own_feature(bytes, length) else { return };
        let lengths = dictionary.lengths();
        let mut queue = Queue::new(&dictionary.features, &mut self.queue, drain);
        self.subwords.push(own, bytes, length, &lengths, &mut queue);
        self.subwords.finish(&lengths, &mut queue);
        queue.flush();
    }
}
