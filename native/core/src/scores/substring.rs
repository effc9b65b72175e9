//! Whether a document has a given string.

use memchr::memmem::Finder;

use super::Score;
use crate::index::Document;

// A character takes at least as many bytes as code units, so a prefix or suffix need convert only
// as many units as it has bytes.

pub fn prefix(document: &mut Document, prefix: &[u8]) -> Score {
    let start = document.source.slice(0..prefix.len().min(document.source.units()));
    Ok(start.utf8(&mut Vec::new()).starts_with(prefix).into())
}

pub fn suffix(document: &mut Document, suffix: &[u8]) -> Score {
    let units = document.source.units();
    let end = document.source.slice(units.saturating_sub(suffix.len())..units);
    Ok(end.utf8(&mut Vec::new()).ends_with(suffix).into())
}

pub fn anywhere(document: &mut Document, substring: &Finder) -> Score {
    Ok(substring.find(document.text().bytes()).is_some().into())
}
