//! A second index of the document, over a copy that has spaces between its syllables.

use super::{Document, Parts};
use crate::scripts::spacing::space_syllables;
use crate::source::Source;

#[derive(Default)]
pub(super) struct Spaced {
    bytes: Vec<u8>,
    parts: Option<Box<Parts>>,
}

impl Document<'_> {
    /// The document with a space between its syllables. Any kernel can read it.
    pub fn spaced(&mut self) -> Document<'_> {
        let Parts { text, spaced, .. } = self.parts;
        let Spaced { bytes, parts } = spaced.get(|spaced| {
            space_syllables(text.get(|text| text.load(self.source)), &mut spaced.bytes);
            spaced.parts.get_or_insert_default().forget();
        });
        let parts = parts.get_or_insert_default();
        Document { source: Source::Utf8(bytes), strict: self.strict, parts }
    }
}
