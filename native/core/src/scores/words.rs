//! Scores over single words.

use fearless_simd::{dispatch, prelude::*, u64x8};

use super::{ELLIPSIS_MARKS, Score, Undefined, ratio};
use crate::index::sketch::Suspects;
use crate::index::words::{Splitter, WordIndex};
use crate::index::{Document, Span};
use crate::simd::level;
use crate::unicode::{ALPHABETIC, chars, strip};

const COMMON_WORDS: [&str; 8] = ["the", "be", "to", "of", "and", "that", "have", "with"];

pub fn word_count(document: &mut Document, splitter: &Splitter) -> Score {
    Ok(document.words(splitter)?.1.words.count() as f64)
}

pub fn mean_word_length(document: &mut Document, splitter: &Splitter) -> Score {
    let words = &document.words(splitter)?.1.words;
    ratio(words.chars(), words.count())
}

pub fn long_word(document: &mut Document, splitter: &Splitter) -> Score {
    let (text, WordIndex { words, .. }) = document.words(splitter)?;
    let (spans, bytes) = (words.spans(), |[start, end]: Span| end - start);
    // A word has no more characters than bytes, and bytes are quicker to compare. So characters
    // are counted only in the words that could still be the longest, starting with a likely one.
    let longest = dispatch!(level(), _ => {
        let most = spans.iter().fold(0, |most, &span| most.max(bytes(span)));
        if text.is_ascii() {
            return most as usize;
        }
        let likely = spans.iter().find(|&&span| bytes(span) == most);
        let mut longest = likely.map_or(0, |&span| text.chars_in(span));
        if longest < most as usize {
            for &span in spans {
                if bytes(span) as usize > longest {
                    longest = longest.max(text.chars_in(span));
                }
            }
        }
        longest
    });
    (longest > 0).then_some(longest as f64).ok_or(Undefined::EmptySequence)
}

/// The words among which the `suspects` are, and the number of all words.
fn unusual_words<'a>(
    document: &'a mut Document,
    splitter: &Splitter,
    suspects: Suspects,
) -> Result<(impl Iterator<Item = &'a [u8]> + use<'a>, usize), Undefined> {
    let (text, WordIndex { words, sketch, .. }) = document.words(splitter)?;
    let spans = words.spans();
    let unusual = sketch.find(text, words, suspects).iter();
    Ok((unusual.map(|&word| text.at(spans[word as usize])), spans.len()))
}

pub fn symbols_to_words(document: &mut Document, splitter: &Splitter) -> Score {
    let (strict, spaced) = (document.strict, matches!(splitter, Splitter::WhiteSpace));
    let (unusual, count) = unusual_words(document, splitter, Suspects::Symbol)?;
    let mut symbols = 0;
    for word in unusual {
        // jieba gives white space as words, and NeMo divides by their stripped length.
        let word = if spaced { word } else { strip(word) };
        if word.is_empty() && strict {
            return Err(Undefined::DivisionByZero);
        }
        symbols += usize::from(
            is_mostly_hashes(word) || ELLIPSIS_MARKS.iter().any(|mark| mark.as_bytes() == word),
        );
    }
    ratio(symbols, count)
}

/// Whether runs of `#` number more than half the characters. That takes one at each end.
#[inline(always)]
fn is_mostly_hashes(word: &[u8]) -> bool {
    let runs = || word.split(|&byte| byte != b'#').filter(|run| !run.is_empty()).count();
    word.first() == Some(&b'#') && 2 * runs() > chars(word).count()
}

pub fn words_without_alphabets(document: &mut Document, splitter: &Splitter) -> Score {
    let (unusual, count) = unusual_words(document, splitter, Suspects::NoLetter)?;
    let alphabetic = &*ALPHABETIC;
    let without = unusual.filter(|word| !chars(word).any(|point| alphabetic.contains(point)));
    ratio(count - without.count(), count)
}

/// The number of common words, up to the first word after which it is at least `stop_at`.
pub fn common_english_words(document: &mut Document, stop_at: f64) -> Score {
    // Up to four bytes and the length, as one number.
    let pack = |bytes: [u8; 4], length: u32| {
        u64::from(u32::from_le_bytes(bytes) << (32 - 8 * length.min(4))) | u64::from(length) << 32
    };
    let common = COMMON_WORDS.map(|word| {
        pack(std::array::from_fn(|at| *word.as_bytes().get(at).unwrap_or(&0)), word.len() as u32)
    });
    let (text, WordIndex { words, .. }) = document.words(&Splitter::WhiteSpace)?;
    let (mut count, stop_at) = (0, if stop_at.is_nan() { u32::MAX } else { stop_at.ceil() as u32 });
    dispatch!(level(), simd => {
        let common = u64x8::load_array(simd, common);
        for &[start, end] in words.spans() {
            let bytes = *text.padded()[start as usize..].first_chunk().expect("the text is padded");
            count += u32::from(common.simd_eq(pack(bytes, end - start)).any_true());
            if count >= stop_at {
                break;
            }
        }
    });
    Ok(count.into())
}
