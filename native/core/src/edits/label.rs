//! `FastTextLabelModifier`.

use fearless_simd::dispatch;

use super::form::{Form, Literal, Unit};
use super::search::{find, stands_at};
use crate::simd::level;
use crate::source::Owned;

const MARK: &[u8] = b"__label__";

/// `prefix`, then the text with a space for each newline and each `__label__`.
pub fn prefixed<F: Form>(text: &[F::Unit], prefix: &Literal) -> Owned {
    match prefix.units::<F>() {
        Some(prefix) => F::owned(write(prefix, text)),
        None => Owned::Utf8(write(&prefix.utf8, F::source(text).utf8(&mut Vec::new()))),
    }
}

fn write<U: Unit>(prefix: &[U], text: &[U]) -> Vec<U> {
    let mut out = Vec::with_capacity(prefix.len() + text.len());
    out.extend_from_slice(prefix);
    let mut from = 0;
    loop {
        let mark = find!(text, from, |block| block.starts(b"__l"), |at| {
            stands_at(text, at, MARK).then_some(at)
        });
        let (start, space) = (out.len(), U::from(b' '));
        out.extend_from_slice(&text[from..mark.unwrap_or(text.len())]);
        dispatch!(level(), _ => for unit in &mut out[start..] {
            *unit = if unit.is(b'\n') { space } else { *unit };
        });
        let Some(mark) = mark else { return out };
        out.push(space);
        from = mark + MARK.len();
    }
}
