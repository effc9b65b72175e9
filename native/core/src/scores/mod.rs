//! The kernels: one function a score, reading a [`Document`](crate::index::Document).

pub mod boilerplate;
pub mod characters;
pub mod code;
pub mod lines;
pub mod ngrams;
mod phrases;
pub mod scripts;
pub mod substring;
pub mod urls;
pub mod words;

use crate::index::Document;

/// A kernel that has no parameters.
pub struct Named {
    pub name: &'static str,
    pub score: fn(&mut Document) -> Score,
    /// Whether NeMo gives the score as an `int`.
    pub counts: bool,
}

/// List a module's kernels that have no parameters, each as `float` or `int`, for [`named`].
macro_rules! named_kernels {
    (@counts float) => { false };
    (@counts int) => { true };
    ($($score:ident: $kind:ident),* $(,)?) => {
        pub(super) const NAMED: &[super::Named] = &[$(super::Named {
            name: stringify!($score),
            score: $score,
            counts: named_kernels!(@counts $kind),
        }),*];
    };
}
use named_kernels;

/// The kernel with no parameters whose function has this name.
pub fn named(name: &str) -> Option<&'static Named> {
    let modules = [boilerplate::NAMED, characters::NAMED, code::NAMED, lines::NAMED];
    modules.into_iter().flatten().find(|kernel| kernel.name == name)
}

/// Why a document has no score.
#[derive(Debug)]
pub enum Undefined {
    /// NeMo raises `ZeroDivisionError`.
    DivisionByZero,
    /// NeMo raises `ValueError`, for the `max` of nothing.
    EmptySequence,
    /// The splitter would take time that grows with the square of the length. Never if strict.
    OverLimit,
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
