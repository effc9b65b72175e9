//! One logical line of Python source at a time, as a shape.

use std::ops::Range;

use super::strings::{Literal, STOCK_FORMATTED, STOCK_TEXT};
use super::{Docstring, Outline};
use crate::allocation::Grow;
use crate::unicode::is_continuation;

/// CPython refuses deep trees. These limits are far from its own.
const MOST_BRACKETS: usize = 30;
const MOST_DEPTH: usize = 600;

pub struct Line<'source, 'shape> {
    pub indent: &'source [u8],
    /// Not empty. It has a space only where two tokens would run together without one.
    pub shape: &'shape [u8],
    /// Whether a string or a parenthesis follows a colon that is outside all brackets.
    pub may_hold_docstring: bool,
    /// From the first token to the last.
    tokens: Range<usize>,
    /// The value of the first token, if that is a string that is written just as it is.
    value: Option<(Range<usize>, usize)>,
}

impl Line<'_, '_> {
    pub fn first_word(&self) -> &[u8] {
        first_word(self.shape)
    }

    /// The docstring that this line would be at the start of a block. `None` if that is in doubt.
    pub fn as_docstring(&self) -> Option<Option<Docstring>> {
        if self.shape == STOCK_TEXT {
            return Some(Some(match &self.value {
                Some((value, end)) if *end == self.tokens.end => Docstring::Plain(value.clone()),
                _ => Docstring::Literals(self.tokens.clone()),
            }));
        }
        let bare = &self.shape[self.shape.iter().take_while(|&&byte| byte == b'(').count()..];
        (!bare.starts_with(STOCK_TEXT) && !bare.starts_with(STOCK_FORMATTED)).then_some(None)
    }
}

/// An open bracket.
#[derive(Clone, Copy)]
struct Bracket {
    /// Where its last whole item starts in the shape, and where the current one does.
    items: [usize; 2],
    /// The chain that it is part of.
    chain: usize,
    /// Where its contents start in the shape, if it holds the arguments of a call.
    arguments: Option<usize>,
}

#[derive(Default)]
pub struct Reader<'a> {
    source: &'a [u8],
    at: usize,
    shape: Vec<u8>,
    brackets: Vec<Bracket>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self { source, ..Self::default() }
    }

    /// The next line that is not blank, if there is one. `None` if CPython has to read the source.
    pub fn next(&mut self, outline: &mut Outline) -> Option<Option<Line<'a, '_>>> {
        let Self { source, shape, brackets, .. } = self;
        let (source, mut at) = (*source, self.at);
        let (mut line_start, mut tokens, mut value) = (at, at..at, None);
        let (mut may_hold_docstring, mut commas_part_items) = (false, true);
        // No tree is deeper than its longest run of operators without a comma, for each nesting.
        let (mut chain, mut longest_chain, mut most_brackets, mut lambdas) = (0, 0, 0, 0);
        shape.clear();
        while let Some(&byte) = source.get(at) {
            let start = at;
            at += 1;
            let (mut literal, mut word) = (None, &source[start..at]);
            match byte {
                b' ' | b'\t' | b'\r' => {
                    at += run(&source[at..], |byte| byte == b' ');
                    continue;
                }
                b'#' => {
                    at = memchr::memchr2(b'\n', b'\r', &source[at..])
                        .map_or(source.len(), |end| at + end);
                    outline.comment_chars +=
                        source[start..at].iter().filter(|&&byte| !is_continuation(byte)).count();
                    continue;
                }
                b'\n' if shape.is_empty() => {
                    line_start = at;
                    continue;
                }
                b'\n' if brackets.is_empty() => break,
                b'\n' => continue,
                b'\\' => {
                    let rest = &source[at..];
                    let rest = rest.strip_prefix(b"\n").or_else(|| rest.strip_prefix(b"\r\n"))?;
                    let next = rest.iter().find(|byte| !matches!(byte, b' ' | b'\t'))?;
                    if shape.is_empty() || matches!(next, b'#' | b'\\' | b'\r' | b'\n') {
                        return None;
                    }
                    at = source.len() - rest.len();
                    continue;
                }
                ..b' ' => return None,
                b'"' | b'\'' => literal = Some(Literal::read(source, start, start)?),
                b'0'..=b'9' => (word, at) = number(source, start)?,
                _ if is_in_word(byte) => {
                    at += run(&source[at..], is_in_word);
                    word = &source[start..at];
                    if matches!(source.get(at), Some(b'"' | b'\'')) && Literal::is_prefix(word) {
                        literal = Some(Literal::read(source, start, at)?);
                    } else if is_keyword(word) {
                        chain += 1;
                        lambdas += usize::from(word == b"lambda");
                        commas_part_items &=
                            brackets.is_empty() || !matches!(word, b"for" | b"lambda" | b"yield");
                    } else if word == b"barry_as_FLUFL" {
                        // The one name that changes the grammar.
                        return None;
                    } else if word.is_ascii() {
                        word = b"q";
                    }
                }
                _ => chain += 1,
            }
            if let Some(literal) = &literal {
                literal.add_shapes(outline)?;
                (word, at) = (literal.stock(), literal.end);
            }
            if shape.is_empty() {
                tokens.start = start;
                value = literal.as_ref().and_then(|literal| Some((literal.value()?, at)));
            }
            let follows_space = std::mem::replace(&mut tokens.end, at) < start;
            if byte == b'(' || literal.is_some() {
                may_hold_docstring |= brackets.is_empty() && shape.ends_with(b":");
            }

            // Each of these is left out, as the shape parses with it if it does without it.
            if literal.is_some() && shape.ends_with(word) {
                continue;
            }
            if word == b"q" && shape.ends_with(b"q.q.") {
                shape.pop();
                continue;
            }
            longest_chain = longest_chain.max(chain);
            if let Some(&last) = shape.last()
                && (follows_space || literal.is_some())
                && run_together(last, word[0])
            {
                shape.add(b' ');
            }
            match word {
                [byte] => shape.add(*byte),
                _ => shape.add_all(word),
            }
            match byte {
                b'(' | b'[' | b'{' => {
                    let is_call = matches!(shape[..], [.., b'q' | b')' | b']' | b'"', b'('])
                        && !matches!(first_word(shape), b"async" | b"case" | b"class" | b"def");
                    brackets.push(Bracket {
                        items: [shape.len(); 2],
                        chain: std::mem::take(&mut chain),
                        arguments: is_call.then_some(shape.len()),
                    });
                    most_brackets = Some(most_brackets.max(brackets.len()))
                        .filter(|&most| most <= MOST_BRACKETS)?;
                }
                b')' | b']' | b'}' => {
                    let bracket = brackets.pop()?;
                    chain = bracket.chain;
                    // Arguments are read alike wherever the call stands, so they are a shape apart.
                    if let Some(start) = bracket.arguments
                        && shape[start..] != *b")"
                    {
                        outline.add_shape(&[b"q(", &shape[start..], b"\n"]);
                        shape.truncate(start);
                        shape.add(b')');
                    }
                }
                b',' => {
                    chain = 0;
                    if let Some(Bracket { items, .. }) = brackets.last_mut() {
                        // So is an item that repeats the last one, unless a list may have only one.
                        let item = &shape[items[1]..];
                        let is_plain = commas_part_items && !matches!(item[0], b'*' | b'/');
                        if is_plain && *item == shape[items[0]..items[1]] {
                            shape.truncate(items[1]);
                        } else {
                            *items = [items[1], shape.len()];
                        }
                    }
                }
                _ => {}
            }
        }
        self.at = at;
        if !brackets.is_empty()
            || longest_chain.saturating_mul(most_brackets + lambdas + 1) > MOST_DEPTH
        {
            return None;
        }
        let indent = source.get(line_start..tokens.start).unwrap_or_default();
        Some((!shape.is_empty()).then_some(Line {
            indent,
            shape,
            may_hold_docstring,
            tokens,
            value,
        }))
    }
}

fn first_word(shape: &[u8]) -> &[u8] {
    &shape[..run(shape, is_in_word)]
}

/// The shape of what starts with a digit at `start`, and where that ends.
fn number(source: &[u8], start: usize) -> Option<(&[u8], usize)> {
    let digits = |at: usize| at + run(&source[at..], |byte| byte.is_ascii_digit());
    let mut end = start + run(&source[start..], |byte| is_in_word(byte) || byte == b'.');
    let is_hex = matches!(source[start..end], [b'0', b'x' | b'X', ..]);
    if !is_hex && matches!(source[end - 1], b'e' | b'E') {
        let [b'+' | b'-', b'0'..=b'9', ..] = source[end..] else { return None };
        end += 1 + run(&source[end + 1..], is_in_word);
    }
    if matches!(source.get(end), Some(b'"' | b'\'')) {
        return None;
    }
    let whole = digits(start);
    // CPython refuses an integer that has a leading zero or thousands of digits.
    let shape: &[u8] = match source[start..end] {
        [b'0'] => b"1",
        [b'1'..=b'9', ..] if whole == end && end - start < 100 => b"1",
        _ if source.get(whole) == Some(&b'.') && digits(whole + 1) == end => b"1.1",
        _ => &source[start..end],
    };
    Some((shape, end))
}

#[inline(always)]
fn run(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}

#[inline(always)]
fn is_in_word(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether tokens that end and start with these bytes might be read otherwise with no space between.
#[inline(always)]
fn run_together(last: u8, first: u8) -> bool {
    let stands_alone = |byte| matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',');
    let is_wordy = |byte| is_in_word(byte) || matches!(byte, b'.' | b'"' | b'\'');
    !stands_alone(last) && !stands_alone(first) && is_wordy(last) == is_wordy(first)
}

/// The keywords of every release, soft ones included.
#[rustfmt::skip]
#[inline(always)]
fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"False" | b"None" | b"True" | b"_" | b"and" | b"as" | b"assert" | b"async" | b"await"
            | b"break" | b"case" | b"class" | b"continue" | b"def" | b"del" | b"elif" | b"else"
            | b"except" | b"finally" | b"for" | b"from" | b"global" | b"if" | b"import" | b"in"
            | b"is" | b"lambda" | b"lazy" | b"match" | b"nonlocal" | b"not" | b"or" | b"pass"
            | b"raise" | b"return" | b"try" | b"type" | b"while" | b"with" | b"yield"
    )
}
