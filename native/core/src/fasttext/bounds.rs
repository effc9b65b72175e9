//! Bounds on the probabilities of a softmax model with two labels, from two floats per row.
//!
//! The difference between the two outputs is linear in the rows. So each row is reduced, once, to
//! its part in that difference, and a line then reads 8 bytes of each row, and not `4 * dim`.
//! The result differs from fastText's only by rounding, for which there is a rigorous bound.

use std::io;

use fearless_simd::dispatch;
use memmap2::Mmap;

use super::format::floats;
use super::{Line, Model, Scratch};
use crate::memory::anonymous_map;
use crate::simd::level;

const LANES: usize = 8;
/// Covers the 1e-5 that fastText adds to a probability, and the rounding in its softmax.
const SLACK: f64 = 1e-4;
/// With at least this weight for each column, a sum that overflows has a huge magnitude.
const LEAST_WEIGHT: f32 = 1e-20;
const GREATEST_MAGNITUDE: f64 = 1e15;

/// For each row: its part in the difference, and the sum of the magnitudes of the terms in that.
pub struct Bounds(Mmap);

impl Bounds {
    /// Read the whole input matrix. `None` if the model is of another kind.
    pub fn new(model: &Model) -> Option<io::Result<Self>> {
        let (matrix, weights) = (model.input.dense()?, model.loss.two_softmax_rows()?);
        let differences: Vec<f32> = weights.iter().map(|[a, b]| a - b).collect();
        let sizes: Vec<f32> =
            weights.iter().map(|[a, b]| a.abs() + b.abs() + LEAST_WEIGHT).collect();
        let rows = matrix.chunks_exact(4 * weights.len());
        let map = anonymous_map(rows.len() * size_of::<[f32; 2]>(), |map| {
            dispatch!(level(), _ => {
                for (out, row) in bytemuck::cast_slice_mut::<_, [f32; 2]>(map).iter_mut().zip(rows) {
                    *out = [dot(row, &differences, |x| x), dot(row, &sizes, f32::abs)];
                }
            })
        });
        Some(map.map(Self))
    }

    /// A range that holds the first label's probability, and one minus the second's. `None` if
    /// fastText may fail on this line. `model` is the one that these bounds were made from.
    pub fn of(&self, model: &Model, line: &Line, scratch: &mut Scratch) -> Option<[f64; 2]> {
        let table: &[[f32; 2]] = bytemuck::cast_slice(&self.0);
        let (mut count, mut sums) = (0, [0.0; 2]);
        model.dictionary.rows(level(), line, &mut scratch.dictionary, &mut |rows| {
            count += rows.len();
            sums = rows.iter().fold(sums, |[difference, magnitude], &row| {
                let [part, size] = table[row as usize];
                [difference + f64::from(part), magnitude + f64::from(size)]
            });
        });
        let [difference, magnitude] = sums;
        // Each addition or product errs by at most half an epsilon of the terms' magnitudes:
        // `count` and `dim` of them in fastText, and `dim` here. The other half covers the errors'
        // own errors.
        let roundings = (count + 2 * model.input.dim() + 8) as f64 * f64::from(f32::EPSILON);
        let probability = |sum: f64| 1.0 / (1.0 + (-sum / count as f64).exp());
        (count > 0 && magnitude < GREATEST_MAGNITUDE && roundings < 0.5).then(|| {
            let error = roundings * magnitude;
            [probability(difference - error) - SLACK, probability(difference + error) + SLACK]
        })
    }
}

/// The dot product of `weights` and the floats in `row` after `map`, summed in any order.
#[inline(always)]
fn dot(row: &[u8], weights: &[f32], map: impl Fn(f32) -> f32) -> f32 {
    let (vectors, rest) = row.as_chunks::<{ 4 * LANES }>();
    let (vector_weights, rest_weights) = weights.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (vector, weights) in vectors.iter().zip(vector_weights) {
        let vector: [f32; LANES] = bytemuck::cast(*vector);
        for lane in 0..LANES {
            sums[lane] += map(vector[lane]) * weights[lane];
        }
    }
    floats(rest).zip(rest_weights).map(|(x, weight)| map(x) * weight).chain(sums).sum()
}
