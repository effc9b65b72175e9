//! `nemo_sklearn._native.features`: hashed n-grams, as sparse matrices or under a linear model.

use nemo_sklearn_core::features::{BUCKETS, Bag, CHANNELS, Counter, LONGEST};
use numpy::{PyArray1, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::texts::Texts;

type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// The data, indices and row starts of a CSR matrix.
type Matrix<'py> = (Array<'py, f32>, Array<'py, i32>, Array<'py, i64>);

fn scratch() -> (Counter, Vec<u8>) {
    Default::default()
}

#[pyfunction]
fn count<'py>(
    py: Python<'py>,
    texts: &Texts,
    threads: Option<isize>,
) -> PyResult<Vec<Matrix<'py>>> {
    let mut bags = vec![Bag::default(); texts.len() * CHANNELS];
    texts.fill(py, threads, &mut bags, scratch, |(counter, buffer), source, row| {
        row.clone_from_slice(counter.count(source.utf8(buffer)));
        Ok(())
    })?;
    let matrix = |channel| {
        let rows = || bags.iter().skip(channel).step_by(CHANNELS);
        let size = rows().map(|bag| bag.buckets.len()).sum();
        let (mut data, mut indices) = (Vec::with_capacity(size), Vec::with_capacity(size));
        let mut starts = vec![0];
        for bag in rows() {
            data.extend_from_slice(&bag.frequencies);
            indices.extend(bag.buckets.iter().map(|&bucket| bucket as i32));
            starts.push(data.len() as i64);
        }
        (
            PyArray1::from_vec(py, data),
            PyArray1::from_vec(py, indices),
            PyArray1::from_vec(py, starts),
        )
    };
    Ok((0..CHANNELS).map(matrix).collect())
}

#[pyfunction]
fn apply<'py>(
    py: Python<'py>,
    texts: &Texts,
    weights: PyReadonlyArray3<'py, f32>,
    threads: Option<isize>,
) -> PyResult<Array<'py, f64>> {
    if weights.shape() != [CHANNELS, BUCKETS, 2] || !weights.is_c_contiguous() {
        let shape = (CHANNELS, BUCKETS, 2);
        return Err(PyValueError::new_err(format!("weights must be a C array of shape {shape:?}")));
    }
    let (weights, _) = weights.as_slice()?.as_chunks();
    let mut values = vec![f64::NAN; texts.len()];
    texts.fill(py, threads, &mut values, scratch, |(counter, buffer), source, cell| {
        cell[0] = counter.apply(source.utf8(buffer), weights);
        Ok(())
    })?;
    Ok(PyArray1::from_vec(py, values))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("BUCKETS", BUCKETS)?;
    module.add("LONGEST", LONGEST.to_vec())?;
    module.add_function(wrap_pyfunction!(count, module)?)?;
    module.add_function(wrap_pyfunction!(apply, module)?)
}
