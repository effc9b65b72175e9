//! Allocations that grow with a document, and so may fail without ending the process.
//!
//! A failure unwinds to the nearest [`guarded`]. That keeps `Result` out of every kernel and every
//! loop, for an event that only a document of hundreds of megabytes brings about.

use std::hint::assert_unchecked;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::memory::prefer_huge_pages;

/// The system refused an allocation.
#[derive(Debug, PartialEq)]
pub struct OutOfMemory;

/// Run `work`, which allocates through this module. An index that it used stays usable.
#[inline(always)]
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, OutOfMemory> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|cause| match cause.downcast() {
        Ok(out_of_memory) => *out_of_memory,
        Err(panic) => resume_unwind(panic),
    })
}

/// The result of an allocation. Unlike a panic, a failure prints nothing.
#[inline(always)]
pub fn granted<T, E>(allocation: Result<T, E>) -> T {
    allocation.unwrap_or_else(|_| resume_unwind(Box::new(OutOfMemory)))
}

/// `Vec`'s `reserve`, `push` and `extend_from_slice`, for use under [`guarded`].
pub trait Grow<T> {
    fn make_room(&mut self, additional: usize);
    fn add(&mut self, item: T);
    fn add_all(&mut self, items: &[T])
    where
        T: Copy;
}

impl<T> Grow<T> for Vec<T> {
    #[inline(always)]
    fn make_room(&mut self, additional: usize) {
        #[cold]
        fn grow<T>(items: &mut Vec<T>, additional: usize) {
            granted(items.try_reserve(additional));
            prefer_huge_pages(items);
        }
        if self.capacity() - self.len() < additional {
            grow(self, additional);
        }
        // SAFETY: there was this much room, or `try_reserve` has made it. Knowing that, the
        // compiler drops the second check that `push` and `extend_from_slice` would make.
        unsafe { assert_unchecked(self.capacity() - self.len() >= additional) };
    }

    #[inline(always)]
    fn add(&mut self, item: T) {
        self.make_room(1);
        self.push(item);
    }

    #[inline(always)]
    fn add_all(&mut self, items: &[T])
    where
        T: Copy,
    {
        self.make_room(items.len());
        self.extend_from_slice(items);
    }
}

/// `parts.concat()`, for use under [`guarded`].
#[inline]
pub fn joined<T: Copy>(parts: &[&[T]]) -> Vec<T> {
    let mut whole = Vec::new();
    granted(whole.try_reserve_exact(parts.iter().map(|part| part.len()).sum()));
    parts.iter().for_each(|part| whole.extend_from_slice(part));
    whole
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_allocation_is_an_error_and_a_panic_stays_one() {
        assert_eq!(guarded(|| Vec::<u8>::new().make_room(1 << 60)), Err(OutOfMemory));
        assert!(catch_unwind(|| guarded(|| resume_unwind(Box::new("a bug")))).is_err());
    }
}
