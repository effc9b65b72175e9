//! The document as padded UTF-8, read 64 bytes at a time.

use fearless_simd::{dispatch, i8x64, mask8x64, prelude::*, u8x64};

use super::Span;
use crate::allocation::Grow;
use crate::buffer::Buffer;
use crate::lanes::BLOCK;
use crate::simd::level;
use crate::source::Source;

/// How far past its end a block can look.
pub const LOOKAHEAD: usize = 16;
/// A vertical tab ends a word, yet is in no class that a score counts. So no scan has a last,
/// partial block to treat apart.
const PADDING: [u8; BLOCK + LOOKAHEAD] = [0x0B; _];

#[derive(Default)]
pub struct Text {
    padded: Vec<u8>,
    len: usize,
    chars: usize,
    /// For each block: its continuation bytes as bits, and how many come before it. It is stale
    /// if the text is ASCII.
    continuations: Buffer<[u64; 2]>,
}

impl Text {
    pub fn load(&mut self, source: Source) {
        self.padded.clear();
        self.padded.make_room(source.units() + PADDING.len());
        source.append_utf8(&mut self.padded);
        self.len = self.padded.len();
        self.padded.add_all(&PADDING);

        self.chars = self.len;
        if self.len > source.units() || matches!(source, Source::Utf8(bytes) if !bytes.is_ascii()) {
            self.find_continuations();
        }
    }

    fn find_continuations(&mut self) {
        let mut continuations = std::mem::take(&mut self.continuations);
        let mut before = 0;
        dispatch!(level(), simd => {
            for (entry, block) in continuations.stale(self.block_count()).iter_mut().zip(self.blocks(simd)) {
                let bits = block.within(0x80, 0xBF).to_bitmask();
                *entry = [bits, before];
                before += u64::from(bits.count_ones());
            }
        });
        self.continuations = continuations;
        self.chars = self.len - before as usize;
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.padded[..self.len]
    }

    /// The bytes, followed by at least a block of padding.
    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.padded
    }

    #[inline(always)]
    pub fn at(&self, [start, end]: Span) -> &[u8] {
        &self.padded[start as usize..end as usize]
    }

    /// The `N` bytes from `start` on, which may run into the padding.
    #[inline(always)]
    pub fn bytes_from<const N: usize>(&self, start: u32) -> [u8; N] {
        let start = start as usize;
        self.padded[start..start + N].try_into().expect("the range has N bytes")
    }

    /// Python's `len`.
    #[inline(always)]
    pub fn chars(&self) -> usize {
        self.chars
    }

    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        self.chars == self.len
    }

    /// Python's `len` of a span, in constant time.
    #[inline(always)]
    pub fn chars_in(&self, [start, end]: Span) -> usize {
        if self.is_ascii() {
            return (end - start) as usize;
        }
        self.chars_before(end as usize) - self.chars_before(start as usize)
    }

    #[inline(always)]
    fn chars_before(&self, at: usize) -> usize {
        let [bits, before] = self.continuations[at / BLOCK];
        at - before as usize - (bits & ((1 << (at % BLOCK)) - 1)).count_ones() as usize
    }

    /// The last block always has some padding.
    #[inline(always)]
    pub fn block_count(&self) -> usize {
        self.len / BLOCK + 1
    }

    #[inline(always)]
    pub fn blocks<S: Simd>(&self, simd: S) -> Blocks<'_, S> {
        Blocks { simd, padded: &self.padded, start: 0 }
    }
}

pub struct Blocks<'a, S> {
    simd: S,
    /// From `start` on.
    padded: &'a [u8],
    start: usize,
}

impl<'a, S: Simd> Iterator for Blocks<'a, S> {
    type Item = Block<'a, S>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (simd, start) = (self.simd, self.start);
        let bytes = self.padded.get(..BLOCK + LOOKAHEAD)?;
        (self.padded, self.start) = (&self.padded[BLOCK..], start + BLOCK);
        Some(Block { simd, start, bytes, case_bit: 0 })
    }
}

/// 64 positions in the text. Each test gives a mask of those that pass it.
#[derive(Clone, Copy)]
pub struct Block<'a, S> {
    simd: S,
    pub start: usize,
    bytes: &'a [u8],
    case_bit: u8,
}

impl<S: Simd> Block<'_, S> {
    /// The view that tests the byte `steps` after each position.
    #[inline(always)]
    pub fn ahead(self, steps: usize) -> Self {
        Self { bytes: &self.bytes[steps..], ..self }
    }

    /// The view in which ASCII letters are in lower case. Other bytes may change too.
    #[inline(always)]
    pub fn folded(self) -> Self {
        Self { case_bit: 0x20, ..self }
    }

    #[inline(always)]
    fn vector(self) -> u8x64<S> {
        u8x64::from_slice(self.simd, &self.bytes[..BLOCK]) | self.case_bit
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> mask8x64<S> {
        self.vector().simd_eq(byte)
    }

    #[inline(always)]
    pub fn within(self, low: u8, high: u8) -> mask8x64<S> {
        // Before AVX-512, only signed bytes compare in one step.
        let moved = (self.vector() + 0x80_u8.wrapping_sub(low)).bitcast::<i8x64<S>>();
        moved.simd_lt((high - low + 1).wrapping_add(0x80) as i8)
    }

    #[inline(always)]
    pub fn one_of(self, bytes: &[u8]) -> mask8x64<S> {
        let mut mask = self.is(bytes[0]);
        for &byte in &bytes[1..] {
            mask |= self.is(byte);
        }
        mask
    }

    #[inline(always)]
    pub fn starts(self, bytes: &[u8]) -> mask8x64<S> {
        let mut mask = self.is(bytes[0]);
        for (steps, &byte) in bytes.iter().enumerate().skip(1) {
            mask &= self.ahead(steps).is(byte);
        }
        mask
    }
}

/// The number of positions in a [`Text`] that pass a test on its [`Block`]s.
macro_rules! count {
    ($text:expr, |$block:ident| $mask:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), simd => {
            let mut count = 0;
            for $block in $text.blocks(simd) {
                count += fearless_simd::SimdMask::to_bitmask($mask).count_ones() as usize;
            }
            count
        })
    };
}

/// Run `$body` at each position in a [`Text`] that passes a test on its [`Block`]s.
macro_rules! for_each_position {
    ($text:expr, |$block:ident| $mask:expr, |$position:ident| $body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), simd => {
            for $block in $text.blocks(simd) {
                let mut bits = fearless_simd::SimdMask::to_bitmask($mask);
                while bits != 0 {
                    let $position = $block.start + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    $body;
                }
            }
        })
    };
}

pub(crate) use {count, for_each_position};
