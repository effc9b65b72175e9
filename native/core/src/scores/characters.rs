//! Scores that count characters of some kind.

use super::{Score, named_kernels, ratio, share};
use crate::index::Document;
use crate::index::text::{Text, count};
use crate::unicode::{ALPHABETIC, CharSet, chars, strip};

named_kernels! {
    alpha: float,
    non_alpha_numeric: float,
    numbers: float,
    parentheses: float,
    white_space: float,
}

/// What NeMo calls alphanumeric takes in newlines and some punctuation.
pub(super) fn count_alphanumeric(text: &Text) -> usize {
    count!(text, |block| block.folded().within(b'a', b'z')
        | block.within(b'0', b'9')
        | block.one_of(b"\n?!,."))
}

pub(super) fn count_in(bytes: &[u8], set: &CharSet) -> usize {
    chars(bytes).filter(|&point| set.contains(point)).count()
}

pub fn non_alpha_numeric(document: &mut Document) -> Score {
    let text = document.text();
    share(text.chars() - count_alphanumeric(text), text.chars())
}

pub fn numbers(document: &mut Document) -> Score {
    let text = document.text();
    share(count!(text, |block| block.within(b'0', b'9')), text.chars())
}

pub fn white_space(document: &mut Document) -> Score {
    let text = document.text();
    // The range is backspace, tab and newline.
    share(count!(text, |block| block.within(0x08, 0x0A) | block.one_of(b"\r ")), text.chars())
}

pub fn parentheses(document: &mut Document) -> Score {
    let text = document.text();
    // Folding turns square brackets into curly ones.
    let mut count = count!(text, |block| block.within(b'(', b')') | block.folded().one_of(b"{}"));
    if !text.is_ascii() {
        count += count!(text, |block| block.starts(&"⟨".as_bytes()[..2])
            & block.ahead(2).within(0xA8, 0xA9));
    }
    share(count, text.chars())
}

pub fn alpha(document: &mut Document) -> Score {
    let text = document.text();
    ratio(count_in(text.bytes(), &ALPHABETIC), text.chars())
}

/// 1 if more than `threshold` of the characters are in `usual`.
pub fn histogram(document: &mut Document, usual: &CharSet, threshold: f64) -> Score {
    let text = document.text();
    // NeMo counts in the stripped text, but divides by the whole.
    Ok((ratio(count_in(strip(text.bytes()), usual), text.chars())? > threshold).into())
}
