//! The kernels: one function a score, reading a [`Document`](crate::index::Document).

pub mod boilerplate;
pub mod characters;
pub mod code;
pub mod lines;
pub mod ngrams;
pub mod scripts;
pub mod substring;
pub mod urls;
pub mod words;

/// Why a document has no score.
#[derive(Debug)]
pub enum Undefined {
    /// NeMo raises `ZeroDivisionError`.
    DivisionByZero,
    /// NeMo raises `ValueError`, for the `max` of nothing.
    EmptySequence,
    /// Code that the caller supplied failed.
    Foreign(Box<dyn std::error::Error + Send + Sync>),
}

pub type Score = Result<f64, Undefined>;

/// Python's `part / whole`. Both are exact as floats, so the one rounding is Python's.
fn ratio(part: usize, whole: usize) -> Score {
    match whole {
        0 => Err(Undefined::DivisionByZero),
        _ => Ok(part as f64 / whole as f64),
    }
}

/// The share of a document's characters, where NeMo scores an empty document 1.0.
fn share(part: usize, chars: usize) -> Score {
    ratio(part, chars).or(Ok(1.0))
}

const ELLIPSIS_MARKS: [&str; 8] =
    ["...", "[...]", "…", "(...)", "[…]", "-»", "read more..", "read more"];
