//! Scores over URLs.

use std::sync::Arc;

use super::{Score, Undefined, share};
use crate::index::Document;
use crate::index::text::{Text, for_each_position};
use crate::source::Source;

/// What marks a URL as pornographic.
pub const PORN: &str = "porn";

/// What the two scores need to know of a document's URLs.
#[derive(Default)]
pub struct Urls {
    pub chars: usize,
    pub any_porn: bool,
}

/// A search that stands in for NeMo's default pattern.
pub type Search = Arc<dyn Fn(Source) -> Result<Urls, Undefined> + Send + Sync>;

pub fn urls(document: &mut Document, search: Option<&Search>) -> Score {
    share(find(document, search)?.chars, document.text().chars())
}

pub fn pornographic_urls(document: &mut Document, search: Option<&Search>) -> Score {
    Ok(find(document, search)?.any_porn.into())
}

fn find(document: &mut Document, search: Option<&Search>) -> Result<Urls, Undefined> {
    match search {
        Some(search) => search(document.source),
        None => Ok(find_default(document.text())),
    }
}

fn find_default(text: &Text) -> Urls {
    let bytes = text.bytes();
    let (mut urls, mut searched) = (Urls::default(), 0);
    for_each_position!(text, |block| block.starts(b":/"), |colon| {
        if let Some(before) = bytes.get(searched..colon)
            && let Some((behind, ahead)) = url_around(before, &bytes[colon..])
        {
            searched = colon + ahead;
            let url = &bytes[colon - behind..searched];
            urls.chars += url.len();
            urls.any_porn |= url.windows(PORN.len()).any(|window| window == PORN.as_bytes());
        }
    });
    urls
}

/// How many bytes of `before` and of `after`, which starts at a colon, make up a URL.
fn url_around(before: &[u8], after: &[u8]) -> Option<(usize, usize)> {
    let scheme =
        ["http", "https"].into_iter().find(|scheme| before.ends_with(scheme.as_bytes()))?;
    let address = after.strip_prefix(b"://")?;
    let mut rest = address;
    loop {
        rest = match rest {
            [byte, rest @ ..] if IS_URL_BYTE[usize::from(*byte)] => rest,
            [b'%', high, low, rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                rest
            }
            _ => {
                return (rest.len() < address.len())
                    .then(|| (scheme.len(), after.len() - rest.len()));
            }
        };
    }
}

const IS_URL_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    let mut marks: &[u8] = b"$-_@.&+/:=?#~!*(),";
    while let [mark, rest @ ..] = marks {
        table[*mark as usize] = true;
        marks = rest;
    }
    table
};
