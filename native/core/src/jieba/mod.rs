//! Chinese words, exactly as `jieba.cut` 0.42.1 gives them.
//!
//! Text falls into runs of Han characters, ASCII letters, digits and a few marks. A run is cut into
//! its likeliest dictionary words, and a hidden Markov model joins the characters left standing
//! alone. Any other character is a word by itself.

mod dictionary;
mod hmm;
mod route;

use std::cell::Cell;
use std::ops::{Range, RangeInclusive};

pub use self::dictionary::{BadDictionary, Dictionary};
pub use self::hmm::{Hmm, State};
use self::route::Route;
use crate::allocation::Grow;
use crate::index::Span;
use crate::index::words::Segment;
use crate::scores::Undefined;
use crate::unicode::first_char;

/// The characters that jieba takes for Chinese. Rarer ones are outside it.
const HAN: RangeInclusive<u16> = 0x4E00..=0x9FD5;
/// Stands for any character between runs.
const BREAK: u16 = 0;
/// Text is cut in passages of about this many characters, so that their working memory is cached.
const PASSAGE_CHARS: usize = 512;

pub struct Jieba {
    pub dictionary: Dictionary,
    pub hmm: Hmm,
}

/// Whole runs with the breaks between them, and the memory for cutting them.
#[derive(Default)]
struct Passage {
    chars: Vec<u16>,
    /// Where each character starts in the text, and where the last one ends.
    offsets: Vec<u32>,
    route: Route,
    trellis: Vec<u8>,
}

thread_local! {
    static SPARE: Cell<Passage> = Cell::default();
}

impl Passage {
    /// Take the next passage of `text`, from the byte `at`. Give the byte at which it ends.
    fn read(&mut self, text: &[u8], mut at: usize) -> usize {
        self.chars.clear();
        self.offsets.clear();
        while let Some((point, length)) = first_char(&text[at..]) {
            let unit = in_run(point).unwrap_or(BREAK);
            self.chars.add(unit);
            self.offsets.add(at as u32);
            at += if matches!(text[at..], [b'\r', b'\n', ..]) { 2 } else { length };
            if self.chars.len() >= PASSAGE_CHARS && unit == BREAK {
                break;
            }
        }
        self.offsets.add(at as u32);
        at
    }

    #[inline(always)]
    fn span(&self, chars: Range<usize>) -> Span {
        [self.offsets[chars.start], self.offsets[chars.end]]
    }
}

impl Segment for Jieba {
    fn segment(&self, text: &[u8], _strict: bool, words: &mut Vec<Span>) -> Result<(), Undefined> {
        let (mut passage, mut at) = (SPARE.take(), 0);
        while at < text.len() {
            at = passage.read(text, at);
            self.cut(&mut passage, words);
        }
        // One very long run should not leave its memory with the thread.
        if passage.chars.capacity() <= 16 * PASSAGE_CHARS {
            SPARE.set(passage);
        }
        Ok(())
    }
}

impl Jieba {
    fn cut(&self, passage: &mut Passage, words: &mut Vec<Span>) {
        passage.route.find(&self.dictionary, &passage.chars);
        let (mut lone, mut start) = (0, 0);
        while start < passage.chars.len() {
            let end = start + passage.route.word_length(start);
            if (end - start > 1) | (passage.chars[start] == BREAK) {
                self.join(passage, lone..start, words);
                words.add(passage.span(start..end));
                lone = end;
            }
            start = end;
        }
        self.join(passage, lone..start, words);
    }

    /// Push the words of a stretch in which the dictionary left each character alone.
    #[inline(always)]
    fn join(&self, passage: &mut Passage, lone: Range<usize>, words: &mut Vec<Span>) {
        // If the stretch is a word, the route has already judged it less likely than its parts.
        if lone.len() <= 1 || self.dictionary.has(&passage.chars[lone.clone()]) {
            return lone.for_each(|at| words.add(passage.span(at..at + 1)));
        }
        let mut start = lone.start;
        for alike in passage.chars[lone].chunk_by(|a, b| HAN.contains(a) == HAN.contains(b)) {
            let push = |length| {
                words.add([passage.offsets[start], passage.offsets[start + length]]);
                start += length;
            };
            if HAN.contains(&alike[0]) {
                self.hmm.cut(alike, &mut passage.trellis, push);
            } else {
                cut_ascii(alike, push);
            }
        }
    }
}

#[inline(always)]
fn in_run(point: u32) -> Option<u16> {
    let is_ascii_part = |byte: u8| byte.is_ascii_alphanumeric() || b"+#&._%-".contains(&byte);
    let unit = u16::try_from(point).ok()?;
    (HAN.contains(&unit) || u8::try_from(unit).is_ok_and(is_ascii_part)).then_some(unit)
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
