//! The sequences of symbols whose n-grams are counted.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::str::FromStr;

use super::tokens::{Token, Tokens};
use super::{mix, top_half};
use crate::allocation::Grow;

/// The longest word that [`View::Skeleton`] keeps.
const SHORT_WORD: u32 = 3;
/// The tokens at each end of a text that [`View::Edges`] reads.
const EDGE: usize = 3;
/// From hiragana to the Hangul syllables.
const IDEOGRAPHS: Range<u32> = 0x3040..0xD7A4;
/// The most bits of the table in which [`View::Repeats`] counts words and pairs of words.
const SEEN_BITS: u32 = 22;

/// One way to read a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Characters,
    /// Only the Chinese, Japanese and Korean characters, each of which says as much as a syllable.
    Ideographs,
    /// Tokens in lower case, without the line feeds.
    Words,
    Shapes,
    /// The shapes of the first and last few tokens, with their positions.
    Edges,
    /// Each token's shape, its rough length, its script, and whether a space follows.
    Lengths,
    /// Short words as they are, which are mostly function words, and the shapes of the others.
    Skeleton,
    /// Each word's shape, and roughly how often the text has already had the word and the pair
    /// that it ends.
    Repeats,
}

impl FromStr for View {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Ok(match name {
            "characters" => Self::Characters,
            "ideographs" => Self::Ideographs,
            "edges" => Self::Edges,
            "words" => Self::Words,
            "shapes" => Self::Shapes,
            "lengths" => Self::Lengths,
            "skeleton" => Self::Skeleton,
            "repeats" => Self::Repeats,
            _ => return Err(format!("there is no view of a text named {name:?}")),
        })
    }
}

impl View {
    /// The token that each symbol belongs to. White space belongs to the token before it.
    pub(super) fn owners(self, text: &Tokens) -> Vec<usize> {
        let (characters, tokens) = (text.characters(), text.tokens());
        let owner = |at| tokens.partition_point(|t| (t.end - t.length) as usize <= at).max(1) - 1;
        let (positions, all) = (0..characters.len(), 0..tokens.len());
        match self {
            Self::Characters => positions.map(owner).collect(),
            Self::Ideographs => {
                positions.filter(|&at| IDEOGRAPHS.contains(&characters[at])).map(owner).collect()
            }
            Self::Words => all.filter(|&at| !tokens[at].is_line_feed()).collect(),
            Self::Edges => edges(tokens.len()).collect(),
            Self::Shapes | Self::Lengths | Self::Skeleton | Self::Repeats => all.collect(),
        }
    }
}

/// The memory in which views are written.
#[derive(Default)]
pub(super) struct Symbols {
    symbols: Vec<u32>,
    seen: Vec<u8>,
}

impl Symbols {
    #[inline(never)]
    pub fn of<'a>(&'a mut self, view: View, text: &'a Tokens) -> &'a [u32] {
        let (characters, tokens) = (text.characters(), text.tokens().iter());
        let symbols = &mut self.symbols;
        symbols.clear();
        symbols.make_room(tokens.len());
        match view {
            View::Characters => return characters,
            View::Words => {
                symbols.resize(tokens.len(), 0);
                let (words, mut count) = (&mut symbols[..], 0);
                for token in tokens {
                    words[count] = token.word;
                    count += usize::from(!token.is_line_feed());
                }
                symbols.truncate(count);
            }
            View::Ideographs => {
                // This pass is vectorised, and spares most texts the next.
                if characters.iter().fold(false, |any, point| any | IDEOGRAPHS.contains(point)) {
                    symbols.make_room(characters.len());
                    symbols.extend(characters.iter().filter(|point| IDEOGRAPHS.contains(point)));
                }
            }
            View::Edges => symbols.extend(
                edges(tokens.len())
                    .zip(0..)
                    .map(|(at, place)| top_half(mix(text.tokens()[at].shape.into(), place))),
            ),
            View::Shapes => symbols.extend(tokens.map(|token| token.shape)),
            View::Lengths => symbols.extend(tokens.map(|token| outline(token, characters))),
            View::Skeleton => symbols.extend(tokens.map(|token| {
                select_unpredictable(token.length <= SHORT_WORD, token.word, token.shape)
            })),
            View::Repeats => {
                // The table is sparse enough that few words pass for repeats by collision.
                let bits = (text.tokens().len().max(1).ilog2() + 6).min(SEEN_BITS);
                self.seen.clear();
                self.seen.resize(1 << bits, 0);
                let seen = &mut self.seen[..];
                let mut see = |hash: u64| {
                    let count = &mut seen[(hash >> (64 - bits)) as usize];
                    usize::from(std::mem::replace(count, (*count + 1).min(4)))
                };
                let mut previous = 0;
                symbols.extend(tokens.map(|token| {
                    let word = mix(0, token.word);
                    let pair = mix(std::mem::replace(&mut previous, word), token.word);
                    let repeats = [0, 1, 2, 2, 3][see(word)] | see(pair).min(2) << 2;
                    token.shape ^ select_unpredictable(token.is_word(), repeats as u32, 0)
                }));
            }
        }
        symbols
    }
}

#[inline(always)]
fn outline(token: &Token, characters: &[u32]) -> u32 {
    let end = token.end as usize;
    // Blocks of 256 code points tell most scripts apart. Those from kana on count as one.
    let script = (characters[end - 1] >> 8).min(0x30);
    let spaced = u32::from(characters.get(end) == Some(&0x20));
    top_half(mix(token.shape.into(), (token.length | 1).ilog2() << 8 | script << 1 | spaced))
}

/// The first token, the last, the second, the last but one, and so on.
fn edges(count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(EDGE)).flat_map(move |at| [at, count - 1 - at])
}
