//! Text as the words and operators that a formatter leaves alone.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::fixers::without_lint;
use crate::model::lines::Line;
use crate::model::path::FileKind;
use crate::model::text::straight;
use crate::rules::syntax::is_word;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Token {
    id: u64,
    is_word: bool,
}

impl Token {
    /// Without case, which formatters change in SQL and in hex digits, except in a camelCase name.
    fn of(piece: &str) -> Self {
        let has_hump = piece.starts_with(char::is_alphabetic)
            && piece.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        let id = piece.bytes().fold(u64::from(has_hump), |id: u64, byte| {
            (id.rotate_left(5) ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x517c_c1b7_2722_0a95)
        });
        Self { id, is_word: piece.starts_with(|c: char| c.is_alphanumeric() || c == '_') }
    }
}

pub fn pieces(kind: FileKind, text: &str) -> impl Iterator<Item = &str> {
    let layout = if kind == FileKind::Documents { "\"'`,;(){}\\*_-+|:#=<>" } else { "\"'`,;(){}\\" };
    pieces_apart_from(layout, text)
}

pub fn pieces_apart_from<'a>(layout: &str, text: &'a str) -> impl Iterator<Item = &'a str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest
            .trim_start_matches(|c: char| c.is_whitespace() || !c.is_alphanumeric() && layout.contains(straight(c)));
        let piece;
        (piece, rest) = decimal(rest).or_else(|| {
            let first = rest.chars().next()?;
            let word = is_word(first).then(|| rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
            Some(rest.split_at(word.unwrap_or(first.len_utf8())))
        })?;
        // Fixers swap these keywords.
        Some(if matches!(piece, "var" | "const") { "let" } else { piece.trim_end_matches('_') })
    })
}

/// Splits off a number at the start, without the zeros that formatters add and remove around a decimal point.
fn decimal(text: &str) -> Option<(&str, &str)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits(text);
    let fraction = text[whole..].strip_prefix('.').map_or(0, digits);
    if fraction == 0 {
        return (whole > 0).then(|| text.split_at(whole));
    }
    let (number, rest) = text.split_at(whole + 1 + fraction);
    let short = number.trim_matches('0').trim_end_matches('.');
    Some((if short.is_empty() { "0" } else { short }, rest))
}

fn tokens(kind: FileKind, text: &str) -> impl Iterator<Item = Token> {
    pieces(kind, if kind == FileKind::Code { without_lint(text) } else { text }).map(Token::of)
}

/// The same for two lines that differ only in layout. `None` for a line that is all layout.
pub fn signature(kind: FileKind, line: &str) -> Option<u64> {
    let mut hasher = FixedState::default().build_hasher();
    (tokens(kind, line).inspect(|token| token.hash(&mut hasher)).count() > 0).then(|| hasher.finish())
}

/// A count, possibly negative, for each token.
pub struct Bag {
    kind: FileKind,
    counts: HashMap<Token, i64>,
}

impl Bag {
    pub fn new(kind: FileKind) -> Self {
        Self { kind, counts: HashMap::default() }
    }

    pub fn add(&mut self, lines: &[Line<'_>], times: i64) {
        for token in lines.iter().flat_map(|line| tokens(self.kind, line.text)) {
            *self.counts.entry(token).or_default() += times;
        }
    }

    pub fn size(&self) -> i64 {
        self.counts.values().map(|count| count.abs()).sum()
    }

    pub fn gained(&self) -> i64 {
        self.counts.values().filter(|count| **count > 0).sum()
    }

    /// How many of this bag's gains the other loses, and how many of its losses the other gains.
    pub fn opposed_by(&self, other: &Self) -> (i64, i64) {
        let lost = |gainer: &Self, loser: &Self| gainer.lost_in(loser).map(|(_, count)| count).sum();
        (lost(self, other), lost(other, self))
    }

    /// How many of this bag's gains the other loses, and `rest` does not have at all.
    pub fn vanished(&self, other: &Self, rest: &Self) -> i64 {
        self.lost_in(other).filter(|(token, _)| !rest.counts.contains_key(token)).map(|(_, count)| count).sum()
    }

    /// Whether the other loses some words of this bag's gains, and only such as are in the list.
    pub fn loses_only(&self, other: &Self, words: &str) -> bool {
        let mut lost = self.lost_in(other).filter(|(token, _)| token.is_word).peekable();
        lost.peek().is_some() && lost.all(|(token, _)| words.split(' ').any(|word| Token::of(word) == token))
    }

    fn lost_in(&self, other: &Self) -> impl Iterator<Item = (Token, i64)> {
        let lost = |(token, count): (&Token, &i64)| (*token, (*count).min(-other.counts.get(token).unwrap_or(&0)));
        self.counts.iter().map(lost).filter(|(_, count)| *count > 0)
    }

    /// Takes a line's words out. Returns how many were there and how many were not.
    pub fn take_words(&mut self, line: &str) -> (usize, usize) {
        let (mut found, mut missing) = (0, 0);
        for word in tokens(self.kind, line).filter(|token| token.is_word) {
            match self.counts.get_mut(&word).filter(|count| **count > 0) {
                Some(count) => (*count, found) = (*count - 1, found + 1),
                None => missing += 1,
            }
        }
        (found, missing)
    }
}
