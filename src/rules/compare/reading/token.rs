//! A word or a mark, and the brackets among many of them.

use crate::model::words::among;
use crate::rules::syntax::is_word;

/// Marks that stand for layout where it has meaning.
pub const STATEMENT: &str = "<statement>";
pub const KEY: &str = "<key>";
pub const INDENT: &str = "<indent>";
pub const DEDENT: &str = "<dedent>";

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    /// The indentation of its line, if it is the first there.
    pub indent: Option<u8>,
    /// How many blanks precede it, if it is in a string whose blanks formatters keep.
    pub blanks: Option<u8>,
    pub role: Role,
    pub ignores_case: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Code,
    OpeningQuote,
    Quoted,
    ClosingQuote,
}

impl<'a> Token<'a> {
    pub fn new(text: &'a str, line: u32) -> Self {
        Self { text, line, indent: None, blanks: None, role: Role::Code, ignores_case: false }
    }

    /// Its text, or nothing if it is a part of a string.
    pub fn code(&self) -> &'a str {
        if self.role == Role::Code { self.text } else { "" }
    }

    pub fn is_any(&self, list: &str) -> bool {
        among(list, self.code())
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphanumeric() || c == '_')
    }

    pub fn is_inside_string(&self) -> bool {
        matches!(self.role, Role::Quoted | Role::ClosingQuote)
    }

    pub fn is_layout(&self) -> bool {
        matches!(self.text, STATEMENT | KEY | INDENT | DEDENT)
    }

    pub fn opens(&self) -> bool {
        matches!(self.code(), "(" | "[" | "{")
    }

    pub fn closes(&self) -> bool {
        matches!(self.code(), ")" | "]" | "}")
    }

    /// The same for two tokens that read the same.
    pub fn id(&self) -> u64 {
        self.text.bytes().fold(0, |id: u64, byte| {
            let byte = if self.ignores_case { byte.to_ascii_lowercase() } else { byte };
            (id.rotate_left(5) ^ u64::from(byte)).wrapping_mul(0x517c_c1b7_2722_0a95)
        })
    }
}

/// The text of the code at an index, or nothing if there is none.
pub fn code_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", Token::code)
}

pub fn code_before<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    code_at(tokens, index.wrapping_sub(1))
}

/// The tokens that are not marked as dropped.
pub fn without<'a>(mut tokens: Vec<Token<'a>>, dropped: &[bool]) -> Vec<Token<'a>> {
    let mut dropped = dropped.iter();
    tokens.retain(|_| dropped.next() == Some(&false));
    tokens
}

/// The runs of letters and digits in a text. In a script without blanks, each character is one.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !is_word(c) || c == '_').filter(|run| !run.is_empty());
    runs.chain(text.matches(|c: char| c.is_alphanumeric() && !is_word(c)))
}

/// Which brackets belong together.
pub struct Brackets {
    partners: Vec<Option<u32>>,
}

impl Brackets {
    pub fn of(tokens: &[Token<'_>]) -> Self {
        let mut partners = vec![None; tokens.len()];
        let mut open: Vec<usize> = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            if token.opens() {
                open.push(index);
            } else if let Some(start) = open.pop_if(|start| is_pair(tokens[*start].text, token.code())) {
                partners[start] = Some(index as u32);
                partners[index] = Some(start as u32);
            }
        }
        Self { partners }
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        self.partners.get(index)?.map(|partner| partner as usize)
    }

    /// The indices between a bracket and its partner that lie in no further brackets. Those brackets are included.
    pub fn children(&self, open: usize) -> impl Iterator<Item = usize> {
        let close = self.partner(open).unwrap_or(open);
        let next = |index: &usize| Some(self.partner(*index).filter(|end| end > index).unwrap_or(index + 1));
        std::iter::successors(Some(open + 1), next).take_while(move |index| *index < close)
    }
}

fn is_pair(open: &str, close: &str) -> bool {
    matches!((open, close), ("(", ")") | ("[", "]") | ("{", "}"))
}
