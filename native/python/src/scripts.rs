//! `nemo_sklearn._native.scripts`: main scripts, the kernels that know them, and text for fastText.

use nemo_sklearn_core::scores::scripts::{self, Sentences};
use nemo_sklearn_core::scripts::prepare::{fold_capitals, prepare};
use nemo_sklearn_core::scripts::{NAMES, main_script::main_script};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use crate::kernels::{Kernel, char_set, float};
use crate::texts::Texts;

#[pyfunction]
#[pyo3(signature = (texts, threads, prefix = None))]
fn main_scripts<'py>(
    py: Python<'py>,
    texts: &Texts,
    threads: Option<isize>,
    prefix: Option<isize>,
) -> PyResult<Bound<'py, PyArray1<u8>>> {
    let mut found = vec![0; texts.len()];
    texts.fill(
        py,
        threads,
        &mut found,
        || (),
        |(), source, cell| {
            cell[0] = main_script(prefix.map_or(source, |end| source.slice(0..source.offset(end))));
            Ok(())
        },
    )?;
    Ok(PyArray1::from_vec(py, found))
}

#[pyfunction]
fn prepared(py: Python<'_>, texts: &Texts, threads: Option<isize>) -> PyResult<Texts> {
    texts.edit(py, threads, Vec::new, |buffer, source| Some(prepare(source, buffer)))
}

#[pyfunction]
fn folded(py: Python<'_>, texts: &Texts, threads: Option<isize>) -> PyResult<Texts> {
    texts.edit(py, threads, Vec::new, |buffer, source| fold_capitals(source, buffer))
}

#[pyfunction]
fn is_shorter<'py>(py: Python<'py>, texts: &Texts, length: usize) -> Bound<'py, PyArray1<bool>> {
    let is_shorter = |row| {
        texts
            .get(row)
            .is_some_and(|text| length > 0 && text.offset(length as isize - 1) == text.units())
    };
    PyArray1::from_iter(py, (0..texts.len()).map(is_shorter))
}

#[pyfunction]
fn spaced(kernel: &Kernel) -> Kernel {
    Kernel { kernel: kernel.kernel.clone().spaced(), counts: kernel.counts }
}

#[pyfunction]
fn numbers() -> Kernel {
    float(scripts::numbers)
}

#[pyfunction]
fn punctuation(
    extra_marks: &Bound<'_, PyString>,
    long_line: f64,
    marks_optional: bool,
) -> PyResult<Kernel> {
    let sentences = Sentences { extra_marks: char_set(extra_marks)?, long_line, marks_optional };
    Ok(float(move |document| scripts::punctuation(document, &sentences)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("NAMES", PyTuple::new(module.py(), NAMES)?)?;
    module.add_function(wrap_pyfunction!(main_scripts, module)?)?;
    module.add_function(wrap_pyfunction!(prepared, module)?)?;
    module.add_function(wrap_pyfunction!(folded, module)?)?;
    module.add_function(wrap_pyfunction!(is_shorter, module)?)?;
    module.add_function(wrap_pyfunction!(spaced, module)?)?;
    module.add_function(wrap_pyfunction!(numbers, module)?)?;
    module.add_function(wrap_pyfunction!(punctuation, module)?)
}
