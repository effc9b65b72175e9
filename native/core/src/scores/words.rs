//! Scores over single words.

use fearless_simd::{dispatch, prelude::*, u32x8};
use fearless_simd_macros::simd;

use super::{ELLIPSIS_MARKS, Score, Undefined, ratio};
use crate::index::spaces::Spaces;
use crate::index::text::Text;
use crate::index::words::{Splitter, WordIndex};
use crate::index::{Document, Span};
use crate::lanes::BLOCK;
use crate::simd::level;
use crate::unicode::{ALPHABETIC, chars, is_space, last_char, strip};

const COMMON_WORDS: [&str; 8] = ["the", "be", "to", "of", "and", "that", "have", "with"];

pub fn word_count(document: &mut Document, splitter: &Splitter) -> Score {
    if let Splitter::WhiteSpace = splitter {
        return Ok(document.spaces().1.words as f64);
    }
    Ok(document.words(splitter)?.1.words.count() as f64)
}

pub fn mean_word_length(document: &mut Document, splitter: &Splitter) -> Score {
    if let Splitter::WhiteSpace = splitter {
        let spaces = document.spaces().1;
        return ratio(spaces.chars, spaces.words);
    }
    let (text, WordIndex { words, .. }) = document.words(splitter)?;
    ratio(words.chars(text), words.count())
}

pub fn long_word(document: &mut Document, splitter: &Splitter) -> Score {
    let (text, WordIndex { words, .. }) = document.words(splitter)?;
    let (spans, bytes) = (words.spans(), |[start, end]: Span| end - start);
    // A word has no more characters than bytes, and bytes are quicker to compare. So characters
    // are counted only in the words that could still be the longest.
    let longest = dispatch!(level(), _ => {
        let most = |spans: &[Span]| spans.iter().fold(0, |most, &span| most.max(bytes(span)));
        if text.is_ascii() {
            return most(spans) as usize;
        }
        let mut longest = 0;
        for run in spans.chunks(32) {
            if most(run) as usize > longest {
                for &span in run {
                    if bytes(span) as usize > longest {
                        longest = longest.max(text.chars_in(span));
                    }
                }
            }
        }
        longest
    });
    (longest > 0).then_some(longest as f64).ok_or(Undefined::EmptySequence)
}

/// True only if there is a word, and none has more than `limit` characters.
pub fn long_word_is_within(
    document: &mut Document,
    splitter: &Splitter,
    limit: f64,
) -> Result<bool, Undefined> {
    let Splitter::WhiteSpace = splitter else { return Ok(false) };
    let (spaces, mut run, mut longest) = (document.spaces().1, 0, 0);
    for masks in spaces.masks() {
        run = if masks.spaces == 0 { run + 1 } else { 0 };
        longest = longest.max(run);
    }
    // A word takes in the blocks with no space, and parts of those on either side.
    Ok(spaces.words > 0 && ((longest + 2) * BLOCK) as f64 <= limit)
}

pub fn symbols_to_words(document: &mut Document, splitter: &Splitter) -> Score {
    if let Splitter::WhiteSpace = splitter {
        let (text, spaces) = document.spaces();
        return dispatch!(level(), simd => spaced_symbols(simd, text, spaces));
    }
    let strict = document.strict;
    let (text, WordIndex { words, .. }) = document.words(splitter)?;
    let mut symbols = 0;
    for &span in words.spans() {
        // All white space and symbols outside ASCII start with 0xC2, 0xE1, 0xE2 or 0xE3.
        if let [0xC3..=0xE0 | 0xE4..] = text.bytes_from(span[0]) {
            continue;
        }
        // jieba gives white space as words, and NeMo divides by their stripped length.
        let word = strip(text.at(span));
        if word.is_empty() && strict {
            return Err(Undefined::DivisionByZero);
        }
        symbols += usize::from(is_symbol(word));
    }
    ratio(symbols, words.count())
}

#[simd]
fn spaced_symbols<S: Simd>(simd: S, text: &Text, spaces: &Spaces) -> Score {
    let (mut symbols, is_ascii) = (0, text.is_ascii());
    for (block, masks) in text.blocks(simd).zip(spaces.masks()) {
        // Each symbol starts with `#`, or has `..` or the last byte of `…` or `»` at these places.
        let mut suspects = block.is(b'#') | block.ahead(1).starts(b"..");
        if !is_ascii {
            suspects |= block.ahead(2).one_of(&[0xA6, 0xBB]) | block.ahead(3).is(0xA6);
        }
        let bits = suspects.to_bitmask() & masks.starts;
        if bits != 0 {
            symbols += count_bits(bits, |bit| {
                let start = block.start + bit;
                is_symbol(&text.bytes()[start..spaces.word_end(start)])
            });
        }
    }
    ratio(symbols, spaces.words)
}

/// How many of the set bits pass `test`. It is kept out of the vector loops, whose registers it
/// would take.
#[cold]
#[inline(never)]
fn count_bits(mut bits: u64, test: impl Fn(usize) -> bool) -> usize {
    let mut count = 0;
    while bits != 0 {
        count += usize::from(test(bits.trailing_zeros() as usize));
        bits &= bits - 1;
    }
    count
}

fn is_symbol(word: &[u8]) -> bool {
    is_mostly_hashes(word) || ELLIPSIS_MARKS.iter().any(|mark| mark.as_bytes() == word)
}

/// Whether runs of `#` number more than half the characters. That takes one at each end.
#[inline(always)]
fn is_mostly_hashes(word: &[u8]) -> bool {
    let runs = || word.split(|&byte| byte != b'#').filter(|run| !run.is_empty()).count();
    word.first() == Some(&b'#') && 2 * runs() > chars(word).count()
}

pub fn words_without_alphabets(document: &mut Document, splitter: &Splitter) -> Score {
    if let Splitter::WhiteSpace = splitter {
        let (text, spaces) = document.spaces();
        return dispatch!(level(), simd => spaced_words_with_letters(simd, text, spaces));
    }
    let ((text, WordIndex { words, .. }), alphabetic) = (document.words(splitter)?, &*ALPHABETIC);
    let has_letter = |&&span: &&Span| chars(text.at(span)).any(|point| alphabetic.contains(point));
    ratio(words.spans().iter().filter(has_letter).count(), words.count())
}

#[simd]
fn spaced_words_with_letters<S: Simd>(simd: S, text: &Text, spaces: &Spaces) -> Score {
    let (mut without, mut carries) = (0, [false; 2]);
    for (block, masks) in text.blocks(simd).zip(spaces.masks()) {
        // A bit that is added at a word's start is carried to its end if all between are set.
        let ends_of_words_made_of = |bytes: u64, carry: &mut bool| {
            let (sum, carried) = bytes.overflowing_add(masks.starts & bytes | u64::from(*carry));
            *carry = carried;
            sum & masks.ends
        };
        let others = !(block.folded().within(b'a', b'z').to_bitmask() | masks.spaces);
        let ascii = others & block.within(0, 0x7F).to_bitmask();
        let certain = ends_of_words_made_of(ascii, &mut carries[0]);
        let doubtful = ends_of_words_made_of(others, &mut carries[1]) & !certain;
        without += certain.count_ones() as usize;
        if doubtful != 0 {
            let start = block.start;
            without +=
                count_bits(doubtful, |bit| !last_word_has_letter(&text.bytes()[..start + bit]));
        }
    }
    ratio(spaces.words - without, spaces.words)
}

fn last_word_has_letter(mut text: &[u8]) -> bool {
    let alphabetic = &*ALPHABETIC;
    while let Some((point, length)) = last_char(text) {
        if alphabetic.contains(point) {
            return true;
        }
        text = if is_space(point) { &[] } else { &text[..text.len() - length] };
    }
    false
}

/// The number of common words, up to the first word after which it is at least `stop_at`.
pub fn common_english_words(document: &mut Document, stop_at: f64) -> Score {
    let (text, WordIndex { words, .. }) = document.words(&Splitter::WhiteSpace)?;
    let stop_at = if stop_at.is_nan() { u32::MAX } else { stop_at.ceil() as u32 };
    Ok(dispatch!(level(), simd => count_common(simd, text, words.spans(), stop_at)).into())
}

#[simd]
fn count_common<S: Simd>(simd: S, text: &Text, words: &[Span], stop_at: u32) -> u32 {
    /// Each word after as many spaces as make it four bytes. No other word gives the same.
    const PADDED: [u32; 8] = {
        let (mut padded, mut at) = ([0; 8], 0);
        while at < 8 {
            let (mut bytes, word) = (*b"    ", COMMON_WORDS[at].as_bytes());
            bytes.split_at_mut(4 - word.len()).1.copy_from_slice(word);
            padded[at] = u32::from_le_bytes(bytes);
            at += 1;
        }
        padded
    };
    let (common, mut count) = (u32x8::load_array(simd, PADDED), 0);
    for &[start, end] in words {
        let bytes = u64::from(u32::from_le_bytes(text.bytes_from(start))) << 32 | 0x2020_2020;
        let padded = (bytes >> (8 * (end - start).min(4))) as u32;
        count += u32::from(common.simd_eq(padded).any_true() & (end - start <= 4));
        if count >= stop_at {
            break;
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::index::Index;
    use crate::simd::available;
    use crate::source::Source;

    const TEXT: &str = r"((#|\.\.\.|…|\[…\]|-»|\(\.\.\.\)|[1é€a]{1,3}|[1€]{60,140}|the|to|with)[ \u{A0}]{0,2}){1,40}";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn scores_from_bit_masks_are_those_of_the_words(string in TEXT) {
            let (words, mut index) = (Vec::from_iter(string.split_whitespace()), Index::reused());
            let document = &mut index.open(Source::Utf8(string.as_bytes()), false);
            let count = |test: fn(&str) -> bool| words.iter().filter(|word| test(word)).count();
            let symbols = count(|word| is_symbol(word.as_bytes()));
            let lettered = count(|word| word.chars().any(char::is_alphabetic));
            for (_, level) in available() {
                let (text, spaces) = document.spaces();
                let found = dispatch!(level, simd => spaced_symbols(simd, text, spaces));
                prop_assert_eq!(found.ok(), ratio(symbols, words.len()).ok());
                let found = dispatch!(level, simd => spaced_words_with_letters(simd, text, spaces));
                prop_assert_eq!(found.ok(), ratio(lettered, words.len()).ok());
            }
            let common = count(|word| COMMON_WORDS.contains(&word)) as f64;
            prop_assert_eq!(common_english_words(document, f64::NAN).unwrap(), common);
            let longest = words.iter().map(|word| word.chars().count()).max().unwrap() as f64;
            prop_assert_eq!(long_word(document, &Splitter::WhiteSpace).unwrap(), longest);
            prop_assert!(!long_word_is_within(document, &Splitter::WhiteSpace, longest - 1.0).unwrap());
        }
    }
}
