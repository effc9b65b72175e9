//! One string column, in and out through Arrow's C stream interface.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{ArrayRef, LargeStringArray, RecordBatch, RecordBatchIterator, make_array};
use arrow_schema::{ArrowError, DataType};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::InputError;

const STREAM: &CStr = c"arrow_array_stream";

fn input_error(error: ArrowError) -> PyErr {
    InputError::new_err(error.to_string())
}

/// The chunks of the first column of `table`, which has `__arrow_c_stream__`, as binary arrays.
pub fn import(table: &Bound<'_, PyAny>) -> PyResult<Vec<ArrayRef>> {
    let capsule = table.call_method0("__arrow_c_stream__")?;
    let stream = capsule.cast::<PyCapsule>()?.pointer_checked(Some(STREAM))?;
    // SAFETY: a capsule of this name holds an `ArrowArrayStream`. `from_raw` moves it out and marks
    // it released, as the PyCapsule interface asks of a consumer.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) };
    let batches = reader.map_err(input_error)?;
    let columns = batches.map(|batch| checked(batch?.project(&[0])?.column(0)));
    columns.collect::<Result<_, _>>().map_err(input_error)
}

/// The C interface vouches for neither offsets nor UTF-8. The offsets are checked here; the text
/// is checked later, row by row, so that an error can name its row.
fn checked(strings: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let binary = match strings.data_type() {
        DataType::Utf8 => DataType::Binary,
        DataType::LargeUtf8 => DataType::LargeBinary,
        DataType::Utf8View => DataType::BinaryView,
        other => return Err(ArrowError::SchemaError(format!("expected strings, not {other}"))),
    };
    Ok(make_array(strings.to_data().into_builder().data_type(binary).build()?))
}

/// The rows of a chunk that [`import`] gave.
pub fn rows(chunk: &ArrayRef) -> Vec<Option<&[u8]>> {
    match chunk.data_type() {
        DataType::Binary => chunk.as_binary::<i32>().iter().collect(),
        DataType::LargeBinary => chunk.as_binary::<i64>().iter().collect(),
        _ => chunk.as_binary_view().iter().collect(),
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
