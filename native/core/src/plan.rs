//! A list of kernels, run over one index of a document.

use std::sync::Arc;

use crate::cpython::SetOrder;
use crate::index::{Document, Index};
use crate::scores::{Score, Undefined};
use crate::source::Source;

type ScoreFn = dyn Fn(&mut Document, &SetOrder) -> Score + Send + Sync;
type WithinFn = dyn Fn(&mut Document, f64) -> Result<bool, Undefined> + Send + Sync;

/// A score, with its parameters bound.
#[derive(Clone)]
pub struct Kernel {
    score: Arc<ScoreFn>,
    is_within: Option<Arc<WithinFn>>,
}

impl Kernel {
    pub fn new(score: impl Fn(&mut Document, &SetOrder) -> Score + Send + Sync + 'static) -> Self {
        Self { score: Arc::new(score), is_within: None }
    }

    /// Add a cheap test that is true only if the score is from zero to a positive limit.
    pub fn bounded(
        self,
        is_within: impl Fn(&mut Document, f64) -> Result<bool, Undefined> + Send + Sync + 'static,
    ) -> Self {
        Self { is_within: Some(Arc::new(is_within)), ..self }
    }

    /// The same score, of the document with a space between its syllables.
    pub fn spaced(self) -> Self {
        let kernel = Self::new(move |document, order| (self.score)(&mut document.spaced(), order));
        match self.is_within {
            Some(test) => {
                kernel.bounded(move |document, limit| test(&mut document.spaced(), limit))
            }
            None => kernel,
        }
    }
}

/// Keep a score from `low` to `high`; with `outside`, keep any other.
#[derive(Clone, Copy)]
pub struct Rule {
    pub low: f64,
    pub high: f64,
    pub outside: bool,
}

pub struct Plan {
    pub kernels: Vec<Kernel>,
    /// One for each kernel, in a plan that selects.
    pub rules: Vec<Rule>,
    pub order: SetOrder,
    /// Fail where NeMo raises, rather than score NaN and reject.
    pub strict: bool,
}

impl Plan {
    /// Write each kernel's score to `out`.
    #[inline]
    pub fn scores(
        &self,
        index: &mut Index,
        source: Source,
        out: &mut [f64],
    ) -> Result<(), Undefined> {
        let document = &mut index.open(source, self.strict);
        for (kernel, score) in self.kernels.iter().zip(out) {
            *score = self.score(kernel, document)?;
        }
        Ok(())
    }

    /// The first kernel whose rule rejects the document. Later ones are not run.
    pub fn first_rejecting(
        &self,
        index: &mut Index,
        source: Source,
    ) -> Result<Option<usize>, Undefined> {
        let document = &mut index.open(source, self.strict);
        for (position, (kernel, rule)) in self.kernels.iter().zip(&self.rules).enumerate() {
            let keeps = match &kernel.is_within {
                Some(is_within)
                    if rule.low <= 0.0
                        && rule.high > 0.0
                        && is_within(document, rule.high)
                            .or_else(|cause| self.excuse(cause, false))? =>
                {
                    !rule.outside
                }
                _ => {
                    let score = self.score(kernel, document)?;
                    !score.is_nan() && (rule.low..=rule.high).contains(&score) != rule.outside
                }
            };
            if !keeps {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    #[inline]
    fn score(&self, kernel: &Kernel, document: &mut Document) -> Score {
        (kernel.score)(document, &self.order).or_else(|cause| self.excuse(cause, f64::NAN))
    }

    /// `value`, if the plan goes on past a document that has no score for this `cause`.
    #[inline]
    fn excuse<T>(&self, cause: Undefined, value: T) -> Result<T, Undefined> {
        if self.strict || matches!(cause, Undefined::Foreign(_)) { Err(cause) } else { Ok(value) }
    }
}
