//! A document where its owner keeps it, and its conversion to UTF-8.

use std::mem::MaybeUninit;
use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u8x16, u8x32, u8x64, u16x32, u32x16};
use fearless_simd_macros::simd;

use crate::allocation::Grow;
use crate::lanes::compresses_quickly;
use crate::simd::level;
use crate::unicode::is_continuation;

/// The most code units that a document may have. Byte offsets then fit in 32 bits.
pub const MAX_UNITS: usize = 1 << 29;

/// Borrowed text: UTF-8, or one of CPython's forms with one code unit a character.
///
/// An ASCII string is `Utf8`.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    Utf8(&'a [u8]),
    Latin1(&'a [u8]),
    Ucs2(&'a [u16]),
    Ucs4(&'a [u32]),
}

/// Text that a modifier wrote, in any of the forms of [`Source`].
#[derive(Clone, Debug)]
pub enum Owned {
    Utf8(Vec<u8>),
    Latin1(Vec<u8>),
    Ucs2(Vec<u16>),
    Ucs4(Vec<u32>),
}

impl Owned {
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Utf8(units) => Source::Utf8(units),
            Self::Latin1(units) => Source::Latin1(units),
            Self::Ucs2(units) => Source::Ucs2(units),
            Self::Ucs4(units) => Source::Ucs4(units),
        }
    }
}

impl<'a> Source<'a> {
    /// The number of code units.
    pub fn units(self) -> usize {
        match self {
            Self::Utf8(units) | Self::Latin1(units) => units.len(),
            Self::Ucs2(units) => units.len(),
            Self::Ucs4(units) => units.len(),
        }
    }

    /// The code units in `range`.
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Utf8(units) => Self::Utf8(&units[range]),
            Self::Latin1(units) => Self::Latin1(&units[range]),
            Self::Ucs2(units) => Self::Ucs2(&units[range]),
            Self::Ucs4(units) => Self::Ucs4(&units[range]),
        }
    }

    /// The code unit that `index` stands for as a bound of a Python slice.
    pub fn offset(self, index: isize) -> usize {
        let (units, steps) = (self.units(), index.unsigned_abs());
        match self {
            Self::Utf8(bytes) => {
                // Whole blocks are counted at once, while they cannot hold the character.
                let (mut rest, mut steps) = (0..units, steps);
                while steps.min(rest.len()) > 64 {
                    let block = if index < 0 { rest.end - 64 } else { rest.start };
                    let starts =
                        bytes[block..block + 64].iter().map(|&b| !is_continuation(b) as u8);
                    steps -= usize::from(starts.sum::<u8>());
                    rest = if index < 0 { 0..block } else { block + 64..units };
                }
                let mut starts = rest.filter(|&at| !is_continuation(bytes[at]));
                if index < 0 {
                    starts.nth_back(steps - 1).unwrap_or(0)
                } else {
                    starts.nth(steps).unwrap_or(units)
                }
            }
            _ if index < 0 => units.saturating_sub(steps),
            _ => units.min(steps),
        }
    }

    /// The text as UTF-8: itself if it is that already, else converted into `buffer`.
    pub fn utf8<'b>(self, buffer: &'b mut Vec<u8>) -> &'b [u8]
    where
        'a: 'b,
    {
        if let Self::Utf8(bytes) = self {
            return bytes;
        }
        buffer.clear();
        self.append_utf8(buffer);
        buffer
    }

    /// Append the text to `out` as UTF-8.
    pub fn append_utf8(self, out: &mut Vec<u8>) {
        match self {
            Self::Utf8(bytes) => out.add_all(bytes),
            Self::Latin1(units) => dispatch!(level(), simd => encode(simd, units, out)),
            Self::Ucs2(units) => dispatch!(level(), simd => encode(simd, units, out)),
            Self::Ucs4(units) => dispatch!(level(), simd => encode(simd, units, out)),
        }
    }

    /// Whether a fixed-width string holds a lone surrogate. UTF-8 input is validated, so has none.
    pub fn has_surrogate(self) -> bool {
        match self {
            Self::Utf8(_) | Self::Latin1(_) => false,
            Self::Ucs2(units) => dispatch!(level(), _ => {
                units.iter().fold(u16::MAX, |least, unit| least.min(unit ^ 0xD800)) < 0x800
            }),
            Self::Ucs4(units) => dispatch!(level(), _ => {
                units.iter().fold(u32::MAX, |least, unit| least.min(unit ^ 0xD800)) < 0x800
            }),
        }
    }
}

/// Characters converted at once when all are ASCII.
const RUN: usize = 32;

#[simd]
fn encode<S: Simd, U>(simd: S, units: &[U], out: &mut Vec<u8>)
where
    U: Copy + Default + Into<u32> + std::ops::BitOr<Output = U>,
{
    let mut rest = units;
    out.make_room(units.len() + 4 * RUN);
    while let Some(run) = rest.first_chunk() {
        out.make_room(rest.len() + 4 * RUN);
        if compresses_quickly(simd) || !is_sparse(simd, run) {
            encode_run(simd, run, out);
            rest = &rest[RUN..];
        } else if let [unit, after @ ..] = &rest[copy_ascii(simd, rest, out)..] {
            encode_one((*unit).into(), out);
            rest = after;
        } else {
            return;
        }
    }
    out.make_room(4 * RUN);
    let mut last = [U::default(); RUN];
    last[..rest.len()].copy_from_slice(rest);
    encode_run(simd, &last, out);
    out.truncate(out.len() - (RUN - rest.len()));
}

/// Each unit as a byte, if it is ASCII, and as bits, those that are not.
#[inline(always)]
fn narrowed<S: Simd, U: Copy + Into<u32>>(simd: S, run: &[U; RUN]) -> ([u8; RUN], u64) {
    let mut bytes = [0; RUN];
    for (byte, &unit) in bytes.iter_mut().zip(run) {
        *byte = unit.into().min(0xFF) as u8;
    }
    (bytes, u8x32::load_array(simd, bytes).simd_ge(0x80).to_bitmask())
}

/// Append the ASCII that the whole runs of `units` start with, and give its length.
#[inline(always)]
fn copy_ascii<S: Simd, U: Copy + Into<u32>>(simd: S, units: &[U], out: &mut Vec<u8>) -> usize {
    let mut copied = 0;
    for (run, room) in units.as_chunks().0.iter().zip(out.spare_capacity_mut().as_chunks_mut().0) {
        let (bytes, others) = narrowed(simd, run);
        let room: &mut [MaybeUninit<u8>; RUN] = room;
        for (room, byte) in room.iter_mut().zip(bytes) {
            room.write(byte);
        }
        if others != 0 {
            copied += others.trailing_zeros() as usize;
            break;
        }
        copied += RUN;
    }
    // SAFETY: at least that many bytes were just written to the spare capacity, from its start.
    unsafe { out.set_len(out.len() + copied) };
    copied
}

/// Whether so few units are outside ASCII that they are best taken one by one.
#[inline(always)]
fn is_sparse<S: Simd, U: Copy + Into<u32>>(simd: S, run: &[U; RUN]) -> bool {
    narrowed(simd, run).1.count_ones() <= 2
}

#[inline(always)]
fn encode_one(point: u32, out: &mut Vec<u8>) {
    let tail = |shift: u32| (point >> shift) as u8 & 0x3F | 0x80;
    match point {
        ..0x80 => out.push(point as u8),
        0x80..0x800 => out.extend_from_slice(&[(point >> 6) as u8 | 0xC0, tail(0)]),
        0x800..0x1_0000 => out.extend_from_slice(&[(point >> 12) as u8 | 0xE0, tail(6), tail(0)]),
        _ => out.extend_from_slice(&[(point >> 18) as u8 | 0xF0, tail(12), tail(6), tail(0)]),
    }
}

#[inline(always)]
fn encode_run<S: Simd, U>(simd: S, run: &[U; RUN], out: &mut Vec<u8>)
where
    U: Copy + Default + Into<u32> + std::ops::BitOr<Output = U>,
{
    let all = run.iter().fold(U::default(), |all, &unit| all | unit);
    if size_of::<U>() < 4 && all.into() < 0x800 && (all.into() >= 0x80 || compresses_quickly(simd))
    {
        let one = basic_plane(simd, run);
        return append(one.simd_lt(0x80).select(one | 0xFF00, two_bytes(one)).to_bytes(), out);
    }
    if all.into() < 0x80 {
        let mut bytes = [0; RUN];
        for (byte, &unit) in bytes.iter_mut().zip(run) {
            *byte = unit.into() as u8;
        }
        return out.extend_from_slice(&bytes);
    }
    if all.into() < 0x1_0000 && !compresses_quickly(simd) {
        return encode_basic_plane(basic_plane(simd, run), out);
    }
    for half in run.as_chunks::<16>().0 {
        let mut points = [0; 16];
        for (point, &unit) in points.iter_mut().zip(half) {
            *point = unit.into();
        }
        // Each lane takes its character's bytes in order, and 0xFF, which UTF-8 never uses, after.
        let one = u32x16::load_array(simd, points);
        let last = (one & 0x3F) | 0x80;
        let last_two = (last << 8) | ((one >> 6) & 0x3F) | 0x80;
        let last_three = (last_two << 8) | ((one >> 12) & 0x3F) | 0x80;
        let two = (last << 8) | (one >> 6) | 0xFFFF_00C0;
        let three = (last_two << 8) | (one >> 12) | 0xFF00_00E0;
        let four = (last_three << 8) | (one >> 18) | 0xF0;
        let lanes = one.simd_lt(0x800).select(
            one.simd_lt(0x80).select(one | 0xFFFF_FF00, two),
            one.simd_lt(0x1_0000).select(three, four),
        );
        append(lanes.to_bytes(), out);
    }
}

/// A run in which no character is past U+FFFF.
#[inline(always)]
fn basic_plane<S: Simd, U: Copy + Into<u32>>(simd: S, run: &[U; RUN]) -> u16x32<S> {
    let mut points = [0; RUN];
    for (point, &unit) in points.iter_mut().zip(run) {
        *point = unit.into() as u16;
    }
    u16x32::load_array(simd, points)
}

/// The UTF-8 of characters from U+0080 to U+07FF.
#[inline(always)]
fn two_bytes<S: Simd>(points: u16x32<S>) -> u16x32<S> {
    (points & 0x3F) << 8 | points >> 6 | 0x80C0
}

/// The shuffles that pack four characters, each in four bytes of its own. In the index, the low
/// bits tell which characters have a second byte, and the high bits which have a third.
static PACKINGS: [[u8; 16]; 256] = {
    let (mut table, mut shape) = ([[0; 16]; 256], 0);
    while shape < 256 {
        let (mut byte, mut packed) = (0, 0);
        while byte < 16 {
            table[shape][packed] = byte as u8;
            packed += (shape << 4 | 0xF) >> (byte % 4 * 4 + byte / 4) & 1;
            byte += 1;
        }
        shape += 1;
    }
    table
};

/// Narrow lanes and one shuffle for four characters make this the quick way for Chinese and Hindi.
#[inline(always)]
fn encode_basic_plane<S: Simd>(points: u16x32<S>, out: &mut Vec<u8>) {
    let (has_second, has_third) = (points.simd_ge(0x80), points.simd_ge(0x800));
    let two_of_three = (points << 2 & 0x3F00) | points >> 12 | 0x80E0;
    let first_two = has_third.select(two_of_three, has_second.select(two_bytes(points), points));
    let (low, high) = first_two.interleave(points & 0x3F | 0x80);
    let lanes: [[u8; 16]; RUN / 4] = bytemuck::cast([*low, *high]);
    let (seconds, thirds) = (has_second.to_bitmask(), has_third.to_bitmask());

    let (start, mut end) = (out.len(), 0);
    out.extend_from_slice(&[0; 3 * RUN + 4]);
    let room = &mut out[start..][..3 * RUN + 4];
    for (four, at) in lanes.into_iter().zip((0..).step_by(4)) {
        let shape = (seconds >> at & 0xF | (thirds >> at & 0xF) << 4) as u8;
        let packing = u8x16::load_array(points.simd, PACKINGS[usize::from(shape)]);
        let packed = u8x16::load_array(points.simd, four).swizzle_dyn_within_blocks(packing);
        packed.store_slice(&mut room[end..end + 16]);
        end += 4 + shape.count_ones() as usize;
    }
    out.truncate(start + end);
}

/// Append the bytes that are not 0xFF.
#[inline(always)]
fn append<S: Simd>(bytes: u8x64<S>, out: &mut Vec<u8>) {
    if compresses_quickly(bytes.simd) {
        let used = bytes.simd_ne(0xFF);
        let end = out.len() + used.to_bitmask().count_ones() as usize;
        out.extend_from_slice(bytes.compress(used).as_slice());
        return out.truncate(end);
    }
    for part in bytes.as_slice().as_chunks().0 {
        let part = u8x16::load_array(bytes.simd, *part);
        let used = part.simd_ne(0xFF);
        let end = out.len() + used.to_bitmask().count_ones() as usize;
        out.extend_from_slice(part.compress(used).as_slice());
        out.truncate(end);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simd::available;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_instruction_set_encodes_as_the_standard_library(
            text in r"([ -~]{0,70}.{0,5}){0,4}|[\x00\x7F\x80é\u{7FF}\u{800}茶\u{FFFF}]{0,150}|[ aé]{0,150}",
        ) {
            let points: Vec<u32> = text.chars().map(u32::from).collect();
            for (_, level) in available() {
                let mut encoded = [Some(encode_on(level, &points)), None, None];
                encoded[1] = narrow::<u16>(&points).map(|units| encode_on(level, &units));
                encoded[2] = narrow::<u8>(&points).map(|units| encode_on(level, &units));
                prop_assert!(encoded.iter().flatten().all(|bytes| bytes == text.as_bytes()));
            }
        }
    }

    fn narrow<U: TryFrom<u32>>(points: &[u32]) -> Option<Vec<U>> {
        points.iter().map(|&point| point.try_into().ok()).collect()
    }

    fn encode_on<U>(level: fearless_simd::Level, units: &[U]) -> Vec<u8>
    where
        U: Copy + Default + Into<u32> + std::ops::BitOr<Output = U>,
    {
        let mut out = Vec::new();
        dispatch!(level, simd => encode(simd, units, &mut out));
        out
    }

    #[test]
    fn a_surrogate_pair_stays_two_characters() {
        let pair = Source::Ucs2(&[0xD83D, 0xDE00]);
        assert!(pair.has_surrogate());
        assert_eq!(pair.utf8(&mut Vec::new()), b"\xED\xA0\xBD\xED\xB8\x80");
    }
}
