//! Characters as Python sees them.

use std::ops::Range;
use std::sync::LazyLock;

/// Whether `byte` continues a character.
#[inline(always)]
pub fn is_continuation(byte: u8) -> bool {
    (byte as i8) < -0x40
}

/// The character that `text` starts with, and its length in bytes.
#[inline(always)]
pub fn first_char(text: &[u8]) -> Option<(u32, usize)> {
    let bits = |byte: u8, mask: u8, shift: u32| u32::from(byte & mask) << shift;
    let tail = |byte: u8, shift: u32| bits(byte, 0x3F, shift);
    Some(match *text {
        [a @ ..0x80, ..] => (a.into(), 1),
        [a @ ..0xE0, b, ..] => (bits(a, 0x1F, 6) | tail(b, 0), 2),
        [a @ ..0xF0, b, c, ..] => (bits(a, 0x0F, 12) | tail(b, 6) | tail(c, 0), 3),
        [a, b, c, d, ..] => (bits(a, 7, 18) | tail(b, 12) | tail(c, 6) | tail(d, 0), 4),
        _ => return None,
    })
}

/// The character that `text` ends with, and its length in bytes.
#[inline(always)]
pub fn last_char(text: &[u8]) -> Option<(u32, usize)> {
    let start = text.iter().rposition(|&byte| !is_continuation(byte))?;
    first_char(&text[start..])
}

/// The characters of `text`.
#[inline(always)]
pub fn chars(mut text: &[u8]) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let (point, length) = first_char(text)?;
        text = &text[length..];
        Some(point)
    })
}

/// Python's `str.isspace`, which `split`, `strip` and `\s` follow.
#[inline(always)]
pub fn is_space(point: u32) -> bool {
    // Python also breaks on U+001C..U+001F, which char::is_whitespace does not.
    match point {
        0x09..=0x0D | 0x1C..=0x20 => true,
        ..0x80 => false,
        _ => char::from_u32(point).is_some_and(char::is_whitespace),
    }
}

/// The part of `text` that Python's `strip` leaves.
#[inline(always)]
pub fn stripped(text: &[u8]) -> Range<usize> {
    let (mut start, mut end) = (0, text.len());
    while let Some((point, length)) = first_char(&text[start..])
        && is_space(point)
    {
        start += length;
    }
    while let Some((point, length)) = last_char(&text[start..end])
        && is_space(point)
    {
        end -= length;
    }
    start..end
}

/// Python's `strip`.
#[inline(always)]
pub fn strip(text: &[u8]) -> &[u8] {
    &text[stripped(text)]
}

/// `[[:alpha:]]` of the `regex` package: Unicode's Alphabetic, which is wider than `str.isalpha`.
pub static ALPHABETIC: LazyLock<CharSet> =
    LazyLock::new(|| crate::alphabetic::RANGES.iter().cloned().flatten().collect());

/// A set of characters, one bit each.
#[derive(Clone, Debug, Default)]
pub struct CharSet(Vec<u64>);

impl CharSet {
    #[inline(always)]
    pub fn contains(&self, point: u32) -> bool {
        let word = self.0.get(point as usize / 64);
        word.is_some_and(|word| word >> (point % 64) & 1 == 1)
    }
}

impl FromIterator<u32> for CharSet {
    fn from_iter<I: IntoIterator<Item = u32>>(points: I) -> Self {
        let mut words = Vec::new();
        for point in points {
            let word = point as usize / 64;
            words.resize(words.len().max(word + 1), 0);
            words[word] |= 1 << (point % 64);
        }
        Self(words)
    }
}
