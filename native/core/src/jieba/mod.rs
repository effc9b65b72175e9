//! Chinese words, exactly as `jieba.cut` 0.42.1 gives them.
//!
//! Text falls into runs of Han characters, ASCII letters, digits and a few marks. A run is cut into
//! its likeliest dictionary words, and a hidden Markov model joins the characters left standing
//! alone. Any other character is a word by itself.

mod dictionary;
mod hmm;

use std::ops::{Range, RangeInclusive};

pub use self::dictionary::{BadDictionary, Dictionary};
pub use self::hmm::{Hmm, State};
use crate::index::Span;
use crate::index::words::Segment;
use crate::scores::Undefined;
use crate::unicode::first_char;

/// The characters that jieba takes for Chinese. Rarer ones are outside it.
const HAN: RangeInclusive<u16> = 0x4E00..=0x9FD5;

pub struct Jieba {
    pub dictionary: Dictionary,
    pub hmm: Hmm,
}

/// The characters of one run, and the memory for cutting it.
#[derive(Default)]
struct Run {
    chars: Vec<u16>,
    /// Where each character starts in the text, and where the last one ends.
    offsets: Vec<u32>,
    route: Vec<dictionary::Leg>,
    trellis: Vec<u8>,
}

impl Run {
    #[inline(always)]
    fn span(&self, chars: Range<usize>) -> Span {
        [self.offsets[chars.start], self.offsets[chars.end]]
    }
}

impl Segment for Jieba {
    fn segment(&self, text: &[u8], _strict: bool, words: &mut Vec<Span>) -> Result<(), Undefined> {
        let mut run = Run::default();
        let mut at = 0;
        while let Some((point, length)) = first_char(&text[at..]) {
            if let Some(unit) = in_run(point) {
                run.chars.push(unit);
                run.offsets.push(at as u32);
                at += length;
                continue;
            }
            self.cut(&mut run, at, words);
            let end = at + if text[at..].starts_with(b"\r\n") { 2 } else { length };
            words.push([at as u32, end as u32]);
            at = end;
        }
        self.cut(&mut run, at, words);
        Ok(())
    }
}

impl Jieba {
    /// Push the words of `run`, which ends at the byte `end`, and empty it.
    fn cut(&self, run: &mut Run, end: usize, words: &mut Vec<Span>) {
        if run.chars.is_empty() {
            return;
        }
        run.offsets.push(end as u32);
        self.dictionary.route(&run.chars, &mut run.route);
        let (mut lone, mut start) = (0, 0);
        while start < run.chars.len() {
            let end = run.route[start].end;
            if end - start > 1 {
                self.join(run, lone..start, words);
                words.push(run.span(start..end));
                lone = end;
            }
            start = end;
        }
        self.join(run, lone..start, words);
        run.chars.clear();
        run.offsets.clear();
    }

    /// Push the words of a stretch in which the dictionary left each character alone.
    #[inline(always)]
    fn join(&self, run: &mut Run, lone: Range<usize>, words: &mut Vec<Span>) {
        // If the stretch is a word, the route has already judged it less likely than its parts.
        if lone.len() <= 1 || self.dictionary.has(&run.chars[lone.clone()]) {
            return lone.for_each(|at| words.push(run.span(at..at + 1)));
        }
        let mut start = lone.start;
        for alike in run.chars[lone].chunk_by(|a, b| HAN.contains(a) == HAN.contains(b)) {
            let push = |length| {
                words.push([run.offsets[start], run.offsets[start + length]]);
                start += length;
            };
            if HAN.contains(&alike[0]) {
                self.hmm.cut(alike, &mut run.trellis, push);
            } else {
                cut_ascii(alike, push);
            }
        }
    }
}

#[inline(always)]
fn in_run(point: u32) -> Option<u16> {
    let unit = u16::try_from(point).ok()?;
    let is_mark = || b"+#&._%-".map(u16::from).contains(&unit);
    (HAN.contains(&unit) || is_alphanumeric(unit) || is_mark()).then_some(unit)
}

#[inline(always)]
fn is_alphanumeric(unit: u16) -> bool {
    u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphanumeric())
}

/// Give the length of each match of `[a-zA-Z0-9]+(\.\d+)?%?`, and of the marks between matches.
fn cut_ascii(mut chars: &[u16], mut word: impl FnMut(usize)) {
    while !chars.is_empty() {
        let skip = |from: usize, wanted: fn(u8) -> bool| {
            from + chars[from..].iter().take_while(|&&unit| wanted(unit as u8)).count()
        };
        let is = |at: usize, mark: u8| chars.get(at) == Some(&mark.into());
        let mut end = skip(0, |byte| !byte.is_ascii_alphanumeric());
        if end == 0 {
            end = skip(0, |byte| byte.is_ascii_alphanumeric());
            if is(end, b'.') {
                let decimals = skip(end + 1, |byte| byte.is_ascii_digit());
                end = if decimals > end + 1 { decimals } else { end };
            }
            end += usize::from(is(end, b'%'));
        }
        word(end);
        chars = &chars[end..];
    }
}
