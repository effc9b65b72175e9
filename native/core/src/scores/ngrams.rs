//! Scores over word n-grams, each with a cheap test that it is within a limit.

use fearless_simd::dispatch;
use memchr::memmem;

use super::{Score, Undefined, share};
use crate::cpython::SetOrder;
use crate::index::text::Text;
use crate::index::words::{Splitter, WordIndex};
use crate::index::{Document, Span};
use crate::simd::level;

/// The score of a document with fewer than `n` words.
const TOO_SHORT: f64 = 1.0;
/// Searching the text for this many n-grams costs less than putting all of them in order.
const FEW_SEARCHES: usize = 4;

/// The characters that `text.replace(" ".join(ngram), "")` removes.
fn covered(text: &Text, ngram: &[Span]) -> usize {
    let mut phrase = Vec::with_capacity(64);
    for &word in ngram {
        phrase.extend_from_slice(text.at(word));
        phrase.push(b' ');
    }
    phrase.pop();
    memmem::find_iter(text.bytes(), &phrase).count() * phrase_length(text, ngram)
}

#[inline(always)]
fn phrase_length(text: &Text, ngram: &[Span]) -> usize {
    let mut length = ngram.len() - 1;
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
    let mut tied: Vec<u32> = tied.map(|repeat| repeat.first).collect();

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
    // With no repeat at all, every n-gram is tied.
    tied.sort_unstable();
    let is_tied = |start| tied.is_empty() || tied.binary_search(&start).is_ok();
    let winner = order.find(text, words, counted, is_tied)?.ok_or(Undefined::EmptySequence)?;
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
    let gaps = sketch.gap_counts(text, words);
    let bounds = || {
        let counts = gaps.iter().zip(&gaps[n - 2..]).map(|(&first, &last)| first.min(last));
        let lengths = spans.iter().zip(&spans[n - 1..]).map(|(first, last)| last[1] - first[0]);
        counts.zip(lengths).map(|(count, length)| u64::from(count) * u64::from(length))
    };
    if dispatch!(level(), _ => bounds().fold(0, u64::max)) <= allowance as u64 {
        return Ok(true);
    }
    let doubtful = spans.windows(n).zip(bounds()).filter(|&(_, bound)| bound > allowance as u64);
    let mut doubtful = doubtful.enumerate();
    Ok(doubtful.all(|(searches, (ngram, _))| {
        searches < 2 * FEW_SEARCHES && covered(text, ngram) <= allowance
    }))
}

pub fn duplicate(document: &mut Document, splitter: &Splitter, n: isize) -> Score {
    let (text, WordIndex { words, ngrams, .. }) = document.words(splitter)?;
    let n = match usize::try_from(n) {
        Ok(0) | Err(_) => return share(0, text.chars()),
        Ok(n) if words.count() < n => return Ok(TOO_SHORT),
        Ok(n) => n,
    };
    let (spans, repeats) = (words.spans(), ngrams.count(text, words, n).repeats);
    // `counted` is the number of the first word that no earlier repeat covers.
    let (mut chars, mut counted) = (0, 0);
    dispatch!(level(), _ => {
        for repeat in repeats {
            if repeat.rank > 1 {
                let start = repeat.at as usize;
                // A repeat that overlaps the one before adds the space that joins them.
                chars += phrase_length(text, &spans[start.max(counted)..start + n]) + usize::from(counted > start);
                counted = start + n;
            }
        }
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
    fn plain_prose_is_settled_without_counting() {
        let text = "Rain fell on the harbour while two old boats came in with their nets full of \
                    herring, and nobody on the quay would help them unload before dark.";
        let mut index = Index::reused();
        let document = &mut index.open(Source::Utf8(text.as_bytes()), false);
        assert!(top_is_within(document, &Splitter::WhiteSpace, 2, 0.2).unwrap());
        assert!(duplicate_is_within(document, &Splitter::WhiteSpace, 7, 0.2).unwrap());
    }
}
