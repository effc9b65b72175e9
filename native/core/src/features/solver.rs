//! Linear SVMs and ridge regressions on n-grams, trained straight from the text.
//!
//! The method is LIBLINEAR's, dual coordinate descent. LIBLINEAR itself needs the whole feature
//! matrix in memory, at 16 bytes an entry, and a run for each fold. Here a document's n-grams are
//! counted again at each visit, and one visit updates the models of all the folds.

use std::array::from_fn;

use super::{Counter, Layout};
use crate::memory::prefetch;
use crate::source::Source;

/// The number of models trained side by side. Each leaves out one fold.
pub const FOLDS: usize = 8;
/// One value for each fold's model.
type Lanes = [f32; FOLDS];

/// What is known of one training document.
pub struct Example {
    target: f32,
    cost: f32,
    fold: usize,
    duals: Lanes,
}

impl Example {
    /// `cost` is the document's weight times the SVM's C.
    pub fn new(target: f32, cost: f32, fold: usize) -> Self {
        Self { target, cost, fold, duals: [0.0; FOLDS] }
    }
}

pub struct Solver {
    counter: Counter,
    /// What each bucket's frequency is multiplied by, channel after channel.
    scales: Vec<f32>,
    /// Whether the loss is the squared hinge, for targets of -1 and 1, or the squared error.
    hinge: bool,
    weights: Vec<Lanes>,
    intercepts: Lanes,
    features: Vec<(u32, f32)>,
}

impl Solver {
    /// `scales` has a value for each bucket of each channel of `layout`.
    pub fn new(layout: &Layout, scales: Vec<f32>, hinge: bool) -> Self {
        assert_eq!(scales.len(), layout.channels() * layout.buckets());
        let weights = vec![[0.0; FOLDS]; scales.len()];
        let (counter, features) = (Counter::new(layout), Vec::new());
        Self { counter, scales, hinge, weights, intercepts: [0.0; FOLDS], features }
    }

    /// Minimise the dual objective of every model over this one document's variable.
    pub fn visit(&mut self, text: Source<'_>, example: &mut Example) {
        let buckets = self.counter.layout.buckets();
        self.features.clear();
        for (bag, first) in self.counter.count(text).iter().zip((0..).step_by(buckets)) {
            self.features.extend(bag.iter().map(|(bucket, frequency)| {
                prefetch(&self.weights, first + bucket, 1);
                ((first + bucket) as u32, frequency * self.scales[first + bucket])
            }));
        }
        // The intercept is the weight of a constant feature of 1.
        let (mut margins, mut square) = (self.intercepts, 1.0);
        for &(index, value) in &self.features {
            add(&mut margins, &self.weights[index as usize], value);
            square += value * value;
        }
        let ridge = 0.5 / example.cost;
        let steps: Lanes = from_fn(|fold| {
            let dual = example.duals[fold];
            let step = (example.target - margins[fold] - ridge * dual) / (square + ridge);
            match fold {
                _ if fold == example.fold => 0.0,
                _ if self.hinge && (dual + step) * example.target < 0.0 => -dual,
                _ => step,
            }
        });
        if steps != [0.0; FOLDS] {
            add(&mut example.duals, &steps, 1.0);
            add(&mut self.intercepts, &steps, 1.0);
            for &(index, value) in &self.features {
                add(&mut self.weights[index as usize], &steps, value);
            }
        }
    }

    /// One fold's model: the weights of the unscaled frequencies, and the intercept.
    pub fn model(&self, fold: usize) -> (Vec<f32>, f32) {
        let weights = self.weights.iter().zip(&self.scales);
        (weights.map(|(lanes, scale)| lanes[fold] * scale).collect(), self.intercepts[fold])
    }
}

#[inline(always)]
fn add(sums: &mut Lanes, values: &Lanes, factor: f32) {
    *sums = from_fn(|fold| sums[fold] + values[fold] * factor);
}
