//! The loops over bytes behind nemo-sklearn. Nothing here knows about Python objects.
//!
//! Text is UTF-8 in which a lone surrogate stands as three bytes, as Python's `surrogatepass`
//! writes it. So it is held as `[u8]`, not as `str`.

pub mod allocation;
mod alphabetic;
pub mod batch;
mod buffer;
pub mod cpython;
pub mod edits;
pub mod fasttext;
pub mod features;
pub mod index;
pub mod jieba;
mod lanes;
pub mod memory;
pub mod pii;
pub mod plan;
pub mod python_code;
pub mod records;
pub mod scores;
pub mod scripts;
pub mod simd;
pub mod source;
pub mod tokens;
pub mod unicode;
mod word_cache;

/// The same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..Default::default()
    }
}
