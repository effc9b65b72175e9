//! Random model files, read by the real loader and by a plain twin of fastText's algorithm.
//!
//! The losses are compared with fastText itself, in the Python tests.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::simd::available;
use crate::source::Source;

const WORDS: [&str; 6] = ["a", "ab", "é", "</s>", "aaaaaaaaaaaaaaaa", "aaaaaaaaaaaaaaaaa"];
const LABELS: [&str; 3] = ["__label__x", "__label__y", "b"];
const TEXT: &str =
    "([ab<>é茶😀]{1,4}|a{15,18}|[aé茶😀]{300}|[ \t\n\0\u{b}]| | | |__label__[xz]){0,60}( </s> a)?";

#[derive(Clone, Debug)]
struct Design {
    dim: usize,
    loss: i32,
    word_ngrams: usize,
    chars: (usize, usize),
    buckets: u32,
    /// The width of a part, whether norms are apart, and the buckets that pruning keeps.
    quantised: Option<(usize, bool, Option<BTreeSet<u32>>)>,
}

fn designs(dims: impl Strategy<Value = usize>) -> impl Strategy<Value = Design> {
    let kept = prop::option::of(prop::collection::btree_set(0..40u32, 0..20));
    let quantised = prop::option::of((1..6usize, any::<bool>(), kept));
    (dims, 1..=4, 1..4usize, (0..4usize, prop_oneof![0..6usize, Just(32)]), 40..100u32, quantised)
        .prop_map(|(dim, loss, word_ngrams, chars, buckets, quantised)| Design {
            dim,
            loss,
            word_ngrams,
            chars,
            buckets,
            quantised,
        })
}

/// The `index`th of some floats that round when they are added.
fn weight(index: usize) -> f32 {
    (index as f32).sin()
}

impl Design {
    /// The kept buckets in the order of their rows, which is not their own.
    fn kept(&self) -> Option<Vec<u32>> {
        Some(self.quantised.as_ref()?.2.as_ref()?.iter().rev().copied().collect())
    }

    fn file(&self) -> Vec<u8> {
        let ints = |ints: &[usize]| {
            ints.iter().flat_map(|&int| (int as i32).to_le_bytes()).collect::<Vec<_>>()
        };
        let longs = |longs: [i64; 2]| longs.map(i64::to_le_bytes).concat();
        let floats = |count| (0..count).flat_map(|at| weight(at).to_le_bytes()).collect::<Vec<_>>();
        let &Self { dim, loss, word_ngrams, chars: (minn, maxn), buckets, .. } = self;
        let book = |dim: usize, width| {
            [ints(&[dim, dim.div_ceil(width), width, (dim - 1) % width + 1]), floats(dim * 256)]
                .concat()
        };
        let (kept, buckets) = (self.kept(), buckets as usize);

        let mut file = ints(&[793_712_314, 12, dim, 5, 5, 1, 5, word_ngrams, loss as usize, 3]);
        file.extend(ints(&[buckets, minn, maxn, 100, 0, 0]));
        file.extend(ints(&[WORDS.len() + LABELS.len(), WORDS.len(), LABELS.len()]));
        file.extend(longs([100, kept.as_ref().map_or(-1, |kept| kept.len() as i64)]));
        for (number, word) in WORDS.iter().chain(&LABELS).enumerate() {
            let is_label = u8::from(number >= WORDS.len());
            file.extend([word.as_bytes(), &[0], &7i64.to_le_bytes(), &[is_label]].concat());
        }
        for (row, &bucket) in kept.iter().flatten().enumerate() {
            file.extend(ints(&[bucket as usize, row]));
        }
        let rows = WORDS.len() + kept.map_or(buckets, |kept| kept.len());
        let shape = longs([rows as i64, dim as i64]);
        file.extend(match self.quantised {
            None => [vec![0], shape, floats(rows * dim)].concat(),
            Some((width, norms, _)) => {
                let codes = |count| (0..count).map(|at| at as u8).collect::<Vec<_>>();
                let length = rows * dim.div_ceil(width);
                let apart = if norms { [codes(rows), book(1, 1)].concat() } else { vec![] };
                [
                    vec![1, norms.into()],
                    shape,
                    ints(&[length]),
                    codes(length),
                    book(dim, width),
                    apart,
                ]
                .concat()
            }
        });
        let labels = LABELS.len();
        [file, vec![0], longs([labels as i64, dim as i64]), floats(labels * dim)].concat()
    }

    fn cell(&self, row: usize, column: usize) -> f32 {
        let Some((width, norms, _)) = self.quantised else {
            return weight(row * self.dim + column);
        };
        let part = column / width;
        let code = (row * self.dim.div_ceil(width) + part) % 256;
        let centroid = part * 256 * width + code * width.min(self.dim - part * width);
        (if norms { weight(row % 256) } else { 1.0 }) * weight(centroid + column % width)
    }

    fn rows(&self, text: &str) -> Vec<usize> {
        let kept = self.kept();
        let row_of = |hash: u64| {
            let bucket = (hash % u64::from(self.buckets)) as u32;
            let place = |kept: &Vec<u32>| kept.iter().position(|&each| each == bucket);
            Some(WORDS.len() + kept.as_ref().map_or(Some(bucket as usize), place)?)
        };
        let words = text.split([' ', '\t', '\n', '\0', '\u{b}']).take_while(|&word| word != "</s>");
        let words = words.filter(|w| !(w.is_empty() || w.starts_with("__label__") || *w == "b"));
        let (mut rows, mut hashes) = (Vec::new(), Vec::new());
        for word in words.chain(["</s>"]) {
            rows.extend(WORDS.iter().position(|&known| known == word));
            hashes.push(fnv::of_word(word.as_bytes()) as i32 as u64);
            let chars: Vec<char> = format!("<{word}>").chars().filter(|_| word != "</s>").collect();
            for start in 0..chars.len() {
                for length in self.chars.0.max(1)..=self.chars.1.min(chars.len() - start) {
                    if length > 1 || (start > 0 && start + 1 < chars.len()) {
                        let ngram = String::from_iter(&chars[start..start + length]);
                        rows.extend(row_of(fnv::of_word(ngram.as_bytes()).into()));
                    }
                }
            }
        }
        for start in 0..hashes.len() {
            for end in start + 2..=hashes.len().min(start + self.word_ngrams) {
                let join = |hash: u64, &next| hash.wrapping_mul(116_049_371).wrapping_add(next);
                rows.extend(row_of(hashes[start..end].iter().fold(0, join)));
            }
        }
        rows
    }
}

fn line(text: &str) -> Line {
    let mut line = Line::default();
    line.load(Source::Utf8(text.as_bytes()), Task::Language);
    line
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_instruction_set_sums_the_rows_of_a_line_in_order(
        design in designs(prop_oneof![1..20usize, 1..150usize]),
        texts in [TEXT, TEXT],
    ) {
        let file = design.file();
        let (model, parts) = (Model::from_bytes(&file).unwrap(), format::parse(&file).unwrap());
        let mut matrices = vec![model.input];
        if let format::Weights::Quantised(codes) = &parts.input {
            matrices.push(Matrix::left_quantised(codes, &parts.rows_in_use()));
        }
        let cells: Vec<Vec<f32>> = (0..parts.rows_in_use().len())
            .map(|row| (0..design.dim).map(|column| design.cell(row, column)).collect())
            .collect();
        let mut scratch = dictionary::Scratch::default();
        for text in texts {
            let rows = design.rows(&text);
            let sum = |column| rows.iter().fold(0.0, |sum, &row| sum + cells[row][column]);
            let expected: Vec<f32> = (0..design.dim).map(sum).collect();
            for (_, level) in available() {
                for matrix in &matrices {
                    let mut sums = vec![0.0; design.dim];
                    let mut add = |rows: &[u32]| matrix.add_rows(level, rows, &mut sums);
                    model.dictionary.rows(level, &line(&text), &mut scratch, &mut add);
                    prop_assert_eq!(&sums, &expected);
                }
            }
        }
    }
}

proptest! {
    // Each case tries hundreds of files.
    #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

    #[test]
    fn a_file_that_is_cut_anywhere_is_refused(design in designs(1..4usize)) {
        let file = design.file();
        for length in 4..file.len() {
            prop_assert!(matches!(format::parse(&file[..length]), Err(LoadError::CutShort(_))));
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_predicts_without_a_panic(
        design in designs(1..4usize),
        text in TEXT,
        value in prop_oneof![-2..40, Just(i32::MAX), Just(i32::MIN), any::<i32>()],
        step in 1..8usize,
    ) {
        let (file, line) = (design.file(), line(&text));
        // Sizes are in the first part of the file, and floats make up the rest.
        for at in (0..file.len().min(800) - 4).step_by(step) {
            let mut damaged = file.clone();
            damaged[at..at + 4].copy_from_slice(&i32::to_le_bytes(value));
            if let Ok(model) = Model::from_bytes(&damaged)
                && let Ok(best) = model.predict(&line, &mut Scratch::default())
            {
                prop_assert!(best.label < LABELS.len() && (0.0..1.01).contains(&best.probability));
            }
        }
    }
}
