//! `MarkdownRemover`, in linear time.
//!
//! NeMo's patterns are lazy and stay within a line. So where an opening mark finds nothing to close
//! it, no later one in that line does, and the search goes on from the line's end.

use super::cuts::Cuts;
use super::form::Unit;
use super::search::{find, stands_at};

/// Make NeMo's four passes, each on the result of the last.
pub fn remove<U: Unit>(text: &[U]) -> Option<Vec<U>> {
    find!(text, 0, |block| block.starts(b"*") | block.starts(b"_") | block.starts(b"]("))?;
    let passes: [fn(&mut Cuts<U>, &[U], usize) -> Next; 4] = [
        |cuts, text, from| emphasis(cuts, text, from, b"**"),
        |cuts, text, from| emphasis(cuts, text, from, b"*"),
        |cuts, text, from| emphasis(cuts, text, from, b"_"),
        link,
    ];
    passes.into_iter().fold(None, |changed: Option<Vec<U>>, cut_next| {
        let text = changed.as_deref().unwrap_or(text);
        let (mut cuts, mut from) = (Cuts::new(text), 0);
        while from < text.len() {
            let (Ok(next) | Err(next)) = cut_next(&mut cuts, text, from);
            from = next;
        }
        cuts.finish().or(changed)
    })
}

/// Where to go on: after a match, or else at the end of a line.
type Next = Result<usize, usize>;

/// Cut the marks of the next `*a*`.
fn emphasis<U: Unit, const N: usize>(
    cuts: &mut Cuts<U>,
    text: &[U],
    from: usize,
    mark: &[u8; N],
) -> Next {
    let open = find!(text, from, |block| block.starts(mark)).ok_or(text.len())?;
    let close = in_line(text, open + N, mark)?;
    cuts.cut(open..open + N);
    cuts.cut(close..close + N);
    Ok(close + N)
}

/// Cut the next `[a](b)` down to `b`.
fn link<U: Unit>(cuts: &mut Cuts<U>, text: &[U], from: usize) -> Next {
    let open = find!(text, from, |block| block.starts(b"[")).ok_or(text.len())?;
    let target = in_line(text, open + 1, b"](")? + 2;
    let close = in_line(text, target, b")")?;
    cuts.cut(open..target);
    cuts.cut(close..close + 1);
    Ok(close + 1)
}

/// The next `mark` in this line, or else the line's end.
fn in_line<U: Unit, const N: usize>(text: &[U], from: usize, mark: &[u8; N]) -> Next {
    let at = find!(text, from, |block| block.starts(mark) | block.starts(b"\n"));
    let at = at.unwrap_or(text.len());
    if stands_at(text, at, mark) { Ok(at) } else { Err(at) }
}
