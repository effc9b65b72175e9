//! Records written back: as they were read, or with fields replaced, added or left out.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use hashbrown::HashSet;

use super::{Records, strings, wide};
use crate::allocation::Grow;
use crate::source::Source;

const MAX_NUMBER_BYTES: usize = 32;

pub enum Value<'a> {
    Null,
    Integer(i64),
    Float(f64),
    Text(Source<'a>),
    /// A value that is JSON already.
    Json(Source<'a>),
}

/// What becomes of a record's own value for a field that is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// It is an error for the record to have one.
    Add,
    /// It is replaced, unless the new value is null. Earlier members with its key are dropped in
    /// either case, since they would keep the text as it was.
    Edit,
    /// It is replaced if it is a string or null, as an earlier run would have written it.
    Label,
}

/// A field to write.
pub struct Column<'a> {
    pub field: &'a [u8],
    pub mode: Mode,
    pub value: Box<dyn Fn(usize) -> Value<'a> + 'a>,
}

/// A record already has this field, which was to be added.
#[derive(Debug, thiserror::Error)]
#[error("the record already has the field \"{}\"", String::from_utf8_lossy(.0))]
pub struct Taken(pub Vec<u8>);

pub struct Writer<'a, 'c, Data> {
    records: &'a Records<Data>,
    columns: &'a [Column<'c>],
    /// The record's own fields to keep, if not all.
    only: Option<&'a [Vec<u8>]>,
    /// Each column to add, after its `"key":`.
    added: Vec<(Vec<u8>, &'a Column<'c>)>,
    added_fields: HashSet<&'a [u8]>,
    /// The parts of the current row to replace, or with `None` to drop.
    replaced: Vec<(Range<usize>, Option<Value<'c>>)>,
    /// The labels that the current row has already.
    relabelled: Vec<&'a [u8]>,
    scratch: Vec<u8>,
}

impl<'a, 'c, Data: AsRef<[u8]>> Writer<'a, 'c, Data> {
    pub fn new(
        records: &'a Records<Data>,
        columns: &'a [Column<'c>],
        only: Option<&'a [Vec<u8>]>,
    ) -> Self {
        let (mut added, mut added_fields) = (Vec::new(), HashSet::new());
        for column in columns.iter().filter(|column| column.mode != Mode::Edit) {
            let mut key = Vec::new();
            strings::encode(column.field, &mut key);
            key.push(b':');
            added.push((key, column));
            added_fields.insert(column.field);
        }
        let (replaced, relabelled, scratch) = Default::default();
        Self { records, columns, only, added, added_fields, replaced, relabelled, scratch }
    }

    /// Append a row, ended by a line break.
    pub fn write(&mut self, row: usize, out: &mut Vec<u8>) -> Result<(), Taken> {
        let records = self.records;
        let line = wide(&records.rows[row].bytes);
        if self.columns.is_empty() && self.only.is_none() || records.fault(row).is_some() {
            out.add_all(records.bytes(row));
        } else {
            self.edit(row, line, out)?;
        }
        if out.last() != Some(&b'\n') {
            out.add(b'\n');
        }
        Ok(())
    }

    fn edit(&mut self, row: usize, line: Range<usize>, out: &mut Vec<u8>) -> Result<(), Taken> {
        let records = self.records;
        let data = records.data.as_ref();
        self.plan_replacements(row);
        let mut members = Cow::from(records.members(row));
        let brace = line.start + data[line.clone()].trim_ascii_end().len() - 1;
        let end = members.last().map_or(brace, |member| member.value().end);
        if let Some(only) = self.only {
            let mut kept = Vec::new();
            for &member in members.iter() {
                let at = member.key().start;
                let is_dropped =
                    self.replaced.binary_search_by_key(&at, |(place, _)| place.start).is_ok();
                if !is_dropped && only.iter().any(|key| **key == *records.key(member)) {
                    kept.add(member);
                }
            }
            members = kept.into();
            out.add(b'{');
            for (index, member) in members.iter().enumerate() {
                out.add_all(if index > 0 { b"," } else { b"" });
                self.copy(member.key().start..member.value().end, out);
            }
        } else {
            self.copy(line.start..end, out);
        }

        let mut keys = members.iter().map(|&member| records.key(member));
        let is_new = |field: &[u8]| !self.relabelled.contains(&field);
        if let Some(key) = keys.find(|key| self.added_fields.contains(&**key) && is_new(key)) {
            return Err(Taken(key.into_owned()));
        }
        for (index, (key, column)) in
            self.added.iter().filter(|(_, column)| is_new(column.field)).enumerate()
        {
            out.add_all(if index + members.len() > 0 { b"," } else { b"" });
            out.add_all(key);
            (column.value)(row).write(&mut self.scratch, out);
        }
        out.add_all(&data[end..line.end]);
        Ok(())
    }

    fn plan_replacements(&mut self, row: usize) {
        let records = self.records;
        self.replaced.clear();
        self.relabelled.clear();
        for column in self.columns.iter().filter(|column| column.mode != Mode::Add) {
            let found = records.follow(row, column.field, |members, key| {
                records.overridden(members, key).for_each(|place| self.replaced.add((place, None)));
            });
            let Some(place) = found else { continue };
            if column.mode == Mode::Label {
                let is_kept =
                    self.only.is_none_or(|only| only.iter().any(|key| key == column.field));
                if !is_kept || !matches!(records.data.as_ref()[place.start], b'"' | b'n') {
                    continue;
                }
                self.relabelled.push(column.field);
            }
            match (column.value)(row) {
                Value::Null if column.mode == Mode::Edit => {}
                value => self.replaced.push((place, Some(value))),
            }
        }
        self.replaced.sort_unstable_by_key(|(place, _)| place.start);
    }

    /// Append a part of the data, with the replacements that fall within it.
    fn copy(&mut self, Range { mut start, end }: Range<usize>, out: &mut Vec<u8>) {
        let data = self.records.data.as_ref();
        let first = self.replaced.partition_point(|(place, _)| place.start < start);
        for (place, value) in self.replaced[first..].iter().take_while(|(at, _)| at.start < end) {
            if start <= place.start && place.end <= end {
                out.add_all(&data[start..place.start]);
                if let Some(value) = value {
                    value.write(&mut self.scratch, out);
                }
                start = place.end;
            }
        }
        out.add_all(&data[start..end]);
    }
}

impl Value<'_> {
    fn write(&self, scratch: &mut Vec<u8>, out: &mut Vec<u8>) {
        out.make_room(MAX_NUMBER_BYTES);
        let written = match *self {
            Self::Json(json) => return out.add_all(json.utf8(scratch)),
            Self::Text(text) => return strings::encode(text.utf8(scratch), out),
            Self::Integer(number) => write!(out, "{number}"),
            Self::Float(number) if number.is_finite() => write!(out, "{number:?}"),
            // As Python writes them. JSON has no word for these.
            Self::Float(f64::INFINITY) => out.write_all(b"Infinity"),
            Self::Float(f64::NEG_INFINITY) => out.write_all(b"-Infinity"),
            Self::Float(_) | Self::Null => out.write_all(b"null"),
        };
        written.expect("writing to a vector does not fail");
    }
}
