//! A document as the one line that fastText reads.

use fearless_simd::{prelude::*, u8x64};
use memchr::{memchr_iter, memmem};

use crate::lanes::BLOCK;
use crate::source::Source;
use crate::unicode::stripped;

pub const LABEL_PREFIX: &[u8] = b"__label__";

/// Which of NeMo's filters prepares the document. Both turn line feeds into spaces.
#[derive(Clone, Copy, Debug)]
pub enum Task {
    /// Strips the document.
    Language,
    /// Turns each `__label__` into a space.
    Quality,
}

/// UTF-8 with at least a block of spaces after it.
#[derive(Default)]
pub struct Line(Vec<u8>);

impl Line {
    /// Take a document. A lone surrogate becomes U+FFFD.
    pub fn load(&mut self, source: Source, task: Task) {
        let bytes = &mut self.0;
        bytes.clear();
        source.append_utf8(bytes);
        if source.has_surrogate() {
            for at in memchr_iter(0xED, bytes).collect::<Vec<_>>() {
                if bytes[at + 1] >= 0xA0 {
                    bytes[at..at + 3].copy_from_slice("\u{FFFD}".as_bytes());
                }
            }
        }
        match task {
            Task::Language => {
                let kept = stripped(bytes);
                bytes.truncate(kept.end);
                bytes[..kept.start].fill(b' ');
            }
            Task::Quality => {
                let mut at = 0;
                while let Some(offset) = memmem::find(&bytes[at..], LABEL_PREFIX) {
                    at += offset;
                    bytes[at..at + LABEL_PREFIX.len()].fill(b' ');
                }
            }
        }
        bytes.resize(bytes.len().next_multiple_of(BLOCK) + BLOCK, b' ');
    }

    /// Whether Python's `strip` would leave nothing.
    pub fn is_blank(&self) -> bool {
        stripped(&self.0).is_empty()
    }

    #[inline(always)]
    pub(super) fn words(&self) -> Words<'_> {
        Words { bytes: &self.0, next_block: 0, edges: 0, in_word: 0 }
    }
}

/// Finds words, a block of bytes at a time.
pub struct Words<'a> {
    bytes: &'a [u8],
    next_block: usize,
    /// Where words start or end in the last block, of those not yet given out.
    edges: u64,
    /// 1 if the last block ends within a word.
    in_word: u64,
}

impl<'a> Words<'a> {
    /// The line from the next word on, and that word's length.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S) -> Option<(&'a [u8], usize)> {
        let (start, end) = (self.next_edge(simd)?, self.next_edge(simd)?);
        Some((&self.bytes[start..], end - start))
    }

    #[inline(always)]
    fn next_edge<S: Simd>(&mut self, simd: S) -> Option<usize> {
        while self.edges == 0 {
            let block = u8x64::from_slice(simd, self.bytes[self.next_block..].get(..BLOCK)?);
            // fastText breaks on NUL too, and on nothing beyond ASCII.
            let breaks = block.simd_eq(b' ') | block.simd_eq(0) | (block - b'\t').simd_le(4);
            let in_word = !breaks.to_bitmask();
            self.edges = in_word ^ (in_word << 1 | self.in_word);
            self.in_word = in_word >> 63;
            self.next_block += BLOCK;
        }
        let edge = self.next_block - BLOCK + self.edges.trailing_zeros() as usize;
        self.edges &= self.edges - 1;
        Some(edge)
    }
}
