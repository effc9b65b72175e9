//! A stretch of text that has the form of a number, and the questions that rules ask about it.

use std::cell::OnceCell;
use std::ops::Range;

use super::cues::{Around, Cue, Support};
use super::folded::{LONG_DASH, Text};
use super::pattern::pattern;

pub struct Candidate<'a> {
    pub text: Text<'a>,
    pub span: Range<usize>,
    /// Whether it comes next in a list of values of its kind.
    listed: bool,
    around: OnceCell<Around>,
}

impl<'a> Candidate<'a> {
    pub fn new(text: Text<'a>, span: Range<usize>, listed: bool) -> Self {
        Self { text, span, listed, around: OnceCell::new() }
    }

    /// Give up the text from `end` on.
    pub fn end_at(&mut self, end: usize) {
        self.span.end = end;
        self.around.take();
    }

    pub fn value(&self) -> &'a [u8] {
        &self.text.bytes[self.span.clone()]
    }

    /// The byte `steps` before the value, from 1.
    pub fn before(&self, steps: usize) -> u8 {
        self.text.bytes[self.span.start - steps]
    }

    /// The byte `steps` after the value, from 1.
    pub fn after(&self, steps: usize) -> u8 {
        self.text.bytes[self.span.end + steps - 1]
    }

    pub fn digits(&self) -> Vec<u8> {
        self.value().iter().copied().filter(u8::is_ascii_digit).collect()
    }

    /// The runs of digits.
    pub fn groups(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.value().split(|byte| !byte.is_ascii_digit()).filter(|group| !group.is_empty())
    }

    pub fn has(&self, test: impl Fn(u8) -> bool) -> bool {
        self.value().iter().any(|&byte| test(byte))
    }

    pub fn has_dash(&self) -> bool {
        self.has(is_dash)
    }

    pub fn line_breaks(&self) -> usize {
        self.value().iter().filter(|&&byte| byte == b'\n').count()
    }

    pub fn around(&self) -> &Around {
        self.around.get_or_init(|| Around::new(self.text, self.span.clone()))
    }

    pub fn support(&self, cue: &Cue) -> Support {
        match cue.support(self.around()) {
            Support::None if self.listed => Support::Nearby,
            support => support,
        }
    }

    /// Whether a dot or a hyphen joins it to more digits, as in a decimal, a version or an ISBN.
    ///
    /// Only a mark that the value itself uses goes on with a value that is in groups. So there is
    /// a value in each of `1.212-555-0147` and `212-555-0147.2`, which end in a footnote.
    pub fn is_fragment(&self) -> bool {
        let is_plain = self.is_plain();
        let joins = |mark: u8| matches!(mark, b'.' | b'-') && (is_plain || self.has(|b| b == mark));
        let starts_with_digit = self.value()[0].is_ascii_digit();
        let is_fraction = is_plain && self.before(1) == b'.' && b" (=-".contains(&self.before(2));
        starts_with_digit
            && (is_fraction || joins(self.before(1)) && self.before(2).is_ascii_digit())
            || joins(self.after(1)) && self.after(2).is_ascii_digit()
    }

    /// Whether it is the fraction of a decimal as much of Europe writes it.
    ///
    /// A field of a CSV row has a comma on its other side too, or more fields before it.
    pub fn follows_decimal_comma(&self) -> bool {
        let whole = pattern!(r"(?:[^,\dA-Za-z.-]|[ (]-)\d{{1,5}},$");
        self.before(1) == b','
            && self.is_plain()
            && (self.after(1) != b',' || self.after(2) == b' ')
            && whole.start_before(self.text, self.span.start).is_some()
    }

    /// Whether an ASCII letter touches it, as in a hash or a product code.
    pub fn touches_letter(&self) -> bool {
        self.follows_letter() || self.after(1).is_ascii_alphabetic()
    }

    /// The `n` of an escaped line break is no letter.
    fn follows_letter(&self) -> bool {
        self.before(1).is_ascii_alphabetic() && self.before(2) != b'\\'
    }

    /// Whether what touches it is a code, rather than a word whose space was lost.
    pub fn touches_code(&self) -> bool {
        let (text, span) = (self.text, &self.span);
        let code = pattern!(r"(?:\d[A-Za-z]+|\b[A-Za-z]|\b[a-f]{{3,}})$");
        self.follows_letter() && code.start_before(text, span.start).is_some()
            || self.after(1).is_ascii_alphabetic()
                && pattern!(r"[A-Za-z]{{1,6}}\d|[A-Za-z]\b").end_from(text, span.end).is_some()
    }

    /// Whether it is a price, a count or an operand.
    pub fn is_quantity(&self) -> bool {
        self.value()[0].is_ascii_digit()
            && (self.around().has_unit() || self.is_plain() && self.around().is_operand())
    }

    /// Whether it has only letters and digits.
    pub fn is_plain(&self) -> bool {
        self.value().iter().all(u8::is_ascii_alphanumeric)
    }

    pub fn is_followed_by_number(&self) -> bool {
        self.after(1) == b' ' && self.after(2).is_ascii_digit()
    }

    /// Whether it is one cell in a row of numbers.
    pub fn is_in_row(&self) -> bool {
        self.is_followed_by_number() || self.before(1) == b' ' && self.before(2).is_ascii_digit()
    }

    /// Whether each group is a multiple of ten, as in "250 500 1000".
    pub fn is_round(&self) -> bool {
        self.groups().all(|group| group.ends_with(b"0"))
    }

    /// Whether it starts as a date or a range of years does, or is a decimal.
    pub fn is_date_or_decimal(&self) -> bool {
        const YEAR: &str = r"(?:1[5-9]|20)\d\d";
        const MONTH: &str = "(?:0?[1-9]|1[0-2])";
        const DAY: &str = r"(?:0?[1-9]|[12]\d|3[01])";
        const MARK: &str = "(?:[-—./ ]| [-—] )";
        let form = pattern!(
            "^(?:{})",
            [
                format!(r"\({YEAR}\)|(?:\(\d+\)\s*)?{YEAR}{MARK}{YEAR}\b|{YEAR}{MARK}\d\d$"),
                format!(r"{YEAR}{MARK}{MONTH}{MARK}{DAY}(?:T|\b)|(?:19|20)\d\d[01]\d[0-3]\d$"),
                format!(r"{DAY}{MARK}{DAY}{MARK}{YEAR}\b|{DAY}[-./]{DAY}[-./]\d\d(?:\s|$)"),
                r"\d+\.\d+(?:$|\s*[-—]?\s*\d+\.\d+(?:$|[^.\d]))".to_owned(),
            ]
            .join("|")
        );
        form.is_in(self.value())
    }

    /// Whether nothing but its form speaks for it, and nothing against it.
    pub fn stands_alone(&self) -> bool {
        let is_denominator =
            self.before(1) == b'/' && self.before(2).is_ascii_digit() && !self.listed;
        // As in "INV-536904399", and in a DOI.
        let is_in_name = self.before(1) == b'-' && self.before(2).is_ascii_uppercase()
            || self.before(1) == b'.'
                && pattern!(r"/[a-z]+\.$").start_before(self.text, self.span.start).is_some();
        !(self.touches_letter()
            || is_denominator
            || is_in_name
            || self.follows_decimal_comma()
            || self.around().names_a_thing()
            || self.is_quantity())
    }
}

pub fn is_dash(byte: u8) -> bool {
    matches!(byte, b'-' | LONG_DASH)
}
