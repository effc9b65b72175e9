//! From a line's mean vector to the probabilities of its labels.
//!
//! Which steps are in `f32` and which in `f64` follows C++'s promotions in fastText's `loss.cc`.

use fearless_simd::dispatch;

use super::format::{LossKind, MAX_COUNT, Parts, Weights, floats};
use super::{PredictError, Prediction};
use crate::simd::level;

/// The labels that are scored at once.
const LANES: usize = 16;

#[derive(Default)]
pub struct Scratch {
    outputs: Vec<f32>,
    nodes: Vec<(usize, f32)>,
}

pub struct Loss {
    kind: LossKind,
    /// The output matrix. Each run of `LANES` rows is stored column by column.
    columns: Vec<[f32; LANES]>,
    /// What each row's product is scaled by.
    norms: Vec<f32>,
    /// For a hierarchical loss, the children of the inner nodes, which come after the labels.
    tree: Vec<[usize; 2]>,
}

impl Loss {
    pub fn new(parts: &Parts) -> Self {
        let (labels, dim) = (parts.labels.len(), parts.dim);
        let mut columns = vec![[0.0; LANES]; labels.div_ceil(LANES) * dim];
        let mut norms = vec![1.0; labels];
        let mut row = vec![0.0; dim];
        for label in 0..labels {
            match &parts.output {
                Weights::Dense { floats: bytes, .. } => {
                    row = floats(&bytes[label * dim * 4..]).take(dim).collect();
                }
                Weights::Quantised(codes) => {
                    codes.book.decode(codes.row(label), &mut row, |cell, value| *cell = value);
                    norms[label] = codes.norm(label);
                }
            }
            for (column, &value) in columns[label / LANES * dim..].iter_mut().zip(&row) {
                column[label % LANES] = value;
            }
        }
        let tree = match parts.loss {
            LossKind::Hierarchical => huffman(parts.labels.iter().map(|l| l.count).collect()),
            _ => Vec::new(),
        };
        Self { kind: parts.loss, columns, norms, tree }
    }

    pub fn best(&self, hidden: &[f32], scratch: &mut Scratch) -> Result<Prediction, PredictError> {
        let (label, log_probability) = if let LossKind::Hierarchical = self.kind {
            let mut best = None;
            self.descend(hidden, &mut scratch.nodes, |label, score| best.insert((label, score)).1)?;
            best.ok_or(PredictError::NoLabel)?
        } else {
            last_best(self.probabilities(hidden, &mut scratch.outputs)?)?
        };
        Ok(Prediction { label, probability: log_probability.exp() })
    }

    pub fn probability(
        &self,
        hidden: &[f32],
        label: usize,
        scratch: &mut Scratch,
    ) -> Result<f32, PredictError> {
        let LossKind::Hierarchical = self.kind else {
            return number(log(self.probabilities(hidden, &mut scratch.outputs)?[label]).exp());
        };
        let mut probability = 0.0;
        self.descend(hidden, &mut scratch.nodes, |reached, score| {
            if reached == label {
                probability = score.exp();
            }
            log(0.0)
        })?;
        Ok(probability)
    }

    /// The output matrix column by column, if this is a softmax over two labels.
    pub fn two_softmax_rows(&self) -> Option<Vec<[f32; 2]>> {
        let (LossKind::Softmax, &[first, second]) = (self.kind, &self.norms[..]) else {
            return None;
        };
        Some(self.columns.iter().map(|column| [column[0] * first, column[1] * second]).collect())
    }

    /// Each label's probability, for a loss that is not hierarchical.
    fn probabilities<'a>(
        &self,
        hidden: &[f32],
        out: &'a mut Vec<f32>,
    ) -> Result<&'a mut [f32], PredictError> {
        let outputs = self.products(hidden, out)?;
        if let LossKind::Softmax = self.kind {
            return Ok(softmax(outputs));
        }
        outputs.iter_mut().for_each(|output| *output = stepped_sigmoid(*output));
        Ok(outputs)
    }

    fn products<'a>(
        &self,
        hidden: &[f32],
        out: &'a mut Vec<f32>,
    ) -> Result<&'a mut [f32], PredictError> {
        out.clear();
        dispatch!(level(), _ => for columns in self.columns.chunks_exact(hidden.len()) {
            let mut sums = [0.0; LANES];
            for (column, &factor) in columns.iter().zip(hidden) {
                for lane in 0..LANES {
                    sums[lane] += column[lane] * factor;
                }
            }
            out.extend_from_slice(&sums);
        });
        out.truncate(self.norms.len());
        for (product, norm) in out.iter_mut().zip(&self.norms) {
            *product = number(*product * norm)?;
        }
        Ok(out)
    }

    fn product(&self, hidden: &[f32], row: usize) -> Result<f32, PredictError> {
        let terms = self.columns[row / LANES * hidden.len()..].iter().zip(hidden);
        number(
            terms.fold(0.0, |sum, (column, factor)| sum + column[row % LANES] * factor)
                * self.norms[row],
        )
    }

    /// Tell `visit` the score of each label that is reached. It gives the least score to go on with.
    ///
    /// A step down can raise the score a little, so the result depends on the order of the search.
    fn descend(
        &self,
        hidden: &[f32],
        nodes: &mut Vec<(usize, f32)>,
        mut visit: impl FnMut(usize, f32) -> f32,
    ) -> Result<(), PredictError> {
        let labels = self.norms.len();
        let mut floor = log(0.0);
        nodes.clear();
        nodes.push((2 * labels - 2, 0.0));
        while let Some((node, score)) = nodes.pop() {
            if score < floor {
                continue;
            }
            let Some(inner) = node.checked_sub(labels) else {
                floor = visit(node, score);
                continue;
            };
            let chance = (1.0 / f64::from(1.0 + (-self.product(hidden, inner)?).exp())) as f32;
            let [left, right] = self.tree[inner];
            nodes.push((right, score + log(chance)));
            nodes.push((left, score + log((1.0 - f64::from(chance)) as f32)));
        }
        Ok(())
    }
}

/// The inner nodes of the Huffman tree over labels in order of falling `counts`.
fn huffman(mut counts: Vec<i64>) -> Vec<[usize; 2]> {
    let labels = counts.len();
    let (mut leaves, mut inner) = (labels, labels);
    let merge = |_| {
        let children = [(); 2].map(|()| {
            if leaves > 0 && counts[leaves - 1] < *counts.get(inner).unwrap_or(&MAX_COUNT) {
                leaves -= 1;
                leaves
            } else {
                inner += 1;
                inner - 1
            }
        });
        counts.push(counts[children[0]].saturating_add(counts[children[1]]));
        children
    };
    (1..labels).map(merge).collect()
}

fn number(value: f32) -> Result<f32, PredictError> {
    if value.is_nan() { Err(PredictError::NaN) } else { Ok(value) }
}

/// The offset is why a probability can exceed 1.
fn log(probability: f32) -> f32 {
    (f64::from(probability) + 1e-5).ln() as f32
}

fn greatest(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::NAN, f32::max)
}

fn softmax(outputs: &mut [f32]) -> &mut [f32] {
    let (most, mut total) = (greatest(outputs), 0.0);
    for output in outputs.iter_mut() {
        *output = f64::from(*output - most).exp() as f32;
        total += *output;
    }
    outputs.iter_mut().for_each(|output| *output /= total);
    outputs
}

/// fastText reads the sigmoid from a table, with 32 steps to a unit.
fn stepped_sigmoid(value: f32) -> f32 {
    match value {
        ..-8.0 => 0.0,
        ..=8.0 => {
            let step = ((value + 8.0) * 32.0).trunc() / 32.0 - 8.0;
            (1.0 / (1.0 + f64::from((-step).exp()))) as f32
        }
        _ => 1.0,
    }
}

/// Labels are ranked by their logarithms, which may tie where probabilities do not. The last wins.
fn last_best(probabilities: &[f32]) -> Result<(usize, f32), PredictError> {
    let most = greatest(probabilities);
    let best = log(most);
    let ties = |&probability: &f32| most - probability < 1e-4 && log(probability) == best;
    Ok((probabilities.iter().rposition(ties).ok_or(PredictError::NaN)?, best))
}
