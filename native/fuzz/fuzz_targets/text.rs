//! Any text: its width changes no score or edit, and no bound contradicts its score.
#![no_main]

use nemo_sklearn_core::cpython::{HashKey, SetOrder};
use nemo_sklearn_core::edits::Edit;
use nemo_sklearn_core::index::Index;
use nemo_sklearn_core::index::words::Splitter::WhiteSpace;
use nemo_sklearn_core::scores::{boilerplate, characters, lines, ngrams, urls, words};
use nemo_sklearn_core::source::Source;

fn scores(source: Source, n: isize) -> Vec<Option<f64>> {
    let mut index = Index::reused();
    let document = &mut index.open(source, false);
    let top = ngrams::top(document, &WhiteSpace, n, &SetOrder::Simulated(HashKey(1, 2)));
    let duplicate = ngrams::duplicate(document, &WhiteSpace, n);
    if let Ok(score) = top
        && score > 0.0
    {
        assert!(!ngrams::top_is_within(document, &WhiteSpace, n, score.next_down()).unwrap());
    }
    if let Ok(score) = duplicate
        && score > 0.0
    {
        assert!(!ngrams::duplicate_is_within(document, &WhiteSpace, n, score.next_down()).unwrap());
    }
    let scores = [
        top,
        duplicate,
        boilerplate::boilerplate_string(document),
        characters::alpha(document),
        characters::non_alpha_numeric(document),
        characters::parentheses(document),
        lines::bullets(document),
        lines::ellipsis(document),
        lines::repeated_lines_by_char(document),
        lines::repeated_paragraphs_by_char(document),
        urls::urls(document, None),
        words::common_english_words(document, f64::INFINITY),
        words::long_word(document, &WhiteSpace),
        words::mean_word_length(document, &WhiteSpace),
        words::symbols_to_words(document, &WhiteSpace),
        words::words_without_alphabets(document, &WhiteSpace),
    ];
    scores.into_iter().map(Result::ok).collect()
}

fn edited(edit: &Edit, source: Source) -> Vec<u8> {
    let new = edit.apply(source).map(|change| change.into_owned(source));
    new.as_ref().map_or(source, |new| new.source()).utf8(&mut Vec::new()).to_vec()
}

libfuzzer_sys::fuzz_target!(|input: (u8, &str)| {
    let (n, text) = (isize::from(input.0 % 12), input.1);
    let points: Vec<u32> = text.chars().map(u32::from).collect();
    let (narrow, wide) = (Source::Utf8(text.as_bytes()), Source::Ucs4(&points));
    assert_eq!(scores(narrow, n), scores(wide, n));
    let boilerplate = Edit::Boilerplate { at_ends_only: true };
    for edit in [boilerplate, Edit::Markdown, Edit::Newlines, Edit::Quotation, Edit::Urls] {
        assert_eq!(edited(&edit, narrow), edited(&edit, wide));
    }
});
