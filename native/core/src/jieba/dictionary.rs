//! jieba's dictionary as a trie, and the likeliest way to spell a run with its words.

use hashbrown::HashMap;
use memchr::memchr_iter;

/// The first nodes are the words' first characters, each at its own code point.
const ROOTS: usize = 1 << 16;
/// The others are in a hash table, by parent and character. jieba's dictionary half fills it.
const SLOT_BITS: u32 = 20;
const SLOTS: usize = 1 << SLOT_BITS;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadDictionary {
    #[error("line {0} is not a word and its frequency")]
    Line(usize),
    #[error("it is larger than jieba's own")]
    Size,
}

/// A prefix of a word, in eight bytes so that the trie stays in the cache.
///
/// From the top: its parent (21 bits) and its last character (16), which are its key; a bit for
/// each class of the characters that can follow (11); its place in the weights (16).
#[derive(Clone, Copy, Default, PartialEq, bytemuck::Zeroable)]
struct Node(u64);

impl Node {
    const KEY_SHIFT: u32 = 27;
    const VACANT: Self = Self(0);

    #[inline(always)]
    fn key(parent: usize, last: u16) -> u64 {
        (parent as u64) << 16 | u64::from(last)
    }

    #[inline(always)]
    fn class(next: u16) -> u64 {
        1 << (16 + next % 11)
    }

    /// Zero, unless the prefix is a word.
    #[inline(always)]
    fn weight(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// The best word to start at some character.
#[derive(Clone, Copy, Default)]
pub struct Leg {
    pub end: usize,
    /// The log-probability of this word and all after it.
    weight: f64,
}

pub struct Dictionary {
    nodes: Vec<Node>,
    /// The log-probability for each distinct frequency. The first is for what is not a word.
    weights: Vec<f64>,
}

impl Dictionary {
    /// Read jieba's `dict.txt`: a word, its frequency and a tag on each line.
    pub fn parse(text: &str) -> Result<Self, BadDictionary> {
        let mut this = Self { nodes: bytemuck::zeroed_vec(ROOTS + SLOTS), weights: Vec::new() };
        let mut places: HashMap<u32, u16> = HashMap::from([(0, 0)]);
        let mut frequencies = vec![0];
        let (mut total, mut vacant) = (0_u64, SLOTS * 3 / 4);
        let (mut word, mut start) = (Vec::new(), 0);
        let ends = memchr_iter(b'\n', text.trim_end().as_bytes()).chain([text.len()]);
        for (end, number) in ends.zip(1..) {
            let mut fields = text[start..end].split_ascii_whitespace();
            start = end + 1;
            word.clear();
            word.extend(fields.next().unwrap_or_default().encode_utf16());
            let frequency = fields.next().and_then(|field| field.parse().ok());
            let frequency: u32 = frequency.ok_or(BadDictionary::Line(number))?;
            total += u64::from(frequency);
            let next_place = u16::try_from(frequencies.len()).or(Err(BadDictionary::Size))?;
            let place = *places.entry(frequency).or_insert_with(|| {
                frequencies.push(frequency);
                next_place
            });
            this.insert(&word, place, &mut vacant)?;
        }
        let weight = |frequency: u32| f64::from(frequency.max(1)).ln() - (total as f64).ln();
        this.weights = frequencies.into_iter().map(weight).collect();
        Ok(this)
    }

    fn insert(
        &mut self,
        word: &[u16],
        place: u16,
        vacant: &mut usize,
    ) -> Result<(), BadDictionary> {
        let mut at = usize::from(word[0]);
        for &next in &word[1..] {
            self.nodes[at].0 |= Node::class(next);
            let key = Node::key(at, next);
            at = self.slot(key);
            if self.nodes[at] == Node::VACANT {
                *vacant = vacant.checked_sub(1).ok_or(BadDictionary::Size)?;
                self.nodes[at] = Node(key << Node::KEY_SHIFT);
            }
        }
        self.nodes[at].0 = self.nodes[at].0 & !0xFFFF | u64::from(place);
        Ok(())
    }

    /// Where the node with this key is, or would go.
    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        let mut slot = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize;
        loop {
            let node = self.nodes[ROOTS + slot];
            if node.0 >> Node::KEY_SHIFT == key || node == Node::VACANT {
                return ROOTS + slot;
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    /// A vacant slot has no children and is no word, so it serves for a prefix that leads nowhere.
    #[inline(always)]
    fn child(&self, parent: usize, next: u16) -> Option<usize> {
        let may_follow = self.nodes[parent].0 & Node::class(next) != 0;
        may_follow.then(|| self.slot(Node::key(parent, next)))
    }

    /// Whether `chars`, which is not empty, is a word.
    #[inline(always)]
    pub fn has(&self, chars: &[u16]) -> bool {
        let last = chars[1..].iter().try_fold(chars[0].into(), |at, &next| self.child(at, next));
        last.is_some_and(|at| self.nodes[at].weight() != 0)
    }

    /// Fill `route` with the best word at each character, working back from the last.
    #[inline(always)]
    pub fn route(&self, chars: &[u16], route: &mut Vec<Leg>) {
        route.clear();
        route.resize(chars.len() + 1, Leg::default());
        for start in (0..chars.len()).rev() {
            let mut best = Leg { end: start + 1, weight: f64::NEG_INFINITY };
            let (mut prefix, mut end) = (Some(usize::from(chars[start])), start + 1);
            while let Some(at) = prefix {
                let place = self.nodes[at].weight();
                let weight = self.weights[place] + route[end].weight;
                // Of equally likely words, jieba takes the longest.
                if place != 0 && weight >= best.weight {
                    best = Leg { end, weight };
                }
                prefix = chars.get(end).and_then(|&next| self.child(at, next));
                end += 1;
            }
            // An unknown character stands alone only where no word starts with it.
            if best.weight == f64::NEG_INFINITY {
                best.weight = self.weights[0] + route[start + 1].weight;
            }
            route[start] = best;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_line_without_a_frequency_is_named() {
        assert_eq!(Dictionary::parse("茶 3 n\n绿茶\n").err(), Some(BadDictionary::Line(2)));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_has_its_words_and_not_their_prefixes(
            words in prop::collection::vec("[a绿茶叶]{1,4}", 1..20),
            probe in "[a绿茶叶]{1,4}",
        ) {
            let text: String = words.iter().map(|word| format!("{word} 3 n\r\n")).collect();
            let units: Vec<u16> = probe.encode_utf16().collect();
            prop_assert_eq!(Dictionary::parse(&text)?.has(&units), words.contains(&probe));
        }
    }
}
