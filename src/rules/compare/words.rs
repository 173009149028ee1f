//! A text as its words, whatever the language. Blanks, quotes, semicolons and trailing commas are layout.

use std::ops::Range;

use crate::rules::syntax::is_word;

const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];

/// A name or a number, a mark of punctuation, or one character of a script that has no spaces.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The words in a part of a text. The whole text is needed to see what follows a comma.
pub fn within(text: &str, part: Range<usize>) -> impl Iterator<Item = Word<'_>> {
    let mut next = part.start;
    std::iter::from_fn(move || {
        loop {
            let start = next;
            let rest = &text[start..part.end];
            let first = rest.chars().next()?;
            next += if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
            if !is_layout(first, &text[next..]) {
                return Some(Word { start, text: &text[start..next] });
            }
        }
    })
}

fn is_layout(character: char, following: &str) -> bool {
    match character {
        ';' => true,
        ',' => following.trim_start().starts_with([')', ']', '}', '>']),
        '\\' => following.starts_with(['\n', '\'', '"', '`']),
        _ => character.is_whitespace() || QUOTES.contains(&character),
    }
}

pub fn of(text: &str) -> impl Iterator<Item = &str> {
    within(text, 0..text.len()).map(|word| word.text)
}

/// The words that tell one text from another, which punctuation does not. In a script with no spaces a single
/// character does not either, so each comes with the next.
pub fn telling(text: &str) -> impl Iterator<Item = &str> {
    within(text, 0..text.len()).filter_map(|word| {
        let first = word.text.chars().next().filter(|first| first.is_alphanumeric() || *first == '_')?;
        let partner = text[word.end()..].chars().next().filter(|next| !is_word(first) && next.is_alphanumeric());
        Some(&text[word.start..word.end() + partner.map_or(0, char::len_utf8)])
    })
}

/// Whether the words of `part` stand in `text`, in a row.
pub fn contain(text: &str, part: &str) -> bool {
    let in_a_row = |text: &str| of(text).fold(" ".to_owned(), |row, word| row + word + " ");
    text.contains(part) || in_a_row(text).contains(&in_a_row(part.trim_end().trim_end_matches(',')))
}
