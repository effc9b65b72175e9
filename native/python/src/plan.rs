//! `Plan`: kernels run over one string or a batch.

use nemo_sklearn_core::index::Index;
use nemo_sklearn_core::plan::{self, Rule};
use nemo_sklearn_core::source::Source;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::{InputError, guarded, raised};
use crate::kernels::Kernel;
use crate::set_order::SetOrder;
use crate::strings;
use crate::texts::{Texts, thread_limit};

/// A shorter string is scored sooner than the GIL could change hands.
const DETACH_UNITS: usize = 4096;

#[pyclass(frozen, module = "nemo_sklearn._native")]
pub struct Plan {
    plan: plan::Plan,
    /// Whether the first kernel's score is an `int`.
    counts: bool,
}

impl Plan {
    #[inline]
    fn first_score(&self, py: Python<'_>, source: Source) -> PyResult<Py<PyAny>> {
        let mut score = [f64::NAN];
        let mut run = || {
            guarded(|| self.plan.scores(&mut Index::reused(), source, &mut score).map_err(raised))
        };
        if source.units() < DETACH_UNITS { run() } else { py.detach(run) }?;
        if self.counts { (score[0] as i64).into_py_any(py) } else { score[0].into_py_any(py) }
    }
}

#[pymethods]
impl Plan {
    #[new]
    #[pyo3(signature = (kernels, order, strict, rules = Vec::new()))]
    fn new(
        kernels: Vec<PyRef<Kernel>>,
        order: &SetOrder,
        strict: bool,
        rules: Vec<(f64, f64, bool)>,
    ) -> Self {
        let plan = plan::Plan {
            kernels: kernels.iter().map(|kernel| kernel.kernel.clone()).collect(),
            rules: rules
                .into_iter()
                .map(|(low, high, outside)| Rule { low, high, outside })
                .collect(),
            order: order.0.clone(),
            strict,
        };
        Self { plan, counts: kernels.first().is_some_and(|kernel| kernel.counts) }
    }

    #[pyo3(signature = (texts, threads, surrogates = true))]
    fn scores<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        threads: Option<isize>,
        surrogates: bool,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let shape = [texts.len(), self.plan.kernels.len()];
        // NumPy's allocator asks for huge pages, and the threads share the cost of first writes.
        let scores = PyArray2::zeros(py, shape, false);
        let mut cells = scores.readwrite();
        let cells = cells.as_slice_mut()?;
        texts.fill(py, threads, cells, Index::reused, |index, source, row| {
            if !surrogates {
                strings::refuse_surrogates(source)?;
            }
            self.plan.scores(index, source, row).map_err(raised)
        })?;
        for row in (0..texts.len()).filter(|&row| texts.get(row).is_none()) {
            cells[row * shape[1]..][..shape[1]].fill(f64::NAN);
        }
        Ok(scores)
    }

    fn first_rejecting<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        threads: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<i32>>> {
        let mut columns = vec![-1; texts.len()];
        texts.fill(py, threads, &mut columns, Index::reused, |index, source, cell| {
            let column = self.plan.first_rejecting(index, source).map_err(raised)?;
            cell[0] = column.map_or(-1, |column| column as i32);
            Ok(())
        })?;
        Ok(PyArray1::from_vec(py, columns))
    }

    #[pyo3(signature = (text, /))]
    fn score_one(&self, text: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        let Ok(text) = text.cast() else {
            return Err(InputError::new_err(format!(
                "expected a str, not {}",
                text.get_type().name()?
            )));
        };
        self.first_score(text.py(), strings::source(text)?)
    }

    #[pyo3(signature = (text, threads, /))]
    fn score_valid(
        &self,
        text: &Bound<'_, PyString>,
        threads: Option<isize>,
    ) -> PyResult<Py<PyAny>> {
        thread_limit(threads)?;
        let source = strings::source(text)?;
        strings::refuse_surrogates(source)?;
        self.first_score(text.py(), source)
    }
}
