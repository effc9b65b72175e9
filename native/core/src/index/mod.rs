//! The index of one document. Each part is built once, when a kernel first reads it.

pub mod groups;
pub mod lines;
pub mod ngrams;
pub mod sketch;
mod spaced;
pub mod text;
pub mod words;

use std::cell::Cell;

use self::lines::{Lines, Paragraphs, find_line_ends};
use self::text::Text;
use self::words::{Splitter, WordIndex};
use crate::buffer::{Buffer, Lazy};
use crate::scores::Undefined;
use crate::source::Source;

/// A start and an end, in bytes.
pub type Span = [u32; 2];

#[derive(Default)]
struct Parts {
    text: Lazy<Text>,
    line_ends: Lazy<Buffer<u32>>,
    lines: Lazy<Lines>,
    paragraphs: Lazy<Paragraphs>,
    /// One for each splitter; the first `splits` are of this document.
    words: Vec<WordIndex>,
    splits: usize,
    spaced: Lazy<spaced::Spaced>,
}

impl Parts {
    #[inline]
    fn forget(&mut self) {
        self.text.forget();
        self.line_ends.forget();
        self.lines.forget();
        self.paragraphs.forget();
        self.splits = 0;
        self.spaced.forget();
    }
}

thread_local! {
    static SPARE: Cell<Option<Box<Parts>>> = const { Cell::new(None) };
}

/// The memory of an index. Dropping it leaves that memory for this thread's next one.
pub struct Index {
    parts: Option<Box<Parts>>,
    longest: usize,
}

impl Index {
    /// After a document longer than this, the memory goes back to the system.
    const KEPT_UNITS: usize = 1 << 20;

    #[inline]
    pub fn reused() -> Self {
        Self { parts: SPARE.take(), longest: 0 }
    }

    /// Start on another document. If `strict`, kernels fail wherever NeMo raises.
    #[inline]
    pub fn open<'a>(&'a mut self, source: Source<'a>, strict: bool) -> Document<'a> {
        self.longest = self.longest.max(source.units());
        let parts = self.parts.get_or_insert_default();
        parts.forget();
        Document { source, strict, parts }
    }
}

impl Drop for Index {
    #[inline]
    fn drop(&mut self) {
        if self.longest <= Self::KEPT_UNITS {
            SPARE.set(self.parts.take());
        }
    }
}

/// What a kernel reads.
pub struct Document<'a> {
    pub source: Source<'a>,
    pub strict: bool,
    parts: &'a mut Parts,
}

impl Document<'_> {
    pub fn text(&mut self) -> &Text {
        self.parts.text.get(|text| text.load(self.source))
    }

    pub fn lines(&mut self) -> (&Text, &mut Lines) {
        let text = self.parts.text.get(|text| text.load(self.source));
        let ends = self.parts.line_ends.get(|ends| find_line_ends(text, ends));
        (text, self.parts.lines.get(|lines| lines.find(text, ends)))
    }

    pub fn paragraphs(&mut self) -> (&Text, &mut Paragraphs) {
        let text = self.parts.text.get(|text| text.load(self.source));
        let ends = self.parts.line_ends.get(|ends| find_line_ends(text, ends));
        (text, self.parts.paragraphs.get(|paragraphs| paragraphs.find(ends)))
    }

    pub fn words(&mut self, splitter: &Splitter) -> Result<(&Text, &mut WordIndex), Undefined> {
        let Parts { text, words, splits, .. } = self.parts;
        let text = text.get(|text| text.load(self.source));
        let known = words[..*splits].iter().position(|words| words.is_by(splitter));
        let slot = known.unwrap_or(*splits);
        if known.is_none() {
            words.resize_with(words.len().max(slot + 1), WordIndex::default);
            words[slot].split(text, splitter, self.strict)?;
            *splits += 1;
        }
        Ok((text, &mut words[slot]))
    }
}
