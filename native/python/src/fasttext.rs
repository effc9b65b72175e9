//! `nemo_sklearn._native.fasttext`.

use std::cell::Cell;
use std::path::PathBuf;

use nemo_sklearn_core::fasttext::{self, Line, LoadError, PredictError, Scratch, Task, draw};
use nemo_sklearn_core::source::Source;
use numpy::PyArray1;
use pyo3::exceptions::{PyIndexError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::strings;
use crate::texts::Texts;

/// A shorter string is scored sooner than the GIL could change hands.
const DETACH_UNITS: usize = 1024;
/// The probability and label of a row that has no prediction.
const NOTHING: (f64, isize) = (f64::NAN, -1);

thread_local! {
    /// Setting up costs as much as scoring a sentence. Long documents leave nothing here.
    static SCRATCH: Cell<Option<Box<(Line, Scratch)>>> = const { Cell::new(None) };
}

type Columns<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<isize>>);

#[pyclass(frozen, module = "nemo_sklearn._native.fasttext")]
struct Predictor {
    model: fasttext::Model,
    path: PathBuf,
}

impl Predictor {
    fn best(
        &self,
        (line, scratch): &mut (Line, Scratch),
        source: Source,
        quality: bool,
        strict: bool,
    ) -> PyResult<(f64, isize)> {
        if strict && source.has_surrogate() {
            // The type is that which fastText's binding raises.
            return Err(PyTypeError::new_err("fastText cannot read a lone surrogate"));
        }
        line.load(source, if quality { Task::Quality } else { Task::Language });
        match self.model.predict(line, scratch) {
            Ok(best) => {
                let label = &self.model.labels()[best.label];
                if str::from_utf8(label).is_err() {
                    Python::attach(|py| PyBytes::new(py, label).call_method0("decode").map(drop))?;
                }
                Ok((best.probability.into(), best.label as isize))
            }
            Err(PredictError::NoLabel) if !strict && line.is_blank() => Ok(NOTHING),
            Err(error @ PredictError::NoLabel) => Err(PyIndexError::new_err(error.to_string())),
            Err(error @ PredictError::NaN) => Err(PyRuntimeError::new_err(error.to_string())),
        }
    }

    /// What `work` gives, if the weights are those that were loaded both before and after it.
    fn while_intact<T>(&self, work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        let result = self.model.is_intact().then(work).filter(|_| self.model.is_intact());
        result.unwrap_or_else(|| {
            Err(PyRuntimeError::new_err(format!(
                "{} has been written to since the model was loaded; load it again",
                self.path.display()
            )))
        })
    }
}

#[pymethods]
impl Predictor {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        match py.detach(|| fasttext::Model::open(&path)) {
            Ok(model) => Ok(Self { model, path }),
            Err(LoadError::Io(error)) => {
                Err(std::io::Error::new(error.kind(), format!("{}: {error}", path.display()))
                    .into())
            }
            Err(error) => Err(PyValueError::new_err(format!("{} {error}", path.display()))),
        }
    }

    fn labels<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyBytes>> {
        self.model.labels().iter().map(|label| PyBytes::new(py, label)).collect()
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        quality: bool,
        strict: bool,
        threads: Option<isize>,
    ) -> PyResult<Columns<'py>> {
        let mut rows = vec![NOTHING; texts.len()];
        self.while_intact(|| {
            texts.fill(py, threads, &mut rows, Default::default, |scratch, source, cell| {
                self.best(scratch, source, quality, strict).map(|best| cell[0] = best)
            })
        })?;
        let (probabilities, labels) = rows.into_iter().unzip();
        Ok((PyArray1::from_vec(py, probabilities), PyArray1::from_vec(py, labels)))
    }

    fn predict_one(&self, text: &Bound<'_, PyString>, quality: bool) -> PyResult<(f64, isize)> {
        let source = strings::source(text)?;
        let run = |scratch: &mut _| self.while_intact(|| self.best(scratch, source, quality, true));
        if source.units() >= DETACH_UNITS {
            return text.py().detach(|| run(&mut Default::default()));
        }
        // Taken out, not borrowed: an error runs Python code, which may come back here.
        let mut scratch = SCRATCH.take().unwrap_or_default();
        let best = run(&mut scratch);
        SCRATCH.set(Some(scratch));
        best
    }
}

#[pyfunction]
fn uniform_draws<'py>(
    py: Python<'py>,
    texts: &Texts,
    seed: u64,
    threads: Option<isize>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let mut draws = vec![f64::NAN; texts.len()];
    texts.fill(py, threads, &mut draws, Vec::new, |buffer, source, cell| {
        cell[0] = draw::uniform(seed, source.utf8(buffer));
        Ok(())
    })?;
    Ok(PyArray1::from_vec(py, draws))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Predictor>()?;
    module.add_function(wrap_pyfunction!(uniform_draws, module)?)
}
