//! The tokens that the grammar is given, and the keywords that open and close compound commands.

use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use super::Scanned;
use crate::shell::{BAD_SYNTAX, TOO_DEEP};

#[derive(Clone, Copy, PartialEq)]
pub enum Open {
    Subshell,
    Group,
    If,
    Loop,
    ForHead,
    CaseHead,
    Pattern,
    CaseBody,
    Test,
}

/// The tokens of one top-level line, with the compound commands that are open in it.
pub struct Line {
    pub tokens: Vec<Token>,
    pub open: Vec<Open>,
    /// A command may start here, so a keyword counts as one.
    pub fresh: bool,
    /// A newline here does not end the line.
    pub unfinished: bool,
    span: SourceSpan,
}

impl Line {
    pub fn new() -> Self {
        let position = |index| Arc::new(SourcePosition { index, line: 1, column: 1 });
        let span = SourceSpan { start: position(0), end: position(1) };
        Self { tokens: Vec::new(), open: Vec::new(), fresh: true, unfinished: false, span }
    }

    pub fn operator(&mut self, text: &str) {
        self.tokens.push(Token::Operator(text.into(), self.span.clone()));
        self.fresh = !text.contains(['<', '>']);
        self.unfinished = matches!(text, "&&" | "||" | "|");
    }

    pub fn word(&mut self, text: impl Into<String>, fresh: bool) {
        self.tokens.push(Token::Word(text.into(), self.span.clone()));
        (self.fresh, self.unfinished) = (fresh, false);
    }

    /// The grammar tells `2>` from `2 >` by the spans.
    pub fn descriptor(&mut self, digits: &str) {
        let span = SourceSpan { start: self.span.start.clone(), end: self.span.start.clone() };
        self.tokens.push(Token::Word(digits.into(), span));
    }

    pub fn follows(&self, texts: &[&str]) -> bool {
        self.tokens.last().is_some_and(|token| texts.contains(&token.to_str()))
    }

    pub fn turn(&mut self, to: Open) {
        self.open.pop();
        self.open.push(to);
    }

    /// Takes the word if it is a keyword here.
    pub fn keyword(&mut self, text: &str) -> Scanned<bool> {
        let top = self.open.last().copied();
        match (top, text) {
            _ if self.follows(&["for", "case", "function"]) => return Ok(false),
            (Some(Open::Test), "]]") => {
                self.open.pop();
                return Ok(true);
            }
            (Some(Open::CaseHead), "in") => self.turn(Open::Pattern),
            (Some(Open::ForHead), "in" | "do") => self.turn(Open::Loop),
            (Some(Open::Pattern | Open::CaseBody), "esac") if self.fresh => {
                self.open.pop();
                self.word(text, true);
                self.word("}", true);
                return Ok(true);
            }
            (Some(Open::Pattern | Open::Test), _) => return Ok(false),
            _ if !self.fresh => return Ok(false),
            (_, "time" | "-p") => return Ok(true),
            (_, "[[") => {
                self.open.push(Open::Test);
                return Ok(false);
            }
            (_, "{") => self.open.push(Open::Group),
            (_, "if") => self.open.push(Open::If),
            (_, "while" | "until") => self.open.push(Open::Loop),
            (_, "for") => self.open.push(Open::ForHead),
            (_, "case") => {
                // The grammar's time doubles with each level of `case`, and it takes `esac)` for a pattern.
                if self.open.iter().filter(|open| **open == Open::CaseBody).count() >= 3 {
                    return Err(TOO_DEEP);
                }
                self.open.push(Open::CaseHead);
                self.word("{", true);
            }
            (Some(Open::Group), "}") | (Some(Open::If), "fi") | (Some(Open::Loop), "done") => drop(self.open.pop()),
            (_, "then" | "elif" | "else" | "do" | "!" | "function") => {}
            (_, "}" | "fi" | "done" | "esac") => return Err(BAD_SYNTAX),
            _ => return Ok(false),
        }
        self.word(text, !matches!(text, "for" | "case" | "function") && (top, text) != (Some(Open::ForHead), "in"));
        Ok(true)
    }
}
