//! Scores over word n-grams, each with a cheap test that it is within a limit.

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};
use memchr::memmem;

use super::{Score, Undefined, share};
use crate::cpython::SetOrder;
use crate::index::text::{LOOKAHEAD, Text, for_each_position};
use crate::index::words::{Splitter, WordIndex};
use crate::index::{Document, Span};
use crate::lanes::{LANES, load};
use crate::simd::level;

/// The score of a document with fewer than `n` words.
const TOO_SHORT: f64 = 1.0;
/// Searching the text for this many n-grams costs less than putting all of them in order.
const FEW_SEARCHES: usize = 4;
/// And for this many, less than also counting them.
const MANY_SEARCHES: usize = 24;

/// The characters that `text.replace(" ".join(ngram), "")` removes.
fn covered(text: &Text, ngram: &[Span]) -> usize {
    let mut phrase = Vec::with_capacity(64);
    for &word in ngram {
        phrase.extend_from_slice(text.at(word));
        phrase.push(b' ');
    }
    phrase.pop();
    occurrences(text, &phrase) * phrase_length(text, ngram)
}

/// Python's `text.count(phrase)`.
fn occurrences(text: &Text, phrase: &[u8]) -> usize {
    let last = (phrase.len() - 1).min(LOOKAHEAD);
    let [a, b, c, d] = [0, last / 3, last - last / 3, last].map(|at| (at, phrase[at]));
    // Setting up `memmem` costs as much as this search. But only `memmem` is always linear, so it
    // takes over once near misses may have cost several passes over the text.
    let (mut count, mut searched, mut near_misses) = (0, 0, 0);
    let patience = 8 * text.bytes().len();
    for_each_position!(
        text,
        |block| block.is(a.1)
            & block.ahead(b.0).is(b.1)
            & block.ahead(c.0).is(c.1)
            & block.ahead(d.0).is(d.1),
        |start| if start >= searched && near_misses * phrase.len() <= patience {
            if text.bytes().get(start..start + phrase.len()) == Some(phrase) {
                (count, searched) = (count + 1, start + phrase.len());
            } else {
                near_misses += 1;
            }
        }
    );
    if near_misses * phrase.len() > patience {
        return memmem::find_iter(text.bytes(), phrase).count();
    }
    count
}

#[inline(always)]
fn phrase_length(text: &Text, ngram: &[Span]) -> usize {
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

pub fn top(document: &mut Document, splitter: &Splitter, n: isize, order: &SetOrder) -> Score {
    let (text, WordIndex { words, ngrams, .. }) = document.words(splitter)?;
    let n = usize::try_from(n).ok().filter(|&n| n > 0).ok_or(Undefined::EmptySequence)?;
    if words.count() < n {
        return Ok(TOO_SHORT);
    }
    let ngram = |start: u32| &words.spans()[start as usize..][..n];
    let counted = ngrams.count(text, words, n);
    let top_count = counted.repeats.iter().map(|repeat| repeat.rank).max();
    let tied = counted.repeats.iter().filter(|repeat| Some(repeat.rank) == top_count);
    let tied: Vec<u32> = tied.map(|repeat| repeat.first).collect();

    // The order matters only if the tied n-grams differ in their scores.
    if let [first, ref others @ ..] = tied[..]
        && others.len() < FEW_SEARCHES
        && others
            .iter()
            .all(|&other| phrase_length(text, ngram(other)) == phrase_length(text, ngram(first)))
    {
        let chars = covered(text, ngram(first));
        if others.iter().all(|&other| covered(text, ngram(other)) == chars) {
            return share(chars, text.chars());
        }
    }
    let last = tied.iter().max().map_or((words.count() - n) as u32, |&last| last);
    let places = order.places(text, words, counted, last)?;
    let winner =
        tied.into_iter().min_by_key(|&start| places[start as usize]).unwrap_or_else(|| {
            // With no repeat at all, every n-gram is tied.
            let numbered = (0..).zip(places).map(|(start, &place)| u64::from(place) << 32 | start);
            dispatch!(level(), _ => numbered.fold(u64::MAX, u64::min)) as u32
        });
    share(covered(text, ngram(winner)), text.chars())
}

/// The most characters that are surely no more than the share `limit` of the text.
fn allowance(text: &Text, limit: f64) -> usize {
    // Rounding down and then one more makes up for any rounding of the product.
    ((limit * text.chars() as f64) as usize).saturating_sub(1)
}

/// True only if no `n`-gram at all, and so not the top one, scores over `limit`, which is positive.
///
/// Wherever an n-gram's text occurs, each of its spaces is a gap between two words, with the same
/// characters on either side. So it occurs no more often than such gaps do.
pub fn top_is_within(
    document: &mut Document,
    splitter: &Splitter,
    n: isize,
    limit: f64,
) -> Result<bool, Undefined> {
    let (text, WordIndex { words, sketch, .. }) = document.words(splitter)?;
    if n < 2 || words.count() < n as usize || !words.are_spaced() {
        return Ok(false);
    }
    let (n, spans, allowance) = (n as usize, words.spans(), allowance(text, limit));
    let (gaps, outlines) = sketch.gap_counts(text, words);
    let (gaps, lengths) = (gaps.with_slack(), outlines.lengths.with_slack());
    // The products are rounded, by far less than this leaves over.
    let (safe, mut searches) = (allowance as f32 * 0.999, 0);
    dispatch!(level(), simd => {
        for at in (0..=spans.len() - n).step_by(LANES) {
            let (mut count, mut length) = (u32x16::splat(simd, u32::MAX), load(simd, lengths, at));
            for gap in at..at + n - 1 {
                count = count.min(load(simd, gaps, gap));
                length += load(simd, lengths, gap + 1) + 1;
            }
            let bound = count.to_float::<f32x16<_>>() * length.to_float::<f32x16<_>>();
            let mut doubtful = bound.simd_gt(safe).to_bitmask();
            while doubtful != 0 {
                let start = at + doubtful.trailing_zeros() as usize;
                searches += 1;
                if searches > MANY_SEARCHES || covered(text, &spans[start..start + n]) > allowance {
                    return Ok(false);
                }
                doubtful &= doubtful - 1;
            }
        }
        Ok(true)
    })
}

pub fn duplicate(document: &mut Document, splitter: &Splitter, n: isize) -> Score {
    let (text, WordIndex { words, ngrams, .. }) = document.words(splitter)?;
    let n = match usize::try_from(n) {
        Ok(0) | Err(_) => return share(0, text.chars()),
        Ok(n) if words.count() < n => return Ok(TOO_SHORT),
        Ok(n) => n,
    };
    let (spans, repeats) = (words.spans(), ngrams.count(text, words, n).repeats);
    // NeMo counts each word once, and the spaces inside each run of overlapping repeats.
    let (mut chars, mut run) = (0, 0..0);
    dispatch!(level(), _ => {
        for repeat in repeats {
            let start = repeat.at as usize;
            if repeat.rank == 1 {
                continue;
            }
            if start >= run.end {
                chars += phrase_length(text, &spans[run]);
                run = start..start;
            }
            run.end = start + n;
        }
        chars += phrase_length(text, &spans[run]);
    });
    share(chars, text.chars())
}

/// True only if the score is no more than `limit`, which is positive.
///
/// An n-gram came earlier only if each shorter one in it did, so one sketch serves every long `n`.
pub fn duplicate_is_within(
    document: &mut Document,
    splitter: &Splitter,
    n: isize,
    limit: f64,
) -> Result<bool, Undefined> {
    const SKETCHED: usize = 5;
    let (text, WordIndex { words, sketch, .. }) = document.words(splitter)?;
    if n < 1 || words.count() < n as usize {
        return Ok(false);
    }
    let (n, spans) = (n as usize, words.spans());
    let short = n.min(SKETCHED);
    let mut chars = 0;
    for &[first, last] in sketch.echoes(text, words, short) {
        let run = &spans[first as usize..last as usize + short];
        if run.len() >= n {
            // NeMo counts a space between words even where the text has none.
            let spaces = if words.are_spaced() { 0 } else { run.len() };
            chars += text.chars_in([run[0][0], run[run.len() - 1][1]]) + spaces + 1;
        }
    }
    Ok(chars <= allowance(text, limit))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cpython::HashKey;
    use crate::index::Index;
    use crate::source::Source;

    /// Few words, some inside others, so that n-grams repeat and also occur across word ends.
    const TEXT: &str = "((a|b|ab|ba|aba|é|aé|茶|[c-z]{1,9})( | | | |\n|  |\u{A0})){0,120}";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

        #[test]
        fn a_score_said_to_be_within_a_limit_is(text in TEXT, times in 1..3usize, n in 1..12isize, key: u64, slack in 0.7..1.0) {
            let (text, mut index) = (text.repeat(times), Index::reused());
            let document = &mut index.open(Source::Utf8(text.as_bytes()), false);
            let (words, order) = (&Splitter::WhiteSpace, &SetOrder::Simulated(HashKey(key, 0)));
            let (top, duplicate) = (top(document, words, n, order).unwrap(), duplicate(document, words, n).unwrap());
            for below in [|score: f64, _| score.next_down(), |score, slack| score * slack] {
                prop_assert!(top == 0.0 || !top_is_within(document, words, n, below(top, slack)).unwrap());
                prop_assert!(duplicate == 0.0 || !duplicate_is_within(document, words, n, below(duplicate, slack)).unwrap());
            }
        }
    }

    #[test]
    fn a_long_phrase_is_counted_among_many_near_misses() {
        let (run, mut text) = ("a".repeat(40), Text::default());
        text.load(Source::Utf8(format!("{0}{run}b{0}{run}b", "a".repeat(500)).as_bytes()));
        assert_eq!(occurrences(&text, format!("{run}b").as_bytes()), 2);
    }

    #[test]
    fn plain_prose_is_settled_without_counting() {
        let text = "Rain fell on the harbour while two old boats came in with their nets full of \
                    herring, and nobody on the quay would help them unload before dark.";
        let mut index = Index::reused();
        let document = &mut index.open(Source::Utf8(text.as_bytes()), false);
        assert!(top_is_within(document, &Splitter::WhiteSpace, 2, 0.2).unwrap());
        assert!(duplicate_is_within(document, &Splitter::WhiteSpace, 7, 0.2).unwrap());
    }
}
