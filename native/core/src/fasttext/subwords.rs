//! The features of words in a model with character n-grams.
//!
//! Words are laid end to end as `<one><two>`, so that the n-grams that start at a window of
//! characters can be hashed side by side, with no branch on where a word ends.

use std::ops::RangeInclusive;

use super::features::{Features, Queue};
use super::fnv;
use super::format::MAX_NGRAM;
use crate::unicode::is_continuation;

/// The characters whose n-grams are hashed at once. A power of two would alias in the cache.
const WINDOW: usize = 240;
/// The bytes of a word that are taken at once.
pub const PIECE: usize = 16;
const ROOM: usize = WINDOW + MAX_NGRAM + 2 * PIECE;
/// In place of a word's feature, at each character but its `<`.
const WITHIN: u32 = u32::MAX;

pub struct Subwords {
    /// Each character's UTF-8, from the low byte up. Bytes of later characters may follow.
    chars: [u32; ROOM],
    starts: [u32; ROOM],
    len: usize,
    /// For each character of the window: its word's feature, then an n-gram's for each length.
    table: Vec<[u32; WINDOW]>,
}

impl Default for Subwords {
    fn default() -> Self {
        Self { chars: [0; _], starts: [WITHIN; _], len: 0, table: Vec::new() }
    }
}

/// What [`Subwords`] needs of a model.
pub struct Lengths<'a> {
    pub chars: &'a RangeInclusive<usize>,
    pub features: &'a Features,
}

impl Subwords {
    /// Add a word's own `feature` and its n-grams. `bytes` goes on for two pieces after the word.
    #[inline(always)]
    pub fn push(
        &mut self,
        feature: u32,
        bytes: &[u8],
        length: usize,
        model: &Lengths,
        queue: &mut Queue,
    ) {
        (self.chars[self.len], self.starts[self.len]) = (b'<'.into(), feature);
        self.len += 1;
        for start in (0..length).step_by(PIECE) {
            let piece: &[u8; PIECE + 3] = bytes[start..].first_chunk().expect("a line is padded");
            self.push_piece(piece, PIECE.min(length - start));
            if self.len >= WINDOW + MAX_NGRAM {
                self.drain(WINDOW, model, queue);
            }
        }
        self.chars[self.len] = b'>'.into();
        self.len += 1;
    }

    /// Queue all that is left.
    #[inline(always)]
    pub fn finish(&mut self, model: &Lengths, queue: &mut Queue) {
        self.starts[self.len] = model.features.none();
        while self.len > 0 {
            self.drain(self.len.min(WINDOW), model, queue);
        }
        self.starts[0] = WITHIN;
    }

    #[inline(always)]
    fn push_piece(&mut self, piece: &[u8; PIECE + 3], length: usize) {
        let chars = &mut self.chars[self.len..][..PIECE];
        let high_bits = u128::from_le_bytes(*piece.first_chunk().expect("it is longer"))
            & u128::from_le_bytes([0x80; PIECE]);
        if high_bits.trailing_zeros() as usize / 8 >= length {
            chars.iter_mut().zip(piece).for_each(|(char, &byte)| *char = byte.into());
            self.len += length;
        } else {
            let mut count = 0;
            for (at, bytes) in piece.windows(4).enumerate() {
                chars[count % PIECE] = bytemuck::pod_read_unaligned(bytes);
                count += usize::from((at < length) & !is_continuation(bytes[0]));
            }
            self.len += count;
        }
    }

    /// Queue the features that start at the first `count` characters, and drop those characters.
    #[inline(always)]
    fn drain(&mut self, count: usize, model: &Lengths, queue: &mut Queue) {
        let (&Features { words, buckets, .. }, none) = (model.features, model.features.none());
        let reciprocal = u64::from(u32::MAX / buckets);
        // Whole vectors leave no remainder to do one by one.
        let lanes = count.next_multiple_of(16).min(WINDOW);
        self.table.resize(model.chars.clone().count() + 1, [0; _]);
        let (own, ngrams) = self.table.split_first_mut().expect("it has a line for words");
        for (feature, &start) in own[..lanes].iter_mut().zip(&self.starts) {
            *feature = start.min(none);
        }
        let mut hashes = [fnv::BASIS; WINDOW];
        // `WITHIN` as long as the n-gram has not run into the next word.
        let mut whole = [WITHIN; WINDOW];
        for length in 1..=*model.chars.end() {
            let (chars, starts) =
                (&self.chars[length - 1..][..lanes], &self.starts[length - 1..][..=lanes]);
            for lane in 0..lanes {
                hashes[lane] = fnv::with_char(hashes[lane], chars[lane]);
            }
            if let Some(line) = length.checked_sub(*model.chars.start()) {
                let features = &mut ngrams[line][..lanes];
                for lane in 0..lanes {
                    // A bracket alone is no n-gram.
                    let whole = whole[lane]
                        & if length == 1 { starts[lane] & starts[lane + 1] } else { WITHIN };
                    // The quotient is right, or one too small.
                    let quotient = ((u64::from(hashes[lane]) * reciprocal) >> 32) as u32;
                    let rest = hashes[lane] - quotient * buckets;
                    let feature = words + rest.min(rest.wrapping_sub(buckets));
                    features[lane] = if whole == WITHIN { feature } else { none };
                }
            }
            for lane in 0..lanes {
                whole[lane] &= starts[lane + 1];
            }
        }
        queue.extend(&self.table, count);

        self.chars.copy_within(count..=self.len, 0);
        self.starts.copy_within(count..=self.len, 0);
        self.len -= count;
        self.starts[self.len + 1..][..count].fill(WITHIN);
    }
}
