//! One job over many documents, on every core.
//!
//! Threads live for one batch. There is no pool, so a forked child has nothing to repair.

use std::cmp::Reverse;
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The text that a thread takes at once.
const CHUNK_BYTES: usize = 16 << 10;
/// Starting a thread costs about as much as scoring this many chunks.
const CHUNKS_A_THREAD: usize = 4;
/// What a document costs apart from its text, in bytes of text.
const ROW_BYTES: usize = 32;
const LAST_CHUNK: Duration = Duration::from_micros(200);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Why a batch ended early.
#[derive(Debug, PartialEq)]
pub enum Stop<E, I> {
    /// The first row that failed.
    Row(usize, E),
    Interrupted(I),
}

/// How to run over the rows of one batch.
pub struct Batch<Size, Poll> {
    pub rows: usize,
    /// The size of a row, by which work is shared out.
    pub size: Size,
    /// The most threads to use, the caller's included; by default [`default_threads`].
    pub threads: Option<NonZero<usize>>,
    /// Called now and then on the caller's thread; an error ends the batch.
    pub poll: Poll,
}

/// Every core, unless `OMP_NUM_THREADS` gives this process a share, as joblib and Ray do.
pub fn default_threads() -> NonZero<usize> {
    let cores = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
    let share = std::env::var("OMP_NUM_THREADS").ok();
    share.and_then(|share| share.parse().ok()).map_or(cores, |share| cores.min(share))
}

impl<Size, Poll, I> Batch<Size, Poll>
where
    Size: Fn(usize) -> usize,
    Poll: FnMut() -> Result<(), I>,
{
    /// Have `job` fill each row's equal share of `out`. Each thread has a `scratch` of its own.
    pub fn fill<T: Send, S, E: Send>(
        mut self,
        out: &mut [T],
        scratch: impl Fn() -> S + Sync,
        job: impl Fn(&mut S, usize, &mut [T]) -> Result<(), E> + Sync,
    ) -> Result<(), Stop<E, I>> {
        if out.is_empty() {
            return Ok(());
        }
        let width = out.len() / self.rows;
        let chunks = self.chunks(out, width);
        let bytes: usize = chunks.iter().map(|&(_, bytes, _)| bytes).sum();
        let threads = match chunks.len().min(bytes / (CHUNKS_A_THREAD * CHUNK_BYTES)) {
            0 | 1 => 1,
            useful => self.threads.unwrap_or_else(default_threads).get().min(useful),
        };
        let queue = Mutex::new(chunks.into_iter());
        // Rows from here on are no longer needed.
        let limit = AtomicUsize::new(usize::MAX);
        let failure = Mutex::new(None);
        let work = |between_chunks: &mut dyn FnMut()| {
            let mut scratch = scratch();
            let next = || queue.lock().expect("`next` does not panic").next();
            while let Some((first, _, cells)) = next() {
                for (row, cells) in (first..limit.load(Relaxed)).zip(cells.chunks_mut(width)) {
                    if let Err(error) = job(&mut scratch, row, cells) {
                        let mut failure = failure.lock().expect("no holder panics");
                        if row < limit.fetch_min(row, Relaxed) {
                            *failure = Some((row, error));
                        }
                        break;
                    }
                }
                between_chunks();
            }
        };

        let mut interruption = None;
        let mut polled = Instant::now();
        std::thread::scope(|scope| {
            // If the system refuses a thread, the others take its share.
            let spawn =
                |_| std::thread::Builder::new().spawn_scoped(scope, || work(&mut || ())).ok();
            let others: Vec<_> = (1..threads).filter_map(spawn).collect();
            work(&mut || {
                if interruption.is_none() && polled.elapsed() > POLL_INTERVAL {
                    interruption = (self.poll)().inspect_err(|_| limit.store(0, Relaxed)).err();
                    polled = Instant::now();
                }
            });
            // The others are on their last chunks, which take less time than waking from a sleep.
            let finished = Instant::now();
            while others.iter().any(|other| !other.is_finished()) && finished.elapsed() < LAST_CHUNK
            {
                std::thread::yield_now();
            }
        });
        let failure = failure.into_inner().expect("no holder panics");
        match (interruption, failure) {
            (Some(cause), _) => Err(Stop::Interrupted(cause)),
            (None, Some((row, error))) => Err(Stop::Row(row, error)),
            (None, None) => Ok(()),
        }
    }

    /// Runs of rows as (first row, bytes, cells). Long documents come first, so that no thread
    /// starts one when the others are about to finish.
    fn chunks<'a, T>(
        &self,
        mut out: &'a mut [T],
        width: usize,
    ) -> Vec<(usize, usize, &'a mut [T])> {
        let mut chunks = Vec::new();
        let (mut first, mut bytes) = (0, 0);
        for row in 0..self.rows {
            bytes += (self.size)(row) + ROW_BYTES;
            if bytes >= CHUNK_BYTES || row + 1 == self.rows {
                let cells;
                (cells, out) = out.split_at_mut((row + 1 - first) * width);
                chunks.push((first, bytes, cells));
                (first, bytes) = (row + 1, 0);
            }
        }
        chunks.sort_by_key(|&(_, bytes, _)| Reverse(bytes / (2 * CHUNK_BYTES)));
        chunks
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn rows_land_in_order_or_the_first_failure_is_reported(
            rows in prop::collection::vec((0..4 * CHUNK_BYTES, prop::bool::weighted(0.03)), 0..60),
            threads in 1..5usize,
        ) {
            let batch = Batch {
                rows: rows.len(),
                size: |row: usize| rows[row].0,
                threads: NonZero::new(threads),
                poll: || Ok::<_, ()>(()),
            };
            let mut out = vec![0; rows.len() * 2];
            let end = batch.fill(&mut out, || (), |(), row, cells| {
                cells.fill(row);
                if rows[row].1 { Err(()) } else { Ok(()) }
            });
            match rows.iter().position(|&(_, fails)| fails) {
                Some(row) => prop_assert_eq!(end, Err(Stop::Row(row, ()))),
                None => prop_assert!(out.iter().enumerate().all(|(cell, &row)| row == cell / 2)),
            }
        }
    }
}
