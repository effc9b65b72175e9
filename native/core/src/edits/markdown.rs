//! `MarkdownRemover`, in linear time.
//!
//! NeMo's patterns are lazy and stay within a line. So where an opening mark finds nothing to close
//! it, no later one in that line does, and the pass over that line ends.

use super::cuts::Cuts;
use super::form::Unit;
use super::search::{find, line_around, next};

pub fn remove<U: Unit>(text: &[U]) -> Option<Vec<U>> {
    let (mut cuts, mut from) = (Cuts::new(text), 0);
    while let Some(at) =
        find!(text, from, |block| block.starts(b"*") | block.starts(b"_") | block.starts(b"]("))
    {
        let line = line_around(text, from, at);
        from = line.end;
        if let Some(plain) = plain_line(&text[line.clone()]) {
            cuts.replace(line, &plain);
        }
    }
    cuts.finish()
}

/// Make NeMo's four passes, each on the result of the last.
fn plain_line<U: Unit>(line: &[U]) -> Option<Vec<U>> {
    let passes: [CutNext<U>; 4] = [
        |cuts, line, from| emphasis(cuts, line, from, b"**"),
        |cuts, line, from| emphasis(cuts, line, from, b"*"),
        |cuts, line, from| emphasis(cuts, line, from, b"_"),
        link,
    ];
    passes.into_iter().fold(None, |changed: Option<Vec<U>>, cut_next| {
        let line = changed.as_deref().unwrap_or(line);
        let (mut cuts, mut from) = (Cuts::new(line), 0);
        while let Some(end) = cut_next(&mut cuts, line, from) {
            from = end;
        }
        cuts.finish().or(changed)
    })
}

/// Makes the cuts of a line's next match from some position on, and gives where that ends.
type CutNext<U> = fn(&mut Cuts<U>, &[U], usize) -> Option<usize>;

/// `*a*` becomes `a`.
fn emphasis<U: Unit, const N: usize>(
    cuts: &mut Cuts<U>,
    line: &[U],
    from: usize,
    mark: &[u8; N],
) -> Option<usize> {
    let open = next(line, from, mark)?;
    let close = next(line, open + N, mark)?;
    cuts.cut(open..open + N);
    cuts.cut(close..close + N);
    Some(close + N)
}

/// `[a](b)` becomes `b`.
fn link<U: Unit>(cuts: &mut Cuts<U>, line: &[U], from: usize) -> Option<usize> {
    let open = next(line, from, b"[")?;
    let target = next(line, open + 1, b"](")? + 2;
    let close = next(line, target, b")")?;
    cuts.cut(open..target);
    cuts.cut(close..close + 1);
    Some(close + 1)
}
