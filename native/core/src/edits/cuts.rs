//! A text with parts cut out, copied only once there is a cut.

use std::ops::Range;

use crate::allocation::Grow;

pub struct Cuts<'a, U> {
    text: &'a [U],
    kept: Vec<U>,
    end: usize,
}

impl<'a, U: Copy> Cuts<'a, U> {
    #[inline(always)]
    pub fn new(text: &'a [U]) -> Self {
        Self { text, kept: Vec::new(), end: 0 }
    }

    /// Where the last cut ended.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.end
    }

    /// Cut out `range`, which is not empty and comes after every earlier cut.
    #[inline]
    pub fn cut(&mut self, range: Range<usize>) {
        if self.end == 0 {
            self.kept.make_room(self.text.len());
        }
        self.kept.add_all(&self.text[self.end..range.start]);
        self.end = range.end;
    }

    /// Likewise, putting `new` in its place.
    #[inline]
    pub fn replace(&mut self, range: Range<usize>, new: &[U]) {
        self.cut(range);
        self.kept.add_all(new);
    }

    /// What is left, or `None` if nothing was cut.
    #[inline]
    pub fn finish(mut self) -> Option<Vec<U>> {
        (self.end > 0).then(|| {
            self.kept.add_all(&self.text[self.end..]);
            self.kept
        })
    }
}
