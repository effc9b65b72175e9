//! The fasttext module.
