//! An n-gram as a phrase: its words with one space between each two.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use memchr::memmem;

use crate::allocation::Grow;
use crate::index::Span;
use crate::index::text::{LOOKAHEAD, Text};
use crate::simd::level;

/// The characters that `text.replace(" ".join(ngram), "")` removes.
pub fn covered(text: &Text, ngram: &[Span]) -> usize {
    let whole = [ngram[0][0], ngram[ngram.len() - 1][1]];
    let is_spaced = |pair: &[Span]| text.at([pair[0][1], pair[1][0]]) == b" ";
    if ngram.windows(2).all(is_spaced) {
        return occurrences(text, text.at(whole)) * text.chars_in(whole);
    }
    let mut phrase = Vec::new();
    phrase.make_room((whole[1] - whole[0]) as usize + ngram.len());
    for &word in ngram {
        phrase.extend_from_slice(text.at(word));
        phrase.push(b' ');
    }
    phrase.pop();
    occurrences(text, &phrase) * phrase_length(text, ngram)
}

/// Python's `text.count(phrase)`.
fn occurrences(text: &Text, phrase: &[u8]) -> usize {
    dispatch!(level(), simd => search(simd, text, phrase))
        .unwrap_or_else(|| memmem::find_iter(text.bytes(), phrase).count())
}

/// Setting up `memmem` costs as much as this search. But only `memmem` is always linear, so this
/// gives up once near misses may have cost several passes over the text.
#[simd]
fn search<S: Simd>(simd: S, text: &Text, phrase: &[u8]) -> Option<usize> {
    let last = (phrase.len() - 1).min(LOOKAHEAD - 1);
    let byte = |at: usize| (at % LOOKAHEAD, phrase[at]);
    let [a, b, c, d] = [byte(0), byte(last / 3), byte(last - last / 3), byte(last)];
    let (mut count, mut searched, mut patience) = (0, 0, 8 * text.bytes().len());
    for block in text.blocks(simd) {
        let likely = block.is(a.1)
            & block.ahead(b.0).is(b.1)
            & block.ahead(c.0).is(c.1)
            & block.ahead(d.0).is(d.1);
        let mut bits = likely.to_bitmask();
        while bits != 0 {
            let start = block.start + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            if start < searched {
                continue;
            }
            if text.bytes().get(start..start + phrase.len()) == Some(phrase) {
                (count, searched) = (count + 1, start + phrase.len());
            } else {
                patience = patience.checked_sub(phrase.len())?;
            }
        }
    }
    Some(count)
}

#[inline(always)]
pub fn phrase_length(text: &Text, ngram: &[Span]) -> usize {
    let Some((first, last)) = ngram.first().zip(ngram.last()) else { return 0 };
    let (spaces, whole) = (ngram.len() - 1, [first[0], last[1]]);
    // Where one byte parts each word from the next, the text itself has the phrase's length.
    let gaps =
        ngram.iter().zip(&ngram[1..]).fold(0, |odd, (word, next)| odd | (next[0] - word[1]) ^ 1);
    if gaps == 0 {
        return text.chars_in(whole);
    }
    let mut length = spaces;
    for &word in ngram {
        length += text.chars_in(word);
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    #[test]
    fn a_long_phrase_is_counted_among_many_near_misses() {
        let (run, mut text) = ("a".repeat(40), Text::default());
        text.load(Source::Utf8(format!("{0}{run}b{0}{run}b", "a".repeat(500)).as_bytes()));
        assert_eq!(occurrences(&text, format!("{run}b").as_bytes()), 2);
    }
}
