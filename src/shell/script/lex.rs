//! The tokens that Python, JavaScript, Perl and Ruby have in common.

use super::Language;
use crate::shell::syntax::unescape;
use crate::shell::{MAX_DEPTH, MAX_TOKENS};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name or number, without Perl's sigil.
    Name(&'a str),
    Text(String),
    Mark(&'a str),
    /// Perl's `s///` or `tr///`.
    Substitution,
}

/// Opens a string with holes, which goes on as a sum and ends with `)`.
pub const TEMPLATE: &str = "\"";

const MARKS: [&str; 12] = ["===", "!==", "==", "!=", "<=", ">=", "=>", "->", "+=", "=~", "::", "||"];

struct Lexer<'a> {
    language: Language,
    rest: &'a str,
    tokens: Vec<Token<'a>>,
}

/// None if there are too many tokens.
pub fn tokens(language: Language, code: &str) -> Option<Vec<Token<'_>>> {
    let mut lexer = Lexer { language, rest: code, tokens: Vec::new() };
    lexer.code(0);
    (lexer.tokens.len() <= MAX_TOKENS).then_some(lexer.tokens)
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Lexer<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.ceil_char_boundary(bytes));
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    /// The text up to the next `end` without a backslash, which is passed.
    fn until(&mut self, end: &str) -> &'a str {
        let (bytes, mut at) = (self.rest.as_bytes(), 0);
        while at < bytes.len() && !(bytes[at] == end.as_bytes()[0] && bytes[at..].starts_with(end.as_bytes())) {
            at += if bytes[at] == b'\\' { 2 } else { 1 };
        }
        let text = self.take(at);
        self.take(end.len());
        text
    }

    fn code(&mut self, depth: usize) {
        use Language::{JavaScript, Perl, Python, Ruby};
        while let Some(c) = self.rest.chars().next().filter(|_| self.tokens.len() <= MAX_TOKENS) {
            let after_value =
                matches!(self.tokens.last(), Some(Token::Name(_) | Token::Text(_) | Token::Mark(")" | "]")));
            match (c, self.language) {
                (' ' | '\t' | '\r', _) | ('$' | '@', Perl | Ruby) => drop(self.take(1)),
                ('\\', _) => drop(self.take(if self.rest.starts_with("\\\n") { 2 } else { 1 })),
                ('#', Python | Perl | Ruby) => drop(self.take_while(|c| c != '\n')),
                ('/', JavaScript) if self.rest.starts_with("//") => drop(self.take_while(|c| c != '\n')),
                ('/', JavaScript) if self.rest.starts_with("/*") => drop(self.until("*/")),
                ('/', JavaScript | Perl | Ruby) if !after_value => self.regex(),
                ('\'' | '"' | '`', _) => self.string("", depth),
                _ if in_name(c) => self.name(depth),
                _ => {
                    let mark =
                        self.take(MARKS.iter().find(|mark| self.rest.starts_with(**mark)).map_or(1, |mark| mark.len()));
                    self.tokens.push(Token::Mark(match (mark, self.language) {
                        (".", Perl) => "+",
                        ("->" | "::", Perl | Ruby) => ".",
                        _ => mark,
                    }));
                }
            }
        }
    }

    fn regex(&mut self) {
        let (mut escaped, mut class) = (false, false);
        let end = self.rest[1..].find(|c| {
            let ends = c == '\n' || c == '/' && !escaped && !class;
            class = if escaped { class } else { c == '[' || class && c != ']' };
            escaped = c == '\\' && !escaped;
            ends
        });
        let pattern = self.take(end.map_or(self.rest.len(), |end| end + 2));
        self.take_while(in_name);
        self.tokens.push(Token::Text(pattern.trim_matches('/').into()));
    }

    fn name(&mut self, depth: usize) {
        let name = self.take_while(in_name);
        match (self.language, name) {
            (Language::Python, _)
                if name.len() <= 2
                    && self.rest.starts_with(['\'', '"'])
                    && name.chars().all(|c| "rbfuRBF".contains(c)) =>
            {
                self.string(&name.to_ascii_lowercase(), depth);
            }
            (Language::Perl, "s" | "tr") if self.rest.starts_with(['/', '|', '#', '!']) => {
                let delimiter = self.take(1);
                self.until(delimiter);
                self.until(delimiter);
                self.tokens.push(Token::Substitution);
            }
            (Language::Perl, "qw") if self.rest.starts_with('(') => {
                self.take(1);
                let words =
                    self.until(")").split_whitespace().flat_map(|word| [Token::Text(word.into()), Token::Mark(",")]);
                self.tokens.extend([Token::Mark("[")].into_iter().chain(words).chain([Token::Mark("]")]));
            }
            _ => self.tokens.push(Token::Name(name)),
        }
    }

    fn string(&mut self, prefix: &str, depth: usize) {
        let triple =
            self.language == Language::Python && (self.rest.starts_with("'''") || self.rest.starts_with("\"\"\""));
        let quote = self.take(if triple { 3 } else { 1 });
        let mut body = self.until(quote);
        let text = |text: &str| Token::Text(if prefix.contains('r') { text.into() } else { unescape(text) });
        let opener = match (self.language, quote) {
            (Language::Python, _) if prefix.contains('f') => "{",
            (Language::JavaScript, "`") => "${",
            (Language::Ruby, "\"") => "#{",
            (Language::Perl, "\"") => "$",
            _ => return self.tokens.push(text(body)),
        };
        self.tokens.push(Token::Mark(TEMPLATE));
        while let Some((before, after)) = body.split_once(opener).filter(|_| depth < MAX_DEPTH) {
            let (hole, after) = match after.strip_prefix('{').filter(|_| opener == "$") {
                None if opener == "$" => after.split_at(after.find(|c| !in_name(c)).unwrap_or(after.len())),
                braced => braced.unwrap_or(after).split_once('}').unwrap_or((after, "")),
            };
            self.tokens.extend([text(before), Token::Mark("+"), Token::Mark("(")]);
            let outer = std::mem::replace(&mut self.rest, hole);
            self.code(depth + 1);
            self.tokens.extend([Token::Mark(")"), Token::Mark("+")]);
            (self.rest, body) = (outer, after);
        }
        self.tokens.extend([text(body), Token::Mark(")")]);
    }
}
