//! Scores over single words.

use fearless_simd::dispatch;

use super::{ELLIPSIS_MARKS, Score, Undefined, ratio};
use crate::index::Document;
use crate::index::ngrams::Key;
use crate::index::words::{Splitter, WordIndex};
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
    let mut longest = 0;
    dispatch!(level(), _ => {
        for spans in words.spans().chunks(64) {
            // A word has no more characters than bytes, and bytes are quicker to compare.
            let most_bytes = spans.iter().fold(0, |most, [start, end]| most.max(end - start));
            if most_bytes as usize > longest && text.is_ascii() {
                longest = most_bytes as usize;
            } else if most_bytes as usize > longest {
                for &span in spans {
                    if (span[1] - span[0]) as usize > longest {
                        longest = longest.max(text.chars_in(span));
                    }
                }
            }
        }
    });
    (longest > 0).then_some(longest as f64).ok_or(Undefined::EmptySequence)
}

/// The words that do not start with an ASCII letter, and the number of all words.
fn unusual_words<'a>(
    document: &'a mut Document,
    splitter: &Splitter,
) -> Result<(impl Iterator<Item = &'a [u8]> + use<'a>, usize), Undefined> {
    let (text, WordIndex { words, sketch, .. }) = document.words(splitter)?;
    let spans = words.spans();
    let unusual = sketch.unusual(text, words).iter();
    Ok((unusual.map(|&word| text.at(spans[word as usize])), spans.len()))
}

pub fn symbols_to_words(document: &mut Document, splitter: &Splitter) -> Score {
    let (strict, spaced) = (document.strict, matches!(splitter, Splitter::WhiteSpace));
    let (unusual, count) = unusual_words(document, splitter)?;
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
    let (unusual, count) = unusual_words(document, splitter)?;
    let alphabetic = &*ALPHABETIC;
    let without = unusual.filter(|word| !chars(word).any(|point| alphabetic.contains(point)));
    ratio(count - without.count(), count)
}

/// The number of common words, up to the first word after which it is at least `stop_at`.
pub fn common_english_words(document: &mut Document, stop_at: f64) -> Score {
    const KEYS: [Key; 8] = {
        let (mut keys, mut next) = ([Key([0; 2]); 8], 0);
        while next < keys.len() {
            let (word, mut bytes) = (COMMON_WORDS[next].as_bytes(), [0; 16]);
            bytes.split_at_mut(word.len()).0.copy_from_slice(word);
            keys[next] = Key::short(&bytes, word.len() as u32);
            next += 1;
        }
        keys
    };
    let (text, WordIndex { words, .. }) = document.words(&Splitter::WhiteSpace)?;
    let mut count = 0_u32;
    for &span in words.spans() {
        if let Some(key) = Key::of(text, span) {
            count += KEYS.iter().map(|&common| u32::from(common == key)).sum::<u32>();
        }
        if f64::from(count) >= stop_at {
            break;
        }
    }
    Ok(count.into())
}
