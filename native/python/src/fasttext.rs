//! `nemo_sklearn._native.fasttext`.

use std::path::PathBuf;

use nemo_sklearn_core::fasttext::{self, Line, LoadError, PredictError, Scratch, Task, draw};
use nemo_sklearn_core::source::Source;
use numpy::PyArray1;
use pyo3::exceptions::{PyIndexError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::errors::guarded;
use crate::pool::{LONG_DOCUMENT, Pool};
use crate::strings;
use crate::texts::Texts;

/// A shorter string is scored sooner than the GIL could change hands.
const DETACH_UNITS: usize = 1024;
/// The probability and label of a row that has no prediction.
const NOTHING: (f64, isize) = (f64::NAN, -1);

type Column<'py, T> = Bound<'py, PyArray1<T>>;

/// How a document is prepared, and the label that is asked about, if not the most probable one.
#[derive(Clone, Copy)]
struct Question {
    task: Task,
    label: Option<usize>,
}

#[derive(Default)]
struct Workspace(Line, Scratch);

impl Workspace {
    fn with_line<T>(
        &mut self,
        source: Source,
        task: Task,
        work: impl FnOnce(&Line, &mut Scratch) -> T,
    ) -> T {
        self.0.load(source, task);
        let result = work(&self.0, &mut self.1);
        if source.units() >= LONG_DOCUMENT {
            *self = Self::default();
        }
        result
    }
}

fn task(name: &str) -> PyResult<Task> {
    match name {
        "language" => Ok(Task::Language),
        "quality" => Ok(Task::Quality),
        "probability" => Ok(Task::Probability),
        _ => Err(PyValueError::new_err(format!("there is no task {name:?}"))),
    }
}

#[pyclass(frozen, module = "nemo_sklearn._native.fasttext")]
struct Predictor {
    model: fasttext::Model,
    path: PathBuf,
    workspaces: Pool<Box<Workspace>>,
}

impl Predictor {
    fn answer(
        &self,
        workspace: &mut Workspace,
        source: Source,
        Question { task, label }: Question,
        strict: bool,
    ) -> PyResult<(f64, isize)> {
        if strict && source.has_surrogate() {
            // The type is that which fastText's binding raises.
            return Err(PyTypeError::new_err("fastText cannot read a lone surrogate"));
        }
        workspace.with_line(source, task, |line, scratch| {
            let prediction = match label {
                Some(label) => self.model.probability(line, label, scratch).map(|p| (p, label)),
                None => self.model.predict(line, scratch).map(|p| (p.probability, p.label)),
            };
            match prediction {
                Ok((probability, label)) => {
                    let name = &self.model.labels()[label];
                    if str::from_utf8(name).is_err() {
                        Python::attach(|py| {
                            PyBytes::new(py, name).call_method0("decode").map(drop)
                        })?;
                    }
                    Ok((probability.into(), label as isize))
                }
                Err(PredictError::NoLabel) if !strict && line.is_blank() => Ok(NOTHING),
                Err(error @ PredictError::NoLabel) => Err(PyIndexError::new_err(error.to_string())),
                Err(error @ PredictError::NaN) => Err(PyRuntimeError::new_err(error.to_string())),
            }
        })
    }

    /// What `work` gives, if the weights are those that were loaded both before and after it.
    fn while_intact<T>(&self, work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        let result =
            self.model.is_intact().then(|| guarded(work)).filter(|_| self.model.is_intact());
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
            Ok(model) => Ok(Self { model, path, workspaces: Pool::default() }),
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
        task: &str,
        label: Option<usize>,
        strict: bool,
        threads: Option<isize>,
    ) -> PyResult<(Column<'py, f64>, Column<'py, isize>)> {
        let question = Question { task: self::task(task)?, label };
        let mut rows = vec![NOTHING; texts.len()];
        self.while_intact(|| {
            let lease = || self.workspaces.lease();
            texts.fill(py, threads, &mut rows, lease, |workspace, source, cell| {
                self.answer(workspace, source, question, strict).map(|answer| cell[0] = answer)
            })
        })?;
        let (probabilities, labels) = rows.into_iter().unzip();
        Ok((PyArray1::from_vec(py, probabilities), PyArray1::from_vec(py, labels)))
    }

    fn predict_one(
        &self,
        text: &Bound<'_, PyString>,
        task: &str,
        label: Option<usize>,
    ) -> PyResult<(f64, isize)> {
        let (source, question) =
            (strings::source(text)?, Question { task: self::task(task)?, label });
        let run = || {
            self.while_intact(|| self.answer(&mut self.workspaces.lease(), source, question, true))
        };
        if source.units() >= DETACH_UNITS { text.py().detach(run) } else { run() }
    }

    fn bounds(this: &Bound<'_, Self>) -> PyResult<Option<Bounds>> {
        let predictor = this.get();
        // Only a prediction raises fastText's error for such a label.
        if predictor.model.labels().iter().any(|label| str::from_utf8(label).is_err()) {
            return Ok(None);
        }
        let make = || Ok(fasttext::Bounds::new(&predictor.model).transpose()?);
        let bounds = this.py().detach(|| predictor.while_intact(make))?;
        Ok(bounds.map(|bounds| Bounds { bounds, predictor: this.clone().unbind() }))
    }
}

#[pyclass(frozen, module = "nemo_sklearn._native.fasttext")]
struct Bounds {
    bounds: fasttext::Bounds,
    predictor: Py<Predictor>,
}

#[pymethods]
impl Bounds {
    fn of<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        task: &str,
        threads: Option<isize>,
    ) -> PyResult<(Column<'py, f64>, Column<'py, f64>)> {
        let (predictor, task) = (self.predictor.get(), self::task(task)?);
        let mut rows = vec![(f64::NAN, f64::NAN); texts.len()];
        predictor.while_intact(|| {
            let lease = || predictor.workspaces.lease();
            texts.fill(py, threads, &mut rows, lease, |workspace, source, cell| {
                let of =
                    |line: &_, scratch: &mut _| self.bounds.of(&predictor.model, line, scratch);
                if !source.has_surrogate()
                    && let Some(range) = workspace.with_line(source, task, of)
                {
                    cell[0] = range.into();
                }
                Ok(())
            })
        })?;
        let (low, high) = rows.into_iter().unzip();
        Ok((PyArray1::from_vec(py, low), PyArray1::from_vec(py, high)))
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
    module.add_class::<Bounds>()?;
    module.add_class::<Predictor>()?;
    module.add_function(wrap_pyfunction!(uniform_draws, module)?)
}
