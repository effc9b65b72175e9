//! `Texts`: a batch of documents, read in place from whatever holds them.

use std::num::NonZero;
use std::sync::Arc;

use arrow_array::LargeStringArray;
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};
use nemo_sklearn_core::allocation::Grow;
use nemo_sklearn_core::batch::{Batch, Stop};
use nemo_sklearn_core::memory::room_for;
use nemo_sklearn_core::source::{Owned, Source};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule, PyFloat, PyList, PyString};

use crate::errors::{InputError, at_row, guarded};
use crate::{arrow, strings};

/// `threads`, checked.
pub fn thread_limit(threads: Option<isize>) -> PyResult<Option<NonZero<usize>>> {
    let check = |count: isize| {
        usize::try_from(count).ok().and_then(NonZero::new).ok_or_else(|| {
            PyValueError::new_err(format!("threads must be at least 1, or None, not {count}"))
        })
    };
    threads.map(check).transpose()
}

/// What keeps a row's text alive.
enum Owner {
    String(Py<PyString>),
    Edit(Arc<Owned>),
    /// [`Texts::buffer`].
    Buffer,
}

struct Row {
    /// Borrowed from `owner`. The lifetime is cut back to that of the `Texts` on the way out.
    source: Source<'static>,
    owner: Owner,
    changed: bool,
}

impl Row {
    /// # Safety
    ///
    /// `source` must stay valid and in place as long as `owner` lives.
    unsafe fn new(source: Source<'_>, owner: Owner, changed: bool) -> Self {
        // SAFETY: only the lifetime changes, and the caller vouches for it.
        let source = unsafe { std::mem::transmute::<Source<'_>, Source<'static>>(source) };
        Self { source, owner, changed }
    }

    fn of_item(item: &Bound<'_, PyAny>, changed: bool) -> PyResult<Option<Self>> {
        if let Ok(text) = item.cast::<PyString>() {
            let owner = Owner::String(text.clone().unbind());
            // SAFETY: a string's buffer neither moves nor changes while a reference is held.
            return Ok(Some(unsafe { Self::new(strings::source(text)?, owner, changed) }));
        }
        let kind = item.get_type().name()?;
        let is_nan = item.cast::<PyFloat>().is_ok_and(|float| float.value().is_nan());
        if item.is_none() || is_nan || kind == "NAType" {
            return Ok(None);
        }
        Err(InputError::new_err(format!("expected a str, not {kind}")))
    }

    fn of_edit(text: Owned) -> PyResult<Self> {
        let text = Arc::new(text);
        let source = strings::within_limit(text.source())?;
        // SAFETY: the text is on the heap, and nothing changes it behind the `Arc`.
        Ok(unsafe { Self::new(source, Owner::Edit(text.clone()), true) })
    }

    fn share(&self, py: Python<'_>) -> Self {
        let owner = match &self.owner {
            Owner::String(text) => Owner::String(text.clone_ref(py)),
            Owner::Edit(text) => Owner::Edit(text.clone()),
            Owner::Buffer => Owner::Buffer,
        };
        Self { owner, ..*self }
    }

    fn string<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        match &self.owner {
            Owner::String(text) => Ok(text.bind(py).clone()),
            _ => strings::string(py, self.source),
        }
    }
}

/// An immutable column of documents, some of which may be null.
#[pyclass(frozen, module = "nemo_sklearn._native")]
pub struct Texts {
    rows: Vec<Option<Row>>,
    /// The memory of rows that have no owner of their own.
    buffer: Arc<dyn Send + Sync>,
}

impl Texts {
    /// The rows that `borrow` finds in `buffer`. Each must be well-formed and within the limit.
    pub fn in_buffer<B: Send + Sync + 'static>(
        buffer: B,
        borrow: impl FnOnce(&B) -> PyResult<Vec<Option<Source<'_>>>>,
    ) -> PyResult<Self> {
        let buffer = Arc::new(buffer);
        // SAFETY: each source borrows from the buffer, which is on the heap, is never lent mutably,
        // and goes along with every `Texts` that shares its rows.
        let row = |source| unsafe { Row::new(source, Owner::Buffer, false) };
        let rows = borrow(&buffer)?.into_iter().map(|source| source.map(row)).collect();
        Ok(Self { rows, buffer })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn get(&self, row: usize) -> Option<Source<'_>> {
        self.rows[row].as_ref().map(|row| row.source)
    }

    /// Off the GIL and on every core, have `job` fill each row's equal share of `out`.
    ///
    /// Null rows are passed over. The first error is raised with its row, and Ctrl-C ends the batch.
    pub fn fill<T: Send, S>(
        &self,
        py: Python<'_>,
        threads: Option<isize>,
        out: &mut [T],
        scratch: impl Fn() -> S + Send + Sync,
        job: impl Fn(&mut S, Source<'_>, &mut [T]) -> PyResult<()> + Send + Sync,
    ) -> PyResult<()> {
        let batch = Batch {
            rows: self.len(),
            size: |row| self.get(row).map_or(0, Source::units),
            threads: thread_limit(threads)?,
            poll: || Python::attach(|py| py.check_signals()),
        };
        let job = |scratch: &mut S, row, cells: &mut [T]| {
            self.get(row).map_or(Ok(()), |source| guarded(|| job(scratch, source, cells)))
        };
        py.detach(|| batch.fill(out, scratch, job)).map_err(|stop| match stop {
            Stop::Row(row, error) => at_row(py, error, row),
            Stop::Interrupted(error) => error,
        })
    }

    /// The texts after `job`, which gives `None` for one that it leaves as it is.
    pub fn edit<S>(
        &self,
        py: Python<'_>,
        threads: Option<isize>,
        scratch: impl Fn() -> S + Send + Sync,
        job: impl Fn(&mut S, Source<'_>) -> Option<Owned> + Send + Sync,
    ) -> PyResult<Self> {
        let mut edits = room_for(self.len());
        edits.resize_with(self.len(), || None);
        self.fill(py, threads, &mut edits, scratch, |scratch, source, cell| {
            cell[0] = job(scratch, source).map(Row::of_edit).transpose()?;
            Ok(())
        })?;
        Ok(self.with_changes(py, edits))
    }

    /// Whether each row is a Python string or null.
    pub fn holds_strings(&self) -> bool {
        self.rows.iter().flatten().all(|row| matches!(row.owner, Owner::String(_)))
    }

    /// Like [`Self::edit`], but under the GIL and from string to string, which saves a copy.
    pub fn rewrite<'py>(
        &self,
        py: Python<'py>,
        job: impl Fn(&Bound<'py, PyString>) -> PyResult<Option<Bound<'py, PyString>>>,
    ) -> PyResult<Self> {
        let rewritten = |old: &Row| {
            let text = old.string(py)?;
            let new = job(&text)?;
            Row::of_item(new.as_ref().unwrap_or(&text), old.changed || new.is_some())
        };
        let mut rows = room_for(self.len());
        for (row, old) in self.rows.iter().enumerate() {
            if row % 1024 == 0 {
                py.check_signals()?;
            }
            rows.push(old.as_ref().map_or(Ok(None), rewritten).map_err(|e| at_row(py, e, row))?);
        }
        Ok(Self { rows, buffer: self.buffer.clone() })
    }

    /// The changed `rows`, with the present text wherever they have none.
    fn with_changes(&self, py: Python<'_>, mut rows: Vec<Option<Row>>) -> Self {
        for (new, old) in rows.iter_mut().zip(&self.rows).filter(|(new, _)| new.is_none()) {
            *new = old.as_ref().map(|old| old.share(py));
        }
        Self { rows, buffer: self.buffer.clone() }
    }

    fn derived(&self, rows: impl Iterator<Item = Option<Row>>) -> Self {
        let mut collected = room_for(rows.size_hint().0);
        collected.extend(rows);
        Self { rows: collected, buffer: self.buffer.clone() }
    }

    fn check_length(&self, length: usize) -> PyResult<()> {
        if length != self.len() {
            return Err(PyValueError::new_err(format!("{length} values for {} rows", self.len())));
        }
        Ok(())
    }
}

#[pymethods]
impl Texts {
    #[new]
    fn new(items: &Bound<'_, PyList>) -> PyResult<Self> {
        let mut rows = room_for(items.len());
        for (row, item) in items.iter().enumerate() {
            rows.push(Row::of_item(&item, false).map_err(|error| at_row(items.py(), error, row))?);
        }
        Ok(Self { rows, buffer: Arc::new(()) })
    }

    #[staticmethod]
    fn from_arrow(table: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = table.py();
        let texts = Self::in_buffer(arrow::import(table)?, |chunks| {
            Ok(chunks.iter().flat_map(arrow::rows).map(|row| row.map(Source::Utf8)).collect())
        })?;
        let check = |source| match strings::within_limit(source)? {
            Source::Utf8(bytes) if simdutf8::basic::from_utf8(bytes).is_err() => {
                Python::attach(|py| PyBytes::new(py, bytes).call_method0("decode").map(drop))
            }
            _ => Ok(()),
        };
        let mut rows = (0..texts.len()).filter_map(|row| Some((row, texts.get(row)?)));
        py.detach(move || rows.try_for_each(|(row, text)| check(text).map_err(|e| (row, e))))
            .map_err(|(row, error)| at_row(py, error, row))?;
        Ok(texts)
    }

    fn __len__(&self) -> usize {
        self.len()
    }

    fn __getitem__<'py>(
        &self,
        py: Python<'py>,
        row: usize,
    ) -> PyResult<Option<Bound<'py, PyString>>> {
        let row = self.rows.get(row).ok_or_else(|| pyo3::exceptions::PyIndexError::new_err(row))?;
        row.as_ref().map(|row| row.string(py)).transpose()
    }

    fn to_list<'py>(&self, py: Python<'py>) -> PyResult<Vec<Option<Bound<'py, PyString>>>> {
        (0..self.len()).map(|row| self.__getitem__(py, row)).collect()
    }

    fn present<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, self.rows.iter().map(Option::is_some))
    }

    fn changed<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        let changed = |row: &Option<Row>| row.as_ref().is_some_and(|row| row.changed);
        PyArray1::from_iter(py, self.rows.iter().map(changed))
    }

    /// The rows that a modifier has written, and whose text is not what it is in `before`.
    fn differs<'py>(&self, py: Python<'py>, before: &Self) -> PyResult<Bound<'py, PyArray1<bool>>> {
        self.check_length(before.len())?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let rows = self.rows.iter().zip(&before.rows).map(|pair| match pair {
            (Some(new), Some(old)) if new.changed => {
                new.source.utf8(&mut ours) != old.source.utf8(&mut theirs)
            }
            _ => false,
        });
        guarded(|| Ok(PyArray1::from_iter(py, rows)))
    }

    fn overlaid(&self, py: Python<'_>, top: &Self) -> PyResult<Self> {
        self.check_length(top.len())?;
        let rows = top.rows.iter().zip(&self.rows);
        Ok(Self {
            rows: rows.map(|(new, old)| Some(new.as_ref().or(old.as_ref())?.share(py))).collect(),
            buffer: Arc::new((self.buffer.clone(), top.buffer.clone())),
        })
    }

    fn sizes<'py>(
        &self,
        py: Python<'py>,
        threads: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let mut sizes = vec![0; self.len()];
        self.fill(py, threads, &mut sizes, Vec::new, |buffer, source, size| {
            size[0] = source.utf8(buffer).len() as i64;
            Ok(())
        })?;
        Ok(PyArray1::from_vec(py, sizes))
    }

    fn require_text(&self, py: Python<'_>, surrogates: bool) -> PyResult<()> {
        (0..self.len()).try_for_each(|row| {
            match self.get(row) {
                None => Err(InputError::new_err("expected a str, not a null")),
                Some(_) if surrogates => Ok(()),
                Some(source) => strings::refuse_surrogates(source),
            }
            .map_err(|error| at_row(py, error, row))
        })
    }

    fn only(&self, py: Python<'_>, mask: PyReadonlyArray1<'_, bool>) -> PyResult<Self> {
        let mask = mask.as_array();
        self.check_length(mask.len())?;
        let rows = self.rows.iter().zip(mask);
        Ok(self.derived(rows.map(|(row, &keep)| Some(row.as_ref().filter(|_| keep)?.share(py)))))
    }

    fn take(&self, py: Python<'_>, rows: Vec<usize>) -> PyResult<Self> {
        if let Some(&row) = rows.iter().find(|&&row| row >= self.len()) {
            return Err(pyo3::exceptions::PyIndexError::new_err(row));
        }
        Ok(self.derived(rows.iter().map(|&row| Some(self.rows[row].as_ref()?.share(py)))))
    }

    fn replace(&self, values: &Bound<'_, PyList>) -> PyResult<Self> {
        self.check_length(values.len())?;
        let py = values.py();
        let rows = values.iter().enumerate();
        let changes =
            rows.map(|(row, new)| Row::of_item(&new, true).map_err(|e| at_row(py, e, row)));
        Ok(self.with_changes(py, changes.collect::<PyResult<_>>()?))
    }

    fn patch(&self, items: &Bound<'_, PyList>) -> PyResult<()> {
        self.check_length(items.len())?;
        for (index, row) in self.rows.iter().enumerate() {
            if let Some(row) = row.as_ref().filter(|row| row.changed) {
                items.set_item(index, row.string(items.py())?)?;
            }
        }
        Ok(())
    }

    /// The interface lets a producer pass over `requested_schema`.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        #[allow(unused_variables)] requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let units = self.rows.iter().flatten().map(|row| row.source.units()).sum();
        let (mut bytes, mut ends) = (Vec::new(), vec![0]);
        guarded(|| {
            bytes.make_room(units);
            Ok(())
        })?;
        for row in 0..self.len() {
            let append = || {
                let start = bytes.len();
                self.get(row).inspect(|source| source.append_utf8(&mut bytes));
                simdutf8::basic::from_utf8(&bytes[start..])
                    .map(drop)
                    .map_err(|_| InputError::new_err("Arrow cannot hold a lone surrogate"))
            };
            guarded(append).map_err(|error| at_row(py, error, row))?;
            ends.push(bytes.len() as i64);
        }
        let (ends, present) =
            (OffsetBuffer::new(ends.into()), self.rows.iter().map(Option::is_some));
        let nulls = Some(NullBuffer::from_iter(present)).filter(|nulls| nulls.null_count() > 0);
        // SAFETY: there is an offset and a bit for each row, and each row was checked to be UTF-8.
        arrow::export(py, unsafe {
            LargeStringArray::new_unchecked(ends, Buffer::from_vec(bytes), nulls)
        })
    }
}
