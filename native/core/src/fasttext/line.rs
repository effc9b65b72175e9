//! A document as the one line that fastText reads.

use fearless_simd::{prelude::*, u8x64};
use memchr::{memchr_iter, memmem};

use crate::allocation::Grow;
use crate::lanes::{self, BLOCK};
use crate::source::Source;
use crate::unicode::stripped;

pub const LABEL_PREFIX: &[u8] = b"__label__";
/// The word that ends a line, also where a document spells it out.
pub const END: &[u8] = b"</s>";
/// The most words in a [`Run`].
pub const MOST_WORDS: usize = 128;

/// Which filter prepares the document. All turn line feeds into spaces.
#[derive(Clone, Copy, Debug)]
pub enum Task {
    /// Strips the document.
    Language,
    /// Turns each `__label__` into a space.
    Quality,
    /// Changes nothing else.
    Probability,
}

#[derive(Default)]
pub struct Line {
    /// UTF-8 with at least a block of spaces after it.
    bytes: Vec<u8>,
    /// Whether the document went on, after an [`END`].
    truncated: bool,
}

impl Line {
    /// Take a document. A lone surrogate becomes U+FFFD.
    pub fn load(&mut self, source: Source, task: Task) {
        let bytes = &mut self.bytes;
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
            Task::Probability => {}
        }
        let breaks = |at| matches!(bytes.get(at), None | Some(b' ' | 0 | b'\t'..=b'\r'));
        let is_word = |&at: &usize| breaks(at.wrapping_sub(1)) && breaks(at + END.len());
        let end = memmem::find_iter(bytes, END).find(is_word);
        self.truncated = end.is_some();
        bytes.truncate(end.unwrap_or(usize::MAX));
        bytes.make_room(2 * BLOCK);
        bytes.resize(bytes.len().next_multiple_of(BLOCK) + BLOCK, b' ');
    }

    /// Whether Python's `strip` would leave nothing.
    pub fn is_blank(&self) -> bool {
        !self.truncated && stripped(&self.bytes).is_empty()
    }

    #[inline(always)]
    pub(super) fn words(&self) -> Words<'_> {
        Words { bytes: &self.bytes, next_block: 0, in_word: 0, edges: [0; _], found: 0 }
    }
}

/// Finds words, a block of bytes at a time.
pub struct Words<'a> {
    bytes: &'a [u8],
    next_block: usize,
    /// 1 if the last block ends within a word.
    in_word: u64,
    /// Where words start and end.
    edges: [u32; 2 * MOST_WORDS],
    found: usize,
}

impl Words<'_> {
    /// The next words, at most [`MOST_WORDS`] of them.
    #[inline(always)]
    pub fn next_run<S: Simd>(&mut self, simd: S) -> Option<Run<'_>> {
        // The last run may have left the start of a word.
        self.edges[0] = self.edges[self.found & !1];
        self.found %= 2;
        while self.found + BLOCK < self.edges.len()
            && let Some(block) = self.bytes[self.next_block..].first_chunk()
        {
            let block = u8x64::load_array(simd, *block);
            // fastText breaks on NUL too, and on nothing beyond ASCII.
            let breaks = block.simd_eq(b' ') | block.simd_eq(0) | (block - b'\t').simd_le(4);
            let in_word = !breaks.to_bitmask();
            let edges = in_word ^ (in_word << 1 | self.in_word);
            self.found += lanes::list(simd, self.next_block, edges, &mut self.edges[self.found..]);
            self.in_word = in_word >> 63;
            self.next_block += BLOCK;
        }
        let words = self.edges[..self.found].as_chunks().0;
        (!words.is_empty()).then_some(Run { bytes: self.bytes, words })
    }
}

/// Consecutive words. Each is given as the line from that word on, and the word's length.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    bytes: &'a [u8],
    words: &'a [[u32; 2]],
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.words.len()
    }

    #[inline(always)]
    pub fn word(self, index: usize) -> (&'a [u8], usize) {
        let [start, end] = self.words[index];
        (&self.bytes[start as usize..], (end - start) as usize)
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (&'a [u8], usize)> {
        (0..self.len()).map(move |index| self.word(index))
    }

    /// Remove the words before the first that has more than `most` bytes.
    #[inline(always)]
    pub fn take_while_within(&mut self, most: usize) -> Self {
        let long = self.words.iter().position(|&[start, end]| (end - start) as usize > most);
        let words;
        (words, self.words) = self.words.split_at(long.unwrap_or(self.len()));
        Self { words, ..*self }
    }

    #[inline(always)]
    pub fn take_first(&mut self) -> Option<(&'a [u8], usize)> {
        let first = self.iter().next()?;
        self.words = &self.words[1..];
        Some(first)
    }
}
