//! A document's white space as bit masks, from which the words of `str.split()` follow.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::text::{Block, Text};
use crate::buffer::Buffer;
use crate::lanes::BLOCK;

#[derive(Default)]
pub struct Spaces {
    /// For each block: the bytes of white space, padding included, and those that follow one.
    masks: Buffer<[u64; 2]>,
    /// The number of words.
    pub words: usize,
    /// The characters in all words together.
    pub chars: usize,
}

/// The positions in one block that have to do with its words.
#[derive(Clone, Copy)]
pub struct Masks {
    pub spaces: u64,
    /// The first byte of each word.
    pub starts: u64,
    /// The byte after each word.
    pub ends: u64,
}

impl Spaces {
    #[simd]
    pub fn find<S: Simd>(&mut self, simd: S, text: &Text) {
        let (mut words, mut space_chars) = (0, 0);
        let (mut after_space, mut spilled) = (1, 0);
        for (masks, block) in self.masks.stale(text.block_count()).iter_mut().zip(text.blocks(simd))
        {
            let mut spaces = (block.within(0x09, 0x0D) | block.within(0x1C, 0x20)).to_bitmask();
            space_chars += spaces.count_ones() as usize;
            spaces |= std::mem::take(&mut spilled);
            if !text.is_ascii() && may_start_wide_space(block) {
                let (two, three) = wide_spaces(block);
                let leads = two | three;
                space_chars += leads.count_ones() as usize;
                spaces |= leads | leads << 1 | three << 2;
                spilled = leads >> 63 | three >> 62;
            }
            let follows = spaces << 1 | after_space;
            words += (follows & !spaces).count_ones() as usize;
            (*masks, after_space) = ([spaces, follows], spaces >> 63);
        }
        let padding = text.block_count() * BLOCK - text.bytes().len();
        (self.words, self.chars) = (words, text.chars() + padding - space_chars);
    }

    #[inline(always)]
    pub fn masks(&self) -> impl ExactSizeIterator<Item = Masks> {
        self.masks.iter().map(|&[spaces, follows]| Masks {
            spaces,
            starts: follows & !spaces,
            ends: spaces & !follows,
        })
    }

    /// Where the word that has the byte `at` ends.
    #[inline(always)]
    pub fn word_end(&self, mut at: usize) -> usize {
        loop {
            match self.masks[at / BLOCK][0] >> (at % BLOCK) {
                0 => at = (at / BLOCK + 1) * BLOCK,
                spaces => return at + spaces.trailing_zeros() as usize,
            }
        }
    }
}

/// A quick test that passes over curly quotes, dashes and accented letters.
#[inline(always)]
fn may_start_wide_space<S: Simd>(block: Block<S>) -> bool {
    (block.is(0xC2) | block.within(0xE1, 0xE3) & !block.ahead(2).within(0x90, 0x9E)).any_true()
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
