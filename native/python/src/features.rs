//! `nemo_sklearn._native.features`: hashed n-grams, and linear models of them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use nemo_sklearn_core::features::{self, Counter, Example, FOLDS, SIGNATURE, Sketch, Tokens};
use numpy::{
    PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray2, PyReadonlyArray3,
    PyReadonlyArray4, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::guarded;
use crate::strings;
use crate::texts::Texts;

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

#[pyclass(frozen, module = "nemo_sklearn._native.features")]
struct Layout(features::Layout);

impl Layout {
    fn shape(&self) -> [usize; 2] {
        [self.0.channels(), self.0.buckets()]
    }

    /// Check that `array` is in C order, and that its axes from `first` on have these sizes.
    fn check(array: &Bound<'_, impl Sized>, first: usize, sizes: &[usize]) -> PyResult<()> {
        let array = array.as_any().cast::<numpy::PyUntypedArray>()?;
        if &array.shape()[first..] != sizes || !array.is_c_contiguous() {
            let message = format!("expected a C array whose shape ends in {sizes:?}");
            return Err(PyValueError::new_err(message));
        }
        Ok(())
    }
}

#[pymethods]
impl Layout {
    #[new]
    fn new(blocks: Vec<(String, Vec<usize>)>, bits: u32) -> PyResult<Self> {
        let parsed = blocks.into_iter().map(|(view, lengths)| Ok((view.parse()?, lengths)));
        let blocks = parsed.collect::<Result<_, String>>();
        let layout = blocks.and_then(|blocks| features::Layout::new(blocks, bits));
        layout.map(Self).map_err(PyValueError::new_err)
    }

    fn document_counts<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        threads: Option<isize>,
    ) -> PyResult<Matrix<'py, u32>> {
        let [channels, buckets] = self.shape();
        let counts: Vec<_> = (0..channels * buckets).map(|_| AtomicU32::new(0)).collect();
        let counter = || Counter::new(&self.0);
        texts.fill(py, threads, &mut vec![(); texts.len()], counter, |counter, text, _| {
            for (bag, counts) in counter.count(text).iter().zip(counts.chunks_exact(buckets)) {
                bag.iter().for_each(|(bucket, _)| _ = counts[bucket].fetch_add(1, Relaxed));
            }
            Ok(())
        })?;
        PyArray1::from_iter(py, counts.into_iter().map(AtomicU32::into_inner)).reshape(self.shape())
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        weights: PyReadonlyArray4<'py, f32>,
        threads: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray3<f64>>> {
        let [channels, buckets] = self.shape();
        Self::check(&weights, 1, &[channels, buckets, 2])?;
        let (models, (weights, _)) = (weights.shape()[0], weights.as_slice()?.as_chunks());
        let mut values = vec![f64::NAN; texts.len() * models * channels];
        let counter = || Counter::new(&self.0);
        texts.fill(py, threads, &mut values, counter, |counter, text, values| {
            let bags = counter.count(text).iter().cycle();
            for ((value, bag), weights) in values.iter_mut().zip(bags).zip(weights.chunks(buckets))
            {
                *value = bag.value(weights);
            }
            Ok(())
        })?;
        PyArray1::from_vec(py, values).reshape([texts.len(), models, channels])
    }

    fn explain(
        &self,
        text: &Bound<'_, PyString>,
        weights: PyReadonlyArray3<'_, f32>,
    ) -> PyResult<Vec<(u32, u32, f64)>> {
        let [channels, buckets] = self.shape();
        Self::check(&weights, 0, &[channels, buckets, 2])?;
        let (source, (weights, _)) = (strings::source(text)?, weights.as_slice()?.as_chunks());
        let shares =
            text.py().detach(|| guarded(|| Ok(Counter::new(&self.0).explain(source, weights))))?;
        Ok(shares.into_iter().map(|(range, share)| (range.start, range.end, share)).collect())
    }
}

#[pyclass(module = "nemo_sklearn._native.features")]
struct Solver {
    solver: features::Solver,
    shape: [usize; 2],
    examples: Vec<Example>,
}

#[pymethods]
impl Solver {
    #[new]
    fn new(
        layout: &Layout,
        scales: PyReadonlyArray2<'_, f32>,
        targets: Vec<f32>,
        costs: Vec<f32>,
        folds: Vec<usize>,
        hinge: bool,
    ) -> PyResult<Self> {
        Layout::check(&scales, 0, &layout.shape())?;
        let examples = targets.into_iter().zip(costs).zip(folds);
        Ok(Self {
            solver: features::Solver::new(&layout.0, scales.to_vec()?, hinge),
            shape: layout.shape(),
            examples: examples.map(|((y, cost), fold)| Example::new(y, cost, fold)).collect(),
        })
    }

    fn visit(&mut self, py: Python<'_>, texts: &Texts, rows: Vec<usize>) -> PyResult<()> {
        if rows.iter().any(|&row| row >= texts.len().min(self.examples.len())) {
            return Err(PyIndexError::new_err("a row is out of range"));
        }
        py.detach(|| {
            guarded(|| {
                for row in rows {
                    if let Some(text) = texts.get(row) {
                        self.solver.visit(text, &mut self.examples[row]);
                    }
                }
                Ok(())
            })
        })
    }

    fn model<'py>(&self, py: Python<'py>, fold: usize) -> PyResult<(Matrix<'py, f32>, f32)> {
        if fold >= FOLDS {
            return Err(PyIndexError::new_err(fold));
        }
        let (weights, intercept) = self.solver.model(fold);
        Ok((PyArray1::from_vec(py, weights).reshape(self.shape)?, intercept))
    }
}

#[pyfunction]
fn sketch<'py>(
    py: Python<'py>,
    texts: &Texts,
    threads: Option<isize>,
) -> PyResult<(Array<'py, u64>, Array<'py, u32>, Matrix<'py, u16>)> {
    let mut sketches = vec![Sketch::BLANK; texts.len()];
    texts.fill(py, threads, &mut sketches, Tokens::default, |tokens, text, sketch| {
        sketch[0] = tokens.sketch(text);
        Ok(())
    })?;
    let signatures: Vec<_> = sketches.iter().map(|sketch| sketch.signature).collect();
    Ok((
        PyArray1::from_iter(py, sketches.iter().map(|sketch| sketch.digest)),
        PyArray1::from_iter(py, sketches.iter().map(|sketch| sketch.length)),
        PyArray1::from_vec(py, signatures.into_flattened()).reshape([texts.len(), SIGNATURE])?,
    ))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("FOLDS", FOLDS)?;
    module.add_class::<Layout>()?;
    module.add_class::<Solver>()?;
    module.add_function(wrap_pyfunction!(sketch, module)?)
}
