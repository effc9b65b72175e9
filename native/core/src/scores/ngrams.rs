//! Scores over word n-grams, each with a cheap test that it is within a limit.

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::phrases::{covered, phrase_length};
use super::{Score, Undefined, share};
use crate::cpython::{Members, SetOrder};
use crate::index::ngrams::Counted;
use crate::index::sketch::{Counting, ECHO_WORDS, Gaps};
use crate::index::text::Text;
use crate::index::words::Splitter;
use crate::index::{Document, Span};
use crate::lanes::{LANES, load};
use crate::simd::level;

/// The score of a document with fewer than `n` words.
const TOO_SHORT: f64 = 1.0;
/// Searching the text for this many n-grams costs less than putting all of them in order.
const FEW_SEARCHES: usize = 4;
/// And for this many, less than also counting them.
const MANY_SEARCHES: usize = 24;

pub fn top(document: &mut Document, splitter: &Splitter, n: isize, order: &SetOrder) -> Score {
    let (text, words, ngrams) = document.ngrams(splitter)?;
    let n = usize::try_from(n).ok().filter(|&n| n > 0).ok_or(Undefined::EmptySequence)?;
    if words.len() < n {
        return Ok(TOO_SHORT);
    }
    let ngram = |start: u32| &words[start as usize..][..n];
    let Counted { repeats, firsts, keys, tally, set, .. } = ngrams.count(text, words, n);
    let tied = tally.most_frequent(repeats, firsts);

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
    // With no repeat at all, the list is empty and every n-gram is tied.
    let winner = order.first(set, Members { text, words, keys, n, firsts }, tied)?;
    share(covered(text, ngram(winner)), text.chars())
}

/// The most characters that are surely no more than the share `limit` of the text.
fn allowance(text: &Text, limit: f64) -> usize {
    // Rounding down and then one more makes up for any rounding of the product.
    ((limit * text.chars() as f64) as u32).saturating_sub(1) as usize
}

#[inline(always)]
fn to_float<S: Simd>(below_sign_bit: u32x16<S>) -> f32x16<S> {
    below_sign_bit.bitcast::<i32x16<S>>().to_float()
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
    let (text, words, sketch) = document.sketch(splitter)?;
    let is_huge = i32::try_from(text.bytes().len()).is_err();
    if n < 2 || words.count() < n as usize || !words.are_spaced() || is_huge {
        return Ok(false);
    }
    let (n, spans, allowance) = (n as usize, words.spans(), allowance(text, limit));
    let mut check = |counting, searches| {
        let gaps = sketch.gaps(text, words, counting);
        dispatch!(level(), simd => check_each_length(simd, text, spans, gaps, n, allowance, searches))
    };
    // The gaps so far bound the n-gram whose last occurrence is here. But that may be a part of the
    // one that stands here, so a search settles a doubt only with all gaps counted.
    Ok(check(Counting::SoFar, 0) || check(Counting::All, MANY_SEARCHES))
}

/// Each common length gets a loop of its own, which is unrolled.
#[simd]
fn check_each_length<S: Simd>(
    simd: S,
    text: &Text,
    words: &[Span],
    gaps: Gaps,
    n: usize,
    allowance: usize,
    searches: usize,
) -> bool {
    match n {
        2 => all_are_within(simd, text, words, gaps, 2, allowance, searches),
        3 => all_are_within(simd, text, words, gaps, 3, allowance, searches),
        4 => all_are_within(simd, text, words, gaps, 4, allowance, searches),
        _ => all_are_within(simd, text, words, gaps, n, allowance, searches),
    }
}

#[inline(always)]
fn all_are_within<S: Simd>(
    simd: S,
    text: &Text,
    words: &[Span],
    Gaps { counts, lengths }: Gaps,
    n: usize,
    allowance: usize,
    mut searches: usize,
) -> bool {
    // The products are rounded, by far less than this leaves over.
    let safe = allowance as f32 * 0.999;
    let (counts, lengths) = (&counts[..words.len() + LANES], &lengths[..words.len() + LANES]);
    let mut at = 0;
    while at + n + LANES <= counts.len() {
        let (counts, lengths) = (&counts[at..][..n + LANES], &lengths[at..][..n + LANES]);
        let (mut count, mut length) =
            (load(simd, counts, 1), load(simd, lengths, 0) + (n as u32 - 1));
        for word in 1..n {
            count = count.min(load(simd, counts, word));
            length += load(simd, lengths, word);
        }
        let doubtful = (to_float(count) * to_float(length)).simd_gt(safe);
        if doubtful.any_true()
            && !are_within(text, &words[at..], n, doubtful.to_bitmask(), allowance, &mut searches)
        {
            return false;
        }
        at += LANES;
    }
    true
}

/// Search the text for the `n`-grams that start at the bits of `doubtful`, while `searches` are left.
#[cold]
#[inline(never)]
fn are_within(
    text: &Text,
    words: &[Span],
    n: usize,
    doubtful: u64,
    allowance: usize,
    searches: &mut usize,
) -> bool {
    (0..LANES).filter(|start| doubtful >> start & 1 == 1).all(|start| {
        let may_search = *searches > 0;
        *searches = searches.saturating_sub(1);
        may_search && covered(text, &words[start..start + n]) <= allowance
    })
}

pub fn duplicate(document: &mut Document, splitter: &Splitter, n: isize) -> Score {
    let (text, spans, ngrams) = document.ngrams(splitter)?;
    let n = match usize::try_from(n) {
        Ok(0) | Err(_) => return share(0, text.chars()),
        Ok(n) if spans.len() < n => return Ok(TOO_SHORT),
        Ok(n) => n,
    };
    let repeats = ngrams.count(text, spans, n).repeats;
    if repeats.is_empty() {
        return Ok(0.0);
    }
    // NeMo counts each word once, and the spaces inside each run of overlapping repeats.
    let (mut chars, mut run) = (0, 0..0);
    dispatch!(level(), _ => {
        for &start in repeats {
            let start = start as usize;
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
    let (text, words, sketch) = document.sketch(splitter)?;
    if n < 1 || words.count() < n as usize {
        return Ok(false);
    }
    let (n, spans) = (n as usize, words.spans());
    let short = n.min(ECHO_WORDS);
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
