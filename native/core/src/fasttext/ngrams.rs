//! The rows that n-grams of characters and of words hash to.

use super::format::{MAX_NGRAM, Parts};
use crate::unicode::is_continuation;

/// The rows that are gathered before they are summed.
const BATCH: usize = 2048;
/// The rows that are copied at once.
pub const RUN: usize = 16;
const FNV_BASIS: u32 = 2_166_136_261;

/// FNV-1a, but for fastText's bytes being signed.
#[inline(always)]
fn fnv_step(hash: u32, byte: u8) -> u32 {
    (hash ^ byte as i8 as u32).wrapping_mul(16_777_619)
}

#[inline(always)]
pub fn fnv(word: &[u8]) -> u32 {
    word.iter().fold(FNV_BASIS, |hash, &byte| fnv_step(hash, byte))
}

/// The memory of a [`Queue`].
pub struct Pending(Box<[u32; BATCH + MAX_NGRAM]>);

impl Default for Pending {
    fn default() -> Self {
        Self(Box::new([0; _]))
    }
}

/// Rows on their way to `drain`, which takes them in batches so that it can look ahead.
pub struct Queue<'a> {
    rows: &'a mut [u32; BATCH + MAX_NGRAM],
    len: usize,
    drain: &'a mut dyn FnMut(&[u32]),
}

impl<'a> Queue<'a> {
    #[inline(always)]
    pub fn new(pending: &'a mut Pending, drain: &'a mut dyn FnMut(&[u32])) -> Self {
        Self { rows: &mut pending.0, len: 0, drain }
    }

    #[inline(always)]
    pub fn flush(&mut self) {
        (self.drain)(&self.rows[..self.len]);
        self.len = 0;
    }

    /// Make room for `MAX_NGRAM` rows.
    #[inline(always)]
    fn reserve(&mut self) {
        if self.len > BATCH {
            self.flush();
        }
    }

    /// Add the first `count` of `rows`, which has a `RUN` more: a copy of fixed size has no branch.
    #[inline(always)]
    pub fn extend(&mut self, mut rows: &[u32], mut count: usize) {
        loop {
            self.reserve();
            self.rows[self.len..][..RUN].copy_from_slice(&rows[..RUN]);
            self.len += count.min(RUN);
            if count <= RUN {
                break;
            }
            (rows, count) = (&rows[RUN..], count - RUN);
        }
    }
}

pub struct Ngrams {
    min_chars: usize,
    max_chars: usize,
    pub max_words: usize,
    buckets: u32,
    /// 2⁶⁴ / `buckets`, rounded up, by which a remainder takes two multiplications.
    reciprocal: u64,
    first_row: u32,
    /// If pruned, for each 32 buckets: a bit for those that are kept, and the first one's row.
    kept: Option<Vec<[u32; 2]>>,
}

impl Ngrams {
    pub fn new(parts: &Parts) -> Self {
        let first_row = parts.words.len() as u32;
        let kept = parts.kept.as_ref().map(|kept| {
            let mut index = vec![[0; 2]; parts.buckets.div_ceil(32)];
            for (rank, bucket) in kept.keys().enumerate().rev() {
                let bits = index[bucket / 32][0] | 1 << (bucket % 32);
                index[bucket / 32] = [bits, first_row + rank as u32];
            }
            index
        });
        Self {
            min_chars: parts.min_chars,
            max_chars: parts.max_chars,
            max_words: parts.word_ngrams,
            buckets: parts.buckets as u32,
            reciprocal: (u64::MAX / parts.buckets.max(1) as u64).wrapping_add(1),
            first_row,
            kept,
        }
    }

    pub fn has_subwords(&self) -> bool {
        self.max_chars > 0
    }

    /// Queue the n-grams of characters of `word`, which is between its `<` and `>`.
    #[inline(always)]
    pub fn of_characters(&self, word: &[u8], queue: &mut Queue) {
        for start in (0..word.len()).filter(|&start| !is_continuation(word[start])) {
            queue.reserve();
            let (mut hash, mut end) = (FNV_BASIS, start);
            for chars in 1..=self.max_chars {
                loop {
                    hash = fnv_step(hash, word[end]);
                    end += 1;
                    if end == word.len() || !is_continuation(word[end]) {
                        break;
                    }
                }
                let is_bracket = chars == 1 && (start == 0 || end == word.len());
                if chars >= self.min_chars && !is_bracket {
                    let fraction = self.reciprocal.wrapping_mul(hash.into());
                    self.push(
                        (u128::from(fraction) * u128::from(self.buckets) >> 64) as u32,
                        queue,
                    );
                }
                if end == word.len() {
                    break;
                }
            }
        }
    }

    /// Queue the n-grams of the words with these hashes.
    #[inline(always)]
    pub fn of_words(&self, hashes: &[u32], queue: &mut Queue) {
        // fastText keeps the hashes as `int32_t`, so widening them copies the sign.
        let widen = |hash: u32| hash as i32 as u64;
        for (start, &first) in hashes.iter().enumerate() {
            queue.reserve();
            let mut hash = widen(first);
            for &next in hashes[start + 1..].iter().take(self.max_words - 1) {
                hash = hash.wrapping_mul(116_049_371).wrapping_add(widen(next));
                self.push((hash % u64::from(self.buckets)) as u32, queue);
            }
        }
    }

    #[inline(always)]
    fn push(&self, bucket: u32, queue: &mut Queue) {
        let (row, count) = match &self.kept {
            None => (self.first_row + bucket, 1),
            // Whether a bucket is kept is a toss-up, so a branch would cost more than the write.
            Some(kept) => {
                let ([bits, first], bit) = (kept[bucket as usize / 32], bucket % 32);
                (first + (bits & ((1 << bit) - 1)).count_ones(), bits >> bit & 1)
            }
        };
        queue.rows[queue.len] = row;
        queue.len += count as usize;
    }
}
