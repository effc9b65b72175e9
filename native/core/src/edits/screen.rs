//! Finds the lines that ftfy could change, so that it need not read the others.
//!
//! What to look for comes from the caller, who reads it off ftfy's own tables.

use std::cell::LazyCell;
use std::ops::{Range, RangeInclusive};

use fearless_simd::prelude::*;
use hashbrown::HashMap;

use super::form::{Form, in_its_form};
use super::search::{find, line_around, next};
use crate::allocation::Grow;
use crate::source::Source;
use crate::unicode::{CharSet, is_continuation};

/// The characters in some ranges or, if `negated`, all others.
pub struct Class {
    ranges: Vec<RangeInclusive<u32>>,
    listed: CharSet,
    negated: bool,
}

impl Class {
    pub fn new(ranges: &[(u32, u32)], negated: bool) -> Self {
        let ranges: Vec<_> = ranges.iter().map(|&(a, b)| a..=b.min(char::MAX.into())).collect();
        Self { listed: ranges.iter().cloned().flatten().collect(), ranges, negated }
    }

    fn points(&self) -> impl Iterator<Item = u32> {
        self.ranges.iter().cloned().flatten()
    }

    #[inline(always)]
    fn contains(&self, point: u32) -> bool {
        self.listed.contains(point) != self.negated
    }

    /// Whether [`Screen::next_shape`] stops at each of its characters.
    fn is_conspicuous(&self) -> bool {
        let mut plain = (b' '..=b'~').chain([b'\n']).filter(|&byte| byte != b'&');
        !self.negated && !plain.any(|byte| self.contains(byte.into()))
    }
}

/// A run of characters, each from its own class.
pub struct Shape {
    pub classes: Vec<Class>,
    /// Whether it counts only before the document's first `<`.
    pub until_markup: bool,
}

pub struct Screen {
    /// The characters that are a shape on their own.
    singles: CharSet,
    /// Those, and the keys of `anchored`.
    notable: CharSet,
    shapes: Vec<Shape>,
    /// For a character: each shape to try there, and the character's place in it.
    anchored: HashMap<u32, Vec<(usize, usize)>>,
}

impl Screen {
    /// `None` if a shape can be all plain ASCII, and so would be missed.
    pub fn new(shapes: Vec<Shape>) -> Option<Self> {
        let mut singles = Vec::new();
        let mut anchored = HashMap::<_, Vec<_>>::new();
        for (number, shape) in shapes.iter().enumerate() {
            let anchors = shape.classes.iter().enumerate().filter(|(_, c)| c.is_conspicuous());
            let (place, anchor) = anchors.min_by_key(|(_, class)| class.points().count())?;
            if shape.classes.len() == 1 && !shape.until_markup {
                singles.extend(anchor.points());
            } else {
                anchor.points().for_each(|c| anchored.entry(c).or_default().push((number, place)));
            }
        }
        let notable = singles.iter().chain(anchored.keys()).copied().collect();
        Some(Self { singles: singles.into_iter().collect(), notable, shapes, anchored })
    }

    /// The runs of whole lines that hold a shape, in characters.
    pub fn lines(&self, source: Source) -> Vec<Range<usize>> {
        let mut lines = in_its_form!(source, |F, text| self.lines_in::<F>(text));
        if let Source::Utf8(bytes) = source {
            let (mut counted, mut chars) = (0, 0);
            for at in lines.iter_mut().flat_map(|line| [&mut line.start, &mut line.end]) {
                chars += bytes[counted..*at].iter().filter(|&&b| !is_continuation(b)).count();
                counted = std::mem::replace(at, chars);
            }
        }
        lines
    }

    fn lines_in<F: Form>(&self, text: &[F::Unit]) -> Vec<Range<usize>> {
        let markup = LazyCell::new(|| next(text, 0, b"<"));
        let after_markup = |at| markup.is_some_and(|markup| markup < at);
        let (mut lines, mut from) = (Vec::<Range<usize>>::new(), 0);
        while let Some(at) = self.next_shape::<F>(text, from, &after_markup) {
            let line = line_around(text, from, at);
            from = line.end;
            match lines.last_mut() {
                Some(run) if run.end == line.start => run.end = line.end,
                _ => lines.add(line),
            }
        }
        lines
    }

    /// A position inside the next shape.
    fn next_shape<F: Form>(
        &self,
        text: &[F::Unit],
        from: usize,
        after_markup: &impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let unit = F::Unit::from;
        find!(
            text,
            from,
            |block| {
                let unprintable = (block.ahead(0) - unit(b' ')).simd_gt(unit(b'~' - b' '));
                let mask = unprintable & !block.starts(b"\n") | block.starts(b"&");
                match F::source(&[]) {
                    Source::Utf8(_) => mask & !(block.ahead(0) & unit(0xC0)).simd_eq(unit(0x80)),
                    _ => mask,
                }
            },
            |at| {
                let point = F::first_char(&text[at..]).map_or(0, |(point, _)| point);
                let found = self.notable.contains(point)
                    && self.has_shape::<F>(text, at, point, after_markup);
                found.then_some(at)
            }
        )
    }

    #[inline(never)]
    fn has_shape<F: Form>(
        &self,
        text: &[F::Unit],
        at: usize,
        point: u32,
        after_markup: &impl Fn(usize) -> bool,
    ) -> bool {
        let fits = |&(number, place): &(usize, usize)| {
            let Shape { classes, until_markup } = &self.shapes[number];
            let mut before = classes[..place].iter().rev();
            let mut after = classes[place..].iter();
            before.try_fold(at, |end, class| {
                let (point, length) = F::last_char(&text[..end])?;
                class.contains(point).then_some(end - length)
            })?;
            after.try_fold(at, |start, class| {
                let (point, length) = F::first_char(&text[start..])?;
                class.contains(point).then_some(start + length)
            })?;
            (!(*until_markup && after_markup(at))).then_some(())
        };
        self.singles.contains(point) || self.anchored[&point].iter().find_map(fits).is_some()
    }
}
