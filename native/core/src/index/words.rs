//! A document's words.

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Span;
use super::ngrams::Ngrams;
use super::sketch::Sketch;
use super::text::{Block, Text};
use crate::buffer::Buffer;
use crate::lanes::{BLOCK, list};
use crate::scores::Undefined;
use crate::simd::level;
use crate::unicode::stripped;

/// A way to find words in a language that is written without spaces.
pub trait Segment: Send + Sync {
    /// Push the words of `text`, which is stripped, in order. None may be empty.
    fn segment(&self, text: &[u8], strict: bool, words: &mut Vec<Span>) -> Result<(), Undefined>;
}

#[derive(Clone)]
pub enum Splitter {
    /// Python's `str.split()`.
    WhiteSpace,
    Segmenter(Arc<dyn Segment>),
}

impl Splitter {
    /// Equal for clones of one splitter, while it lives.
    fn identity(&self) -> usize {
        match self {
            Self::WhiteSpace => 0,
            Self::Segmenter(segmenter) => Arc::as_ptr(segmenter).addr(),
        }
    }
}

/// The words by one splitter, and all that is derived from them.
#[derive(Default)]
pub struct WordIndex {
    pub words: Words,
    pub sketch: Sketch,
    pub ngrams: Ngrams,
}

impl WordIndex {
    pub(super) fn is_by(&self, splitter: &Splitter) -> bool {
        self.words.splitter == splitter.identity()
    }

    pub(super) fn split(
        &mut self,
        text: &Text,
        splitter: &Splitter,
        strict: bool,
    ) -> Result<(), Undefined> {
        self.sketch.forget();
        self.ngrams.forget();
        self.words.splitter = splitter.identity();
        match splitter {
            Splitter::WhiteSpace => {
                dispatch!(level(), simd => self.words.split_on_spaces(simd, text))
            }
            Splitter::Segmenter(segmenter) => self.words.segment(text, &**segmenter, strict)?,
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Words {
    /// The start and end of each word in turn.
    edges: Buffer<u32>,
    chars: usize,
    splitter: usize,
    segments: Vec<Span>,
}

impl Words {
    #[inline(always)]
    pub fn spans(&self) -> &[Span] {
        self.edges.as_chunks().0
    }

    /// The spans as one list of numbers, with slack.
    #[inline(always)]
    pub(super) fn edges(&self) -> &[u32] {
        self.edges.with_slack()
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.spans().len()
    }

    /// The characters in all words together.
    pub fn chars(&self) -> usize {
        self.chars
    }

    /// Whether these are the words of `str.split()`.
    pub fn are_spaced(&self) -> bool {
        self.splitter == Splitter::WhiteSpace.identity()
    }

    #[simd]
    fn split_on_spaces<S: Simd>(&mut self, simd: S, text: &Text) {
        let edges = self.edges.stale_with_slack(text.block_count() * BLOCK);
        let (mut found, mut space_chars) = (0, 0);
        let (mut after_space, mut spilled) = (1, 0);
        for block in text.blocks(simd) {
            let mut spaces = (block.within(0x09, 0x0D) | block.within(0x1C, 0x20)).to_bitmask();
            space_chars += spaces.count_ones() as usize;
            if !text.is_ascii() {
                let (two, three) = wide_spaces(block);
                let leads = two | three;
                space_chars += leads.count_ones() as usize;
                spaces |= spilled | leads | leads << 1 | three << 2;
                spilled = leads >> 63 | three >> 62;
            }
            found +=
                list(simd, block.start, spaces ^ (spaces << 1 | after_space), &mut edges[found..]);
            after_space = spaces >> 63;
        }
        self.edges.truncate(found);
        let padding = text.block_count() * BLOCK - text.bytes().len();
        self.chars = text.chars() + padding - space_chars;
    }

    fn segment(
        &mut self,
        text: &Text,
        segmenter: &dyn Segment,
        strict: bool,
    ) -> Result<(), Undefined> {
        let inner = stripped(text.bytes());
        self.segments.clear();
        segmenter.segment(&text.bytes()[inner.clone()], strict, &mut self.segments)?;
        let found = self.segments.as_flattened();
        for (edge, found) in self.edges.stale(found.len()).iter_mut().zip(found) {
            *edge = found + inner.start as u32;
        }
        self.chars = dispatch!(level(), _ => {
            let mut chars = 0;
            for &span in self.spans() {
                chars += text.chars_in(span);
            }
            chars
        });
        Ok(())
    }
}

/// Where the white space of two bytes starts, and that of three.
#[inline(always)]
fn wide_spaces<S: Simd>(block: Block<S>) -> (u64, u64) {
    let two = block.is(0xC2) & block.ahead(1).one_of(&[0x85, 0xA0]);
    let third = block.ahead(2);
    let general = third.within(0x80, 0x8A) | third.one_of(&[0xA8, 0xA9, 0xAF]);
    let three = (block.starts(&[0xE2, 0x80]) & general)
        | block.starts("\u{1680}".as_bytes())
        | block.starts("\u{205F}".as_bytes())
        | block.starts("\u{3000}".as_bytes());
    (two.to_bitmask(), three.to_bitmask())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simd::available;
    use crate::source::Source;
    use crate::unicode::is_space;

    fn assert_splits_plainly(string: &str) {
        let mut text = Text::default();
        text.load(Source::Utf8(string.as_bytes()));
        let expected: Vec<&str> =
            string.split(|c: char| is_space(c.into())).filter(|w| !w.is_empty()).collect();
        for (name, level) in available() {
            let mut words = Words::default();
            dispatch!(level, simd => words.split_on_spaces(simd, &text));
            let found = words.spans().iter().map(|&span| text.at(span));
            assert!(found.eq(expected.iter().map(|word| word.as_bytes())), "{name}");
            assert_eq!(words.chars(), expected.concat().chars().count(), "{name}");
        }
    }

    #[test]
    fn every_instruction_set_knows_every_space() {
        assert_splits_plainly(&('\0'..='\u{FFFF}').flat_map(|c| [c, 'x']).collect::<String>());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_instruction_set_splits_across_blocks(string in "[a é\n\u{A0}\u{2003}\u{3000}🍵]{0,200}") {
            assert_splits_plainly(&string);
        }
    }
}
