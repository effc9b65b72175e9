//! Token counts, from a tokenizer that is asked about each distinct word only once.
//!
//! Most tokenizers never join a word to the space after it. A document's count is then the sum over
//! its words, each with the space before it, in any order. Here a word ends where a space follows
//! a visible ASCII character: no normalizer turns that character into white space or removes it.

mod characters;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use fearless_simd::{dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;

use crate::allocation::Grow;
use crate::lanes::{self, BLOCK};
use crate::simd::level;
use crate::word_cache::{Entries, KEY_BYTES, Probe, WordCache};

const BUCKETS: usize = 1 << 16;
/// The words that are looked up together, at least.
const RUN: usize = 64;
/// The text that is collected for one call of the tokenizer.
const PENDING_BYTES: usize = 8 << 10;

/// Replaces the ids with those of a text, and says whether it could.
pub type Encode<'a> = &'a mut dyn FnMut(&str, &mut Vec<u32>) -> bool;

/// Counts the tokens of one tokenizer.
pub struct Counter {
    /// `None` if words cannot be counted apart.
    separator: Option<Separator>,
    /// No text has more tokens than this for each of its bytes.
    tokens_per_byte: Option<usize>,
}

/// A rare word. New words are encoded in one call with this after each, since a call costs more
/// than a word does.
struct Separator {
    text: &'static str,
    tokens: usize,
    last_id: u32,
}

/// The memory that one thread reuses from document to document, for one tokenizer.
#[derive(Default)]
pub struct Scratch {
    /// A word's count plus one.
    cache: WordCache<BUCKETS>,
    pending: Pending,
}

/// The text that the tokenizer has yet to count.
#[derive(Default)]
struct Pending {
    text: Vec<u8>,
    /// For each separator in the text, the word before it.
    words: Vec<Probe>,
    ids: Vec<u32>,
    ends: Vec<usize>,
}

impl Counter {
    /// `additive` says that a text's count is the sum of the counts of its words.
    pub fn new(additive: bool, tokens_per_byte: Option<usize>, encode: Encode) -> Self {
        let mut ids = Vec::new();
        let mut last_id = |text| encode(text, &mut ids).then(|| Some((*ids.last()?, ids.len())))?;
        let unknown = last_id(" \u{A66E}").map(|(id, _)| id);
        let separator = [" ^", " `", " @", " a"]
            .map(|text| last_id(text).map(|(last_id, tokens)| Separator { text, tokens, last_id }));
        let rarest = separator.into_iter().flatten().min_by_key(|s| Some(s.last_id) == unknown);
        Self { separator: rarest.filter(|_| additive), tokens_per_byte }
    }

    /// The number of tokens in `text`.
    ///
    /// With `wanted`, counting stops once it is known whether the count is in that range. The
    /// result is `None` if `encode` fails, or if it could depend on the version of Unicode.
    pub fn count(
        &self,
        text: &[u8],
        wanted: Option<&RangeInclusive<usize>>,
        scratch: &mut Scratch,
        encode: Encode,
    ) -> Option<usize> {
        if wanted.is_some_and(|wanted| self.settles(wanted, 0, text.len())) {
            return Some(0);
        }
        if self.separator.is_none() {
            let ids = &mut scratch.pending.ids;
            return encode(stable(text)?, ids).then_some(ids.len());
        }
        dispatch!(level(), simd => sum_over_words(simd, self, text, wanted, scratch, encode))
    }

    fn settles(&self, wanted: &RangeInclusive<usize>, counted: usize, bytes_left: usize) -> bool {
        let most = self.tokens_per_byte.map_or(usize::MAX, |n| counted + n * bytes_left);
        let (low, high) = (*wanted.start(), *wanted.end());
        counted > high || most < low || (counted >= low && most <= high)
    }
}

impl Pending {
    #[inline(always)]
    fn push(&mut self, word: &[u8], probe: Probe, separator: &Separator) {
        self.text.add_all(word);
        self.text.add_all(separator.text.as_bytes());
        self.words.push(probe);
    }

    /// Count the text, less the separators, and cache the count of each word.
    fn take(
        &mut self,
        separator: &Separator,
        cache: &mut Entries<BUCKETS>,
        encode: Encode,
    ) -> Option<usize> {
        let Self { text, words, ids, ends } = self;
        encode(stable(text)?, ids).then_some(())?;
        ends.resize(words.len() + 2, 0);
        let mut found = 0;
        for (at, &id) in ids.iter().enumerate() {
            ends[found] = at + 1;
            found = (found + 1 - (id ^ separator.last_id).min(1) as usize).min(words.len() + 1);
        }
        // If a word holds the separator's token too, only the total is known.
        if found == words.len() {
            let mut start = 0;
            for (word, &end) in words.iter().zip(&*ends) {
                cache.insert(word, (end - start).checked_sub(separator.tokens)? as u64 + 1);
                start = end;
            }
        }
        text.clear();
        ids.len().checked_sub(words.drain(..).len() * separator.tokens)
    }
}

#[simd]
fn sum_over_words<S: Simd>(
    simd: S,
    counter: &Counter,
    text: &[u8],
    wanted: Option<&RangeInclusive<usize>>,
    scratch: &mut Scratch,
    encode: Encode,
) -> Option<usize> {
    let separator = counter.separator.as_ref()?;
    let (mut cache, pending) = (scratch.cache.entries(), &mut scratch.pending);
    pending.text.clear();
    pending.words.clear();
    // A key is read past the end of its word, so the last few words are never cached.
    let mut blocks = text[..text.len().saturating_sub(KEY_BYTES)].as_chunks().0.iter().enumerate();
    // Where each word starts, at its space. The last is the start of what is not yet counted.
    let mut cuts = [0; RUN + BLOCK];
    let mut probes = [Probe::default(); RUN + BLOCK];
    let mut misses = [0; RUN + BLOCK];
    let (mut counted, mut after_visible) = (0, 0);
    loop {
        let mut words = 0;
        while words < RUN
            && let Some((index, block)) = blocks.next()
        {
            let block = u8x64::load_array(simd, *block);
            let visible = (block - b'!').simd_le(b'~' - b'!').to_bitmask();
            let spaces = block.simd_eq(b' ').to_bitmask() & (visible << 1 | after_visible);
            after_visible = visible >> 63;
            words += lanes::list(simd, index * BLOCK, spaces, &mut cuts[1 + words..]);
        }
        if words == 0 {
            break;
        }
        for (probe, cuts) in probes.iter_mut().zip(cuts[..=words].windows(2)) {
            let (start, end) = (cuts[0] as usize + 1, cuts[1] as usize);
            let bytes = text[start..].first_chunk().expect("the last bytes are left out");
            *probe = cache.probe(bytes, end - start);
        }
        // The first word has no space before it, so it must not be cached.
        if cuts[0] == 0 {
            probes[0] = Probe::default();
        }
        let mut missed = 0;
        for (word, probe) in probes[..words].iter().enumerate() {
            let value = cache.get(probe) as usize;
            misses[missed] = word;
            missed += 1 - value.min(1);
            counted += value.saturating_sub(1);
        }
        for &word in &misses[..missed] {
            pending.push(
                &text[cuts[word] as usize..cuts[word + 1] as usize],
                probes[word],
                separator,
            );
        }
        cuts[0] = cuts[words];
        if wanted.is_some() || pending.text.len() >= PENDING_BYTES {
            counted += pending.take(separator, &mut cache, encode)?;
        }
        if wanted
            .is_some_and(|range| counter.settles(range, counted, text.len() - cuts[0] as usize))
        {
            return Some(counted);
        }
    }
    pending.text.add_all(&text[cuts[0] as usize..]);
    Some(counted + pending.take(separator, &mut cache, encode)?)
}

/// The text, if every version of Unicode from 8 on classifies and normalizes it alike.
fn stable(text: &[u8]) -> Option<&str> {
    static BITS: LazyLock<Vec<u64>> = LazyLock::new(|| {
        let mut bits = vec![0; char::MAX as usize / 64 + 1];
        for point in characters::STABLE.iter().cloned().flatten() {
            bits[point / 64] |= 1 << (point % 64);
        }
        bits
    });
    let text = simdutf8::basic::from_utf8(text).ok()?;
    let all_stable =
        |bits: &[u64]| text.chars().all(|c| bits[c as usize / 64] >> (c as u32 % 64) & 1 == 1);
    (text.is_ascii() || all_stable(&BITS)).then_some(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TEXT: &str = "([abé\n\0]{1,3}|a{22,26}|b{3000}| | | |  ){0,200}( a\\^ a)?[ab ]{0,99}";

    /// An additive tokenizer that notices a cut in the wrong place.
    fn encode(text: &str, ids: &mut Vec<u32>) -> bool {
        let joins =
            |last: u8, byte| byte == b' ' && !last.is_ascii_graphic() || [last, byte] == *b" a";
        let pairs = b"x".iter().copied().chain(text.bytes()).zip(text.bytes());
        *ids = pairs.filter(|&(last, byte)| !joins(last, byte)).map(|pair| pair.1.into()).collect();
        true
    }

    fn exact(text: &str) -> usize {
        let mut ids = Vec::new();
        encode(text, &mut ids);
        ids.len()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

        #[test]
        fn words_add_up_to_the_count_of_the_text(texts in [TEXT, TEXT, TEXT]) {
            let (counter, mut scratch) = (Counter::new(true, None, &mut encode), Scratch::default());
            for text in texts {
                let counted = counter.count(text.as_bytes(), None, &mut scratch, &mut encode);
                prop_assert_eq!(counted, Some(exact(&text)));
            }
        }

        #[test]
        fn stopping_early_changes_no_decision(text in TEXT, near in 0..3usize, far in 0..9000usize) {
            let (counter, mut scratch) = (Counter::new(true, Some(1), &mut encode), Scratch::default());
            let edge = (exact(&text) + near).saturating_sub(1);
            for wanted in [far..=edge, edge..=edge + far, far..=usize::MAX, 0..=far] {
                let counted = counter.count(text.as_bytes(), Some(&wanted), &mut scratch, &mut encode);
                prop_assert_eq!(wanted.contains(&counted.unwrap()), wanted.contains(&exact(&text)));
            }
        }
    }
}
