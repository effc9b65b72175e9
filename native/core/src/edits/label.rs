//! `FastTextLabelModifier`.

use fearless_simd::dispatch;

use super::Change;
use super::cuts::Cuts;
use super::form::{Form, Literal, Unit};
use super::search::{find, for_each, stands_at};
use crate::allocation::joined;
use crate::simd::level;
use crate::source::Owned;

const MARK: &[u8] = b"__label__";

/// `prefix`, then the text with a space for each newline and each `__label__`.
#[inline]
pub fn change<'a, F: Form>(text: &[F::Unit], prefix: &'a Literal) -> Change<'a> {
    let Some(first) = find!(text, 0, |block| block.starts(b"__") | block.starts(b"\n")) else {
        return Change::Line { prefix, plain: text.len() };
    };
    let mut cuts = Cuts::new(text);
    for_each!(text, first, |block| block.starts(b"__"), |at| {
        if at >= cuts.end() && stands_at(text, at, MARK) {
            cuts.replace(at..at + MARK.len(), &[b' '.into()])
        }
    });
    match cuts.finish() {
        Some(unmarked) => Change::Text(line::<F>(prefix, &unmarked)),
        None => Change::Line { prefix, plain: first },
    }
}

/// What [`Change::Line`] stands for.
pub fn line<F: Form>(prefix: &Literal, text: &[F::Unit]) -> Owned {
    fn blanked<U: Unit>(prefix: &[U], text: &[U]) -> Vec<U> {
        let mut line = joined(&[prefix, text]);
        blank_newlines(&mut line[prefix.len()..]);
        line
    }
    match prefix.units::<F>() {
        Some(prefix) => F::owned(blanked(prefix, text)),
        None => Owned::Utf8(blanked(&prefix.utf8, F::source(text).utf8(&mut Vec::new()))),
    }
}

/// Turn each newline into a space.
pub fn blank_newlines<U: Unit>(text: &mut [U]) {
    let blanked = |unit: U| if unit.is(b'\n') { b' '.into() } else { unit };
    dispatch!(level(), _ => text.iter_mut().for_each(|unit| *unit = blanked(*unit)));
}
