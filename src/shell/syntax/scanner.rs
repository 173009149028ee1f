//! A position in the text, with the limits that keep parsing short.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Word;

pub const MAX_TOKENS: u32 = 50_000;
const MAX_DEPTH: usize = 24;

/// The text is wrong, is not understood, or is past a limit.
pub struct Unparsed;

pub type Parsed<T> = Result<T, Unparsed>;

pub struct OpenHeredoc {
    pub end: String,
    pub is_quoted: bool,
    pub strips_tabs: bool,
    pub body: Rc<OnceCell<Word>>,
}

pub struct Scanner<'a> {
    pub rest: &'a str,
    /// The heredocs whose bodies start after the next newline.
    pub heredocs: Vec<OpenHeredoc>,
    tokens: u32,
    depth: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, heredocs: Vec::new(), tokens: 0, depth: 0 }
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    /// Empty at the end of the text.
    pub fn take_char(&mut self) -> &'a str {
        self.take(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    pub fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(stop).unwrap_or(self.rest.len()))
    }

    /// The text before `end`, which is passed too.
    pub fn take_through(&mut self, end: &str) -> Parsed<&'a str> {
        let (taken, rest) = self.rest.split_once(end).ok_or(Unparsed)?;
        self.rest = rest;
        Ok(taken)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    pub fn expect(&mut self, prefix: &str) -> Parsed<()> {
        if self.eat(prefix) { Ok(()) } else { Err(Unparsed) }
    }

    /// Counts a token, and returns its number.
    pub fn count(&mut self) -> Parsed<u32> {
        self.tokens += 1;
        if self.tokens > MAX_TOKENS { Err(Unparsed) } else { Ok(self.tokens) }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Unparsed);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses another text, under the same limits.
    pub fn within<T>(&mut self, text: &str, parse: impl FnOnce(&mut Scanner) -> Parsed<T>) -> Parsed<T> {
        let mut inner = Scanner { rest: text, heredocs: Vec::new(), tokens: self.tokens, depth: self.depth };
        let parsed = inner.nested(parse);
        self.tokens = inner.tokens;
        parsed
    }
}
