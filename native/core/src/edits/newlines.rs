//! `NewlineNormalizer`.

use super::cuts::Cuts;
use super::form::Unit;
use super::search::for_each;

/// Drop each line end that follows two of its kind.
///
/// NeMo makes a pass for each kind, but the first neither joins nor parts a run of `\r\n`.
pub fn normalize<U: Unit>(text: &[U]) -> Option<Vec<U>> {
    let mut cuts = Cuts::new(text);
    for_each!(text, 0, |block| block.starts(b"\n\n\n") | block.starts(b"\r\n\r\n\r\n"), |at| {
        let width = if text[at].is(b'\n') { 1 } else { 2 };
        cuts.cut(at + 2 * width..at + 3 * width)
    });
    cuts.finish()
}
