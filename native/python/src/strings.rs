//! Python strings, read and written in CPython's own 1, 2 or 4 byte form.

use nemo_sklearn_core::source::{MAX_UNITS, Source};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::types::string::PyStringData;

use crate::errors::{InputError, guarded};

/// The string's own buffer. Unlike `to_str`, this leaves no UTF-8 copy inside the string.
#[inline]
pub fn source<'a>(text: &'a Bound<'_, PyString>) -> PyResult<Source<'a>> {
    // SAFETY: `data` reads a C bit field whose layout PyO3 tests on the little-endian targets that
    // we build for, and a string does not change while we hold a reference to it.
    let source = match unsafe { text.data() }? {
        PyStringData::Ucs1(units) if is_ascii(text, units) => Source::Utf8(units),
        PyStringData::Ucs1(units) => Source::Latin1(units),
        PyStringData::Ucs2(units) => Source::Ucs2(units),
        PyStringData::Ucs4(units) => Source::Ucs4(units),
    };
    within_limit(source)
}

/// Only an ASCII string keeps its characters right after the short form of the header, so this
/// need not read them. The rare ASCII string that is stored apart passes for Latin-1, which it is.
#[inline]
fn is_ascii(text: &Bound<'_, PyString>, units: &[u8]) -> bool {
    let header = text.as_ptr().cast::<ffi::PyASCIIObject>();
    std::ptr::eq(header.wrapping_add(1).cast(), units.as_ptr())
}

#[inline]
pub fn within_limit(source: Source<'_>) -> PyResult<Source<'_>> {
    match source.units() {
        ..=MAX_UNITS => Ok(source),
        units => Err(InputError::new_err(format!(
            "a document of length {units} is over the limit of {MAX_UNITS}; split it"
        ))),
    }
}

/// The string as UTF-8, lone surrogates included.
pub fn utf8(text: &Bound<'_, PyString>) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    guarded(|| {
        source(text)?.append_utf8(&mut bytes);
        Ok(bytes)
    })
}

/// A new Python string.
pub fn string<'py>(py: Python<'py>, source: Source<'_>) -> PyResult<Bound<'py, PyString>> {
    let length = source.units() as ffi::Py_ssize_t;
    // SAFETY: each call gets a live slice with its length and unit size, copies it, and returns a
    // new reference to a string, or null with an error set.
    unsafe {
        let new = match source {
            Source::Utf8(bytes) => {
                ffi::PyUnicode_DecodeUTF8(bytes.as_ptr().cast(), length, c"surrogatepass".as_ptr())
            }
            Source::Latin1(units) => {
                ffi::PyUnicode_FromKindAndData(1, units.as_ptr().cast(), length)
            }
            Source::Ucs2(units) => ffi::PyUnicode_FromKindAndData(2, units.as_ptr().cast(), length),
            Source::Ucs4(units) => ffi::PyUnicode_FromKindAndData(4, units.as_ptr().cast(), length),
        };
        Ok(Bound::from_owned_ptr_or_err(py, new)?.cast_into_unchecked())
    }
}

/// Raise what Python raises for a string that has no UTF-8 form.
#[inline]
pub fn refuse_surrogates(source: Source<'_>) -> PyResult<()> {
    if source.has_surrogate() {
        Python::attach(|py| string(py, source)?.encode_utf8().map(drop))?;
    }
    Ok(())
}
