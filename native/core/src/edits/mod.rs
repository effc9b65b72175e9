//! The modifiers. Each is written once over a [`Form`], and runs on the text as its owner keeps it.

mod boilerplate;
mod cuts;
mod form;
mod label;
mod lines;
mod markdown;
mod newlines;
pub mod screen;
mod search;
mod slice;
mod urls;

use std::ops::Range;

pub use self::form::Literal;
use self::form::{Form, in_its_form};
pub use self::label::blank_newlines;
pub use self::lines::Patterns;
pub use self::slice::{Bound, Slice};
use crate::allocation::joined;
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
pub enum Change<'a> {
    /// These code units of it.
    Part(Range<usize>),
    /// `prefix`, then all of it with a space for each newline. The first `plain` units have none.
    Line {
        prefix: &'a Literal,
        plain: usize,
    },
    Text(Owned),
}

impl Edit {
    /// The change to `source`, or `None` if it stays as it is.
    #[inline]
    pub fn apply(&self, source: Source) -> Option<Change<'_>> {
        in_its_form!(source, |F, text| self.apply_in::<F>(text))
    }

    #[inline]
    fn apply_in<F: Form>(&self, text: &[F::Unit]) -> Option<Change<'_>> {
        let part = |range: Range<usize>| (range.len() < text.len()).then_some(Change::Part(range));
        let written = |units| Some(Change::Text(F::owned(units)));
        match self {
            Self::Boilerplate { at_ends_only } => {
                part(boilerplate::kept(F::source(text), *at_ends_only)?)
            }
            Self::Label { prefix } => Some(label::change::<F>(text, prefix)),
            Self::Lines(patterns) => written(lines::remove::<F>(text, patterns)?),
            Self::Markdown => written(markdown::remove(text)?),
            Self::Newlines => written(newlines::normalize(text)?),
            Self::Quotation => part(slice::inside_quotes(text)?),
            Self::Slice(slice) => part(slice.of::<F>(text).unwrap_or(0..0)),
            Self::Urls => written(urls::remove::<F>(text)?),
        }
    }
}

impl Change<'_> {
    /// The new text, given the old.
    pub fn into_owned(self, old: Source) -> Owned {
        in_its_form!(old, |F, text| match self {
            Self::Part(range) => F::owned(joined(&[&text[range]])),
            Self::Line { prefix, .. } => label::line::<F>(prefix, text),
            Self::Text(new) => new,
        })
    }
}
