//! The edits module.
