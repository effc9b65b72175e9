//! `SetOrder`: how top-n-gram ties are broken.

use std::sync::Arc;

use nemo_sklearn_core::cpython::{self, HashKey, Members};
use nemo_sklearn_core::index::Index;
use nemo_sklearn_core::index::ngrams::Counted;
use nemo_sklearn_core::index::words::Splitter;
use nemo_sklearn_core::source::Source;
use pyo3::prelude::*;

use crate::errors::{foreign, raised};
use crate::strings;

#[pyclass(frozen, module = "nemo_sklearn._native")]
pub struct SetOrder(pub cpython::SetOrder);

#[pymethods]
impl SetOrder {
    #[new]
    fn new(first: u64, second: u64) -> Self {
        Self(cpython::SetOrder::Simulated(HashKey(first, second)))
    }

    #[staticmethod]
    fn calling(order: Py<PyAny>) -> Self {
        Self(cpython::SetOrder::Real(Arc::new(move |words, n| {
            Python::attach(|py| {
                let words = words.iter().map(|word| strings::string(py, Source::Utf8(word)));
                order.call1(py, (words.collect::<PyResult<Vec<_>>>()?, n))?.extract(py)
            })
            .map_err(foreign)
        })))
    }

    fn of_ngrams(&self, words: Vec<String>, n: usize) -> PyResult<Vec<u32>> {
        let (joined, mut index) = (words.join(" "), Index::reused());
        let mut document = index.open(Source::Utf8(joined.as_bytes()), true);
        let (text, words, ngrams) = document.ngrams(&Splitter::WhiteSpace).map_err(raised)?;
        if !(1..=words.len()).contains(&n) {
            return Ok(Vec::new());
        }
        let Counted { firsts, keys, set, .. } = ngrams.count(text, words, n);
        let places =
            self.0.places(set, Members { text, words, keys, n, firsts }).map_err(raised)?;
        let mut starts: Vec<u32> =
            (0..firsts.len() as u32).filter(|&start| firsts[start as usize] == start).collect();
        starts.sort_by_key(|&start| places[start as usize]);
        Ok(starts)
    }
}
