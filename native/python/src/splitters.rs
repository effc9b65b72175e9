//! `nemo_sklearn._native.splitters`: the splitters for text that is written without spaces.

use std::collections::HashMap;
use std::sync::Arc;

use nemo_sklearn_core::allocation::Grow;
use nemo_sklearn_core::index::Span;
use nemo_sklearn_core::index::words::{self, Segment};
use nemo_sklearn_core::jieba::{Dictionary, Hmm, Jieba, State};
use nemo_sklearn_core::scores::Undefined;
use nemo_sklearn_core::source::Source;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::foreign;
use crate::kernels::Splitter;
use crate::strings;

type Row = HashMap<char, f64>;

fn splitter(segmenter: impl Segment + 'static) -> Splitter {
    Splitter(words::Splitter::Segmenter(Arc::new(segmenter)))
}

#[pyfunction]
fn from_tables(
    dictionary: &[u8],
    start: Row,
    transitions: HashMap<char, Row>,
    emissions: HashMap<char, Row>,
) -> PyResult<Splitter> {
    let damaged = |cause: &dyn std::fmt::Display| {
        PyValueError::new_err(format!("cannot read jieba's dict.txt: {cause}; reinstall jieba"))
    };
    let text = simdutf8::basic::from_utf8(dictionary).map_err(|cause| damaged(&cause))?;
    let dictionary = Dictionary::parse(text).map_err(|cause| damaged(&cause))?;
    let cell = |table: &HashMap<char, Row>, state: State, column| {
        table.get(&state.letter())?.get(&column).copied()
    };
    let hmm = Hmm::new(
        |state| start.get(&state.letter()).copied(),
        |from, to| cell(&transitions, from, to.letter()),
        |state, character| cell(&emissions, state, character),
    );
    Ok(splitter(Jieba { dictionary, hmm }))
}

/// A Python function from a text and `strict` to the UTF-8 that it read, which is as long as the
/// text's own, and the words that it found there, one per line. It may refuse with `None`.
struct Tagger(Py<PyAny>);

impl Segment for Tagger {
    fn segment(&self, text: &[u8], strict: bool, words: &mut Vec<Span>) -> Result<(), Undefined> {
        let found: Option<(PyBackedBytes, PyBackedBytes)> = Python::attach(|py| {
            self.0.bind(py).call1((strings::string(py, Source::Utf8(text))?, strict))?.extract()
        })
        .map_err(foreign)?;
        let (read, lines) = found.ok_or(Undefined::OverLimit)?;
        let read = &read[..read.len().min(text.len())];
        let mut end = 0;
        for word in lines.split(|&byte| byte == b'\n').filter(|word| !word.is_empty()) {
            // Only white space lies between words, so the search is short.
            if let Some(gap) = read[end..].windows(word.len()).position(|bytes| bytes == word) {
                end += gap + word.len();
                words.add([(end - word.len()) as u32, end as u32]);
            }
        }
        Ok(())
    }
}

#[pyfunction]
fn from_tagger(tag: Py<PyAny>) -> Splitter {
    splitter(Tagger(tag))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(from_tables, module)?)?;
    module.add_function(wrap_pyfunction!(from_tagger, module)?)
}
