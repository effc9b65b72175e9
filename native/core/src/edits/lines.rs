//! `LineRemover`.

use hashbrown::HashSet;

use super::cuts::Cuts;
use super::form::{Form, Latin1, Literal, Ucs2, Ucs4, Utf8};
use super::search::{first, for_each};
use crate::allocation::joined;
use crate::source::Source;

/// The lines to drop.
pub struct Patterns {
    /// Bit `n % 64` is set if a line of `n` units may be one. Few lines then need a look-up.
    lengths: u64,
    /// Kept apart, as comparing empty slices is slow with some C libraries.
    has_empty: bool,
    lines: Lines,
}

enum Lines {
    /// The bytes of each line, with a set for each form.
    Listed(Box<[HashSet<Box<[u8]>>; 4]>),
    PartsOf(Literal),
}

impl Patterns {
    /// The lines that equal one of `lines`.
    pub fn listed(lines: &[Literal]) -> Self {
        fn set<F: Form>(lines: &[Literal], lengths: &mut u64) -> HashSet<Box<[u8]>> {
            let lines = lines.iter().filter_map(Literal::units::<F>);
            let lines = lines.inspect(|line| *lengths |= 1 << (line.len() % 64));
            lines.map(|line| bytemuck::cast_slice(line).into()).collect()
        }
        let mut lengths = 0;
        let sets = [set::<Utf8>, set::<Latin1>, set::<Ucs2>, set::<Ucs4>];
        let sets = sets.map(|set| set(lines, &mut lengths));
        let has_empty = lines.iter().any(|line| line.utf8.is_empty());
        Self { lengths, has_empty, lines: Lines::Listed(Box::new(sets)) }
    }

    /// The lines that occur in `whole`: what NeMo's `line in patterns` means when given one string.
    pub fn parts_of(whole: Literal) -> Self {
        Self { lengths: u64::MAX, has_empty: true, lines: Lines::PartsOf(whole) }
    }

    #[inline(always)]
    fn contains<F: Form>(&self, line: &[F::Unit]) -> bool {
        self.lengths >> (line.len() % 64) & 1 == 1
            && if line.is_empty() { self.has_empty } else { self.lines.contains::<F>(line) }
    }
}

impl Lines {
    fn contains<F: Form>(&self, line: &[F::Unit]) -> bool {
        match self {
            Self::Listed(sets) => {
                let set = match F::source(line) {
                    Source::Utf8(_) => &sets[0],
                    Source::Latin1(_) => &sets[1],
                    Source::Ucs2(_) => &sets[2],
                    Source::Ucs4(_) => &sets[3],
                };
                set.contains(bytemuck::cast_slice::<_, u8>(line))
            }
            Self::PartsOf(whole) if line.len() > whole.utf8.len() => false,
            Self::PartsOf(whole) => match whole.units::<F>() {
                Some(whole) => first(whole, line).is_some(),
                None => first(&whole.utf8, F::source(line).utf8(&mut Vec::new())).is_some(),
            },
        }
    }
}

pub fn remove<F: Form>(text: &[F::Unit], patterns: &Patterns) -> Option<Vec<F::Unit>> {
    let (mut cuts, mut start) = (Cuts::new(text), 0);
    for_each!(text, 0, |block| block.starts(b"\n"), |end| {
        if patterns.contains::<F>(&text[start..end]) {
            cuts.cut(start..end + 1);
        }
        start = end + 1
    });
    if text.is_empty() || !patterns.contains::<F>(&text[start..]) {
        return cuts.finish();
    }
    // The last line has no newline of its own, so it takes that of the last line that stays.
    let mut kept = cuts.finish().unwrap_or_else(|| joined(&[text]));
    kept.truncate(kept.len().saturating_sub(text.len() - start + 1));
    Some(kept)
}
