//! A document's words.

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Span;
use super::ngrams::Ngrams;
use super::sketch::Sketch;
use super::spaces::Spaces;
use super::text::Text;
use crate::buffer::Buffer;
use crate::lanes::{BLOCK, list};
use crate::scores::Undefined;
use crate::simd::level;
use crate::unicode::stripped;

const KEPT_SEGMENTS: usize = 1 << 19;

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
    pub(super) sketch: Sketch,
    pub(super) ngrams: Ngrams,
}

impl WordIndex {
    pub(super) fn is_by(&self, splitter: &Splitter) -> bool {
        self.words.splitter == splitter.identity()
    }

    /// Become the words of `splitter`, which `find` puts in place.
    pub(super) fn split(
        &mut self,
        splitter: &Splitter,
        find: impl FnOnce(&mut Words) -> Result<(), Undefined>,
    ) -> Result<(), Undefined> {
        self.sketch.forget();
        self.ngrams.forget();
        self.words.splitter = splitter.identity();
        find(&mut self.words)
    }
}

#[derive(Default)]
pub struct Words {
    /// The start and end of each word in turn.
    edges: Buffer<u32>,
    splitter: usize,
    reach: usize,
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
    pub fn chars(&self, text: &Text) -> usize {
        dispatch!(level(), _ => {
            let mut chars = 0;
            for &span in self.spans() {
                chars += text.chars_in(span);
            }
            chars
        })
    }

    /// No word is empty, and none ends after this byte. Unsafe code relies on both.
    pub(super) fn reach(&self) -> usize {
        self.reach
    }

    /// Whether these are the words of `str.split()`.
    pub fn are_spaced(&self) -> bool {
        self.splitter == Splitter::WhiteSpace.identity()
    }

    #[simd]
    pub(super) fn split_on_spaces<S: Simd>(&mut self, simd: S, spaces: &Spaces) {
        let (edges, mut found) = (self.edges.stale_with_slack(2 * spaces.words), 0);
        for (block, masks) in spaces.masks().enumerate() {
            // Chinese has few spaces, and other text has one in nearly every block.
            if let bits @ 1.. = masks.starts | masks.ends {
                found += list(simd, block * BLOCK, bits, &mut edges[found..]);
            }
        }
        self.reach = spaces.masks().len() * BLOCK;
    }

    pub(super) fn segment(
        &mut self,
        text: &Text,
        segmenter: &dyn Segment,
        strict: bool,
    ) -> Result<(), Undefined> {
        let inner = stripped(text.bytes());
        self.segments.clear();
        segmenter.segment(&text.bytes()[inner.clone()], strict, &mut self.segments)?;
        // With no early exit, the check runs a vector at a time.
        let is_inside = |&[start, end]: &Span| (start < end) & (end as usize <= inner.len());
        assert!(
            dispatch!(level(), _ => self.segments.iter().fold(true, |all, span| all & is_inside(span)))
        );
        self.reach = inner.end;
        let found = self.segments.as_flattened();
        for (edge, found) in self.edges.stale(found.len()).iter_mut().zip(found) {
            *edge = found + inner.start as u32;
        }
        if self.segments.capacity() > KEPT_SEGMENTS {
            self.segments = Vec::new();
        }
        Ok(())
    }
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
            let mut spaces = Spaces::default();
            dispatch!(level, simd => spaces.find(simd, &text));
            dispatch!(level, simd => words.split_on_spaces(simd, &spaces));
            let found = words.spans().iter().map(|&span| text.at(span));
            assert!(found.eq(expected.iter().map(|word| word.as_bytes())), "{name}");
            let chars = expected.concat().chars().count();
            assert_eq!((spaces.chars, words.chars(&text)), (chars, chars), "{name}");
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
