//! `nemo_sklearn._native`: the binding of the core crate, and nothing else.

mod arrow;
mod edits;
mod errors;
mod fasttext;
mod features;
mod kernels;
mod pii;
mod plan;
mod pool;
mod python_code;
mod records;
mod scripts;
mod set_order;
mod splitters;
mod strings;
mod texts;
mod tokens;

use nemo_sklearn_core::{batch, simd};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The instruction sets that this processor runs, best first.
#[pyfunction]
fn instruction_sets() -> Vec<&'static str> {
    simd::available().iter().map(|(name, _)| *name).collect()
}

/// The number of threads that `threads=None` stands for.
#[pyfunction]
fn default_threads() -> usize {
    batch::default_threads().get()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let (instruction_set, _) = simd::chosen().ok_or_else(|| {
        let choices = instruction_sets().join(", ");
        PyValueError::new_err(format!("{} must be one of: {choices}", simd::VARIABLE))
    })?;
    module.add("INSTRUCTION_SET", instruction_set)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(instruction_sets, module)?)?;
    module.add_function(wrap_pyfunction!(default_threads, module)?)?;
    module.add_function(wrap_pyfunction!(python_code::outline_python, module)?)?;
    module.add_class::<texts::Texts>()?;
    module.add_class::<kernels::Kernel>()?;
    module.add_class::<kernels::Splitter>()?;
    module.add_class::<kernels::UrlFinder>()?;
    module.add_class::<plan::Plan>()?;
    module.add_class::<set_order::SetOrder>()?;
    add_submodule(module, "edits", edits::register)?;
    add_submodule(module, "fasttext", fasttext::register)?;
    add_submodule(module, "features", features::register)?;
    add_submodule(module, "scripts", scripts::register)?;
    add_submodule(module, "tokens", tokens::register)?;
    add_submodule(module, "pii", pii::register)?;
    add_submodule(module, "splitters", splitters::register)?;
    add_submodule(module, "records", records::register)
}

fn add_submodule(
    parent: &Bound<'_, PyModule>,
    name: &str,
    register: fn(&Bound<'_, PyModule>) -> PyResult<()>,
) -> PyResult<()> {
    let path = format!("nemo_sklearn._native.{name}");
    let module = PyModule::new(parent.py(), &path)?;
    register(&module)?;
    parent.add(name, &module)?;
    // An extension module is not a package, so `import` finds its parts only here.
    parent.py().import("sys")?.getattr("modules")?.set_item(path, module)
}
