//! The modifiers. Each is written once over a [`Form`], and runs on the text as its owner keeps it.

mod boilerplate;
mod cuts;
mod form;
mod label;
mod lines;
mod markdown;
mod newlines;
mod search;
mod slice;
mod urls;

use std::ops::Range;

pub use self::form::Literal;
use self::form::{Form, in_its_form};
pub use self::lines::Patterns;
pub use self::slice::{Bound, Slice};
use crate::source::{Owned, Source};

/// One of NeMo's modifiers, with its parameters.
pub enum Edit {
    Boilerplate { at_ends_only: bool },
    Label { prefix: Literal },
    Lines(Patterns),
    Markdown,
    Newlines,
    Quotation,
    Slice(Slice),
    Urls,
}

/// What a document becomes.
pub enum Change {
    /// These code units of it.
    Part(Range<usize>),
    Text(Owned),
}

impl Edit {
    /// The change to `source`, or `None` if it stays as it is.
    #[inline]
    pub fn apply(&self, source: Source) -> Option<Change> {
        in_its_form!(source, |F, text| self.apply_in::<F>(text))
    }

    #[inline]
    fn apply_in<F: Form>(&self, text: &[F::Unit]) -> Option<Change> {
        let part = |range: Range<usize>| (range.len() < text.len()).then_some(Change::Part(range));
        let written = |units| Some(Change::Text(F::owned(units)));
        match self {
            Self::Boilerplate { at_ends_only } => {
                part(boilerplate::kept(F::source(text), *at_ends_only)?)
            }
            Self::Label { prefix } => Some(Change::Text(label::prefixed::<F>(text, prefix))),
            Self::Lines(patterns) => written(lines::remove::<F>(text, patterns)?),
            Self::Markdown => written(markdown::remove(text)?),
            Self::Newlines => written(newlines::normalize(text)?),
            Self::Quotation => part(slice::inside_quotes(text)?),
            Self::Slice(slice) => part(slice.of::<F>(text).unwrap_or(0..0)),
            Self::Urls => written(urls::remove::<F>(text)?),
        }
    }
}

impl Change {
    /// The new text, given the old.
    #[inline]
    pub fn text<'a>(&'a self, old: Source<'a>) -> Source<'a> {
        match self {
            Self::Part(range) => old.slice(range.clone()),
            Self::Text(text) => text.source(),
        }
    }

    /// Likewise, to outlive the old.
    pub fn into_owned(self, old: Source) -> Owned {
        match self {
            Self::Part(range) => in_its_form!(old, |F, text| F::owned(text[range].to_vec())),
            Self::Text(text) => text,
        }
    }
}
