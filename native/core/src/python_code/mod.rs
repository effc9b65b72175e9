//! The comments and docstrings of Python source, and what CPython must parse to vouch for it.
//!
//! Whether a file parses does not depend on how its names and literals are spelt, and one statement
//! has no bearing on another. So each statement is reduced to a shape, with stock names and literals
//! and with `pass` for its blocks. The file parses if each shape does, and most shapes are common
//! enough that CPython has already seen them.
//!
//! This module knows Python's tokens and indentation, and no grammar. It gives up on whatever is
//! unusual or differs between releases, such as a form feed or quotes nested in an f-string.

mod line;
mod strings;

use std::ops::Range;

use self::line::{Line, Reader};
use crate::allocation::Grow;

/// CPython refuses deep trees, and a chain of `elif`s is one. This is far from its limits.
const MOST_OPEN_CLAUSES: usize = 90;

#[derive(Default)]
pub struct Outline {
    /// The characters in all comments.
    pub comment_chars: usize,
    /// Those of the module, of classes and of functions that are not `async`.
    pub docstrings: Vec<Docstring>,
    /// Statements, each with a NUL after it. The source parses if they all do.
    pub shapes: Vec<u8>,
}

/// A range of the source.
pub enum Docstring {
    /// The string's value.
    Plain(Range<usize>),
    /// Literals that have to be evaluated.
    Literals(Range<usize>),
}

/// A run of lines with the same indentation.
#[derive(Default)]
struct Block<'a> {
    indent: &'a [u8],
    holds_cases: bool,
    /// Where the shape of its current statement starts in the stack of open ones.
    statement: usize,
    /// The lines of that statement and of those that it is nested in.
    clauses: usize,
    after_decorator: bool,
}

/// The outline of `source`, or `None` if CPython has to read it whole.
pub fn outline(source: &[u8]) -> Option<Outline> {
    let is_odd = |at: usize| source[at] == 0 || source.get(at + 1) != Some(&b'\n');
    if memchr::memchr2_iter(0, b'\r', source).any(is_odd) {
        return None;
    }
    let (mut reader, mut outline) = (Reader::new(source), Outline::default());
    let (mut blocks, mut open) = (vec![Block::default()], Vec::new());
    // What the last line asks of the block that it opened, if it opened one.
    let (mut opened, mut may_be_docstring) = (None, true);
    while let Some(line) = reader.next(&mut outline)? {
        let Line { indent, shape, .. } = line;
        if let Some(holds_cases) = opened.take() {
            let outer = blocks.last()?;
            // Tabs and spaces then compare alike, however wide a tab is.
            indent.strip_prefix(outer.indent).filter(|more| !more.is_empty())?;
            let (statement, clauses) = (open.len(), outer.clauses);
            blocks.push(Block { indent, holds_cases, statement, clauses, after_decorator: false });
        }
        while blocks.last()?.indent != indent {
            close(&mut open, blocks.pop()?.statement, &mut outline);
        }
        let outer_clauses = blocks.iter().nth_back(1).map_or(0, |outer| outer.clauses);
        let (block, word) = (blocks.last_mut()?, line.first_word());
        if !(block.after_decorator || matches!(word, b"elif" | b"else" | b"except" | b"finally")) {
            close(&mut open, block.statement, &mut outline);
            block.clauses = outer_clauses;
        }
        (block.clauses, block.after_decorator) = (block.clauses + 1, shape[0] == b'@');
        if block.clauses > MOST_OPEN_CLAUSES {
            return None;
        }

        if block.holds_cases {
            open.add_all(if open.len() == block.statement { b"match q:\n " } else { b" " });
        }
        open.add_all(shape);
        if shape.ends_with(b":") {
            opened = Some(word == b"match");
            open.add_all(if word == b"match" { b"\n case _:pass" } else { b"pass" });
        }
        open.add(b'\n');

        if may_be_docstring && let Some(docstring) = line.as_docstring()? {
            outline.docstrings.add(docstring);
        }
        let defines = matches!(word, b"def" | b"class");
        if defines && line.may_hold_docstring {
            return None;
        }
        may_be_docstring = defines && opened.is_some();
    }
    for block in blocks.iter().rev() {
        close(&mut open, block.statement, &mut outline);
    }
    opened.is_none().then_some(outline)
}

/// Move the statement that starts at `start` of `open` to the outline.
fn close(open: &mut Vec<u8>, start: usize, outline: &mut Outline) {
    if start < open.len() {
        outline.add_shape(&[&open[start..]]);
        open.truncate(start);
    }
}

impl Outline {
    fn add_shape(&mut self, parts: &[&[u8]]) {
        parts.iter().for_each(|part| self.shapes.add_all(part));
        self.shapes.add(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shapes(source: &str) -> Option<Vec<String>> {
        let shapes = String::from_utf8(outline(source.as_bytes())?.shapes).unwrap();
        Some(shapes.split_terminator('\0').map(String::from).collect())
    }

    #[test]
    fn a_statement_keeps_its_clauses_and_loses_its_blocks() {
        let source = "if self.a.b > 20:  # why\n    go([1, 2, 3,\n 4], 'x' 'y')\nelse: stop\n";
        assert_eq!(
            shapes(source).unwrap(),
            ["q([1,1],\"q\")\n", "q()\n", "if q.q>1:pass\nelse:q\n"]
        );
    }

    #[test]
    fn what_releases_read_differently_is_left_to_cpython() {
        for source in ["f'{a['b']}'", "f'{a # }'", "if a:\n\tb\n        c", "a\rb", "\x0ca"] {
            assert_eq!(shapes(source), None, "{source}");
        }
    }
}
