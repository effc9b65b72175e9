//! `BoilerPlateStringModifier`.

use std::ops::Range;

use crate::index::Index;
use crate::scores::boilerplate::{Boilerplate, find};
use crate::source::Source;

/// The part to keep, or `None` for the whole.
///
/// With `at_ends_only`, policy paragraphs go if they form one block at the top or the bottom.
/// Without it, one of them empties the document, as lorem ipsum always does.
pub fn kept(source: Source, at_ends_only: bool) -> Option<Range<usize>> {
    let mut index = Index::reused();
    let mut document = index.open(source, false);
    let Boilerplate::Policies(found) = find(&mut document) else { return Some(0..0) };
    let (&first, &last) = found.first().zip(found.last())?;
    if !at_ends_only {
        return Some(0..0);
    }
    let (text, paragraphs) = document.paragraphs();
    let spans = &paragraphs.0.spans;
    if found.len() != last - first + 1 || found.len() == spans.len() {
        return None;
    }
    let offset = |byte: u32| match source {
        Source::Utf8(_) => byte as usize,
        _ => text.chars_in([0, byte]),
    };
    if first == 0 {
        return Some(offset(spans[last + 1][0])..source.units());
    }
    (last + 1 == spans.len()).then(|| 0..offset(spans[first - 1][1]))
}
