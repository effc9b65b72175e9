//! Writing systems: which one a document is in, and what its characters do there.

pub mod main_script;
pub mod prepare;
pub mod spacing;
mod table;

use std::ops::Range;
use std::sync::LazyLock;

macro_rules! scripts {
    ($($script:ident $name:literal),* $(,)?) => {
        /// The script of a letter or of a combining mark.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Script { $($script),* }

        /// The name of each [`Script`], in its order.
        pub const NAMES: &[&str] = &[$($name),*];
    };
}

scripts! {
    Latin "latin", Cyrillic "cyrillic", Greek "greek", Armenian "armenian", Georgian "georgian",
    Hebrew "hebrew", Arabic "arabic", Ethiopic "ethiopic", Han "han", Kana "kana", Hangul "hangul",
    Devanagari "devanagari", Bengali "bengali", Gurmukhi "gurmukhi", Gujarati "gujarati",
    Oriya "oriya", Tamil "tamil", Telugu "telugu", Kannada "kannada", Malayalam "malayalam",
    Sinhala "sinhala", Thai "thai", Lao "lao", Khmer "khmer", Myanmar "myanmar", Tibetan "tibetan",
    SoutheastAsian "southeast_asian", Other "other",
}

/// What a character does in a word or a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// What Python's `split` breaks on.
    Space,
    /// A symbol, or punctuation that has no other role.
    Symbol,
    Digit,
    /// Unicode's `Sentence_Terminal`.
    EndMark,
    /// A quotation mark, a bracket or an invisible character, which may follow an end mark.
    Closer,
    /// A mark that is written between words or syllables in place of a space.
    Separator,
    /// A letter of a script that has spaces, unless it is a capital.
    Letter,
    Capital,
    /// A character that is a whole syllable, as in Han and hiragana.
    Syllable,
    Katakana,
    // The rest belong to Thai, Lao, Khmer, Myanmar and the scripts that are built like them.
    /// A vowel that is written before its consonant.
    LeadingVowel,
    /// A consonant, or a vowel that needs none.
    Consonant,
    /// A mark that puts the next consonant under the last.
    Stacker,
    /// A vowel sign or tone mark, which shows that the consonant before it begins a syllable.
    Sign,
    /// Any other letter or mark, such as one that makes a consonant end its syllable.
    Final,
}

impl Role {
    /// Every role, in order.
    #[rustfmt::skip]
    const ALL: [Self; Self::Final as usize + 1] = {
        use Role::*;
        [
            Space, Symbol, Digit, EndMark, Closer, Separator, Letter, Capital, Syllable, Katakana,
            LeadingVowel, Consonant, Stacker, Sign, Final,
        ]
    };
}

/// A value for each character.
pub struct Table<T> {
    values: Vec<T>,
    rest: T,
}

impl<T: Copy> Table<T> {
    /// No letter, digit or punctuation lies beyond the fourth plane.
    const POINTS: usize = 4 << 16;

    fn new(runs: impl Iterator<Item = (Range<usize>, T)>, rest: T) -> Self {
        let mut values = vec![rest; Self::POINTS];
        for (run, value) in runs.filter(|(run, _)| run.start < Self::POINTS) {
            values[run].fill(value);
        }
        Self { values, rest }
    }

    #[inline(always)]
    pub fn of(&self, point: u32) -> T {
        *self.values.get(point as usize).unwrap_or(&self.rest)
    }
}

/// A position in [`NAMES`], or the one past its end for a character that is in no script.
static SCRIPTS: LazyLock<Table<u8>> = LazyLock::new(|| {
    let runs = table::SCRIPTS.iter().map(|(run, script)| (run.clone(), *script as u8));
    Table::new(runs, NAMES.len() as u8)
});

pub static ROLES: LazyLock<Table<Role>> =
    LazyLock::new(|| Table::new(table::ROLES.iter().cloned(), Role::Symbol));

/// The number of `units` that pass each of two tests, in a form that the compiler vectorises.
#[inline(always)]
fn count_both<U: Copy>(units: &[U], tests: impl Fn(U) -> [bool; 2]) -> [usize; 2] {
    let mut totals = [0; 2];
    for chunk in units.chunks(128) {
        let (mut first, mut second) = (0_u8, 0_u8);
        for &unit in chunk {
            let [a, b] = tests(unit);
            (first, second) = (first + u8::from(a), second + u8::from(b));
        }
        totals = [totals[0] + usize::from(first), totals[1] + usize::from(second)];
    }
    totals
}
