//! Indentation as marks, in the languages where it makes blocks. Its width is the formatter's.

use super::token::{DEDENT, INDENT, KEY, STATEMENT, Token, code_at};
use crate::rules::syntax::Dialect;

const PYTHON_BLOCKS: &str = "if elif else for while try except finally with def class async";

pub fn mark(dialect: Dialect, tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    match dialect {
        Dialect::Python => python(&tokens),
        Dialect::Yaml => yaml(&tokens),
        _ => tokens,
    }
}

/// The indentation of each block that is open.
#[derive(Default)]
struct Levels(Vec<usize>);

impl Levels {
    /// Adds the marks that lead to a line with this indentation.
    fn enter(&mut self, indent: usize, line: u32, marked: &mut Vec<Token<'_>>) {
        while self.0.pop_if(|level| *level > indent).is_some() {
            marked.push(Token::new(DEDENT, line));
        }
        if self.current() < indent {
            self.0.push(indent);
            marked.push(Token::new(INDENT, line));
        }
    }

    fn current(&self) -> usize {
        self.0.last().copied().unwrap_or(0)
    }
}

fn python<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut marked: Vec<Token<'a>> = Vec::with_capacity(tokens.len() * 5 / 4);
    let mut levels = Levels::default();
    let mut brackets: usize = 0;
    let mut in_header = false;
    // The indentation that a statement would have on a line of its own, if one may start here in mid-line.
    let mut in_line = None;
    let mut is_continued = false;
    for token in tokens {
        let is_quoted = token.is_inside_string();
        let starts_line = token.indent.filter(|_| brackets == 0 && !is_continued && !is_quoted);
        if let Some(indent) = starts_line.map(usize::from).or(in_line) {
            levels.enter(indent, token.line, &mut marked);
            marked.push(Token::new(STATEMENT, token.line));
            in_header = token.is_any(PYTHON_BLOCKS);
        }
        is_continued = token.code() == "\\";
        in_line = match token.code() {
            ";" => Some(levels.current()),
            ":" if brackets == 0 && in_header => Some(levels.current() + 1),
            _ => None,
        };
        brackets = (brackets + usize::from(token.opens())).saturating_sub(usize::from(token.closes()));
        if !matches!(token.code(), ";" | "\\") {
            marked.push(*token);
        }
    }
    marked
}

/// Only keys and items count, since long values are folded.
fn yaml<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut marked = Vec::with_capacity(tokens.len() * 5 / 4);
    let mut levels = Levels::default();
    let mut brackets: usize = 0;
    for line in tokens.chunk_by(|a, b| a.line == b.line) {
        let (indent, number) = (usize::from(line[0].indent.unwrap_or(0)), line[0].line);
        let is_item = code_at(line, 0) == "-";
        let key = line.iter().position(|token| token.text == KEY).map(|end| &line[..end]);
        let is_sentence = |key: &[Token<'_>]| key.windows(2).any(|pair| pair.iter().all(Token::is_word));
        let has_key = key.is_some_and(|key| !is_sentence(key));
        if brackets == 0 && (is_item || has_key) {
            // A list may stand in line with its key, or further in.
            levels.enter(indent + usize::from(is_item), number, &mut marked);
        }
        for token in line {
            brackets = (brackets + usize::from(token.opens())).saturating_sub(usize::from(token.closes()));
        }
        marked.extend(line);
    }
    marked
}
