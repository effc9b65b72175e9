//! `Kernel`: each score of the core, with its parameters bound.

use std::sync::Arc;

use memchr::memmem::Finder;
use nemo_sklearn_core::index::{Document, words as index};
use nemo_sklearn_core::plan;
use nemo_sklearn_core::scores::urls::{PORN, Search, Urls};
use nemo_sklearn_core::scores::{
    Named, Score, characters, code, named, ngrams, substring, urls, words,
};
use nemo_sklearn_core::unicode::{CharSet, chars};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::foreign;
use crate::strings;

#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "nemo_sklearn._native")]
pub struct Splitter(pub index::Splitter);

#[pymethods]
impl Splitter {
    #[staticmethod]
    fn white_space() -> Self {
        Self(index::Splitter::WhiteSpace)
    }
}

#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "nemo_sklearn._native")]
pub struct UrlFinder(Option<Search>);

#[pymethods]
impl UrlFinder {
    #[new]
    fn new(findall: Option<Py<PyAny>>) -> Self {
        Self(findall.map(|findall| -> Search {
            Arc::new(move |source| {
                Python::attach(|py| {
                    let mut urls = Urls::default();
                    // A pattern with groups gives tuples, which NeMo measures all the same.
                    for url in
                        findall.bind(py).call1((strings::string(py, source)?,))?.try_iter()?
                    {
                        let url = url?;
                        urls.chars += url.len()?;
                        urls.any_porn |= url.contains(pyo3::intern!(py, PORN))?;
                    }
                    Ok(urls)
                })
                .map_err(foreign)
            })
        }))
    }
}

#[pyclass(frozen, module = "nemo_sklearn._native")]
pub struct Kernel {
    pub kernel: plan::Kernel,
    #[pyo3(get)]
    pub counts: bool,
}

pub fn float(score: impl Fn(&mut Document) -> Score + Send + Sync + 'static) -> Kernel {
    Kernel { kernel: plan::Kernel::new(move |document, _| score(document)), counts: false }
}

fn count(score: impl Fn(&mut Document) -> Score + Send + Sync + 'static) -> Kernel {
    Kernel { counts: true, ..float(score) }
}

pub fn char_set(characters: &Bound<'_, PyString>) -> PyResult<CharSet> {
    Ok(chars(&strings::utf8(characters)?).collect())
}

#[pymethods]
impl Kernel {
    #[staticmethod]
    fn named(name: &str) -> PyResult<Self> {
        let missing = || PyValueError::new_err(format!("no named_kernels! list has {name:?}"));
        let &Named { score, counts, .. } = named(name).ok_or_else(missing)?;
        Ok(Self { counts, ..float(score) })
    }

    #[staticmethod]
    fn numbers() -> PyResult<Self> {
        Self::named("numbers")
    }

    #[staticmethod]
    fn word_count(splitter: Splitter) -> Self {
        count(move |document| words::word_count(document, &splitter.0))
    }

    #[staticmethod]
    fn mean_word_length(splitter: Splitter) -> Self {
        float(move |document| words::mean_word_length(document, &splitter.0))
    }

    #[staticmethod]
    fn long_word(splitter: Splitter) -> Self {
        let same = splitter.clone();
        let kernel = plan::Kernel::new(move |document, _| words::long_word(document, &splitter.0))
            .bounded(move |document, limit| words::long_word_is_within(document, &same.0, limit));
        Self { kernel, counts: true }
    }

    #[staticmethod]
    fn symbols_to_words(splitter: Splitter) -> Self {
        float(move |document| words::symbols_to_words(document, &splitter.0))
    }

    #[staticmethod]
    fn words_without_alphabets(splitter: Splitter) -> Self {
        float(move |document| words::words_without_alphabets(document, &splitter.0))
    }

    #[staticmethod]
    fn common_english_words(stop_at: f64) -> Self {
        count(move |document| words::common_english_words(document, stop_at))
    }

    #[staticmethod]
    fn repeating_top_ngrams(splitter: Splitter, n: isize) -> Self {
        let same = splitter.clone();
        let kernel =
            plan::Kernel::new(move |document, order| ngrams::top(document, &splitter.0, n, order))
                .bounded(move |document, limit| ngrams::top_is_within(document, &same.0, n, limit));
        Self { kernel, counts: false }
    }

    #[staticmethod]
    fn repeating_duplicate_ngrams(splitter: Splitter, n: isize) -> Self {
        let same = splitter.clone();
        let kernel =
            plan::Kernel::new(move |document, _| ngrams::duplicate(document, &splitter.0, n))
                .bounded(move |document, limit| {
                    ngrams::duplicate_is_within(document, &same.0, n, limit)
                });
        Self { kernel, counts: false }
    }

    #[staticmethod]
    fn urls(finder: UrlFinder) -> Self {
        float(move |document| urls::urls(document, finder.0.as_ref()))
    }

    #[staticmethod]
    fn pornographic_urls(finder: UrlFinder) -> Self {
        count(move |document| urls::pornographic_urls(document, finder.0.as_ref()))
    }

    #[staticmethod]
    fn substring(substring: &Bound<'_, PyString>, position: &str) -> PyResult<Self> {
        let wanted = strings::utf8(substring)?;
        Ok(match position {
            "prefix" => count(move |document| substring::prefix(document, &wanted)),
            "suffix" => count(move |document| substring::suffix(document, &wanted)),
            "any" => {
                let finder = Finder::new(&wanted).into_owned();
                count(move |document| substring::anywhere(document, &finder))
            }
            _ => return Err(PyValueError::new_err(format!("unknown position {position:?}"))),
        })
    }

    #[staticmethod]
    fn xml_header(prefix_length: isize) -> Self {
        count(move |document| code::xml_header(document, prefix_length))
    }

    #[staticmethod]
    fn histogram(characters: &Bound<'_, PyString>, threshold: f64) -> PyResult<Self> {
        let usual = char_set(characters)?;
        Ok(count(move |document| characters::histogram(document, &usual, threshold)))
    }

    #[staticmethod]
    fn per_extension(
        include: bool,
        longest_line: Option<f64>,
        mean_line: Option<f64>,
        alphanumeric_share: Option<f64>,
        letter_share: Option<f64>,
        letters: &Bound<'_, PyString>,
    ) -> PyResult<Self> {
        let letters = char_set(letters)?;
        let limits = code::Extension {
            include,
            longest_line,
            mean_line,
            alphanumeric_share,
            letter_share,
            letters,
        };
        Ok(count(move |document| code::per_extension(document, &limits)))
    }
}
