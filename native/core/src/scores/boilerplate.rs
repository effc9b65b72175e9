//! Policy phrases and lorem ipsum, in any case.

use std::sync::LazyLock;

use super::{Score, named_kernels, ratio};
use crate::allocation::Grow;
use crate::index::Document;
use crate::index::text::{Text, for_each_position};

named_kernels! {
    boilerplate_string: float,
}

const LOREM_IPSUM: &str = "lorem ipsum";

const POLICIES: [&str; 14] = [
    "terms of use",
    "privacy policy",
    "cookie policy",
    "uses cookies",
    "privacy overview",
    "use of cookies",
    "use cookies",
    "privacy & cookies policy",
    "privacy and cookies policy",
    "this website uses cookies to improve your experience while you navigate through the \
     website. out of these cookies, the cookies that are categorized as necessary are stored on \
     your browser as they are essential for the working of basic functionalities of the \
     website. we also use third-party cookies that help us analyze and understand how you use \
     this website. these cookies will be stored in your browser only with your consent. you \
     also have the option to opt-out of these cookies. but opting out of some of these cookies \
     may have an effect on your browsing experience.",
    "necessary cookies are absolutely essential for the website to function properly. this \
     category only includes cookies that ensures basic functionalities and security features of \
     the website. these cookies do not store any personal information.",
    "any cookies that may not be particularly necessary for the website to function and is used \
     specifically to collect user personal data via analytics, ads, other embedded contents \
     are termed as non-necessary cookies. it is mandatory to procure user consent prior to \
     running these cookies on your website.",
    "this site uses cookies, including for analytics, personalization, and advertising \
     purposes. for more information or to change your cookie settings, click here.",
    "if you continue to browse this site without changing your cookie settings, you agree to \
     this use. acceptread more",
];

/// Rare runs of bytes, one of which is in each phrase. Only where one stands is a phrase looked for.
const ANCHORS: [&[u8; 3]; 4] = [b"coo", b"acy", b"f u", b"m i"];

/// The one character outside ASCII that lower-cases to letters of a phrase: to `k`.
const KELVIN: &[u8] = "\u{212A}".as_bytes();

/// Each phrase, with the offset of its first anchor. No `k` comes before that, so the offset holds
/// in any spelling.
static PHRASES: LazyLock<Vec<(&str, usize)>> = LazyLock::new(|| {
    let anchored = |phrase: &'static str| {
        let mut runs = phrase.as_bytes().windows(3);
        let offset = runs.position(|run| ANCHORS.iter().any(|anchor| run == *anchor));
        (phrase, offset.expect("a test checks each phrase"))
    };
    POLICIES.into_iter().chain([LOREM_IPSUM]).map(anchored).collect()
});

/// The boilerplate in a document.
pub enum Boilerplate {
    LoremIpsum,
    /// The numbers of the paragraphs that have a policy phrase, in order.
    Policies(Vec<usize>),
}

pub fn find(document: &mut Document) -> Boilerplate {
    let Some(mut found) = policy_starts(document.text()) else {
        return Boilerplate::LoremIpsum;
    };
    for at in &mut found {
        *at = document.paragraphs().1.0.spans.partition_point(|&[_, end]| end as usize <= *at);
    }
    found.dedup();
    Boilerplate::Policies(found)
}

pub fn boilerplate_string(document: &mut Document) -> Score {
    match find(document) {
        Boilerplate::LoremIpsum => Ok(1.0),
        Boilerplate::Policies(found) if found.is_empty() => Ok(0.0),
        Boilerplate::Policies(found) => ratio(found.len(), document.paragraphs().1.0.spans.len()),
    }
}

/// A position inside each policy phrase, or `None` if there is lorem ipsum.
fn policy_starts(text: &Text) -> Option<Vec<usize>> {
    let (mut policies, mut has_lorem_ipsum) = (Vec::new(), false);
    for_each_position!(
        text,
        |block| {
            let ([a, b, c, d], block) = (ANCHORS, block.folded());
            block.starts(a) | block.starts(b) | block.starts(c) | block.starts(d)
        },
        |anchor| match phrase_around(text.bytes(), anchor) {
            Some(LOREM_IPSUM) => has_lorem_ipsum = true,
            Some(_) => policies.add(anchor),
            None => (),
        }
    );
    (!has_lorem_ipsum).then_some(policies)
}

fn phrase_around(text: &[u8], anchor: usize) -> Option<&'static str> {
    let mut phrases = PHRASES.iter();
    let found = phrases.find(|(phrase, offset)| {
        anchor >= *offset && starts_with(&text[anchor - offset..], phrase)
    });
    found.map(|(phrase, _)| *phrase)
}

/// Whether `text.lower().startswith(phrase)`.
#[inline(always)]
fn starts_with(mut text: &[u8], phrase: &str) -> bool {
    phrase.bytes().all(|wanted| {
        text = match text {
            [byte, rest @ ..] if byte.to_ascii_lowercase() == wanted => rest,
            _ if wanted == b'k' && text.starts_with(KELVIN) => &text[KELVIN.len()..],
            _ => return false,
        };
        true
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_phrase_has_an_anchor_before_any_k() {
        assert!(PHRASES.iter().all(|(phrase, offset)| !phrase[..*offset].contains('k')));
    }
}
