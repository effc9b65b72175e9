//! New Python strings made straight from an old one, in one copy.

use std::ops::Range;
use std::slice::from_raw_parts_mut;

use nemo_sklearn_core::edits::blank_newlines;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;

/// `text[range]`.
#[inline]
pub fn part<'py>(
    text: &Bound<'py, PyString>,
    range: Range<usize>,
) -> PyResult<Bound<'py, PyString>> {
    // SAFETY: `text` is a live string, the call checks the range, and it returns a new reference to
    // a string, or null with an error set.
    unsafe {
        let part = ffi::PyUnicode_Substring(text.as_ptr(), range.start as _, range.end as _);
        Ok(Bound::from_owned_ptr_or_err(text.py(), part)?.cast_into_unchecked())
    }
}

/// `prefix + text.replace("\n", " ")`, for a `prefix` that is not empty.
///
/// The first `plain` characters of `text` have no newline.
#[inline]
pub fn line<'py>(
    prefix: &Bound<'py, PyString>,
    text: &Bound<'py, PyString>,
    plain: usize,
) -> PyResult<Bound<'py, PyString>> {
    // SAFETY: `PyUnicode_Concat` gets live strings, and returns a new reference to a string, or null
    // with an error set. Unless a part is empty, that string is new and no one else holds it, so it
    // may be written. The slice is its last units, in their own width, and swapping one
    // ASCII character for another leaves the string in the form that CPython requires.
    unsafe {
        let (py, prefix, text) = (text.py(), prefix.as_ptr(), text.as_ptr());
        let start = ffi::PyUnicode_GET_LENGTH(prefix) as usize;
        let length = ffi::PyUnicode_GET_LENGTH(text) as usize;
        let line = Bound::from_owned_ptr_or_err(py, ffi::PyUnicode_Concat(prefix, text))?;
        if start == 0 || length <= plain {
            return Ok(line.cast_into_unchecked());
        }
        let (start, length) = (start + plain, length - plain);
        let data = ffi::PyUnicode_DATA(line.as_ptr());
        match ffi::PyUnicode_KIND(line.as_ptr()) {
            1 => blank_newlines(from_raw_parts_mut(data.cast::<u8>().add(start), length)),
            2 => blank_newlines(from_raw_parts_mut(data.cast::<u16>().add(start), length)),
            _ => blank_newlines(from_raw_parts_mut(data.cast::<u32>().add(start), length)),
        }
        Ok(line.cast_into_unchecked())
    }
}
