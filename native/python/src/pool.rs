//! Working memory that outlives a batch, so that the caches in it stay warm.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

/// A document of this many code units leaves buffers that are too large to keep.
pub const LONG_DOCUMENT: usize = 4 << 20;

/// Holds one value for each thread that has used it at the same time.
///
/// It never waits for its lock, which a forked child could inherit in the locked state.
#[derive(Default)]
pub struct Pool<T>(Mutex<Vec<T>>);

/// A value that goes back to its pool when dropped.
pub struct Lease<'a, T> {
    pool: &'a Pool<T>,
    value: Option<T>,
}

impl<T: Default> Pool<T> {
    pub fn lease(&self) -> Lease<'_, T> {
        let idle = self.0.try_lock().ok().and_then(|mut idle| idle.pop());
        Lease { pool: self, value: Some(idle.unwrap_or_default()) }
    }
}

impl<T> Deref for Lease<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("only `drop` takes the value")
    }
}

impl<T> DerefMut for Lease<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("only `drop` takes the value")
    }
}

impl<T> Drop for Lease<'_, T> {
    fn drop(&mut self) {
        if !std::thread::panicking()
            && let Ok(mut idle) = self.pool.0.try_lock()
        {
            idle.extend(self.value.take());
        }
    }
}
