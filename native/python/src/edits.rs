//! `nemo_sklearn._native.edits`: the modifiers.

use nemo_sklearn_core::edits::{self, Bound as End, Literal, Patterns, Slice};
use nemo_sklearn_core::source::Source;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::InputError;
use crate::strings;
use crate::texts::{Texts, thread_limit};

/// A native modifier, with its parameters.
#[pyclass(frozen, module = "nemo_sklearn._native.edits")]
struct Edit(edits::Edit);

fn literal(text: &Bound<'_, PyString>) -> PyResult<Literal> {
    strings::utf8(text).map(Literal::new)
}

fn slice_end(bound: &Bound<'_, PyAny>, included: bool) -> PyResult<End> {
    match bound.cast::<PyString>() {
        Ok(marker) => Ok(End::Marker(literal(marker)?, included)),
        Err(_) => bound.extract().map(End::Index),
    }
}

fn as_text<'a, 'py>(item: &'a Bound<'py, PyAny>) -> PyResult<&'a Bound<'py, PyString>> {
    item.cast().or_else(|_| {
        Err(InputError::new_err(format!("expected a str, not {}", item.get_type().name()?)))
    })
}

impl Edit {
    /// The edit of `text`, whose buffer is `source`.
    #[inline]
    fn edited<'py>(
        &self,
        text: &Bound<'py, PyString>,
        source: Source<'_>,
    ) -> PyResult<Bound<'py, PyString>> {
        match self.0.apply(source) {
            Some(change) => strings::string(text.py(), change.text(source)),
            None => Ok(text.clone()),
        }
    }
}

#[pymethods]
impl Edit {
    #[staticmethod]
    fn boilerplate(at_ends_only: bool) -> Self {
        Self(edits::Edit::Boilerplate { at_ends_only })
    }

    #[staticmethod]
    fn label(prefix: &Bound<'_, PyString>) -> PyResult<Self> {
        Ok(Self(edits::Edit::Label { prefix: literal(prefix)? }))
    }

    #[staticmethod]
    fn lines(lines: Vec<Bound<'_, PyString>>) -> PyResult<Self> {
        let lines = lines.iter().map(literal).collect::<PyResult<Vec<_>>>()?;
        Ok(Self(edits::Edit::Lines(Patterns::listed(&lines))))
    }

    #[staticmethod]
    fn lines_within(whole: &Bound<'_, PyString>) -> PyResult<Self> {
        Ok(Self(edits::Edit::Lines(Patterns::parts_of(strings::utf8(whole)?))))
    }

    #[staticmethod]
    fn markdown() -> Self {
        Self(edits::Edit::Markdown)
    }

    #[staticmethod]
    fn newlines() -> Self {
        Self(edits::Edit::Newlines)
    }

    #[staticmethod]
    fn quotation() -> Self {
        Self(edits::Edit::Quotation)
    }

    #[staticmethod]
    fn slice(
        left: &Bound<'_, PyAny>,
        right: &Bound<'_, PyAny>,
        include_left: bool,
        include_right: bool,
        strip: bool,
    ) -> PyResult<Self> {
        let (left, right) = (slice_end(left, include_left)?, slice_end(right, include_right)?);
        Ok(Self(edits::Edit::Slice(Slice { left, right, strip })))
    }

    #[staticmethod]
    fn urls() -> Self {
        Self(edits::Edit::Urls)
    }

    #[pyo3(signature = (text, /))]
    fn one<'py>(&self, text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
        let text = as_text(text)?;
        self.edited(text, strings::source(text)?)
    }

    #[pyo3(signature = (text, threads, /))]
    fn one_valid<'py>(
        &self,
        text: &Bound<'py, PyString>,
        threads: Option<isize>,
    ) -> PyResult<Bound<'py, PyString>> {
        thread_limit(threads)?;
        let source = strings::source(text)?;
        strings::refuse_surrogates(text.py(), source)?;
        self.edited(text, source)
    }

    fn batch(&self, py: Python<'_>, texts: &Texts, threads: Option<isize>) -> PyResult<Texts> {
        texts.edit(py, threads, || (), |(), source| Some(self.0.apply(source)?.into_owned(source)))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Edit>()
}
