//! A linear model's value for one text, divided among the text's tokens.

use std::ops::Range;

use hashbrown::HashMap;

use super::{Counter, Weights, for_each_run};
use crate::source::Source;

impl Counter {
    /// Each token's range of characters and its share of the model's value.
    ///
    /// A bucket's contribution is divided equally among the n-grams that fell into it, and an
    /// n-gram's among its symbols.
    pub fn explain(&mut self, text: Source<'_>, weights: &[Weights]) -> Vec<(Range<u32>, f64)> {
        if self.count(text).is_empty() {
            return Vec::new();
        }
        let (tokens, bits) = (self.tokens.tokens(), self.layout.bits);
        let mut shares: Vec<_> = tokens.iter().map(|t| (t.end - t.length..t.end, 0.0)).collect();
        let mut channels = self.bags.iter().zip(weights.chunks_exact(self.layout.buckets()));
        for (view, lengths) in &self.layout.blocks {
            let symbols = self.symbols.of(*view, &self.tokens);
            let owners = view.owners(&self.tokens);
            for (&n, (bag, weights)) in lengths.iter().zip(&mut channels) {
                let mut buckets = Vec::new();
                for_each_run(symbols, n, bits, |run| {
                    buckets.extend(run.iter().map(|&b| b as usize))
                });
                let mut symbols_in = HashMap::<usize, usize>::new();
                buckets.iter().for_each(|&bucket| *symbols_in.entry(bucket).or_default() += n);
                let share_of = |(bucket, frequency): (usize, f32)| {
                    let [if_present, if_frequent] = weights[bucket];
                    let whole =
                        f64::from(if_present) / bag.len as f64 + f64::from(if_frequent * frequency);
                    (bucket, whole / symbols_in[&bucket] as f64)
                };
                let share: HashMap<usize, f64> = bag.iter().map(share_of).collect();
                for (bucket, owners) in buckets.iter().zip(owners.windows(n)) {
                    owners.iter().for_each(|&owner| shares[owner].1 += share[bucket]);
                }
            }
        }
        shares
    }
}
