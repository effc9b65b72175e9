//! Any bytes as a model: refused, or able to predict. Seed the corpus with small real models.
#![no_main]

use nemo_sklearn_core::fasttext::{Line, Model, Scratch, Task};
use nemo_sklearn_core::source::Source;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(model) = Model::from_bytes(data) else { return };
    let mut line = Line::default();
    line.load(Source::Utf8("a cat sat in a café __label__x".as_bytes()), Task::Language);
    if let Ok(prediction) = model.predict(&line, &mut Scratch::default()) {
        assert!((prediction.label as usize) < model.labels().len());
    }
});
