//! Source text as tokens, with strings and comments told from code.
//!
//! A word reads the same inside a string and outside, so a quote that is misread does little harm.

use memchr::{memchr, memchr_iter};

use super::token::{KEY, Role, Token};
use crate::rules::syntax::{Dialect, is_word};

/// The longest first. `>>` is left out, since it also closes two lists of types.
const OPERATORS: [&str; 27] = [
    "===", "!==", "...", "==", "!=", "<=", ">=", "=>", "->", "&&", "||", "??", "?.", "**", "//", "<<", "::", ":=",
    "++", "--", "+=", "-=", "*=", "/=", "%=", "|=", "&=",
];
/// How far the end of a one-line string is looked for.
const LONGEST_STRING: usize = 10_000;

struct Lexer<'a> {
    dialect: Dialect,
    text: &'a str,
    at: usize,
    line: u32,
    /// The indentation of this line, until its first token has taken it.
    indent: Option<u8>,
    /// For each `${` that is open in a template, how many braces are open inside it.
    templates: Vec<usize>,
    code: Vec<Token<'a>>,
    comments: Vec<Token<'a>>,
}

/// The tokens of the code, and those of the comments.
pub fn lex(dialect: Dialect, text: &str, line: u32) -> (Vec<Token<'_>>, Vec<Token<'_>>) {
    let code = Vec::with_capacity(text.len() / 4);
    let mut lexer = Lexer { dialect, text, at: 0, line, indent: Some(0), templates: vec![], code, comments: vec![] };
    while lexer.skip_blanks().is_some() {
        lexer.step();
    }
    (lexer.code, lexer.comments)
}

/// The word, number, operator or single character that a text starts with.
pub fn first_piece(text: &str) -> &str {
    let bytes = text.as_bytes();
    let length = match text.find(|c| !is_word(c)).unwrap_or(text.len()) {
        0 if bytes.get(1).is_some_and(u8::is_ascii_punctuation) && b"=!.<>-&|?*/:+%".contains(&bytes[0]) => {
            OPERATORS.iter().find(|operator| text.starts_with(**operator)).map_or(1, |operator| operator.len())
        }
        0 => text.chars().next().map_or(0, char::len_utf8),
        length => length,
    };
    &text[..length]
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// How many there were, or `None` at the end of the text.
    fn skip_blanks(&mut self) -> Option<u8> {
        let mut count: u8 = 0;
        loop {
            match self.text.as_bytes().get(self.at)? {
                b'\n' => {
                    self.line += 1;
                    self.indent = Some(0);
                }
                b'\t' => self.indent = self.indent.map(|indent| indent.saturating_add(8)),
                b' ' | b'\r' | b'\x0c' => self.indent = self.indent.map(|indent| indent.saturating_add(1)),
                _ => return Some(count),
            }
            self.at += 1;
            count = count.saturating_add(1);
        }
    }

    fn push(&mut self, text: &'a str, role: Role, blanks: Option<u8>) {
        self.code.push(Token { indent: self.indent.take(), blanks, role, ..Token::new(text, self.line) });
        self.at += text.len();
    }

    fn step(&mut self) {
        if let Some(length) = self.comment_length() {
            return self.comment(length);
        }
        if let Some((opening, closing)) = self.quotes() {
            self.push(opening, Role::OpeningQuote, None);
            return self.string(closing, !opening.starts_with('r'));
        }
        let piece = first_piece(self.rest());
        let ends_key = self.dialect == Dialect::Yaml && piece == ":" && self.rest()[1..].starts_with([' ', '\n']);
        if ends_key {
            self.code.push(Token::new(KEY, self.line));
        }
        match (piece, self.templates.last_mut()) {
            ("}", Some(0)) => {
                self.templates.pop();
                self.push(piece, Role::Code, None);
                return self.string("`", true);
            }
            ("}", Some(open)) => *open -= 1,
            ("{", Some(open)) => *open += 1,
            _ => {}
        }
        self.push(piece, Role::Code, None);
    }

    fn comment_length(&self) -> Option<usize> {
        use Dialect::{C, Commands, Css, Go, JavaScript, Json, Other, Python, Rust, Sql, Yaml};
        let rest = self.rest();
        let previous = self.text.as_bytes()[..self.at].last().copied().unwrap_or(b' ');
        let runs_to_line_end = match (rest.as_bytes(), self.dialect) {
            ([b'/', b'*', ..], C | Css | Go | JavaScript | Json | Rust | Sql) => {
                return Some(rest[2..].find("*/").map_or(rest.len(), |length| length + 4));
            }
            // Not in an address.
            ([b'/', b'/', ..], C | Css | Go | JavaScript | Json | Other | Rust) => previous != b':',
            ([b'#', ..], Commands | Other | Yaml) => previous.is_ascii_whitespace(),
            ([b'#', ..], Python) | ([b'-', b'-', ..], Sql) => true,
            _ => false,
        };
        runs_to_line_end.then(|| memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()))
    }

    fn comment(&mut self, length: usize) {
        let comment = &self.rest()[..length];
        for (text, line) in comment.trim_end_matches("*/").split('\n').zip(self.line..) {
            // Formatters rewrite the marks that start a comment's line, and those of a list in it.
            let mut rest = text.trim_start_matches(['/', '*', '#', '!', '-', '+', '•', ' ', '\t']).trim();
            while !rest.is_empty() {
                let piece = first_piece(rest);
                self.comments.push(Token::new(piece, line));
                rest = rest[piece.len()..].trim_start();
            }
        }
        self.line += memchr_iter(b'\n', comment.as_bytes()).count() as u32;
        self.at += length;
    }

    /// What opens and what closes the string that starts here.
    fn quotes(&self) -> Option<(&'a str, &'a str)> {
        use Dialect::{Go, JavaScript, Markup, Python, Rust};
        let rest = self.rest();
        let (opening, closing) = match (rest.as_bytes(), self.dialect) {
            // An attribute may hold code, and the text between tags is prose.
            (_, Markup | Dialect::Component) => return None,
            ([b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..], Python) => (&rest[..3], &rest[..3]),
            ([b'r', b'#', b'"', ..], Rust) => (&rest[..3], "\"#"),
            ([b'r', b'"', ..], Rust) => (&rest[..2], "\""),
            ([b'"', ..], Rust) | ([b'`', ..], Go | JavaScript) => (&rest[..1], &rest[..1]),
            ([b'\'', ..], Rust) if !is_character(rest) => return None,
            ([b'\'', ..], JavaScript) if self.text[..self.at].ends_with(is_word) => return None,
            ([b'"' | b'\'', ..], _) if self.closes_on_this_line() => (&rest[..1], &rest[..1]),
            ([b'/', ..], JavaScript) if self.expects_value() && self.closes_on_this_line() => ("/", "/"),
            _ => return None,
        };
        Some((opening, closing))
    }

    fn expects_value(&self) -> bool {
        self.code.last().is_none_or(|last| last.is_any("( , = : [ ! && || ? => return"))
    }

    fn closes_on_this_line(&self) -> bool {
        let mut bytes = self.rest().bytes().take(LONGEST_STRING);
        let quote = bytes.next();
        while let Some(byte) = bytes.next().filter(|byte| *byte != b'\n') {
            if Some(byte) == quote {
                return true;
            } else if byte == b'\\' {
                bytes.next();
            }
        }
        false
    }

    /// Reads to the end of a string, or to the next `${` of a template.
    fn string(&mut self, closing: &'a str, has_escapes: bool) {
        let is_template = closing == "`" && self.dialect == Dialect::JavaScript;
        let has_escapes = has_escapes && (closing != "`" || is_template);
        let mut keeps_blanks = closing.len() == 1 && !is_template;
        let mut is_escaped = false;
        while let Some(blanks) = self.skip_blanks() {
            let rest = self.rest();
            is_escaped &= blanks == 0;
            keeps_blanks &= self.indent.is_none();
            if !is_escaped && rest.starts_with(closing) {
                return self.push(&rest[..closing.len()], Role::ClosingQuote, keeps_blanks.then_some(blanks));
            } else if !is_escaped && is_template && rest.starts_with("${") {
                self.templates.push(0);
                self.push("$", Role::Quoted, None);
                return self.push("{", Role::Code, None);
            }
            let is_single = |c: char| c.is_ascii() && (!is_word(c) || (is_escaped && "nrt".contains(c)));
            let piece = if rest.starts_with(is_single) { &rest[..1] } else { first_piece(rest) };
            self.push(piece, Role::Quoted, keeps_blanks.then_some(blanks));
            is_escaped = has_escapes && !is_escaped && piece == "\\";
            // Formatters space out the expressions in Python's f-strings.
            if self.dialect == Dialect::Python && matches!(piece, "{" | "}") {
                keeps_blanks = piece == "}" && closing.len() == 1;
            }
        }
    }
}

/// Whether a quote in Rust starts a character, and not a lifetime.
fn is_character(text: &str) -> bool {
    text.starts_with("'\\") || text.chars().nth(2) == Some('\'')
}
