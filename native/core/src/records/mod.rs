//! JSON Lines, read in place and written back with every byte that was not asked to change.
//!
//! A line is valid if Python's `json` reads it from UTF-8 as an object. So `NaN`, `Infinity` and
//! escaped lone surrogates pass, and of two equal keys the last counts. Depth has no limit.
//!
//! Whatever grows with a record is allocated through [`crate::allocation`].

mod strings;
mod syntax;
mod write;

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::dispatch;

use crate::allocation::Grow;
use crate::lanes::BLOCK;
use crate::simd::level;
use crate::source::{MAX_UNITS, Source};
use crate::unicode::chars;
use syntax::{Cursor, Member};
pub use write::{Column, Mode, Taken, Value, Writer};

/// The most data to scan at once. No text in it is then too long for a document.
pub const MAX_BYTES: usize = MAX_UNITS;
const BOM: &[u8] = "\u{FEFF}".as_bytes();

/// Why a line is not a record.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("not UTF-8")]
    Encoding,
    #[error("not a JSON object")]
    NoObject,
    #[error("the line ends before its JSON object does")]
    Cut,
    #[error("not valid JSON")]
    Syntax,
    #[error("not valid JSON: a string has a bad escape")]
    Escape,
    #[error("not valid JSON: a string has an unescaped control character")]
    Control,
    #[error("something follows the JSON object on its line")]
    Trailing,
}

/// A line that is not blank.
struct Row {
    /// How many lines come before it.
    line: u32,
    /// With its line break, without a BOM.
    bytes: Range<u32>,
    members: Result<Range<u32>, Fault>,
}

fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Whole lines, with the place of each record's members. A row is a line that is not blank.
pub struct Records<Data> {
    data: Data,
    rows: Vec<Row>,
    members: Vec<Member>,
}

/// The number of line breaks in `data`.
pub fn count_lines(data: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', data).count()
}

impl<Data: AsRef<[u8]>> Records<Data> {
    /// Scan any bytes at all, or give `None` if there are over [`MAX_BYTES`].
    pub fn scan(data: Data) -> Option<Self> {
        let bytes = Some(data.as_ref()).filter(|bytes| bytes.len() <= MAX_BYTES)?;
        let (mut rows, mut members) = (Vec::new(), Vec::new());
        dispatch!(level(), simd => {
            let mut cursor = Cursor { simd, bytes, at: 0 };
            let mut line = 0;
            while cursor.at < bytes.len() {
                // On any line, as files that each have one get joined.
                cursor.eat(BOM);
                let (start, first) = (cursor.at, members.len());
                let is_blank = cursor.peek() == b'\n';
                let mut result = cursor.object(&mut members);
                if cursor.peek() != b'\n' {
                    result = result.and(Err(Fault::Trailing));
                    let rest = &bytes[cursor.at..];
                    cursor.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                }
                cursor.eat(b"\n");
                if !is_blank {
                    if simdutf8::basic::from_utf8(&bytes[start..cursor.at]).is_err() {
                        result = Err(Fault::Encoding);
                    }
                    let members = result.map(|()| first as u32..members.len() as u32);
                    rows.add(Row { line, bytes: start as u32..cursor.at as u32, members });
                }
                line += 1;
            }
        });
        Some(Self { data, rows, members })
    }

    pub fn rows(&self) -> Range<usize> {
        0..self.rows.len()
    }

    /// How many lines come before the row.
    pub fn line(&self, row: usize) -> usize {
        self.rows[row].line as usize
    }

    /// The row as it was read, with its line break.
    pub fn bytes(&self, row: usize) -> &[u8] {
        &self.data.as_ref()[wide(&self.rows[row].bytes)]
    }

    pub fn fault(&self, row: usize) -> Option<Fault> {
        self.rows[row].members.clone().err()
    }

    /// The row's own keys, decoded.
    pub fn keys(&self, row: usize) -> impl Iterator<Item = Cow<'_, [u8]>> {
        self.members(row).iter().map(|&member| self.key(member))
    }

    /// The JSON of a field. ``a.b`` is the key of that name or, if there is none, `b` within `a`.
    pub fn value(&self, row: usize, field: &[u8]) -> Option<&[u8]> {
        Some(&self.data.as_ref()[self.find(row, field)?])
    }

    /// The text of `field` in each row where it is a string.
    pub fn strings(&self, field: &[u8]) -> Strings {
        let data = self.data.as_ref();
        let is_string = |value: &Range<usize>| data[value.start] == b'"';
        let values: Vec<_> =
            self.rows().map(|row| self.find(row, field).filter(is_string)).collect();
        let room: usize = values.iter().flatten().map(Range::len).sum();
        let mut utf8 = Vec::new();
        utf8.make_room(room + BLOCK);
        let mut rows = Vec::with_capacity(values.len());
        dispatch!(level(), simd => for value in values {
            let start = utf8.len();
            rows.push(match value {
                None => Text::Null,
                Some(value) => match strings::decode(simd, &data[value.start + 1..], &mut utf8) {
                    false => Text::Utf8(start..utf8.len()),
                    true => {
                        let mut points = Vec::new();
                        points.make_room(chars(&utf8[start..]).count());
                        points.extend(chars(&utf8[start..]));
                        Text::Ucs4(points)
                    }
                },
            });
        });
        Strings { utf8, rows }
    }

    /// A row that is not a record has none.
    fn members(&self, row: usize) -> &[Member] {
        self.rows[row].members.as_ref().map_or(&[], |members| &self.members[wide(members)])
    }

    fn key(&self, member: Member) -> Cow<'_, [u8]> {
        let (data, Range { start, end }) = (self.data.as_ref(), member.key());
        let plain = &data[start + 1..end - 1];
        if !plain.contains(&b'\\') {
            return plain.into();
        }
        let mut key = Vec::new();
        key.make_room(plain.len() + BLOCK);
        dispatch!(level(), simd => strings::decode(simd, &data[start + 1..], &mut key));
        key.into()
    }

    fn find(&self, row: usize, field: &[u8]) -> Option<Range<usize>> {
        self.follow(row, field, |_, _| ())
    }

    /// Find the value of `field`, and show `visit` each object on the way with the key taken in it.
    fn follow(
        &self,
        row: usize,
        mut field: &[u8],
        mut visit: impl FnMut(&[Member], &[u8]),
    ) -> Option<Range<usize>> {
        let mut members = Cow::from(self.members(row));
        loop {
            let last = |key: &[u8]| members.iter().rfind(|&&member| *self.key(member) == *key);
            if let Some(member) = last(field) {
                visit(&members, field);
                return Some(member.value());
            }
            let dot = memchr::memchr(b'.', field)?;
            let (bytes, at) = (self.data.as_ref(), last(&field[..dot])?.value().start);
            visit(&members, &field[..dot]);
            let mut inner = Vec::new();
            dispatch!(level(), simd => Cursor { simd, bytes, at }.object(&mut inner)).ok()?;
            (members, field) = (inner.into(), &field[dot + 1..]);
        }
    }

    /// The members that a later one with the same `key` overrides, each up to the next member.
    fn overridden(&self, members: &[Member], key: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let same = (0..members.len()).rev().filter(move |&at| *self.key(members[at]) == *key);
        same.skip(1).map(|at| members[at].key().start..members[at + 1].key().start)
    }
}

/// One field of every row, decoded.
pub struct Strings {
    utf8: Vec<u8>,
    rows: Vec<Text>,
}

enum Text {
    Null,
    Utf8(Range<usize>),
    /// Text with a lone surrogate, which a [`Source::Utf8`] may not have.
    Ucs4(Vec<u32>),
}

impl Strings {
    pub fn sources(&self) -> impl Iterator<Item = Option<Source<'_>>> {
        self.rows.iter().map(|row| match row {
            Text::Null => None,
            Text::Utf8(range) => Some(Source::Utf8(&self.utf8[range.clone()])),
            Text::Ucs4(points) => Some(Source::Ucs4(points)),
        })
    }
}

/// For fuzzers: read `field` from any bytes, write it back, and panic unless nothing has changed.
pub fn check_round_trip(data: &[u8], field: &[u8]) {
    let Some(records) = Records::scan(data) else { return };
    let strings = records.strings(field);
    let sources: Vec<_> = strings.sources().collect();
    let value = Box::new(|row: usize| sources[row].map_or(Value::Null, Value::Text));
    let columns = [Column { field, mode: Mode::Edit, value }];
    let valid: Vec<_> = records.rows().filter(|&row| records.fault(row).is_none()).collect();
    let (mut writer, mut out) = (Writer::new(&records, &columns, None), Vec::new());
    for &row in &valid {
        writer.write(row, &mut out).expect("nothing is added");
    }
    let Some(again) = Records::scan(out) else { return };
    assert_eq!(again.rows().len(), valid.len());
    let text = |source: Source| source.utf8(&mut Vec::new()).to_vec();
    for (row, source) in again.strings(field).sources().enumerate() {
        assert_eq!(again.fault(row), None);
        assert_eq!(source.map(text), sources[valid[row]].map(text));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_survives_being_written_back(
            lines in r#"(\{"a":(\{"b":)?"([a-z]{0,40}|\\[nu"\\]|\\ud83d|\\ude00|.){0,6}"\}{1,2}\r?\n?){0,5}"#,
        ) {
            check_round_trip(lines.as_bytes(), b"a");
            check_round_trip(lines.as_bytes(), b"a.b");
        }
    }

    #[test]
    fn depth_has_no_limit() {
        let line = format!(r#"{{"a":{}{}}}"#, "[".repeat(1 << 20), "]".repeat(1 << 20));
        assert_eq!(Records::scan(line).unwrap().fault(0), None);
    }
}
