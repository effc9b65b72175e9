//! The index of one document. Each part is built once, when a kernel first reads it.

pub mod groups;
pub mod keys;
pub mod lines;
pub mod ngrams;
pub mod sketch;
mod spaced;
pub mod spaces;
pub mod text;
pub mod words;

use std::cell::Cell;

use fearless_simd::dispatch;

use self::lines::{Lines, Paragraphs, find_line_ends};
use self::ngrams::Ngrams;
use self::sketch::Sketch;
use self::spaces::Spaces;
use self::text::Text;
use self::words::{Splitter, WordIndex, Words};
use crate::buffer::{Buffer, Lazy};
use crate::scores::Undefined;
use crate::simd::level;
use crate::source::Source;

/// A start and an end, in bytes.
pub type Span = [u32; 2];

/// A document of more code units is indexed with an eye to memory, which then goes back to the
/// system.
const LONG: usize = 1 << 20;

/// The large parts of the index. A long document holds those of one family at a time.
#[derive(Clone, Copy, Default, PartialEq)]
enum Family {
    #[default]
    Lines,
    Sketch,
    Ngrams,
}

#[derive(Default)]
struct Parts {
    text: Lazy<Text>,
    line_ends: Lazy<Buffer<u32>>,
    lines: Lazy<Lines>,
    paragraphs: Lazy<Paragraphs>,
    spaces: Lazy<Spaces>,
    /// One for each splitter; the first `splits` are of this document.
    words: Vec<WordIndex>,
    splits: usize,
    family: Family,
    spaced: Lazy<spaced::Spaced>,
}

impl Parts {
    #[inline]
    fn forget(&mut self) {
        self.text.forget();
        self.line_ends.forget();
        self.lines.forget();
        self.paragraphs.forget();
        self.spaces.forget();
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
        if self.longest <= LONG {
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
        self.turn_to(Family::Lines);
        let text = self.parts.text.get(|text| text.load(self.source));
        let ends = self.parts.line_ends.get(|ends| find_line_ends(text, ends));
        (text, self.parts.lines.get(|lines| lines.find(text, ends)))
    }

    pub fn paragraphs(&mut self) -> (&Text, &mut Paragraphs) {
        self.turn_to(Family::Lines);
        let text = self.parts.text.get(|text| text.load(self.source));
        let ends = self.parts.line_ends.get(|ends| find_line_ends(text, ends));
        (text, self.parts.paragraphs.get(|paragraphs| paragraphs.find(ends)))
    }

    pub fn spaces(&mut self) -> (&Text, &Spaces) {
        let text = self.parts.text.get(|text| text.load(self.source));
        (text, self.parts.spaces.get(|spaces| dispatch!(level(), simd => spaces.find(simd, text))))
    }

    pub fn words(&mut self, splitter: &Splitter) -> Result<(&Text, &mut WordIndex), Undefined> {
        let Parts { text, spaces, words, splits, .. } = self.parts;
        let text = text.get(|text| text.load(self.source));
        let known = words[..*splits].iter().position(|words| words.is_by(splitter));
        let slot = known.unwrap_or(*splits);
        if known.is_none() {
            words.resize_with(words.len().max(slot + 1), WordIndex::default);
            words[slot].split(splitter, |words| match splitter {
                Splitter::WhiteSpace => {
                    let spaces =
                        spaces.get(|spaces| dispatch!(level(), simd => spaces.find(simd, text)));
                    dispatch!(level(), simd => words.split_on_spaces(simd, spaces));
                    Ok(())
                }
                Splitter::Segmenter(segmenter) => words.segment(text, &**segmenter, self.strict),
            })?;
            *splits += 1;
        }
        Ok((text, &mut words[slot]))
    }

    pub fn sketch(
        &mut self,
        splitter: &Splitter,
    ) -> Result<(&Text, &Words, &mut Sketch), Undefined> {
        self.turn_to(Family::Sketch);
        let (text, WordIndex { words, sketch, .. }) = self.words(splitter)?;
        Ok((text, words, sketch))
    }

    pub fn ngrams(
        &mut self,
        splitter: &Splitter,
    ) -> Result<(&Text, &[Span], &mut Ngrams), Undefined> {
        self.turn_to(Family::Ngrams);
        let (text, WordIndex { words, ngrams, .. }) = self.words(splitter)?;
        Ok((text, words.spans(), ngrams))
    }

    #[inline(always)]
    fn turn_to(&mut self, family: Family) {
        if self.source.units() > LONG && std::mem::replace(&mut self.parts.family, family) != family
        {
            self.parts.drop_families();
        }
    }
}

impl Parts {
    #[cold]
    fn drop_families(&mut self) {
        (self.line_ends, self.lines, self.paragraphs) = Default::default();
        for words in &mut self.words {
            (words.sketch, words.ngrams) = Default::default();
        }
    }
}
