//! Scores over lines and paragraphs.

use super::{ELLIPSIS_MARKS, Score, named_kernels, ratio};
use crate::index::Document;
use crate::unicode::first_char;

named_kernels! {
    bullets: float,
    ellipsis: float,
    punctuation: float,
    repeated_lines: float,
    repeated_lines_by_char: float,
    repeated_paragraphs: float,
    repeated_paragraphs_by_char: float,
}

const BULLETS: [char; 12] = ['•', '‣', '⁃', '⁌', '⁍', '∙', '○', '●', '◘', '◦', '⦾', '⦿'];

/// The share of stripped lines, none of them empty, that pass `test`.
#[inline(always)]
fn share_of_lines(document: &mut Document, test: impl Fn(&[u8]) -> bool) -> Score {
    let (text, lines) = document.lines();
    let passing = lines.stripped.iter().filter(|&&line| test(text.at(line)));
    ratio(passing.count(), lines.stripped.len())
}

pub fn bullets(document: &mut Document) -> Score {
    share_of_lines(document, |line| {
        !line[0].is_ascii()
            && first_char(line).is_some_and(|(first, _)| BULLETS.map(u32::from).contains(&first))
    })
}

pub fn punctuation(document: &mut Document) -> Score {
    share_of_lines(document, |line| !matches!(line.last(), Some(b'.' | b'?' | b'!' | b'"' | b'\'')))
}

pub fn ellipsis(document: &mut Document) -> Score {
    // NeMo lower-cases all of Unicode, but that makes no other character into one of a mark's.
    share_of_lines(document, |line| {
        let last_two =
            |bytes: &[u8]| bytes.last_chunk().map_or(0, |two| u16::from_le_bytes(*two) | 0x2020);
        let may_match = ELLIPSIS_MARKS
            .iter()
            .fold(false, |any, mark| any | (last_two(mark.as_bytes()) == last_two(line)));
        may_match
            && ELLIPSIS_MARKS.iter().any(|mark| {
                let ending = line.len().checked_sub(mark.len()).map(|start| &line[start..]);
                ending.is_some_and(|ending| ending.eq_ignore_ascii_case(mark.as_bytes()))
            })
    })
}

pub fn repeated_lines(document: &mut Document) -> Score {
    let (text, lines) = document.lines();
    let (distinct, all) = lines.whole.distinct_and_all(text);
    ratio(distinct.pieces, all.pieces)
}

pub fn repeated_lines_by_char(document: &mut Document) -> Score {
    let (text, lines) = document.lines();
    let (distinct, all) = lines.whole.distinct_and_all(text);
    ratio(distinct.chars, all.chars)
}

pub fn repeated_paragraphs(document: &mut Document) -> Score {
    let (text, paragraphs) = document.paragraphs();
    let (distinct, all) = paragraphs.0.distinct_and_all(text);
    ratio(distinct.pieces, all.pieces)
}

pub fn repeated_paragraphs_by_char(document: &mut Document) -> Score {
    let (text, paragraphs) = document.paragraphs();
    let (distinct, all) = paragraphs.0.distinct_and_all(text);
    ratio(distinct.chars, all.chars)
}
