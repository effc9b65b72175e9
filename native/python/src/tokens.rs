//! `nemo_sklearn._native.tokens`.

use std::ops::RangeInclusive;

use nemo_sklearn_core::source::Source;
use nemo_sklearn_core::tokens;
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use tokenizers::models::unigram::Unigram;
use tokenizers::pipeline::{Model, Normalizer, PieceNormalizer};
use tokenizers::{EncodeOptions, Token, Tokenizer};

use crate::errors::guarded;
use crate::pool::{LONG_DOCUMENT, Pool};
use crate::strings;
use crate::texts::Texts;

/// The tokens with their scores, the unknown token's id, and `byte_fallback`.
type UnigramParts = (Vec<(String, f64)>, Option<u32>, bool);

#[derive(Default)]
struct Scratch {
    utf8: Vec<u8>,
    tokens: Vec<Token>,
    words: tokens::Scratch,
}

struct Encoder {
    tokenizer: Tokenizer,
    options: EncodeOptions,
}

impl Encoder {
    fn using(&self, tokens: &mut Vec<Token>) -> impl FnMut(&str, &mut Vec<u32>) -> bool {
        |text, ids| {
            tokens.clear();
            ids.clear();
            let result = self.tokenizer.encode_into(text, &self.options, tokens);
            ids.extend(tokens.iter().map(|token| token.id()));
            result.is_ok()
        }
    }
}

#[pyclass(frozen, module = "nemo_sklearn._native.tokens")]
struct Counter {
    encoder: Encoder,
    counter: tokens::Counter,
    scratch: Pool<Box<Scratch>>,
}

impl Counter {
    fn tokens(
        &self,
        scratch: &mut Scratch,
        source: Source,
        wanted: Option<&RangeInclusive<usize>>,
    ) -> Option<usize> {
        // transformers raises on a lone surrogate, even where no count is needed.
        if source.has_surrogate() {
            return None;
        }
        let Scratch { utf8, tokens, words } = scratch;
        let count =
            self.counter.count(source.utf8(utf8), wanted, words, &mut self.encoder.using(tokens));
        if source.units() >= LONG_DOCUMENT {
            *scratch = Scratch::default();
        }
        count
    }
}

#[pymethods]
impl Counter {
    #[new]
    fn new(
        py: Python<'_>,
        json: &str,
        unigram: Option<UnigramParts>,
        split_special_tokens: bool,
        additive: bool,
        tokens_per_byte: Option<usize>,
    ) -> PyResult<Self> {
        let tokenizer = py.detach(|| {
            let tokenizer = tokenizers::from_str(json)?;
            match unigram {
                Some(parts) => with_unigram(&tokenizer, parts),
                None => Ok(tokenizer),
            }
        });
        let encoder = Encoder {
            tokenizer: tokenizer.map_err(|error| PyValueError::new_err(error.to_string()))?,
            options: EncodeOptions::no_specials()
                .with_encode_special_tokens(split_special_tokens)
                .without_padding()
                .without_truncation(),
        };
        let counter =
            tokens::Counter::new(additive, tokens_per_byte, &mut encoder.using(&mut Vec::new()));
        Ok(Self { encoder, counter, scratch: Pool::default() })
    }

    fn count<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        wanted: Option<(usize, usize)>,
        threads: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let wanted = wanted.map(|(low, high)| low..=high);
        let mut counts = vec![f64::NAN; texts.len()];
        let lease = || self.scratch.lease();
        texts.fill(py, threads, &mut counts, lease, |scratch, source, cell| {
            cell[0] = self.tokens(scratch, source, wanted.as_ref()).map_or(f64::NAN, |n| n as f64);
            Ok(())
        })?;
        Ok(PyArray1::from_vec(py, counts))
    }

    fn count_one(&self, text: &Bound<'_, PyString>) -> PyResult<Option<usize>> {
        let source = strings::source(text)?;
        text.py().detach(|| guarded(|| Ok(self.tokens(&mut self.scratch.lease(), source, None))))
    }
}

/// `tokenizer` with another model, and without the parts that no count reads.
fn with_unigram(
    tokenizer: &Tokenizer,
    (vocabulary, unknown, byte_fallback): UnigramParts,
) -> tokenizers::Result<Tokenizer> {
    // The enums are not `Clone`, though their contents are.
    macro_rules! copy {
        ($kind:ident: $($variant:ident),*) => {
            |part: &$kind| match part {
                $($kind::$variant(inner) => Ok($kind::$variant(Clone::clone(inner))),)*
                _ => Err("a normalizer is unknown"),
            }
        };
    }
    let normalizer = copy!(Normalizer: Bert, Lowercase, NFC, NFD, NFKC, NFKD, Nmt, Precompiled,
        Prepend, Replace, Strip, StripAccents);
    Ok(Tokenizer::from_parts(
        tokenizer.get_added_vocabulary().clone(),
        tokenizer.get_normalizers().iter().map(normalizer).collect::<Result<_, _>>()?,
        tokenizer.get_piece_normalizer().map(copy!(PieceNormalizer: Metaspace)).transpose()?,
        tokenizer.get_pre_tokenizer().clone(),
        Model::Unigram(Unigram::from(vocabulary, unknown, byte_fallback)?),
        Default::default(),
        None,
        Default::default(),
        None,
        None,
    ))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Counter>()
}
