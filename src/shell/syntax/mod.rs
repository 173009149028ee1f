//! Shell text to a syntax tree.
//!
//! The grammar is brush-parser's, but it is never given the text: its tokenizer and word parser hang, overflow the
//! stack or panic on short inputs. It gets operators, keywords whose nesting was counted, and a number for each word.

mod commands;
mod line;
mod word;

use std::rc::Rc;

use brush_parser::ast;

pub use self::word::{Parameter, Piece, Word, is_name, unescape};
use super::{MAX_DEPTH, MAX_LENGTH, MAX_TOKENS, TOO_DEEP, TOO_LONG};

pub type Lists = Vec<ast::CompoundList>;
type Scanned<T> = Result<T, &'static str>;

#[derive(Default)]
pub struct Script {
    /// The lines that parsed.
    pub lists: Lists,
    pub trouble: Option<&'static str>,
    words: Vec<Word>,
    pub tokens: usize,
}

impl Script {
    /// The word behind a number in the tree, and that number.
    pub fn word(&self, token: &str) -> (&Word, usize) {
        let number = token.strip_prefix('#').and_then(|number| number.parse().ok()).unwrap_or(0);
        (&self.words[number], number)
    }
}

pub fn parse(text: &str) -> Rc<Script> {
    let mut script = Script { words: vec![Word::unknown()], ..Script::default() };
    let mut lists = Vec::new();
    let head = &text[..text.floor_char_boundary(MAX_LENGTH)];
    let scanned = Scanner { rest: head, script: &mut script, depth: 0 }.commands(&mut lists, false);
    let trouble = if head.len() < text.len() { Some(TOO_LONG) } else { scanned.err().or(script.trouble) };
    Rc::new(Script { lists, trouble, ..script })
}

struct Scanner<'a> {
    rest: &'a str,
    script: &'a mut Script,
    depth: usize,
}

impl<'a> Scanner<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(stop).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.starts_with(prefix) && !self.take(prefix.len()).is_empty()
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    fn count_token(&mut self) -> Scanned<()> {
        self.script.tokens += 1;
        if self.script.tokens > MAX_TOKENS { Err(TOO_LONG) } else { Ok(()) }
    }

    fn deeper<T>(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
        if self.depth >= MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        self.depth += 1;
        let scanned = scan(self);
        self.depth -= 1;
        scanned
    }

    fn within<'b>(&'b mut self, text: &'b str) -> Scanner<'b> {
        Scanner { rest: text, script: self.script, depth: self.depth }
    }
}
