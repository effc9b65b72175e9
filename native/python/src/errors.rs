//! Errors on their way to Python, and through the core.

use nemo_sklearn_core::allocation;
use nemo_sklearn_core::scores::Undefined;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError, PyZeroDivisionError};
use pyo3::prelude::*;

pyo3::import_exception!(nemo_sklearn.errors, InputError);

/// `error`, marked with the row that caused it.
pub fn at_row(py: Python<'_>, error: PyErr, row: usize) -> PyErr {
    py.import("nemo_sklearn.errors")
        .and_then(|errors| errors.call_method1("at_row", (error.into_value(py), row)))
        .map_or_else(|failure| failure, PyErr::from_value)
}

/// Run `work`, and raise `MemoryError` if the core is refused memory for it.
#[inline(always)]
pub fn guarded<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    #[cold]
    fn no_memory() -> PyErr {
        PyMemoryError::new_err("there is not enough memory for a document this long; split it")
    }
    allocation::guarded(work).unwrap_or_else(|_| Err(no_memory()))
}

/// An error of Python code that a kernel called, to be raised again by [`raised`].
pub fn foreign(error: PyErr) -> Undefined {
    Undefined::Foreign(Box::new(error))
}

/// What NeMo raises for a document with no score.
pub fn raised(cause: Undefined) -> PyErr {
    match cause {
        Undefined::DivisionByZero => PyZeroDivisionError::new_err(
            "division by zero: the document, or a word of it, is blank",
        ),
        Undefined::EmptySequence => {
            PyValueError::new_err("the document has no word or n-gram to score")
        }
        Undefined::OverLimit => InputError::new_err("the document is over the splitter's limit"),
        Undefined::Foreign(error) => match error.downcast::<PyErr>() {
            Ok(error) => *error,
            Err(error) => PyRuntimeError::new_err(error.to_string()),
        },
    }
}
