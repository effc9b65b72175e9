//! `Slicer` and `QuotationRemover`, which keep one part of a document.

use std::ops::Range;

use super::form::{Form, Literal, Unit};
use super::search::{first, last, next};
use crate::unicode::is_space;

/// One end of a slice.
pub enum Bound {
    /// An index as in a Python slice.
    Index(isize),
    /// Text to look for, and whether it is part of the slice.
    Marker(Literal, bool),
}

pub struct Slice {
    pub left: Bound,
    pub right: Bound,
    pub strip: bool,
}

impl Slice {
    /// The part to keep, or `None` if a marker is missing or the bounds cross.
    pub(super) fn of<F: Form>(&self, text: &[F::Unit]) -> Option<Range<usize>> {
        let offset = |index| match index {
            // No character is shorter than a unit, so this need not count them.
            index if index >= text.len() as isize => text.len(),
            index => F::source(text).offset(index),
        };
        let mut start = match &self.left {
            Bound::Index(index) => offset(*index),
            Bound::Marker(marker, included) => {
                let marker = marker.units::<F>()?;
                first(text, marker)? + if *included { 0 } else { marker.len() }
            }
        };
        let mut end = match &self.right {
            Bound::Index(index) => offset(*index),
            Bound::Marker(marker, included) => {
                let marker = marker.units::<F>()?;
                last(text, marker)? + if *included { marker.len() } else { 0 }
            }
        };
        let part = text.get(start..end)?;
        if self.strip {
            start += F::leading(part, is_space);
            while let Some((point, length)) = F::last_char(&text[start..end])
                && is_space(point)
            {
                end -= length;
            }
        }
        Some(start..end)
    }
}

/// The inside of a quoted document, unless its first of several lines closes the quote.
#[inline]
pub fn inside_quotes<U: Unit>(text: &[U]) -> Option<Range<usize>> {
    let [open, _, .., close] = text else { return None };
    let is_quoted = open.is(b'"') && close.is(b'"');
    (is_quoted && next(text, 0, b"\n").is_none_or(|at| !text[at - 1].is(b'"')))
        .then_some(1..text.len() - 1)
}
