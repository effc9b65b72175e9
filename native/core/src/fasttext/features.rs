//! Features, and the rows of the input matrix that they stand for.
//!
//! A feature is a word's number, or the number of words plus the bucket of an n-gram. That is its
//! row too, unless the model is pruned.

use std::mem::{replace, take};

use super::format::Parts;

/// The features that are gathered before their rows are summed.
pub const BATCH: usize = 1024;

/// A model's numbering of features.
pub struct Features {
    pub words: u32,
    pub buckets: u32,
    pruned: Option<Pruned>,
}

struct Pruned {
    /// A bit for each feature that has a row.
    kept: Vec<u32>,
    /// For each of those runs of bits, the rows that come before it.
    before: Vec<u32>,
}

impl Features {
    pub fn new(parts: &Parts) -> Self {
        let words = parts.words.len();
        let pruned = parts.kept.as_ref().map(|buckets| {
            let mut kept = vec![0u32; (words + parts.buckets) / 32 + 1];
            for feature in (0..words).chain(buckets.keys().map(|bucket| words + bucket)) {
                kept[feature / 32] |= 1 << (feature % 32);
            }
            let add = |rows: &mut u32, bits: &u32| Some(replace(rows, *rows + bits.count_ones()));
            Pruned { before: kept.iter().scan(0, add).collect(), kept }
        });
        Self { words: words as u32, buckets: parts.buckets as u32, pruned }
    }

    /// The number after the last feature. It fills the places where there is none.
    #[inline(always)]
    pub fn none(&self) -> u32 {
        self.words + self.buckets
    }
}

/// Features on their way to `drain`, which takes their rows in batches so that it can look ahead.
pub struct Queue<'a> {
    features: &'a Features,
    /// Only grows, so that it need not be cleared.
    buffer: &'a mut Vec<u32>,
    len: usize,
    drain: &'a mut dyn FnMut(&[u32]),
}

impl<'a> Queue<'a> {
    #[inline(always)]
    pub fn new(
        features: &'a Features,
        buffer: &'a mut Vec<u32>,
        drain: &'a mut dyn FnMut(&[u32]),
    ) -> Self {
        Self { features, buffer, len: 0, drain }
    }

    /// Add the first `columns` of a table, column by column, but for features that have no row.
    #[inline(always)]
    pub fn extend<const WIDTH: usize>(&mut self, table: &[[u32; WIDTH]], columns: usize) {
        let room = self.len + table.len() * columns;
        self.buffer.resize(self.buffer.len().max(room), 0);
        let (out, none) = (&mut self.buffer[self.len..], self.features.none());
        self.len += match &self.features.pruned {
            None => compact(table, columns, out, |feature| feature != none),
            Some(Pruned { kept, .. }) => {
                let kept = &kept[..];
                compact(table, columns, out, |f| kept[f as usize / 32] >> (f % 32) & 1 == 1)
            }
        };
        if self.len >= BATCH {
            self.flush();
        }
    }

    #[inline(always)]
    pub fn flush(&mut self) {
        let rows = &mut self.buffer[..take(&mut self.len)];
        if let Some(Pruned { kept, before }) = &self.features.pruned {
            for feature in rows.iter_mut() {
                let (run, lower) = (*feature as usize / 32, (1 << (*feature % 32)) - 1);
                *feature = before[run] + (kept[run] & lower).count_ones();
            }
        }
        (self.drain)(rows);
    }
}

/// Whether a feature stays is a toss-up, so each is written, and no branch depends on it.
#[inline(always)]
fn compact<const WIDTH: usize>(
    table: &[[u32; WIDTH]],
    columns: usize,
    out: &mut [u32],
    stays: impl Fn(u32) -> bool,
) -> usize {
    let mut len = 0;
    macro_rules! walk {
        ($table:expr) => {
            for column in 0..columns.min(WIDTH) {
                for line in $table {
                    let feature = line[column];
                    out[len] = feature;
                    len += usize::from(stays(feature));
                }
            }
        };
    }
    // The compiler unrolls the usual heights: words alone, and with three or four lengths.
    match table.len() {
        1 => walk!(&table[..1]),
        4 => walk!(&table[..4]),
        5 => walk!(&table[..5]),
        _ => walk!(table),
    }
    len
}
