//! jieba's dictionary, as a trie.

use hashbrown::HashMap;
use memchr::memchr_iter;

/// The first nodes are the words' first characters, each at its own code point.
const ROOTS: usize = 1 << 16;
/// The others are in a hash table, by parent and character. jieba's dictionary half fills it.
const SLOT_BITS: u32 = 20;
const SLOTS: usize = 1 << SLOT_BITS;
/// The table is too large for the processor's near caches. A Bloom filter of its keys is not.
const FILTER_WORDS: usize = 1 << 16;

/// The start of some words, as its node's index. That of one character is the character.
pub(super) type Prefix = u32;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadDictionary {
    #[error("line {0} is not a word and its frequency")]
    Line(usize),
    #[error("it is larger than jieba's own")]
    Size,
}

/// A prefix of a word, in eight bytes so that the trie stays in the cache.
///
/// From the top: its parent and its last character, which are its key, and its place in the weights.
#[derive(Clone, Copy, Default, PartialEq, bytemuck::Zeroable)]
struct Node(u64);

impl Node {
    const KEY_SHIFT: u32 = 16;
    const VACANT: Self = Self(0);

    #[inline(always)]
    fn key(parent: usize, last: u16) -> u64 {
        (parent as u64) << 16 | u64::from(last)
    }

    /// Zero, unless the prefix is a word.
    #[inline(always)]
    fn place(self) -> usize {
        usize::from(self.0 as u16)
    }
}

pub struct Dictionary {
    nodes: Vec<Node>,
    filter: Vec<u64>,
    /// The log-probability for each distinct frequency. The first is for what is not a word.
    weights: Vec<f64>,
    /// The log-probability of a character that starts no word.
    pub(super) unknown: f64,
}

impl Dictionary {
    /// Read jieba's `dict.txt`: a word, its frequency and a tag on each line.
    pub fn parse(text: &str) -> Result<Self, BadDictionary> {
        let mut this = Self {
            nodes: bytemuck::zeroed_vec(ROOTS + SLOTS),
            filter: vec![0; FILTER_WORDS],
            weights: Vec::new(),
            unknown: 0.0,
        };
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
        let weight = |frequency: u32| f64::from(frequency).ln() - (total as f64).ln();
        this.weights = frequencies.into_iter().map(weight).collect();
        this.unknown = weight(1);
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
            let key = Node::key(at, next);
            at = self.slot(key);
            if self.nodes[at] == Node::VACANT {
                *vacant = vacant.checked_sub(1).ok_or(BadDictionary::Size)?;
                self.nodes[at] = Node(key << Node::KEY_SHIFT);
                let (word, bits) = Self::fingerprint(key);
                self.filter[word] |= bits;
            }
        }
        self.nodes[at].0 = self.nodes[at].0 & !0xFFFF | u64::from(place);
        Ok(())
    }

    #[inline(always)]
    fn hash(key: u64) -> u64 {
        key.wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }

    #[inline(always)]
    fn home(key: u64) -> usize {
        (Self::hash(key) >> (64 - SLOT_BITS)) as usize
    }

    /// A word of the filter, and the bits in it that stand for `key`.
    #[inline(always)]
    fn fingerprint(key: u64) -> (usize, u64) {
        let bit = |shift: u32| 1 << (Self::hash(key) >> shift & 63);
        (Self::home(key) / (SLOTS / FILTER_WORDS), bit(42) | bit(36) | bit(30))
    }

    /// Where the node with this key is, or would go.
    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        let mut slot = Self::home(key);
        loop {
            let node = self.nodes[ROOTS + slot];
            if (node.0 >> Node::KEY_SHIFT == key) | (node == Node::VACANT) {
                return ROOTS + slot;
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    /// False for most characters that continue no word from `prefix`, and never for one that does.
    #[inline(always)]
    pub(super) fn may_follow(&self, prefix: Prefix, next: u16) -> bool {
        let (word, bits) = Self::fingerprint(Node::key(prefix as usize, next));
        self.filter[word] & bits == bits
    }

    /// `prefix` and one more character. If no word starts so, this is a vacant slot, which is no
    /// word and has no child.
    #[inline(always)]
    pub(super) fn child(&self, prefix: Prefix, next: u16) -> Prefix {
        self.slot(Node::key(prefix as usize, next)) as Prefix
    }

    /// Read the memory that [`Self::child`] will need.
    #[inline(always)]
    pub(super) fn touch(&self, prefix: Prefix, next: u16) -> u64 {
        self.nodes[ROOTS + Self::home(Node::key(prefix as usize, next))].0
    }

    /// The log-probability of `prefix` as a word: minus infinity if it is none.
    #[inline(always)]
    pub(super) fn weight(&self, prefix: Prefix) -> f64 {
        self.weights[self.nodes[prefix as usize].place()]
    }

    /// Whether `chars`, which is not empty, is a word.
    #[inline(always)]
    pub(super) fn has(&self, chars: &[u16]) -> bool {
        let step = |at, &next| self.may_follow(at, next).then(|| self.child(at, next));
        let whole = chars[1..].iter().try_fold(chars[0].into(), step);
        whole.is_some_and(|at| self.weight(at).is_finite())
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
