//! A document with one byte for each character, which is what the patterns read.
//!
//! Look-alikes become ASCII: full-width forms, other scripts' digits, tabs and no-break spaces,
//! hyphens and curly quotes. Latin-1 letters stay as they are, and every other character becomes
//! the byte of its class. So a pattern is written once for all the ways to type a value, needs no
//! Unicode tables, and matches at the positions that Python's indices have.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::dispatch;

use crate::allocation::Grow;
use crate::simd::level;
use crate::source::Source;
use crate::unicode::first_char;

/// `_`, moved to where `\b` does not take it for a letter.
pub const UNDERSCORE: u8 = 0x80;
/// An en or em dash, or a Japanese long vowel mark. It may stand in a number, but not in a URL.
pub const LONG_DASH: u8 = 0x81;
/// A character of no width, such as a soft hyphen.
pub const INVISIBLE: u8 = 0x82;
pub const WIDE_OPEN: u8 = 0x83;
pub const WIDE_CLOSE: u8 = 0x84;
pub const CURRENCY: u8 = 0x85;
/// Any other punctuation or symbol, or a lone surrogate.
pub const SYMBOL: u8 = 0x86;
/// A letter of a script whose words may touch a value, such as Chinese, Korean or Thai.
pub const UNSPACED: u8 = 0x87;
/// Hiragana, which is such a script, and in which Japanese writes the particle after a value.
pub const HIRAGANA: u8 = 0x88;
const CAPITAL: u8 = 0xBE;
/// Any other letter, or a combining mark.
const SMALL: u8 = 0xBF;

/// The classes of a pattern that hold the letters of every script that puts spaces between words.
pub const UPPER: &str = r"[A-Z\xBE\xC0-\xDE]";
pub const LOWER: &str = r"[a-z\xBF\xDF-\xFF]";
pub const LETTER: &str = r"[A-Za-z\xBE-\xFF]";

/// The NULs on each side of the text, so that a look at a neighbour needs no check of its own.
pub const MARGIN: usize = 80;
/// The characters that are converted at once if all are ASCII.
const RUN: usize = 32;

pub fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte >= CAPITAL
}

pub fn is_alphanumeric(byte: u8) -> bool {
    is_letter(byte) || byte.is_ascii_digit()
}

pub fn is_unspaced(byte: u8) -> bool {
    matches!(byte, UNSPACED | HIRAGANA)
}

/// The byte that stands for a character.
pub fn fold(point: u32) -> u8 {
    let Some(character) = char::from_u32(point) else { return SYMBOL };
    let digit = |zero: u32| b'0' + ((point - zero) % 10) as u8;
    match character {
        '_' | '＿' => UNDERSCORE,
        '\t' => b' ',
        '\0'..='\x7F' => point as u8,
        '\u{85}' | '\u{2028}' | '\u{2029}' => b'\n',
        '‐' | '‑' | '‒' | '−' | '﹣' => b'-',
        '–' | '—' | '―' | 'ー' | 'ｰ' => LONG_DASH,
        '‘' | '’' | 'ʼ' | '´' => b'\'',
        '“' | '”' | '„' => b'"',
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' => INVISIBLE,
        '\u{2060}'..='\u{2069}' | '\u{FEFF}' => INVISIBLE,
        '（' => WIDE_OPEN,
        '）' => WIDE_CLOSE,
        '¢'..='¥' | '₠'..='₿' | '￠' | '￡' | '￥' => CURRENCY,
        // These end a clause, where their ASCII twins may go on with a URL or a number.
        '，' | '；' | '！' | '？' => SYMBOL,
        '\u{FF01}'..='\u{FF5E}' => (point - 0xFEE0) as u8,
        '٠'..='٩' => digit(0x660),
        '۰'..='۹' => digit(0x6F0),
        '०'..='९' => digit(0x966),
        '০'..='৯' => digit(0x9E6),
        '๐'..='๙' => digit(0xE50),
        '𝟎'..='𝟿' => digit(0x1D7CE),
        // Combining marks, not all of which Unicode calls alphabetic.
        '\u{300}'..='\u{36F}' | '\u{900}'..='\u{963}' | '\u{971}'..='\u{DFF}' => SMALL,
        '\u{E47}'..='\u{E4E}' => UNSPACED,
        _ if character.is_whitespace() => b' ',
        _ if !character.is_alphabetic() => SYMBOL,
        // These are letters to Unicode, but are used as emoji, bullets and units.
        '\u{2100}'..='\u{24FF}' | '\u{1F100}'..='\u{1F1FF}' | 'ª' | 'º' => SYMBOL,
        'À'..='ÿ' => point as u8,
        '\u{3040}'..='\u{309F}' => HIRAGANA,
        '\u{E00}'..='\u{109F}' | '\u{1100}'..='\u{11FF}' | '\u{1780}'..='\u{17FF}' => UNSPACED,
        '\u{2E80}'..='\u{D7FF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FFDC}' => UNSPACED,
        '\u{20000}'.. => UNSPACED,
        _ if character.is_uppercase() => CAPITAL,
        _ => SMALL,
    }
}

/// Memory that one thread reuses from one document to the next.
#[derive(Default)]
pub struct Scratch {
    bytes: Vec<u8>,
    points: Vec<u32>,
}

/// A folded document. Its positions count the [`MARGIN`] before it.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    /// The document itself, with one unit for each character.
    source: Source<'a>,
}

impl<'a> Text<'a> {
    pub fn new(source: Source<'a>, Scratch { bytes, points }: &'a mut Scratch) -> Self {
        let source = match source {
            Source::Utf8(utf8) if !utf8.is_ascii() => Source::Ucs4(decode(utf8, points)),
            _ => source,
        };
        bytes.clear();
        bytes.make_room(source.units() + 2 * MARGIN);
        bytes.resize(source.units() + 2 * MARGIN, 0);
        let out = &mut bytes[MARGIN..MARGIN + source.units()];
        dispatch!(level(), _ => match source {
            Source::Utf8(units) | Source::Latin1(units) => fold_all(units, out),
            Source::Ucs2(units) => fold_all(units, out),
            Source::Ucs4(units) => fold_all(units, out),
        });
        Self { bytes, source }
    }

    /// Where the run of bytes that pass `test` and start at `at` ends. NUL must not pass.
    pub fn run_end(&self, at: usize, test: impl Fn(u8) -> bool) -> usize {
        at + self.bytes[at..].iter().take_while(|&&byte| test(byte)).count()
    }

    /// Where the run of bytes that pass `test` and end at `at` starts. NUL must not pass.
    pub fn run_start(&self, at: usize, test: impl Fn(u8) -> bool) -> usize {
        at - self.bytes[..at].iter().rev().take_while(|&&byte| test(byte)).count()
    }

    /// The text in `range` in lower case, with its own letters but folded punctuation.
    pub fn words(&self, range: Range<usize>) -> String {
        if let Ok(ascii) = str::from_utf8(&self.bytes[range.clone()])
            && ascii.bytes().all(|byte| matches!(byte, 1..0x80))
        {
            return ascii.to_ascii_lowercase();
        }
        let mut words = String::with_capacity(range.len());
        for at in range {
            match self.bytes[at] {
                0 => {}
                byte @ ..0x80 => words.push(byte.to_ascii_lowercase().into()),
                UNDERSCORE | INVISIBLE | WIDE_OPEN | WIDE_CLOSE | SYMBOL => words.push(' '),
                CURRENCY => words.push('$'),
                _ => words.extend(self.original(at).to_lowercase()),
            }
        }
        words
    }

    fn original(&self, at: usize) -> char {
        let point = match self.source {
            Source::Utf8(units) | Source::Latin1(units) => units[at - MARGIN].into(),
            Source::Ucs2(units) => units[at - MARGIN].into(),
            Source::Ucs4(units) => units[at - MARGIN],
        };
        char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

#[inline(always)]
fn fold_all<U: Copy + Into<u32>>(units: &[U], out: &mut [u8]) {
    static BASIC_PLANE: LazyLock<Vec<u8>> = LazyLock::new(|| (0..0x1_0000).map(fold).collect());
    let table = BASIC_PLANE.as_slice();
    let one_by_one = |units: &[U], out: &mut [u8]| {
        for (byte, &unit) in out.iter_mut().zip(units) {
            *byte = table.get(unit.into() as usize).copied().unwrap_or_else(|| fold(unit.into()));
        }
    };
    let ((runs, rest), (out_runs, out_rest)) =
        (units.as_chunks::<RUN>(), out.as_chunks_mut::<RUN>());
    for (run, out) in runs.iter().zip(out_runs) {
        if run.iter().fold(0, |all, &unit| all | unit.into()) >= 0x80 {
            one_by_one(run, out);
            continue;
        }
        for (byte, &unit) in out.iter_mut().zip(run) {
            let ascii = unit.into() as u8;
            let spaced = if ascii == b'\t' { b' ' } else { ascii };
            *byte = if ascii == b'_' { UNDERSCORE } else { spaced };
        }
    }
    one_by_one(rest, out_rest);
}

fn decode<'a>(mut utf8: &[u8], points: &'a mut Vec<u32>) -> &'a [u32] {
    points.clear();
    points.make_room(utf8.len());
    while !utf8.is_empty() {
        if let Some((run, rest)) = utf8.split_first_chunk::<RUN>()
            && run.is_ascii()
        {
            points.extend(run.iter().map(|&byte| u32::from(byte)));
            utf8 = rest;
            continue;
        }
        let goal = utf8.len().saturating_sub(RUN);
        while utf8.len() > goal {
            let Some((point, length)) = first_char(utf8) else { return points };
            points.push(point);
            utf8 = &utf8[length..];
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_character_becomes_its_own_byte(text in "([\t -~]{0,70}.{0,5}){0,4}") {
            let expected: Vec<u8> = text.chars().map(|character| fold(character.into())).collect();
            let mut scratch = Scratch::default();
            let folded = Text::new(Source::Utf8(text.as_bytes()), &mut scratch).bytes;
            prop_assert_eq!(&folded[MARGIN..folded.len() - MARGIN], expected);
        }
    }
}
