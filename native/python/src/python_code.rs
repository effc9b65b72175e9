//! `nemo_sklearn._native.outline_python`: the comments, docstrings and shapes of Python source.

use nemo_sklearn_core::python_code::{Docstring, outline};
use nemo_sklearn_core::source::Source;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::errors::guarded;
use crate::strings;

type Outline<'py> = (usize, Bound<'py, PyList>, Bound<'py, PyList>, Bound<'py, PyString>);

#[pyfunction]
#[pyo3(signature = (text, /))]
pub fn outline_python<'py>(text: &Bound<'py, PyString>) -> PyResult<Option<Outline<'py>>> {
    let (py, source, mut buffer) = (text.py(), strings::source(text)?, Vec::new());
    if source.has_surrogate() {
        return Ok(None);
    }
    guarded(|| {
        let utf8 = source.utf8(&mut buffer);
        let Some(outline) = py.detach(|| outline(utf8)) else { return Ok(None) };
        let (values, literals) = (PyList::empty(py), PyList::empty(py));
        for docstring in outline.docstrings {
            let (list, range) = match docstring {
                Docstring::Plain(range) => (&values, range),
                Docstring::Literals(range) => (&literals, range),
            };
            list.append(strings::string(py, Source::Utf8(&utf8[range]))?)?;
        }
        let shapes = strings::string(py, Source::Utf8(&outline.shapes))?;
        Ok(Some((outline.comment_chars, values, literals, shapes)))
    })
}
