//! `nemo_sklearn._native.records`: a chunk of JSON Lines, with no Python object a record.

use std::collections::{HashMap, HashSet};

use nemo_sklearn_core::allocation::Grow;
use nemo_sklearn_core::records::{self, Column, Mode, Value, Writer};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyString};

use crate::errors::{InputError, at_row, guarded};
use crate::strings::utf8;
use crate::texts::Texts;

/// A column's values, by the Python type that holds them.
#[derive(FromPyObject)]
enum Values<'py> {
    Texts(Bound<'py, Texts>),
    Numbers(PyReadonlyArray1<'py, f64>),
}

/// The same, where they can be read without the GIL.
#[derive(Clone, Copy)]
enum Cells<'a> {
    Texts(&'a Texts),
    Json(&'a Texts),
    Floats(&'a [f64]),
    Integers(&'a [f64]),
}

impl<'a> Cells<'a> {
    fn new(kind: &str, values: &'a Values<'_>, rows: usize) -> PyResult<Self> {
        let (cells, length) = match (kind, values) {
            ("text" | "edit" | "label", Values::Texts(texts)) => {
                (Self::Texts(texts.get()), texts.get().len())
            }
            ("json", Values::Texts(texts)) => (Self::Json(texts.get()), texts.get().len()),
            ("float", Values::Numbers(array)) => (Self::Floats(array.as_slice()?), array.len()?),
            ("int", Values::Numbers(array)) => (Self::Integers(array.as_slice()?), array.len()?),
            _ => return Err(PyValueError::new_err(format!("these values are not {kind}"))),
        };
        check_length(length, rows).map(|()| cells)
    }

    fn get(self, row: usize) -> Value<'a> {
        match self {
            Self::Texts(texts) => texts.get(row).map_or(Value::Null, Value::Text),
            Self::Json(texts) => texts.get(row).map_or(Value::Null, Value::Json),
            Self::Integers(cells) if cells[row].is_finite() => Value::Integer(cells[row] as i64),
            Self::Integers(cells) | Self::Floats(cells) => Value::Float(cells[row]),
        }
    }
}

fn check_length(length: usize, rows: usize) -> PyResult<()> {
    if length != rows {
        return Err(PyValueError::new_err(format!("{length} values for {rows} rows")));
    }
    Ok(())
}

#[pyclass(frozen, module = "nemo_sklearn._native.records")]
struct Records(records::Records<PyBackedBytes>);

impl Records {
    fn check_row(&self, row: usize) -> PyResult<()> {
        self.0.rows().contains(&row).then_some(()).ok_or_else(|| PyIndexError::new_err(row))
    }
}

/// Unlike `PyBytes::new`, this raises `MemoryError` if there is no room.
fn python_bytes<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |room| {
        room.copy_from_slice(bytes);
        Ok(())
    })
}

#[pymethods]
impl Records {
    #[new]
    fn new(data: Bound<'_, PyBytes>) -> PyResult<Self> {
        let (py, data) = (data.py(), PyBackedBytes::from(data));
        py.detach(|| guarded(|| Ok(records::Records::scan(data))))?.map(Self).ok_or_else(|| {
            InputError::new_err(format!("a chunk is over {} bytes", records::MAX_BYTES))
        })
    }

    fn __len__(&self) -> usize {
        self.0.rows().len()
    }

    fn line(&self, row: usize) -> PyResult<usize> {
        self.check_row(row).map(|()| self.0.line(row))
    }

    fn raw<'py>(&self, py: Python<'py>, row: usize) -> PyResult<Bound<'py, PyBytes>> {
        self.check_row(row).and_then(|()| python_bytes(py, self.0.bytes(row)))
    }

    fn faults(&self) -> HashMap<usize, String> {
        self.0.rows().filter_map(|row| Some((row, self.0.fault(row)?.to_string()))).collect()
    }

    fn keys(&self, limit: usize) -> PyResult<Vec<String>> {
        let mut seen = HashSet::new();
        let keys = self.0.rows().flat_map(|row| self.0.keys(row));
        let distinct = keys.filter(|key| seen.insert(key.clone())).take(limit);
        guarded(|| Ok(distinct.map(|key| String::from_utf8_lossy(&key).into_owned()).collect()))
    }

    fn initials<'py>(&self, field: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let (py, field) = (field.py(), utf8(field)?);
        let initial = |row| self.0.value(row, &field).map_or(0, |json| json[0]);
        guarded(|| Ok(PyArray1::from_iter(py, self.0.rows().map(initial))))
    }

    fn values<'py>(
        &self,
        field: &Bound<'py, PyString>,
    ) -> PyResult<Vec<Option<Bound<'py, PyBytes>>>> {
        let (py, field) = (field.py(), utf8(field)?);
        let value = |row| self.0.value(row, &field).map(|json| python_bytes(py, json)).transpose();
        guarded(|| self.0.rows().map(value).collect())
    }

    fn texts(&self, field: &Bound<'_, PyString>) -> PyResult<Texts> {
        let (py, field) = (field.py(), utf8(field)?);
        py.detach(|| {
            let strings = guarded(|| Ok(self.0.strings(&field)))?;
            Texts::in_buffer(strings, |strings| Ok(strings.sources().collect()))
        })
    }

    fn write<'py>(
        &self,
        rows: PyReadonlyArray1<'py, bool>,
        columns: Vec<(Bound<'py, PyString>, String, Values<'py>)>,
        only: Option<Vec<Bound<'py, PyString>>>,
        instead: HashMap<usize, PyBackedBytes>,
    ) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let (py, mask, records) = (rows.py(), rows.as_slice()?, &self.0);
        check_length(mask.len(), self.__len__())?;
        let only: Option<Vec<_>> = only.map(|only| only.iter().map(utf8).collect()).transpose()?;
        let mut parts = Vec::new();
        for (field, kind, values) in &columns {
            let mode = match kind.as_str() {
                "edit" => Mode::Edit,
                "label" => Mode::Label,
                _ => Mode::Add,
            };
            parts.push((utf8(field)?, mode, Cells::new(kind, values, mask.len())?));
        }
        let write = || {
            let columns = parts.iter().map(|&(ref field, mode, cells)| Column {
                field,
                mode,
                value: Box::new(move |row| cells.get(row)),
            });
            let columns: Vec<_> = columns.collect();
            let mut writer = Writer::new(records, &columns, only.as_deref());
            let rows = records.rows().filter(|&row| mask[row]);
            let added: usize = columns.iter().map(|column| column.field.len() + 24).sum();
            let room = rows.clone().map(|row| records.bytes(row).len() + added + 1).sum();
            let mut out = Vec::new();
            out.make_room(room);
            for row in rows {
                match instead.get(&row) {
                    Some(line) => out.add_all(line),
                    None => writer.write(row, &mut out).map_err(|taken| (row, taken))?,
                }
            }
            Ok(out)
        };
        let written = py.detach(|| guarded(|| Ok(write())))?;
        written.map(|out| PyArray1::from_vec(py, out)).map_err(
            |(row, taken): (_, records::Taken)| {
                at_row(py, FieldTaken::new_err(taken.to_string()), row)
            },
        )
    }
}

pyo3::create_exception!(nemo_sklearn._native.records, FieldTaken, PyValueError);

#[pyfunction]
fn count_lines(data: &[u8]) -> usize {
    records::count_lines(data)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Records>()?;
    module.add("FieldTaken", module.py().get_type::<FieldTaken>())?;
    module.add_function(wrap_pyfunction!(count_lines, module)?)
}
