//! `nemo_sklearn._native.edits`: the modifiers.

mod new_strings;

use nemo_sklearn_core::allocation;
use nemo_sklearn_core::edits::screen::{self, Class, Shape};
use nemo_sklearn_core::edits::{self, Bound as End, Change, Literal, Patterns, Slice};
use nemo_sklearn_core::source::Source;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::errors::{InputError, guarded};
use crate::strings;
use crate::texts::{Texts, thread_limit};

const ROWS_BETWEEN_SIGNALS: usize = 1024;

/// A native modifier, with its parameters.
#[pyclass(frozen, module = "nemo_sklearn._native.edits")]
struct Edit {
    edit: edits::Edit,
    /// The text of the prefix in a [`Change::Line`].
    prefix: Option<Py<PyString>>,
}

impl From<edits::Edit> for Edit {
    fn from(edit: edits::Edit) -> Self {
        Self { edit, prefix: None }
    }
}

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
    /// `text` after the edit, or `None` if it stays as it is. `source` is its buffer.
    ///
    /// Callers put this under `guarded`, which for each short row would cost a fifth of its time.
    #[inline(always)]
    fn changed<'py>(
        &self,
        text: &Bound<'py, PyString>,
        source: Source<'_>,
    ) -> PyResult<Option<Bound<'py, PyString>>> {
        // A string is only read as UTF-8 if it is ASCII. As Latin-1, its units are its characters.
        let source = if let Source::Utf8(ascii) = source { Source::Latin1(ascii) } else { source };
        let Some(change) = self.edit.apply(source) else { return Ok(None) };
        Ok(Some(match (change, &self.prefix) {
            (Change::Part(range), _) => new_strings::part(text, range)?,
            (Change::Line { plain, .. }, Some(prefix)) => {
                new_strings::line(prefix.bind(text.py()), text, plain)?
            }
            (change, _) => strings::string(text.py(), change.into_owned(source).source())?,
        }))
    }

    /// Whether finding the change costs little beside copying the text. Then it is quicker to
    /// make each new string at once, under the GIL, than to have other threads make a copy first.
    fn is_light(&self) -> bool {
        use edits::Edit::{Label, Lines, Quotation, Slice};
        matches!(self.edit, Label { .. } | Lines(_) | Quotation | Slice(_))
    }

    /// The edit of a string, which may hold lone `surrogates` or not; `None` for anything else.
    #[inline(always)]
    fn of_item<'py>(
        &self,
        item: &Bound<'py, PyAny>,
        surrogates: bool,
    ) -> PyResult<Option<Bound<'py, PyString>>> {
        let Ok(text) = item.cast::<PyString>() else { return Ok(None) };
        match strings::source(text) {
            Ok(source) if surrogates || !source.has_surrogate() => {
                Ok(Some(self.changed(text, source)?.unwrap_or_else(|| text.clone())))
            }
            _ => Ok(None),
        }
    }

    /// The edits of the items, or `None` unless [`Self::of_item`] takes each of them.
    fn of_list<'py>(
        &self,
        items: &Bound<'py, PyList>,
        surrogates: bool,
    ) -> PyResult<Option<Bound<'py, PyList>>> {
        let edited = PyList::empty(items.py());
        for (row, item) in items.iter().enumerate() {
            if row % ROWS_BETWEEN_SIGNALS == 0 {
                items.py().check_signals()?;
            }
            let Some(text) = self.of_item(&item, surrogates)? else { return Ok(None) };
            edited.append(text)?;
        }
        Ok(Some(edited))
    }
}

#[pymethods]
impl Edit {
    #[staticmethod]
    fn boilerplate(at_ends_only: bool) -> Self {
        Self::from(edits::Edit::Boilerplate { at_ends_only })
    }

    #[staticmethod]
    fn label(label: &Bound<'_, PyString>) -> PyResult<Self> {
        let prefix = &label.add(" ")?.cast_into()?;
        let edit = edits::Edit::Label { prefix: literal(prefix)? };
        Ok(Self { edit, prefix: Some(prefix.clone().unbind()) })
    }

    #[staticmethod]
    fn lines(lines: Vec<Bound<'_, PyString>>) -> PyResult<Self> {
        let lines = lines.iter().map(literal).collect::<PyResult<Vec<_>>>()?;
        Ok(Self::from(edits::Edit::Lines(Patterns::listed(&lines))))
    }

    #[staticmethod]
    fn lines_within(whole: &Bound<'_, PyString>) -> PyResult<Self> {
        Ok(Self::from(edits::Edit::Lines(Patterns::parts_of(literal(whole)?))))
    }

    #[staticmethod]
    fn markdown() -> Self {
        Self::from(edits::Edit::Markdown)
    }

    #[staticmethod]
    fn newlines() -> Self {
        Self::from(edits::Edit::Newlines)
    }

    #[staticmethod]
    fn quotation() -> Self {
        Self::from(edits::Edit::Quotation)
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
        Ok(Self::from(edits::Edit::Slice(Slice { left, right, strip })))
    }

    #[staticmethod]
    fn urls() -> Self {
        Self::from(edits::Edit::Urls)
    }

    #[pyo3(signature = (text, /))]
    fn one<'py>(&self, text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
        let text = as_text(text)?;
        guarded(|| Ok(self.changed(text, strings::source(text)?)?.unwrap_or_else(|| text.clone())))
    }

    /// A shortcut past [`Texts`], which costs more for a short row than a light edit does.
    #[pyo3(signature = (x, surrogates, /))]
    fn direct<'py>(
        &self,
        x: &Bound<'py, PyAny>,
        surrogates: bool,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let edited = allocation::guarded(|| match x.cast_exact::<PyList>() {
            Ok(_) if !self.is_light() => Ok(None),
            Ok(items) => Ok(self.of_list(items, surrogates)?.map(Bound::into_any)),
            Err(_) => Ok(self.of_item(x, surrogates)?.map(Bound::into_any)),
        });
        // Out of memory, the caller takes the long way, whose error names the row.
        edited.unwrap_or(Ok(None))
    }

    fn batch(&self, py: Python<'_>, texts: &Texts, threads: Option<isize>) -> PyResult<Texts> {
        if self.is_light() && texts.holds_strings() {
            thread_limit(threads)?;
            return texts
                .rewrite(py, |text| guarded(|| self.changed(text, strings::source(text)?)));
        }
        let job = |(): &mut (), source: Source| Some(self.edit.apply(source)?.into_owned(source));
        texts.edit(py, threads, || (), job)
    }
}

/// Finds the lines that hold one of some shapes.
#[pyclass(frozen, module = "nemo_sklearn._native.edits")]
struct Screen(screen::Screen);

type Spans = Vec<(usize, usize)>;
type Classes = Vec<(Vec<(u32, u32)>, bool)>;

impl Screen {
    fn spans(&self, source: Source<'_>) -> Spans {
        // A range and a pair have the same size, so this needs no new memory.
        self.0.lines(source).into_iter().map(|lines| (lines.start, lines.end)).collect()
    }
}

#[pymethods]
impl Screen {
    #[staticmethod]
    fn of(shapes: Vec<(Classes, bool)>) -> Option<Self> {
        let shape = |(classes, until_markup): (Classes, bool)| Shape {
            classes: classes.iter().map(|(ranges, negated)| Class::new(ranges, *negated)).collect(),
            until_markup,
        };
        screen::Screen::new(shapes.into_iter().map(shape).collect()).map(Self)
    }

    #[pyo3(signature = (text, /))]
    fn one(&self, text: &Bound<'_, PyAny>) -> PyResult<Spans> {
        guarded(|| Ok(self.spans(strings::source(as_text(text)?)?)))
    }

    fn batch(
        &self,
        py: Python<'_>,
        texts: &Texts,
        threads: Option<isize>,
    ) -> PyResult<Vec<(usize, Spans)>> {
        let mut spans = vec![Spans::new(); texts.len()];
        let job = |(): &mut (), source: Source<'_>, cell: &mut [Spans]| {
            cell[0] = self.spans(source);
            Ok(())
        };
        texts.fill(py, threads, &mut spans, || (), job)?;
        Ok(spans.into_iter().enumerate().filter(|(_, spans)| !spans.is_empty()).collect())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Edit>()?;
    module.add_class::<Screen>()
}
