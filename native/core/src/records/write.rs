//! Records written back: as they were read, or with fields replaced, added or left out.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use hashbrown::HashSet;

use super::{Records, strings, wide};
use crate::source::Source;

pub enum Value<'a> {
    Null,
    Integer(i64),
    Float(f64),
    Text(Source<'a>),
}

/// A field to write.
pub struct Column<'a> {
    pub field: &'a [u8],
    /// Whether it takes the place of the record's own value, which then stays where it is null.
    pub replaces: bool,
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
    replaced: Vec<(Range<usize>, Value<'c>)>,
    scratch: Vec<u8>,
}

impl<'a, 'c, Data: AsRef<[u8]>> Writer<'a, 'c, Data> {
    pub fn new(
        records: &'a Records<Data>,
        columns: &'a [Column<'c>],
        only: Option<&'a [Vec<u8>]>,
    ) -> Self {
        let (mut added, mut added_fields) = (Vec::new(), HashSet::new());
        for column in columns.iter().filter(|column| !column.replaces) {
            let mut key = Vec::new();
            strings::encode(column.field, &mut key);
            key.push(b':');
            added.push((key, column));
            added_fields.insert(column.field);
        }
        let (replaced, scratch) = Default::default();
        Self { records, columns, only, added, added_fields, replaced, scratch }
    }

    /// Append a row, ended by a line break.
    pub fn write(&mut self, row: usize, out: &mut Vec<u8>) -> Result<(), Taken> {
        let records = self.records;
        let line = wide(&records.rows[row].bytes);
        if self.columns.is_empty() && self.only.is_none() || records.fault(row).is_some() {
            out.extend_from_slice(records.bytes(row));
        } else {
            self.edit(row, line, out)?;
        }
        if out.last() != Some(&b'\n') {
            out.push(b'\n');
        }
        Ok(())
    }

    fn edit(&mut self, row: usize, line: Range<usize>, out: &mut Vec<u8>) -> Result<(), Taken> {
        let records = self.records;
        let data = records.data.as_ref();
        self.replaced.clear();
        for column in self.columns.iter().filter(|column| column.replaces) {
            match (column.value)(row) {
                Value::Null => {}
                value => self.replaced.extend(records.find(row, column.field).zip(Some(value))),
            }
        }
        self.replaced.sort_by_key(|(place, _)| place.start);

        let mut members = Cow::from(records.members(row));
        let brace = line.start + data[line.clone()].trim_ascii_end().len() - 1;
        let end = members.last().map_or(brace, |member| member.value().end);
        if let Some(only) = self.only {
            members.to_mut().retain(|&member| only.iter().any(|key| **key == *records.key(member)));
            out.push(b'{');
            for (index, member) in members.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                self.copy(member.key().start..member.value().end, out);
            }
        } else {
            self.copy(line.start..end, out);
        }

        let mut keys = members.iter().map(|&member| records.key(member));
        if let Some(key) = keys.find(|key| self.added_fields.contains(&**key)) {
            return Err(Taken(key.into_owned()));
        }
        for (index, (key, column)) in self.added.iter().enumerate() {
            out.extend((index + members.len() > 0).then_some(b','));
            out.extend_from_slice(key);
            (column.value)(row).write(&mut self.scratch, out);
        }
        out.extend_from_slice(&data[end..line.end]);
        Ok(())
    }

    /// Append a part of the data, with the replacements that fall within it.
    fn copy(&mut self, Range { mut start, end }: Range<usize>, out: &mut Vec<u8>) {
        let data = self.records.data.as_ref();
        for (place, value) in &self.replaced {
            if start <= place.start && place.end <= end {
                out.extend_from_slice(&data[start..place.start]);
                value.write(&mut self.scratch, out);
                start = place.end;
            }
        }
        out.extend_from_slice(&data[start..end]);
    }
}

impl Value<'_> {
    fn write(&self, scratch: &mut Vec<u8>, out: &mut Vec<u8>) {
        let written = match *self {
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
