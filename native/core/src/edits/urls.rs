//! `UrlRemover`.

use std::ops::Range;

use super::cuts::Cuts;
use super::form::Form;
use super::search::for_each;
use crate::unicode::is_space;

/// Drop the matches of `https?://\S+|www\.\S+`, in any case.
pub fn remove<F: Form>(text: &[F::Unit]) -> Option<Vec<F::Unit>> {
    let mut cuts = Cuts::new(text);
    for_each!(
        text,
        0,
        |block| block.starts(b"://") | block.starts(b"w.") | block.starts(b"W."),
        |at| {
            if at >= cuts.end()
                && let Some(url) = url_around::<F>(text, at)
            {
                cuts.cut(url)
            }
        }
    );
    cuts.finish()
}

/// The URL that has its `://` or its `w.` at `at`.
fn url_around<F: Form>(text: &[F::Unit], at: usize) -> Option<Range<usize>> {
    let before = |letters| suffix_start::<F>(&text[..at], letters);
    let (start, address) = if text[at] == b':'.into() {
        (before(b"https").or_else(|| before(b"http"))?, at + "://".len())
    } else {
        (before(b"ww")?, at + "w.".len())
    };
    let length = F::leading(&text[address..], |point| !is_space(point));
    (length > 0).then_some(start..address + length)
}

/// Where `letters` start, if `text` ends with them in any case.
fn suffix_start<F: Form>(text: &[F::Unit], letters: &[u8]) -> Option<usize> {
    letters.iter().rev().try_fold(text.len(), |end, &letter| {
        let (point, length) = F::last_char(&text[..end])?;
        // `re` takes the long s for an s.
        let is_long_s = letter == b's' && point == 'ſ'.into();
        (point | 0x20 == letter.into() || is_long_s).then_some(end - length)
    })
}
