//! Memory that is reused from one document to the next.

use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;

use crate::allocation::granted;
use crate::memory::prefer_huge_pages;

/// Items past the end that may be read and written, so that a vector loop needs no tail.
const SLACK: usize = 64;
/// A buffer of more items gets few to spare, and is not kept once its step is done.
const LARGE: usize = 1 << 19;

/// A vector whose length is set first and whose items are then written, with no clearing between.
pub struct Buffer<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Zeroable> Buffer<T> {
    /// Become `len` items long. They hold stale values.
    #[inline(always)]
    pub fn stale(&mut self, len: usize) -> &mut [T] {
        &mut self.stale_with_slack(len)[..len]
    }

    /// As [`Self::stale`], but gives the slack too.
    #[inline(always)]
    pub fn stale_with_slack(&mut self, len: usize) -> &mut [T] {
        if self.items.len() < len + SLACK {
            self.grow(len + len.min(LARGE) / 2 + SLACK);
        }
        self.len = len;
        &mut self.items[..len + SLACK]
    }

    #[cold]
    fn grow(&mut self, capacity: usize) {
        *self = Self::default();
        // Pages of a zeroed allocation cost nothing until they are written.
        self.items = granted(bytemuck::try_zeroed_vec(capacity));
        prefer_huge_pages(&mut self.items);
    }

    /// Become empty if large, so that the steps over a long document take turns with the memory.
    #[inline(always)]
    pub fn release(&mut self) {
        if self.items.len() > LARGE {
            *self = Self::default();
        }
    }

    #[inline(always)]
    pub fn with_slack(&self) -> &[T] {
        &self.items[..self.len + SLACK]
    }

    /// Become `len` zeros.
    #[inline(always)]
    pub fn zeroed(&mut self, len: usize) -> &mut [T] {
        bytemuck::fill_zeroes(self.stale(len));
        self
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { items: Vec::new(), len: 0 }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}

/// A part of the index that is built when a kernel first asks for it.
#[derive(Default)]
pub struct Lazy<T> {
    value: T,
    built: bool,
}

impl<T> Lazy<T> {
    #[inline(always)]
    pub fn get(&mut self, build: impl FnOnce(&mut T)) -> &mut T {
        if !self.built {
            build(&mut self.value);
            self.built = true;
        }
        &mut self.value
    }

    #[inline(always)]
    pub fn forget(&mut self) {
        self.built = false;
    }
}
