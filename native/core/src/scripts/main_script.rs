//! The script that a document is mostly written in.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::Script::{Han, Hangul, Kana, Latin};
use super::{NAMES, SCRIPTS, count_both};
use crate::lanes::BLOCK;
use crate::simd::level;
use crate::source::Source;
use crate::unicode::first_char;

/// The letters of each script, and last the other characters.
type Counts = [usize; NAMES.len() + 1];

/// Text in any script borrows Latin names and terms, so its own letters count for more.
const WEIGHT: usize = 2;
/// And a character of Chinese, Japanese or Korean says as much as several letters.
const CJK_WEIGHT: usize = 3;
/// Han characters are Japanese or Korean if one CJK character in this many is kana or Hangul.
const HAN_PER_KANA: usize = 10;

/// A position in [`NAMES`]. A text with no letters counts as Latin.
pub fn main_script(source: Source) -> u8 {
    let counts = dispatch!(level(), simd => match source {
        Source::Latin1(_) => None,
        Source::Utf8(bytes) => count_utf8(simd, bytes),
        Source::Ucs2(units) => count_units(units),
        Source::Ucs4(units) => count_units(units),
    });
    counts.map_or(Latin as u8, heaviest)
}

/// Whether no other script can outweigh Latin, whatever the characters outside ASCII are.
#[inline(always)]
fn is_surely_latin([ascii_letters, others]: [usize; 2]) -> bool {
    ascii_letters >= CJK_WEIGHT * others
}

#[inline(always)]
fn count_units<U: Copy + Into<u32>>(units: &[U]) -> Option<Counts> {
    let tests = |unit: U| {
        let point = unit.into().min(0xFF) as u8;
        [point.is_ascii_alphabetic(), !point.is_ascii()]
    };
    if is_surely_latin(count_both(units, tests)) {
        return None;
    }
    // Neighbours go to different counters, so that none waits for the last one's addition.
    let (scripts, mut counts) = (&*SCRIPTS, [[0_u32; NAMES.len() + 1]; 4]);
    let (groups, rest) = units.as_chunks::<4>();
    let mut count = |group: &[U]| {
        for (counts, &unit) in counts.iter_mut().zip(group) {
            counts[usize::from(scripts.of(unit.into()))] += 1;
        }
    };
    groups.iter().for_each(|group| count(group));
    count(rest);
    Some(std::array::from_fn(|script| counts.iter().map(|each| each[script] as usize).sum()))
}

#[inline(always)]
fn count_utf8<S: Simd>(simd: S, bytes: &[u8]) -> Option<Counts> {
    if bytes.is_ascii() {
        return None;
    }
    let both = count_both(bytes, |byte| [byte.is_ascii_alphabetic(), byte >= 0xC0]);
    if is_surely_latin(both) {
        return None;
    }
    let (scripts, mut counts) = (&*SCRIPTS, [0; _]);
    counts[Latin as usize] = both[0];
    let mut count = |at: usize| {
        let point = first_char(&bytes[at..]).map_or(0, |(point, _)| point);
        counts[usize::from(scripts.of(point))] += 1;
    };
    let (blocks, rest) = bytes.as_chunks::<BLOCK>();
    for (start, block) in (0..).step_by(BLOCK).zip(blocks) {
        let mut leads = u8x64::from_slice(simd, block).simd_ge(0xC0).to_bitmask();
        while leads != 0 {
            count(start + leads.trailing_zeros() as usize);
            leads &= leads - 1;
        }
    }
    (bytes.len() - rest.len()..bytes.len()).filter(|&at| bytes[at] >= 0xC0).for_each(count);
    Some(counts)
}

fn heaviest(counts: Counts) -> u8 {
    let mut weights = counts.map(|count| WEIGHT * count);
    weights[Latin as usize] = counts[Latin as usize];
    // Chinese, Japanese and Korean all use Han characters, so the three compete as one.
    let [han, kana, hangul] = [Han, Kana, Hangul].map(|script| {
        weights[script as usize] = 0;
        counts[script as usize]
    });
    let cjk = match han + kana + hangul {
        all if HAN_PER_KANA * kana.max(hangul) < all => Han,
        _ if kana >= hangul => Kana,
        _ => Hangul,
    };
    weights[cjk as usize] = CJK_WEIGHT * (han + kana + hangul);
    // `max_by_key` takes the last of equals, and a tie goes to Latin.
    (0..NAMES.len()).rev().max_by_key(|&script| weights[script]).unwrap_or(0) as u8
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simd::available;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_shortcuts_agree_with_counting_every_character(text in "([a-z ]{0,30}[é茶のカ한дกཀ𠊛🍵。]{0,9}){0,9}") {
            let points: Vec<u32> = text.chars().map(u32::from).collect();
            let mut counts = [0; _];
            points.iter().for_each(|&point| counts[usize::from(SCRIPTS.of(point))] += 1);
            prop_assert_eq!(main_script(Source::Ucs4(&points)), heaviest(counts));
            for (_, level) in available() {
                let found = dispatch!(level, simd => count_utf8(simd, text.as_bytes()));
                prop_assert_eq!(found.map_or(Latin as u8, heaviest), heaviest(counts));
            }
        }
    }
}
