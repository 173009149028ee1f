//! Text as the words and operators that a formatter leaves alone.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::claude::edit::straight;
use crate::model::lines::Line;
use crate::model::path::FileKind;
use crate::rules::syntax::is_word;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Token {
    id: u64,
    is_word: bool,
}

fn tokens(kind: FileKind, text: &str) -> impl Iterator<Item = Token> {
    let layout = if kind == FileKind::Documents { "\"'`,;(){}\\*_-+|:#=<>" } else { "\"'`,;(){}\\" };
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest
            .trim_start_matches(|c: char| c.is_whitespace() || !c.is_alphanumeric() && layout.contains(straight(c)));
        let first = rest.chars().next()?;
        let end = if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let token;
        (token, rest) = rest.split_at(end);
        // Fixers swap these keywords, and formatters change the case of SQL and of hex digits.
        let token = if matches!(token, "var" | "const") { "let" } else { token.trim_end_matches('_') };
        let id = token.bytes().fold(0, |id: u64, byte| {
            (id.rotate_left(5) ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x517c_c1b7_2722_0a95)
        });
        Some(Token { id, is_word: first.is_alphanumeric() || first == '_' })
    })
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
        self.counts.iter().fold((0, 0), |(gains, losses), (token, &count)| {
            let against = -other.counts.get(token).unwrap_or(&0);
            (gains + count.min(against).max(0), losses + (-count).min(-against).max(0))
        })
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
