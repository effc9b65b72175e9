//! `nemo_sklearn._native.pii`: where the personal data that has a form is.

use nemo_sklearn_core::pii::{self, Found, KINDS, Scratch};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::texts::Texts;

/// The start, end, kind and score of a value.
type Span = (usize, usize, &'static str, f64);

#[pyfunction]
fn find(
    py: Python<'_>,
    texts: &Texts,
    kinds: Vec<String>,
    threads: Option<isize>,
) -> PyResult<Vec<(usize, Vec<Span>)>> {
    let kind = |name: &String| match KINDS.iter().find(|(known, _)| known == name) {
        Some(&(_, kind)) => Ok(kind),
        None => Err(PyValueError::new_err(format!("there is no pattern for {name}"))),
    };
    let finder = pii::Finder::new(kinds.iter().map(kind).collect::<PyResult<Vec<_>>>()?);
    let span = |Found { kind, span, score }| (span.start, span.end, KINDS[kind as usize].0, score);
    let mut spans = vec![Vec::new(); texts.len()];
    texts.fill(py, threads, &mut spans, Scratch::default, |scratch, source, cell| {
        cell[0] = finder.find(source, scratch).into_iter().map(span).collect();
        Ok(())
    })?;
    Ok(spans.into_iter().enumerate().filter(|(_, spans)| !spans.is_empty()).collect())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("KINDS", KINDS.map(|(name, _)| name))?;
    module.add_function(wrap_pyfunction!(find, module)?)
}
