//! The hidden Markov model with which jieba finds words that its dictionary lacks.

use self::State::{Begin, End, Middle, Single};
use super::HAN;
use crate::allocation::Grow;

/// jieba's log-probability for what it has never seen. It swallows any sum, so ties are common.
const UNSEEN: f64 = -3.14e100;

/// A character's place in its word.
#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Begin,
    End,
    Middle,
    Single,
}

const STATES: [State; 4] = [Begin, End, Middle, Single];

impl State {
    /// Its name in jieba's tables.
    pub fn letter(self) -> char {
        ['B', 'E', 'M', 'S'][self as usize]
    }

    /// The states that can come before. jieba settles a tie for the later letter: the second.
    #[inline(always)]
    fn before(self) -> [Self; 2] {
        match self {
            Begin | Single => [End, Single],
            Middle | End => [Begin, Middle],
        }
    }
}

/// Log-probabilities, by state.
pub struct Hmm {
    start: [f64; 4],
    /// From each of the two states that can come before.
    transitions: [[f64; 2]; 4],
    /// For each Han character.
    emissions: Vec<[f64; 4]>,
}

impl Hmm {
    pub fn new(
        start: impl Fn(State) -> Option<f64>,
        transition: impl Fn(State, State) -> Option<f64>,
        emission: impl Fn(State, char) -> Option<f64>,
    ) -> Self {
        let han = HAN.filter_map(|unit| char::from_u32(unit.into()));
        Self {
            start: STATES.map(|state| start(state).unwrap_or(UNSEEN)),
            transitions: STATES
                .map(|to| to.before().map(|from| transition(from, to).unwrap_or(UNSEEN))),
            emissions: han.map(|c| STATES.map(|s| emission(s, c).unwrap_or(UNSEEN))).collect(),
        }
    }

    /// Give the length of each word of `han`, which is not empty, by Viterbi's algorithm.
    pub(super) fn cut(&self, han: &[u16], trellis: &mut Vec<u8>, mut word: impl FnMut(usize)) {
        let emissions = |unit: u16| &self.emissions[usize::from(unit - HAN.start())];
        let mut best = STATES.map(|s| self.start[s as usize] + emissions(han[0])[s as usize]);
        // For each character, a bit for each state: which of the two before it is on its best path.
        trellis.clear();
        trellis.make_room(han.len());
        trellis.push(0);
        for &unit in &han[1..] {
            let (previous, mut choices) = (best, 0);
            for state in STATES {
                let to = state as usize;
                let via = |way: usize| {
                    let from = state.before()[way] as usize;
                    previous[from] + self.transitions[to][way] + emissions(unit)[to]
                };
                choices |= u8::from(via(1) >= via(0)) << to;
                best[to] = if via(1) >= via(0) { via(1) } else { via(0) };
            }
            trellis.push(choices);
        }
        let mut state = if best[Single as usize] >= best[End as usize] { Single } else { End };
        // Going back, each character's choices give way to whether it ends a word.
        for cell in trellis.iter_mut().rev() {
            let way = *cell >> state as u8 & 1;
            *cell = u8::from(matches!(state, End | Single));
            state = state.before()[usize::from(way)];
        }
        trellis.split_inclusive(|&ends| ends == 1).for_each(|chars| word(chars.len()));
    }
}
