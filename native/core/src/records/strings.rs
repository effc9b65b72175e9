//! JSON strings, 64 bytes at a time: checked, decoded and encoded.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::Fault;
use crate::allocation::Grow;
use crate::lanes::BLOCK;
use crate::simd::level;
use crate::unicode::first_char;

/// The block at `at`. Past the end it holds NULs, which no string may.
#[inline(always)]
fn block<S: Simd>(simd: S, bytes: &[u8], at: usize) -> u8x64<S> {
    if let Some(whole) = bytes.get(at..at + BLOCK) {
        return u8x64::from_slice(simd, whole);
    }
    let (mut padded, rest) = ([0; BLOCK], bytes.get(at..).unwrap_or_default());
    padded[..rest.len()].copy_from_slice(rest);
    u8x64::load_array(simd, padded)
}

/// The code unit that the four hexadecimal digits at `at` stand for.
#[inline(always)]
fn hex(bytes: &[u8], at: usize) -> Option<u32> {
    const DIGITS: [i8; 256] = {
        let (mut digits, mut byte) = ([-1; 256], 0);
        while byte < 128 {
            if let Some(digit) = (byte as u8 as char).to_digit(16) {
                digits[byte] = digit as i8;
            }
            byte += 1;
        }
        digits
    };
    let digits = bytes.get(at..at + 4)?.iter().map(|&byte| i32::from(DIGITS[usize::from(byte)]));
    u32::try_from(digits.fold(0, |unit, digit| unit << 4 | digit)).ok()
}

/// Check the string whose content starts at `at`. Gives the place after its closing quote.
#[inline(always)]
pub fn end<S: Simd>(simd: S, bytes: &[u8], mut at: usize) -> Result<usize, Fault> {
    const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
    let mut first_is_escaped = 0;
    loop {
        let block = block(simd, bytes, at);
        let backslashes = block.simd_eq(b'\\').to_bitmask();
        let quotes = block.simd_eq(b'"').to_bitmask();
        // The borrow of a subtraction runs through each run of backslashes and tells whether its
        // length is odd (Langdale and Lemire). So the common escapes cost no branch.
        let starts = backslashes & !first_is_escaped;
        let runs = ((starts << 1) | ODD).wrapping_sub(starts) ^ ODD;
        let escaped = runs ^ (backslashes | first_is_escaped);
        first_is_escaped = (runs & backslashes) >> 63;

        let stops = (quotes & !escaped) | block.simd_lt(0x20).to_bitmask();
        let inside = stops.wrapping_sub(1) & !stops;
        let mut rare =
            escaped & inside & !(backslashes | quotes | block.simd_eq(b'n').to_bitmask());
        while rare != 0 {
            let code = at + rare.trailing_zeros() as usize;
            match bytes[code] {
                b'u' if hex(bytes, code + 1).is_some() => {}
                b'/' | b'b' | b'f' | b'r' | b't' => {}
                _ => return Err(Fault::Escape),
            }
            rare &= rare - 1;
        }
        if stops != 0 {
            let stop = at + stops.trailing_zeros() as usize;
            return match bytes[stop..] {
                [b'"', ..] => Ok(stop + 1),
                [] | [b'\n', ..] | [b'\r', b'\n', ..] => Err(Fault::Cut),
                _ => Err(Fault::Control),
            };
        }
        at += BLOCK;
    }
}

/// Append the text of the checked string whose content starts `bytes`. What follows the string is
/// read ahead, and passed over, so `out` should have room for a block more.
/// Gives whether the text has a lone surrogate.
#[inline(always)]
pub fn decode<S: Simd>(simd: S, bytes: &[u8], out: &mut Vec<u8>) -> bool {
    let (mut at, mut has_surrogate) = (0, false);
    loop {
        let block = block(simd, bytes, at);
        let stops = (block.simd_eq(b'\\') | block.simd_eq(b'"')).to_bitmask();
        out.extend_from_slice(block.as_slice());
        if stops == 0 {
            at += BLOCK;
            continue;
        }
        let plain = stops.trailing_zeros() as usize;
        out.truncate(out.len() - BLOCK + plain);
        at += plain;
        while bytes[at] == b'\\' {
            let code = bytes[at + 1];
            at += 2;
            if code != b'u' {
                out.push(UNESCAPED[usize::from(code)]);
                continue;
            }
            let mut point = hex(bytes, at).unwrap_or_default();
            at += 4;
            if let 0xD800..0xDC00 = point
                && bytes[at..].starts_with(b"\\u")
                && let Some(low @ 0xDC00..0xE000) = hex(bytes, at + 2)
            {
                point = 0x1_0000 + ((point & 0x3FF) << 10 | low & 0x3FF);
                at += 6;
            }
            has_surrogate |= matches!(point, 0xD800..0xE000);
            push_utf8(point, out);
        }
        if bytes[at] == b'"' {
            return has_surrogate;
        }
    }
}

/// The byte that each escape of one letter stands for.
const UNESCAPED: [u8; 256] = {
    let (codes, bytes) = (b"\"\\/bfnrt", b"\"\\/\x08\x0C\n\r\t");
    let (mut table, mut index) = ([0; 256], 0);
    while index < codes.len() {
        table[codes[index] as usize] = bytes[index];
        index += 1;
    }
    table
};

/// Unlike `char::encode_utf8`, this takes a surrogate.
#[inline(always)]
fn push_utf8(point: u32, out: &mut Vec<u8>) {
    let lead = |mark: u8, shift: u32| mark | (point >> shift) as u8;
    let tail = |shift: u32| 0x80 | (point >> shift) as u8 & 0x3F;
    match point {
        ..0x80 => out.push(point as u8),
        0x80..0x800 => out.extend_from_slice(&[lead(0xC0, 6), tail(0)]),
        0x800..0x1_0000 => out.extend_from_slice(&[lead(0xE0, 12), tail(6), tail(0)]),
        _ => out.extend_from_slice(&[lead(0xF0, 18), tail(12), tail(6), tail(0)]),
    }
}

/// Append `text` as a JSON string. Only what cannot stand in a UTF-8 file as it is gets escaped.
pub fn encode(text: &[u8], out: &mut Vec<u8>) {
    out.add(b'"');
    let mut at = 0;
    dispatch!(level(), simd => loop {
        out.make_room(BLOCK + r"\u0000".len());
        let block = block(simd, text, at);
        // 0xED leads the surrogates, and some of Hangul.
        let stops = block.simd_eq(b'\\') | block.simd_eq(b'"') | block.simd_eq(0xED);
        let plain = (stops | block.simd_lt(0x20)).to_bitmask().trailing_zeros() as usize;
        out.extend_from_slice(block.as_slice());
        out.truncate(out.len() - BLOCK + plain);
        at += plain;
        if plain < BLOCK {
            let Some((point, length)) = first_char(&text[at..]) else { break };
            match point {
                0x0A => out.extend_from_slice(b"\\n"),
                0x0D => out.extend_from_slice(b"\\r"),
                0x09 => out.extend_from_slice(b"\\t"),
                0x22 | 0x5C => out.extend_from_slice(&[b'\\', point as u8]),
                ..0x20 | 0xD800..0xE000 => out.extend(format!("\\u{point:04x}").bytes()),
                _ => push_utf8(point, out),
            }
            at += length;
        }
    });
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simd::available;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_instruction_set_reads_back_what_was_encoded(
            text in r#"([a-z]{0,70}(\\{0,70}|["\x00-\x1f한]{0,3}|.)){0,4}"#,
        ) {
            let mut json = Vec::new();
            encode(text.as_bytes(), &mut json);
            let length = json.len();
            json.extend_from_slice(br#","next":"\q""#);
            for (_, level) in available() {
                prop_assert_eq!(dispatch!(level, simd => end(simd, &json, 1)), Ok(length));
                let mut decoded = Vec::new();
                dispatch!(level, simd => decode(simd, &json[1..], &mut decoded));
                prop_assert_eq!(&decoded, text.as_bytes());
            }
        }
    }
}
