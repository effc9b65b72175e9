//! The jieba module.
