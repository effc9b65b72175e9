//! Scores for source code.

use memchr::memchr_iter;

use super::characters::{count_alphanumeric, count_in};
use super::{Score, named_kernels, ratio};
use crate::index::Document;
use crate::index::text::{count, for_each_position};
use crate::source::Source;
use crate::unicode::CharSet;

named_kernels! {
    number_of_lines: int,
}

pub fn number_of_lines(document: &mut Document) -> Score {
    let newlines = match document.source {
        Source::Utf8(bytes) | Source::Latin1(bytes) => memchr_iter(b'\n', bytes).count(),
        _ => {
            let text = document.text();
            count!(text, |block| block.is(b'\n'))
        }
    };
    Ok((newlines + 1) as f64)
}

/// 1 if `text[:prefix_length]` has an XML declaration.
pub fn xml_header(document: &mut Document, prefix_length: isize) -> Score {
    const DECLARATION: &[u8] = b"<?xml version=";
    let source = document.source;
    let mut buffer = Vec::new();
    let prefix = source.slice(0..source.offset(prefix_length)).utf8(&mut buffer);
    let mut tags = memchr::memchr_iter(b'<', prefix);
    Ok(tags.any(|at| prefix[at..].starts_with(DECLARATION)).into())
}

/// The limits for files of one language and extension.
pub struct Extension {
    pub include: bool,
    pub longest_line: Option<f64>,
    pub mean_line: Option<f64>,
    pub alphanumeric_share: Option<f64>,
    pub letter_share: Option<f64>,
    /// The characters that are `str.isalpha`, which differ between Python releases.
    pub letters: CharSet,
}

/// 1 if the file is within `limits`.
pub fn per_extension(document: &mut Document, limits: &Extension) -> Score {
    if !limits.include {
        return Ok(0.0);
    }
    let text = document.text();
    let (mut lines, mut longest, mut start) = (1, 0, 0);
    for_each_position!(text, |block| block.is(b'\n'), |end| {
        longest = longest.max(text.chars_in([start, end as u32]));
        (lines, start) = (lines + 1, end as u32 + 1);
    });
    let longest = longest.max(text.chars_in([start, text.bytes().len() as u32])) as f64;
    let mean = ratio(text.chars() + 1, lines)? - 1.0;
    let exceeds = |limit: Option<f64>, value| limit.is_some_and(|limit| value > limit);
    if exceeds(limits.longest_line, longest) || exceeds(limits.mean_line, mean) {
        return Ok(0.0);
    }
    if let Some(least) = limits.alphanumeric_share
        && ratio(count_alphanumeric(text), text.chars())? < least
    {
        return Ok(0.0);
    }
    let too_few =
        |least| (count_in(text.bytes(), &limits.letters) as f64) < least * text.chars() as f64;
    Ok((!limits.letter_share.is_some_and(too_few)).into())
}
