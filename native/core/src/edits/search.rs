//! Searches over code units of any width, a vector at a time.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::form::Unit;
use crate::simd::level;

/// How far past a position a test can look.
const LOOKAHEAD: usize = 16;

/// Room for the last block of a text, which is padded with NUL.
pub type Spare<U> = Option<[U; 64 + LOOKAHEAD]>;

type Mask<S, U> = <<U as Unit>::Vector<S> as SimdBase<S>>::Mask;

/// A vector's worth of positions in a text. Each test gives a mask of those that pass it.
#[derive(Clone, Copy)]
pub struct Block<'a, S, U> {
    simd: S,
    units: &'a [U],
}

impl<'a, S: Simd, U: Unit> Block<'a, S, U> {
    /// The block that `rest` starts with, and the bits of its positions that are in `rest`.
    #[inline(always)]
    pub fn first_of(simd: S, rest: &'a [U], spare: &'a mut Spare<U>) -> (Self, u64) {
        if let Some(units) = rest.get(..U::LANES + LOOKAHEAD) {
            return (Self { simd, units }, u64::MAX);
        }
        let units = &mut spare.insert([0.into(); _])[..U::LANES + LOOKAHEAD];
        units[..rest.len()].copy_from_slice(rest);
        (Self { simd, units }, !u64::MAX.unbounded_shl(rest.len() as u32))
    }

    /// The units `steps` after each position.
    #[inline(always)]
    pub fn ahead(self, steps: usize) -> U::Vector<S> {
        U::Vector::from_slice(self.simd, &self.units[steps..steps + U::LANES])
    }

    #[inline(always)]
    pub fn has(self, steps: usize, unit: U) -> Mask<S, U> {
        self.ahead(steps).simd_eq(unit)
    }

    #[inline(always)]
    pub fn starts(self, ascii: &[u8]) -> Mask<S, U> {
        let mut mask = self.has(0, ascii[0].into());
        for (steps, &byte) in ascii.iter().enumerate().skip(1) {
            mask &= self.has(steps, byte.into());
        }
        mask
    }

    /// Where `needle`, which is not empty, may start: three of its units are in place.
    #[inline(always)]
    fn may_start(self, needle: &[U]) -> Mask<S, U> {
        let last = needle.len().min(LOOKAHEAD) - 1;
        self.has(0, needle[0]) & self.has(last / 2, needle[last / 2]) & self.has(last, needle[last])
    }
}

/// The first `Some` that `$found` gives at the positions, from `$from` on, that pass a test on
/// their [`Block`]. With no `$found`, the first such position.
macro_rules! find {
    ($text:expr, $from:expr, |$block:ident| $mask:expr) => {
        find!($text, $from, |$block| $mask, |at| Some(at))
    };
    ($text:expr, $from:expr, |$block:ident| $mask:expr, |$at:ident| $found:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), simd => {
            let (text, mut start, mut spare) = ($text, $from, None);
            while start < text.len() {
                let ($block, inside) =
                    $crate::edits::search::Block::first_of(simd, &text[start..], &mut spare);
                let mut bits = fearless_simd::SimdMask::to_bitmask($mask) & inside;
                while bits != 0 {
                    let $at = start + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    if let found @ Some(_) = $found {
                        return found;
                    }
                }
                start += 64 / size_of_val(&text[0]);
            }
            None
        })
    };
}

/// Run `$body` at each position, from `$from` on, that passes a test on its [`Block`].
macro_rules! for_each {
    ($text:expr, $from:expr, |$block:ident| $mask:expr, |$at:ident| $body:expr) => {
        $crate::edits::search::find!($text, $from, |$block| $mask, |$at| {
            $body;
            None::<()>
        })
    };
}

pub(super) use {find, for_each};

/// Whether `ascii` stands in `text` at `at`.
#[inline(always)]
pub fn stands_at<U: Unit>(text: &[U], at: usize, ascii: &[u8]) -> bool {
    let units = text.get(at..at + ascii.len());
    units.is_some_and(|units| units.iter().zip(ascii).all(|(unit, &byte)| unit.is(byte)))
}

/// Where `ascii` next stands, from `from` on.
pub fn next<U: Unit, const N: usize>(text: &[U], from: usize, ascii: &[u8; N]) -> Option<usize> {
    find!(text, from, |block| block.starts(ascii))
}

/// The line that holds `at`, with its newline. It starts at `from` or later.
pub fn line_around<U: Unit>(text: &[U], from: usize, at: usize) -> Range<usize> {
    let start = last(&text[from..at], &[b'\n'.into()]).map_or(from, |end| from + end + 1);
    start..next(text, at, b"\n").map_or(text.len(), |end| end + 1)
}

/// Python's `find`.
pub fn first<U: Unit>(text: &[U], needle: &[U]) -> Option<usize> {
    if needle.is_empty() {
        return Some(0);
    }
    find!(text, 0, |block| block.may_start(needle), |at| {
        text[at..].starts_with(needle).then_some(at)
    })
}

/// Python's `rfind`.
pub fn last<U: Unit>(text: &[U], needle: &[U]) -> Option<usize> {
    if needle.is_empty() {
        return Some(text.len());
    }
    dispatch!(level(), simd => {
        let mut spare = None;
        for start in (0..text.len().div_ceil(U::LANES)).rev().map(|block| block * U::LANES) {
            let (block, inside) = Block::first_of(simd, &text[start..], &mut spare);
            let mut bits = block.may_start(needle).to_bitmask() & inside;
            while let Some(lane) = bits.checked_ilog2() {
                let at = start + lane as usize;
                if text[at..].starts_with(needle) {
                    return Some(at);
                }
                bits ^= 1 << lane;
            }
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn check<U: Unit>(text: &[u8], needle: &[u8]) {
        let widened = |bytes: &[u8]| bytes.iter().map(|&byte| U::from(byte)).collect::<Vec<_>>();
        let (text, needle) = (widened(text), widened(needle));
        let starts = || (0..=text.len()).filter(|&at| text[at..].starts_with(&needle));
        assert_eq!(first(&text, &needle), starts().next());
        assert_eq!(last(&text, &needle), starts().next_back());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_needle_is_found_where_a_plain_search_finds_it(
            text in "(\\x00{0,40}a){0,8}\\x00{0,3}",
            needle in "\\x00{0,20}a?\\x00{0,3}",
        ) {
            for check in [check::<u8>, check::<u16>, check::<u32>] {
                check(text.as_bytes(), needle.as_bytes());
            }
        }
    }
}
