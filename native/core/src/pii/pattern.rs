//! Regular expressions over folded text, each tried at one position.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

use super::folded::{MARGIN, Text, fold};

/// A line break within a value. The next line may be indented, or quoted as in an e-mail.
pub const WRAP: &str = r"(?: {0,3}(?:\r\n?|\n)[ >]{0,12})";
/// What may stand for one space.
pub const BLANK: &str = "(?:[ \u{200B}]{1,8}| {0,3}(?:\r\n?|\n)[ >]{0,12})";

pub struct Pattern(Regex);

impl Pattern {
    /// Characters are folded as the text's are, so `_`, `—` and `ß` may be written as they are.
    pub fn new(pattern: &str) -> Self {
        let folded = |character: char| match fold(character.into()) {
            byte @ 0x80.. => format!(r"\x{byte:02X}"),
            byte => char::from(byte).to_string(),
        };
        let regex = Regex::builder()
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .configure(
                Regex::config()
                    .utf8_empty(false)
                    .auto_prefilter(false)
                    .hybrid_cache_capacity(8 << 20),
            )
            .build(&pattern.chars().map(folded).collect::<String>());
        Self(regex.expect("our patterns are valid"))
    }

    /// The end of the match that starts at `at`.
    pub fn end_from(&self, text: Text, at: usize) -> Option<usize> {
        let input = Input::new(text.bytes).range(at..).anchored(Anchored::Yes);
        self.0.search_half(&input).map(|end| end.offset())
    }

    /// The start of the longest match that ends at `at`, for a pattern that ends with `$`.
    pub fn start_before(&self, text: Text, at: usize) -> Option<usize> {
        let input = Input::new(&text.bytes[..at]).range(at - MARGIN..);
        self.0.search(&input).map(|found| found.start())
    }

    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.0.is_match(bytes)
    }
}

/// A [`Pattern`] from a format string, compiled when it is first used.
macro_rules! pattern {
    ($($format:tt)*) => {{
        static PATTERN: std::sync::LazyLock<$crate::pii::pattern::Pattern> =
            std::sync::LazyLock::new(|| $crate::pii::pattern::Pattern::new(&format!($($format)*)));
        &*PATTERN
    }};
}

/// A [`Pattern`] from its alternatives, compiled when it is first used.
macro_rules! any_of {
    ($($each:expr),+ $(,)?) => {
        $crate::pii::pattern::pattern!("{}", [$($each.to_string()),+].join("|"))
    };
}

pub(super) use {any_of, pattern};

/// Where the next line goes on, if a line break starts at `at`.
pub fn after_wrap(text: Text, at: usize) -> Option<usize> {
    matches!(text.bytes[at], b' ' | b'\r' | b'\n').then(|| pattern!("{WRAP}").end_from(text, at))?
}
