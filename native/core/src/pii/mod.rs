//! Personal data that has a form: contact details, identity numbers and numeric dates.
//!
//! One vector scan of the [folded](folded) text stops at each number, `@`, inner dot and colon.
//! The finders look only there, and either read a bounded stretch or never read one twice, so the
//! time is linear in the text.

mod addresses;
mod candidate;
mod cues;
mod email;
mod folded;
mod hosts;
mod ip;
mod numbers;
mod pattern;
mod phones;
mod urls;

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u8x64};

pub use self::folded::Scratch;
use self::folded::{MARGIN, Text};
use crate::simd::level;
use crate::source::Source;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Address,
    Card,
    Date,
    Email,
    Ip,
    Phone,
    Url,
    License,
    Passport,
    Ssn,
}

/// Each kind under Presidio's name, in the order of [`Kind`].
pub const KINDS: [(&str, Kind); 10] = [
    ("ADDRESS", Kind::Address),
    ("CREDIT_CARD", Kind::Card),
    ("DATE_TIME", Kind::Date),
    ("EMAIL_ADDRESS", Kind::Email),
    ("IP_ADDRESS", Kind::Ip),
    ("PHONE_NUMBER", Kind::Phone),
    ("URL", Kind::Url),
    ("US_DRIVER_LICENSE", Kind::License),
    ("US_PASSPORT", Kind::Passport),
    ("US_SSN", Kind::Ssn),
];

/// One value in a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub kind: Kind,
    /// Its characters.
    pub span: Range<usize>,
    /// The strength of the evidence, from 0 to 1. Where values overlap, the highest names the kind.
    pub score: f64,
}

/// Finds the values of some kinds.
#[derive(Clone, Copy)]
pub struct Finder {
    kinds: u16,
}

impl Finder {
    pub fn new(kinds: impl IntoIterator<Item = Kind>) -> Self {
        Self { kinds: kinds.into_iter().fold(0, |all, kind| all | 1 << kind as u16) }
    }

    fn wants(self, kind: Kind) -> bool {
        self.kinds >> kind as u16 & 1 == 1
    }

    /// The values in a document. They may overlap, and are in no strict order.
    pub fn find(self, source: Source, scratch: &mut Scratch) -> Vec<Found> {
        let text = Text::new(source, scratch);
        let mut search = Search::new(self, text);
        dispatch!(level(), simd => {
            for start in (MARGIN..text.bytes.len() - MARGIN).step_by(64) {
                let mut bits = stops(simd, &text.bytes[start - 1..start + 66]);
                while bits != 0 {
                    search.look_at(start + bits.trailing_zeros() as usize);
                    bits &= bits - 1;
                }
            }
        });
        for found in &mut search.found {
            found.span = found.span.start - MARGIN..found.span.end - MARGIN;
        }
        search.found
    }
}

/// The positions in a block at which a finder must look. `bytes` start one before the block.
#[inline(always)]
fn stops<S: Simd>(simd: S, bytes: &[u8]) -> u64 {
    let previous = u8x64::from_slice(simd, &bytes[..64]);
    let this = u8x64::from_slice(simd, &bytes[1..65]);
    let next = u8x64::from_slice(simd, &bytes[2..66]);
    let second = u8x64::from_slice(simd, &bytes[3..67]);
    let number = (this - b'0').simd_le(9) & (previous - b'0').simd_gt(9);
    let inner =
        (this.simd_eq(b'.') | this.simd_eq(b':')) & (next.simd_gt(b'"') | previous.simd_eq(b'w'));
    let bracket = this.simd_eq(b'(') | (this | 0x20).simd_eq(b'{');
    let spelled_at = bracket & (next | 0x20).simd_eq(b'a') & (second | 0x20).simd_eq(b't');
    (number | inner | this.simd_eq(b'@') | spelled_at).to_bitmask()
}

/// The search of one document.
struct Search<'a> {
    finder: Finder,
    text: Text<'a>,
    found: Vec<Found>,
    /// The last value that the rules for numbers found.
    last_number: Option<Found>,
    /// How far each of the finders with no bound of its own has read.
    address_end: usize,
    ipv6_end: usize,
    url_end: usize,
}

impl<'a> Search<'a> {
    fn new(finder: Finder, text: Text<'a>) -> Self {
        let (found, last_number) = (Vec::new(), None);
        Self { finder, text, found, last_number, address_end: 0, ipv6_end: 0, url_end: 0 }
    }

    #[inline(never)]
    fn look_at(&mut self, at: usize) {
        let (finder, text) = (self.finder, self.text);
        match text.bytes[at] {
            b'0'..=b'9' if numbers::counts_up(text, at) => {}
            b'0'..=b'9' => {
                if let Some(found) = numbers::find(finder, text, at, self.last_number.as_ref()) {
                    self.last_number = Some(found.clone());
                    self.found.push(found);
                }
                if finder.wants(Kind::Address) && at >= self.address_end {
                    let span = addresses::find(text, at);
                    self.address_end = span.as_ref().map_or(at, |span| span.end);
                    self.add(Kind::Address, span, 0.7);
                }
            }
            b'.' | b':' => {
                if finder.wants(Kind::Url) && at >= self.url_end {
                    let found = urls::find(text, at, &mut self.url_end);
                    self.found.extend(found);
                }
                if finder.wants(Kind::Ip) && at >= self.ipv6_end && text.bytes[at] == b':' {
                    let span = ip::find_v6(text, at, &mut self.ipv6_end);
                    self.add(Kind::Ip, span, 0.9);
                }
            }
            _ if finder.wants(Kind::Email) => self.add(Kind::Email, email::find(text, at), 0.95),
            _ => {}
        }
    }

    fn add(&mut self, kind: Kind, span: Option<Range<usize>>, score: f64) {
        self.found.extend(span.map(|span| Found { kind, span, score }));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &str = "([0-9]{1,5}|[a-fA-F]{1,4}|[-.:@/+() \n_'=]|::|https?://|\
        www\\.|\\.com|\\[at\\]|\
        call |Elm |Street|Apt |[東の（）—é\u{200B}\0]){0,40}";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn values_lie_within_the_text_and_do_not_depend_on_its_form(text in PIECES) {
            let finder = Finder::new(KINDS.map(|(_, kind)| kind));
            let points: Vec<u32> = text.chars().map(u32::from).collect();
            let found = finder.find(Source::Utf8(text.as_bytes()), &mut Scratch::default());
            let is_within = |each: &Found| !each.span.is_empty() && each.span.end <= points.len();
            prop_assert!(found.iter().all(is_within));
            prop_assert_eq!(found, finder.find(Source::Ucs4(&points), &mut Scratch::default()));
        }
    }
}
