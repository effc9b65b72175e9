//! Hashed n-grams of characters, words and word shapes: the quality classifier's features.
//!
//! Saved classifiers hold a weight a bucket, so a change to the hashing or the tokens here needs a
//! new format version of the estimators.

use crate::unicode::{chars, is_space};

const BITS: u32 = 18;
/// The buckets of one channel. A channel is the n-grams of one length in one view.
pub const BUCKETS: usize = 1 << BITS;
/// The longest n-gram in each view of a text: its characters, its words, and their shapes.
pub const LONGEST: [usize; 3] = [4, 2, 5];
pub const CHANNELS: usize = LONGEST[0] + LONGEST[1] + LONGEST[2];

/// The n-grams of one channel that a document has.
#[derive(Clone, Default, Debug, PartialEq)]
pub struct Bag {
    /// Each occupied bucket, once.
    pub buckets: Vec<u32>,
    /// `1 + ln(count)` for each, scaled so that the channels of a view together have length 1.
    pub frequencies: Vec<f32>,
}

/// Counts the n-grams of one document after another.
pub struct Counter {
    views: [Vec<u32>; 3],
    /// All zero between channels.
    counts: Vec<u16>,
    /// `1 + ln(count)` for the counts that are common.
    damped: [f32; 64],
    bags: [Bag; CHANNELS],
}

impl Default for Counter {
    fn default() -> Self {
        Self {
            views: Default::default(),
            counts: vec![0; BUCKETS],
            damped: std::array::from_fn(damp),
            bags: Default::default(),
        }
    }
}

impl Counter {
    /// A bag a channel. They are all empty for a blank text.
    pub fn count(&mut self, text: &[u8]) -> &[Bag; CHANNELS] {
        self.read_views(text);
        let mut rest = &mut self.bags[..];
        for (symbols, longest) in self.views.iter().zip(LONGEST) {
            let bags;
            (bags, rest) = rest.split_at_mut(longest);
            for (bag, n) in bags.iter_mut().zip(1..) {
                bag.fill(symbols, n, &mut self.counts, &self.damped);
            }
            let all = bags.iter().flat_map(|bag| &bag.frequencies);
            let scale = all.map(|&value| f64::from(value * value)).sum::<f64>().sqrt().recip();
            for bag in bags {
                bag.frequencies.iter_mut().for_each(|value| *value *= scale as f32);
            }
        }
        &self.bags
    }

    /// A linear model's value, or NaN for a blank text.
    ///
    /// `weights` has a pair for each bucket of each channel. The first is averaged over the
    /// channel's occupied buckets, and the second is multiplied by the frequency.
    pub fn apply(&mut self, text: &[u8], weights: &[[f32; 2]]) -> f64 {
        let bags = self.count(text);
        if bags[0].buckets.is_empty() {
            return f64::NAN;
        }
        let channel = |(bag, weights): (&Bag, &[[f32; 2]])| {
            let (mut present, mut frequent) = (0.0, 0.0);
            for (&bucket, &frequency) in bag.buckets.iter().zip(&bag.frequencies) {
                let [if_present, if_frequent] = weights[bucket as usize];
                present += f64::from(if_present);
                frequent += f64::from(if_frequent * frequency);
            }
            present / bag.buckets.len().max(1) as f64 + frequent
        };
        bags.iter().zip(weights.chunks_exact(BUCKETS)).map(channel).sum()
    }

    /// A word is a run of letters and digits, in lower case, or one mark. Its shape is its runs of
    /// capitals, other letters and digits: "McCoy2" is `AaAa0`. A line break has a shape too.
    fn read_views(&mut self, text: &[u8]) {
        self.views.iter_mut().for_each(Vec::clear);
        let [characters, words, shapes] = &mut self.views;
        characters.extend(chars(text));
        let (mut word, mut shape, mut last_class) = (0, 0, None);
        for &point in characters.iter().chain(&[u32::from(' ')]) {
            let character = char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER);
            let class = class_of(character);
            if let Some(class) = class {
                word = character.to_lowercase().map(u32::from).fold(word, mix);
                if last_class != Some(class) {
                    shape = mix(shape, class.into());
                }
            } else {
                if last_class.is_some() {
                    words.push((word >> 32) as u32);
                    shapes.push((shape >> 32) as u32);
                    (word, shape) = (0, 0);
                }
                let is_mark = !is_space(point);
                if is_mark {
                    words.push(point);
                }
                if is_mark || character == '\n' {
                    shapes.push(point);
                }
            }
            last_class = class;
        }
        if words.is_empty() {
            self.views.iter_mut().for_each(Vec::clear);
        }
    }
}

impl Bag {
    fn fill(&mut self, symbols: &[u32], n: usize, counts: &mut [u16], damped: &[f32]) {
        self.buckets.resize(symbols.len().min(BUCKETS) + 1, 0);
        let mut occupied = 0;
        for ngram in symbols.windows(n) {
            let bucket = (ngram.iter().copied().fold(0, mix) >> (64 - BITS)) as usize;
            // Whether a bucket is new cannot be predicted, so write first and step on after.
            self.buckets[occupied] = bucket as u32;
            occupied += usize::from(counts[bucket] == 0);
            counts[bucket] = counts[bucket].saturating_add(1);
        }
        self.buckets.truncate(occupied);
        self.frequencies.clear();
        self.frequencies.extend(self.buckets.iter().map(|&bucket| {
            let count = usize::from(std::mem::take(&mut counts[bucket as usize]));
            damped.get(count).copied().unwrap_or_else(|| damp(count))
        }));
    }
}

fn class_of(character: char) -> Option<char> {
    if character.is_alphabetic() {
        Some(if character.is_uppercase() { 'A' } else { 'a' })
    } else {
        character.is_numeric().then_some('0')
    }
}

fn damp(count: usize) -> f32 {
    1.0 + (count as f32).ln()
}

/// Fibonacci hashing, which leaves its best bits at the top.
fn mix(hash: u64, symbol: u32) -> u64 {
    (hash.rotate_left(32) ^ (u64::from(symbol) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
