//! The layout of a model file, as fastText's `FastText::loadModel` reads it.
//!
//! Each size is held against the bytes that are left before anything is allocated for it.

use std::collections::BTreeMap;

use super::LoadError::{self, CutShort, Damaged, OverLimit};
use super::quantised::{CENTROIDS, Codebook, Codes};

const MAGIC: i32 = 793_712_314;
pub const VERSION: i32 = 12;
const SUPERVISED: i32 = 3;
/// The most characters or words in an n-gram. The work for each character grows with it.
pub const MAX_NGRAM: usize = 32;
/// The most buckets of a pruned model, whose index takes two bits for each, kept or not.
const MAX_PRUNED_BUCKETS: usize = 1 << 28;
/// What fastText's Huffman tree takes for infinity.
pub const MAX_COUNT: i64 = 1_000_000_000_000_000;

/// A model file, checked: every row that a line can name is in `input`.
pub struct Parts<'a> {
    pub dim: usize,
    pub loss: LossKind,
    pub word_ngrams: usize,
    pub min_chars: usize,
    pub max_chars: usize,
    pub buckets: usize,
    pub words: Vec<Entry<'a>>,
    pub labels: Vec<Entry<'a>>,
    /// If the model is pruned: the buckets that it kept, each with its row.
    pub kept: Option<BTreeMap<usize, usize>>,
    pub input: Weights<'a>,
    pub output: Weights<'a>,
}

#[derive(Clone, Copy)]
pub enum LossKind {
    Hierarchical,
    Softmax,
    /// Negative sampling and one-versus-all, which differ only in training.
    Logistic,
}

pub struct Entry<'a> {
    pub text: &'a [u8],
    pub count: i64,
}

pub enum Weights<'a> {
    Dense { offset: usize, floats: &'a [u8] },
    Quantised(Codes<'a>),
}

impl Parts<'_> {
    /// The rows of `input` as the dictionary numbers them: the words, then the buckets in order.
    pub fn rows_in_use(&self) -> Vec<usize> {
        match &self.kept {
            Some(kept) => (0..self.words.len()).chain(kept.values().copied()).collect(),
            None => (0..self.words.len() + self.buckets).collect(),
        }
    }
}

pub fn parse(bytes: &[u8]) -> Result<Parts<'_>, LoadError> {
    let mut file = Reader { bytes, at: 0, part: "header" };
    if file.i32().ok() != Some(MAGIC) {
        return Err(LoadError::Foreign);
    }
    let version = file.i32()?;
    if version > VERSION {
        return Err(LoadError::Version(version));
    }
    let [dim, _ws, _epoch, _min_count, _neg, word_ngrams, loss, model, buckets, minn, maxn, _rate] =
        file.array::<[i32; 12]>()?.map(i32::from_le);
    let _sampling_threshold = file.i64()?;
    if model != SUPERVISED {
        return Err(LoadError::Unsupervised);
    }
    let loss = match loss {
        1 => LossKind::Hierarchical,
        3 => LossKind::Softmax,
        2 | 4 => LossKind::Logistic,
        _ => return Err(Damaged("its loss is unknown")),
    };
    let (dim, buckets, min_chars) = (size(dim)?, size(buckets)?, size(minn)?);
    let word_ngrams = at_most("wordNgrams", size(word_ngrams.max(1))?, MAX_NGRAM)?;
    // Version 11 stores a `maxn` that its supervised models were not trained with.
    let max_chars = at_most("maxn", if version == 11 { 0 } else { size(maxn)? }, MAX_NGRAM)?;
    require(dim > 0, "its vectors have no dimension")?;
    require(buckets > 0 || (max_chars, word_ngrams) == (0, 1), "it has n-grams but no buckets")?;

    file.part = "dictionary";
    let [entries, words, labels] = file.array::<[i32; 3]>()?.map(i32::from_le);
    let (entries, words, labels) = (size(entries)?, size(words)?, size(labels)?);
    require(labels > 0, "it has no labels")?;
    require(entries == words + labels, "its dictionary's sizes disagree")?;
    let (_tokens, pairs) = (file.i64()?, file.i64()?);
    let (words, labels) = (file.entries(words, false)?, file.entries(labels, true)?);
    let kept = match usize::try_from(pairs) {
        Ok(pairs) => Some(file.kept_buckets(pairs, buckets, words.len())?),
        Err(_) => None,
    };

    file.part = "input matrix";
    let quantised = file.flag()?;
    require(quantised || kept.is_none(), "it is pruned but not quantised")?;
    let rows = words.len() + kept.as_ref().map_or(buckets, BTreeMap::len);
    let input = file.weights(quantised, rows, dim)?;

    file.part = "output matrix";
    let quantised = file.flag()? && quantised;
    let output = file.weights(quantised, labels.len(), dim)?;
    if let Weights::Quantised(codes) = &output {
        // fastText always takes 2 here, which bounds the size of the decoded matrix.
        require(codes.book.width <= 2, "its output is quantised in wide parts")?;
    }
    Ok(Parts {
        dim,
        loss,
        word_ngrams,
        min_chars,
        max_chars,
        buckets,
        words,
        labels,
        kept,
        input,
        output,
    })
}

/// The floats that `bytes` hold, at any alignment.
pub fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float))
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), LoadError> {
    if holds { Ok(()) } else { Err(Damaged(otherwise)) }
}

fn size(stored: impl TryInto<usize>) -> Result<usize, LoadError> {
    stored.try_into().map_err(|_| Damaged("a size is negative"))
}

fn at_most(name: &'static str, value: usize, limit: usize) -> Result<usize, LoadError> {
    if value <= limit { Ok(value) } else { Err(OverLimit(name, value, limit)) }
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    /// What is being read, for the message.
    part: &'static str,
}

impl<'a> Reader<'a> {
    fn take(&mut self, items: usize, item_size: usize) -> Result<&'a [u8], LoadError> {
        let taken = self.bytes[self.at..].get(..items.saturating_mul(item_size));
        taken.inspect(|taken| self.at += taken.len()).ok_or(CutShort(self.part))
    }

    fn array<T: bytemuck::Pod>(&mut self) -> Result<T, LoadError> {
        self.take(1, size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    fn i32(&mut self) -> Result<i32, LoadError> {
        self.array().map(i32::from_le_bytes)
    }

    fn i64(&mut self) -> Result<i64, LoadError> {
        self.array().map(i64::from_le_bytes)
    }

    fn flag(&mut self) -> Result<bool, LoadError> {
        let byte: u8 = self.array()?;
        require(byte <= 1, "a flag is neither 0 nor 1").map(|()| byte == 1)
    }

    fn entries(&mut self, entries: usize, are_labels: bool) -> Result<Vec<Entry<'a>>, LoadError> {
        let entry = |_| {
            let length = memchr::memchr(0, &self.bytes[self.at..]).ok_or(CutShort(self.part))?;
            let (text, count) = (&self.take(length + 1, 1)?[..length], self.i64()?);
            require((0..MAX_COUNT).contains(&count), "a word's count is out of range")?;
            require(self.flag()? == are_labels, "its words and labels are mixed up")?;
            Ok(Entry { text, count })
        };
        (0..entries).map(entry).collect()
    }

    fn kept_buckets(
        &mut self,
        pairs: usize,
        buckets: usize,
        words: usize,
    ) -> Result<BTreeMap<usize, usize>, LoadError> {
        at_most("bucket", buckets, MAX_PRUNED_BUCKETS)?;
        let pair = |_| {
            let (bucket, row) = (size(self.i32()?)?, size(self.i32()?)?);
            require(bucket < buckets && row < pairs, "a pruned n-gram is out of range")?;
            Ok((bucket, words + row))
        };
        let kept: BTreeMap<_, _> = (0..pairs).map(pair).collect::<Result<_, LoadError>>()?;
        require(kept.len() == pairs, "a pruned n-gram is listed twice").map(|()| kept)
    }

    fn weights(
        &mut self,
        quantised: bool,
        rows: usize,
        dim: usize,
    ) -> Result<Weights<'a>, LoadError> {
        let has_norms = quantised && self.flag()?;
        let shape = (size(self.i64()?)?, size(self.i64()?)?);
        require(shape == (rows, dim), "a matrix does not fit the dictionary")?;
        if !quantised {
            return Ok(Weights::Dense { offset: self.at, floats: self.take(rows, dim * 4)? });
        }
        let length = size(self.i32()?)?;
        let (codes, book) = (self.take(length, 1)?, self.codebook(dim)?);
        require(length == rows * book.parts(), "a quantised matrix has too few or many codes")?;
        let norms = has_norms.then(|| Ok::<_, LoadError>((self.take(rows, 1)?, self.codebook(1)?)));
        Ok(Weights::Quantised(Codes { codes, book, norms: norms.transpose()? }))
    }

    fn codebook(&mut self, dim: usize) -> Result<Codebook, LoadError> {
        let [stored_dim, parts, width, last_width] = self.array::<[i32; 4]>()?.map(i32::from_le);
        let (stored, width) = ([size(stored_dim)?, size(parts)?, size(last_width)?], size(width)?);
        let fits = width > 0 && stored == [dim, dim.div_ceil(width), (dim - 1) % width + 1];
        require(fits, "a quantiser does not fit its matrix")?;
        let centroids = floats(self.take(dim, CENTROIDS * 4)?).collect();
        Ok(Codebook { centroids, width: width.min(dim) })
    }
}
