//! fastText's hash: FNV-1a, but for its bytes being signed.

pub const BASIS: u32 = 2_166_136_261;

#[inline(always)]
fn with_byte(hash: u32, byte: u8) -> u32 {
    (hash ^ byte as i8 as u32).wrapping_mul(16_777_619)
}

#[inline(always)]
pub fn of_word(word: &[u8]) -> u32 {
    word.iter().fold(BASIS, |hash, &byte| with_byte(hash, byte))
}

/// `hash` after the character that starts at the low byte of `utf8`. Without a branch, it vectorises.
#[inline(always)]
pub fn with_char(hash: u32, utf8: u32) -> u32 {
    let step = |hash: u32, shift: u32| with_byte(hash, (utf8 >> shift) as u8);
    let more = |hash, shift, least| if utf8 & 0xFF >= least { step(hash, shift) } else { hash };
    more(more(more(step(hash, 0), 8, 0xC0), 16, 0xE0), 24, 0xF0)
}
