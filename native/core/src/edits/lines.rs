//! `LineRemover`.

use hashbrown::HashSet;

use super::cuts::Cuts;
use super::form::{Form, Latin1, Literal, Ucs2, Ucs4, Unit, Utf8};
use super::search::{first, for_each};
use crate::source::Source;

/// The lines to drop.
pub struct Patterns {
    /// Bit `n % 64` is set if a line of `n` units may be one. Few lines then need a look-up.
    lengths: u64,
    lines: Lines,
}

enum Lines {
    /// The bytes of each line, with a set for each form.
    Listed(Box<[HashSet<Box<[u8]>>; 4]>),
    PartsOf(Vec<u8>),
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
        Self { lengths, lines: Lines::Listed(Box::new(sets)) }
    }

    /// The lines that occur in `utf8`: what NeMo's `line in patterns` means when given one string.
    pub fn parts_of(utf8: Vec<u8>) -> Self {
        Self { lengths: u64::MAX, lines: Lines::PartsOf(utf8) }
    }

    #[inline(always)]
    fn contains<F: Form>(&self, line: &[F::Unit]) -> bool {
        self.lengths >> (line.len() % 64) & 1 == 1 && self.lines.contains(F::source(line))
    }
}

impl Lines {
    fn contains(&self, line: Source) -> bool {
        match (self, line) {
            (Self::Listed(sets), Source::Utf8(units)) => sets[0].contains(units),
            (Self::Listed(sets), Source::Latin1(units)) => sets[1].contains(units),
            (Self::Listed(sets), Source::Ucs2(units)) => sets[2].contains(bytes(units)),
            (Self::Listed(sets), Source::Ucs4(units)) => sets[3].contains(bytes(units)),
            (Self::PartsOf(whole), _) => {
                line.units() <= whole.len() && first(whole, line.utf8(&mut Vec::new())).is_some()
            }
        }
    }
}

fn bytes<U: Unit>(units: &[U]) -> &[u8] {
    bytemuck::cast_slice(units)
}

pub fn remove<F: Form>(text: &[F::Unit], patterns: &Patterns) -> Option<Vec<F::Unit>> {
    let (mut cuts, mut start) = (Cuts::new(text), 0);
    for_each!(text, |block| block.starts(b"\n"), |end| {
        if patterns.contains::<F>(&text[start..end]) {
            cuts.cut(start..end + 1);
        }
        start = end + 1
    });
    if text.is_empty() || !patterns.contains::<F>(&text[start..]) {
        return cuts.finish();
    }
    // The last line has no newline of its own, so it takes that of the last line that stays.
    let mut kept = cuts.finish().unwrap_or_else(|| text.to_vec());
    kept.truncate(kept.len().saturating_sub(text.len() - start + 1));
    Some(kept)
}
