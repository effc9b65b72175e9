//! One string column, in and out through Arrow's C stream interface.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{ArrayRef, LargeStringArray, RecordBatch, RecordBatchIterator};
use arrow_schema::{ArrowError, DataType};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::InputError;

const STREAM: &CStr = c"arrow_array_stream";

fn input_error(error: ArrowError) -> PyErr {
    InputError::new_err(error.to_string())
}

/// The chunks of the first column of `table`, which has `__arrow_c_stream__`.
pub fn import(table: &Bound<'_, PyAny>) -> PyResult<Vec<ArrayRef>> {
    let capsule = table.call_method0("__arrow_c_stream__")?;
    let stream = capsule.cast::<PyCapsule>()?.pointer_checked(Some(STREAM))?;
    // SAFETY: a capsule of this name holds an `ArrowArrayStream`. `from_raw` moves it out and marks
    // it released, as the PyCapsule interface asks of a consumer.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) };
    let batches = reader.map_err(input_error)?;
    let columns = batches.map(|batch| Ok(batch?.project(&[0])?.column(0).clone()));
    columns.collect::<Result<_, _>>().map_err(input_error)
}

/// The rows of a string array, as bytes: the C interface does not promise valid UTF-8.
pub fn rows(chunk: &ArrayRef) -> PyResult<Vec<Option<&[u8]>>> {
    fn bytes<'a>(rows: impl Iterator<Item = Option<&'a str>>) -> Vec<Option<&'a [u8]>> {
        rows.map(|row| row.map(str::as_bytes)).collect()
    }
    match chunk.data_type() {
        DataType::Utf8 => Ok(bytes(chunk.as_string::<i32>().iter())),
        DataType::LargeUtf8 => Ok(bytes(chunk.as_string::<i64>().iter())),
        DataType::Utf8View => Ok(bytes(chunk.as_string_view().iter())),
        other => Err(InputError::new_err(format!("expected a column of strings, not of {other}"))),
    }
}

/// A capsule with a stream of one table, whose one column is `texts`.
pub fn export(py: Python<'_>, texts: LargeStringArray) -> PyResult<Bound<'_, PyCapsule>> {
    let column = ("text", Arc::new(texts) as ArrayRef, true);
    let batch = RecordBatch::try_from_iter_with_nullable([column]).map_err(input_error)?;
    let schema = batch.schema();
    let stream = FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
    PyCapsule::new_with_value(py, stream, STREAM)
}
