//! fastText's predictions for a line, with the very bits that fastText 0.9.3 gives.
//!
//! A line's words and n-grams name rows of the input matrix (`dictionary`). Their mean (`matrix`)
//! is scored against each label (`loss`). Float addition is not associative, so every sum keeps
//! fastText's order, and vectors run only across sums.

mod bounds;
mod cached;
mod dictionary;
pub mod draw;
mod features;
mod fnv;
mod format;
mod line;
mod loss;
mod matrix;
mod quantised;
mod subwords;
mod vocabulary;

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use memmap2::Mmap;

pub use self::bounds::Bounds;
use self::dictionary::Dictionary;
pub use self::line::{Line, Task};
use self::loss::Loss;
use self::matrix::Matrix;
use crate::memory;
use crate::simd::level;

/// Why a file gives no model. The text follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("is not a fastText model (.bin or .ftz); if it is compressed, unpack it first")]
    Foreign,
    #[error("has version {0} of fastText's format; the newest known is {v}", v = format::VERSION)]
    Version(i32),
    #[error("is not supervised: it holds word vectors, and has no labels to predict")]
    Unsupervised,
    #[error("is truncated or damaged: it ends within its {0}; copy or download it again")]
    CutShort(&'static str),
    #[error("is damaged: {0}; copy or download it again")]
    Damaged(&'static str),
    #[error("has {0}={1}, which is over the limit of {2}")]
    OverLimit(&'static str, usize, usize),
}

/// Why a line has no label.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum PredictError {
    #[error("the model predicts no label: it knows no token of the document")]
    NoLabel,
    #[error("the model's weights give NaN")]
    NaN,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// An index into [`Model::labels`].
    pub label: usize,
    pub probability: f32,
}

/// The memory that one thread reuses from line to line. It caches rows, so it must stay with one
/// model.
#[derive(Default)]
pub struct Scratch {
    dictionary: dictionary::Scratch,
    hidden: Vec<f32>,
    loss: loss::Scratch,
}

/// A supervised fastText model.
pub struct Model {
    labels: Vec<Vec<u8>>,
    dictionary: Dictionary,
    input: Matrix,
    loss: Loss,
    /// The file that `input` reads in place, if it does, and how that was when it was opened.
    mapped: Option<(File, Stamp)>,
}

type Stamp = (u64, SystemTime);

fn stamp(file: &File) -> io::Result<Stamp> {
    let metadata = file.metadata()?;
    Ok((metadata.len(), metadata.modified()?))
}

impl Model {
    /// The model in a file. Dense weights stay in the file; see [`Self::is_intact`].
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        // Opening a pipe would wait for a writer.
        if !path.metadata()?.is_file() {
            return Err(LoadError::Foreign);
        }
        let file = File::open(path)?;
        let opened = stamp(&file)?;
        // SAFETY: no map is sound against a process that rewrites the file as we read it. Once this
        // function returns, only floats are read from it, at offsets that do not depend on it, and
        // callers ask `is_intact` before they read and before they trust the result.
        let map = unsafe { Mmap::map(&file) }?;
        let (model, in_place) = Self::from_map(map)?;
        Ok(Self { mapped: in_place.then_some((file, opened)), ..model })
    }

    /// The model that a file with these bytes holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let map = memory::anonymous_map(bytes.len(), |map| map.copy_from_slice(bytes))?;
        Ok(Self::from_map(map)?.0)
    }

    /// The model, and whether it has kept the map.
    fn from_map(map: Mmap) -> Result<(Self, bool), LoadError> {
        let parts = format::parse(&map)?;
        let labels = parts.labels.iter().map(|label| label.text.to_vec()).collect();
        let dictionary = Dictionary::new(&parts)?;
        let loss = Loss::new(&parts);
        let dim = parts.dim;
        let (input, in_place) = match &parts.input {
            format::Weights::Dense { offset, floats } => {
                let (offset, rows) = (*offset, floats.len() / 4 / dim);
                (Matrix::Dense { map, offset, rows, dim }, true)
            }
            format::Weights::Quantised(codes) => {
                (Matrix::from_codes(codes, &parts.rows_in_use())?, false)
            }
        };
        Ok((Self { labels, dictionary, input, loss, mapped: None }, in_place))
    }

    /// The labels, with their prefix. fastText does not require them to be UTF-8.
    pub fn labels(&self) -> &[Vec<u8>] {
        &self.labels
    }

    /// False once the file that holds the weights has been written to, as `save_model` does.
    pub fn is_intact(&self) -> bool {
        self.mapped.as_ref().is_none_or(|(file, opened)| stamp(file).ok() == Some(*opened))
    }

    /// The most probable label of a line.
    pub fn predict(&self, line: &Line, scratch: &mut Scratch) -> Result<Prediction, PredictError> {
        if !self.average(line, scratch) {
            return Err(PredictError::NoLabel);
        }
        self.loss.best(&scratch.hidden, &mut scratch.loss)
    }

    /// What fastText gives for `label` when asked for every label; 0 if it leaves that one out.
    pub fn probability(
        &self,
        line: &Line,
        label: usize,
        scratch: &mut Scratch,
    ) -> Result<f32, PredictError> {
        if !self.average(line, scratch) {
            return Ok(0.0);
        }
        self.loss.probability(&scratch.hidden, label, &mut scratch.loss)
    }

    /// Leave the mean of the line's rows in `scratch.hidden`. False if it has none.
    fn average(&self, line: &Line, scratch: &mut Scratch) -> bool {
        let Scratch { dictionary, hidden, .. } = scratch;
        hidden.clear();
        hidden.resize(self.input.dim(), 0.0);
        let mut count = 0;
        self.dictionary.rows(level(), line, dictionary, &mut |rows| {
            count += rows.len();
            self.input.add_rows(level(), rows, hidden);
        });
        let share = (1.0 / count as f64) as f32;
        hidden.iter_mut().for_each(|sum| *sum *= share);
        count > 0
    }
}

#[cfg(test)]
mod tests;
