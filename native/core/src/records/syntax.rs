//! JSON's grammar as Python's `json` has it, within one line, and with no recursion.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{Fault, strings};
use crate::allocation::Grow;

/// One `"key": value` of an object, as places in the data.
#[derive(Clone, Copy, Debug)]
pub struct Member([u32; 4]);

impl Member {
    /// With its quotes.
    pub fn key(self) -> Range<usize> {
        self.0[0] as usize..self.0[1] as usize
    }

    pub fn value(self) -> Range<usize> {
        self.0[2] as usize..self.0[3] as usize
    }
}

pub struct Cursor<'a, S> {
    pub simd: S,
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<S: Simd> Cursor<'_, S> {
    /// Move past white space, and give the byte there. The data's end counts as a line's.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.bytes.get(self.at) {
                Some(b' ' | b'\t' | b'\r') => self.at += 1,
                byte => return *byte.unwrap_or(&b'\n'),
            }
        }
    }

    /// Move past `word`, if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, word: &[u8]) -> bool {
        let found = self.bytes[self.at..].starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    #[inline(always)]
    fn token(&mut self, byte: u8) -> bool {
        // Not `self.at += usize::from(found)`: optimising, rustc 1.95 miscompiles a comparison
        // with a constant whose result is both cast and branched on (rust-lang/rust#158206,
        // fixed in 1.96.1).
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    fn require(&mut self, found: bool) -> Result<(), Fault> {
        match found {
            true => Ok(()),
            false if self.peek() == b'\n' => Err(Fault::Cut),
            false => Err(Fault::Syntax),
        }
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), Fault> {
        let found = self.token(byte);
        self.require(found)
    }

    /// Move past an object, and append its members.
    #[inline(always)]
    pub fn object(&mut self, members: &mut Vec<Member>) -> Result<(), Fault> {
        if !self.token(b'{') {
            return Err(Fault::NoObject);
        }
        if self.token(b'}') {
            return Ok(());
        }
        let mut closers = Vec::new();
        loop {
            let key = self.key()?;
            self.peek();
            let start = self.at;
            self.value(&mut closers)?;
            members.add(Member([key.start, key.end, start, self.at].map(|at| at as u32)));
            if !self.token(b',') {
                return self.expect(b'}');
            }
        }
    }

    /// Move past a key and its colon.
    #[inline(always)]
    fn key(&mut self) -> Result<Range<usize>, Fault> {
        self.expect(b'"')?;
        let key = self.at - 1..strings::end(self.simd, self.bytes, self.at)?;
        self.at = key.end;
        self.expect(b':').map(|()| key)
    }

    /// `closers` holds the bracket that each open array or object waits for.
    #[inline(always)]
    fn value(&mut self, closers: &mut Vec<u8>) -> Result<(), Fault> {
        loop {
            if closers.last() == Some(&b'}') {
                self.key()?;
            }
            match self.peek() {
                b'"' => self.at = strings::end(self.simd, self.bytes, self.at + 1)?,
                opener @ (b'[' | b'{') => {
                    let closer = if opener == b'[' { b']' } else { b'}' };
                    self.at += 1;
                    if !self.token(closer) {
                        closers.add(closer);
                        continue;
                    }
                }
                _ => {
                    let found = self.word_or_number();
                    self.require(found)?;
                }
            }
            loop {
                let Some(&closer) = closers.last() else { return Ok(()) };
                if self.token(b',') {
                    break;
                }
                self.expect(closer)?;
                closers.pop();
            }
        }
    }

    #[inline(always)]
    fn word_or_number(&mut self) -> bool {
        if self.eat(b"null") || self.eat(b"true") || self.eat(b"false") || self.eat(b"NaN") {
            return true;
        }
        self.eat(b"-");
        self.eat(b"Infinity")
            || (self.eat(b"0") || self.digits())
                && (!self.eat(b".") || self.digits())
                && (!(self.eat(b"e") || self.eat(b"E")) || self.exponent())
    }

    #[inline(always)]
    fn exponent(&mut self) -> bool {
        let _ = self.eat(b"+") || self.eat(b"-");
        self.digits()
    }

    #[inline(always)]
    fn digits(&mut self) -> bool {
        let count = self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        count > 0
    }
}
