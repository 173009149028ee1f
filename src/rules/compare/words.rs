//! A text as its words, whatever the language. Blanks, quotes, semicolons and trailing commas are layout.

use std::ops::Range;

use crate::rules::syntax::is_word;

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
    let bytes = &text.as_bytes()[..part.end];
    std::iter::from_fn(move || {
        loop {
            let start = next;
            let first = *bytes.get(start)?;
            next += 1;
            // Nearly all of a file is ASCII, which needs no decoding.
            let starts_word = match first {
                b' ' | b'\t' | b'\n' => continue,
                b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' => true,
                _ => {
                    let character = if first.is_ascii() { first.into() } else { text[start..].chars().next()? };
                    next = start + character.len_utf8();
                    if is_layout(character, &text[next..]) {
                        continue;
                    }
                    !first.is_ascii() && is_word(character)
                }
            };
            if starts_word {
                next = end_of_word(text, next, part.end);
            }
            return Some(Word { start, text: &text[start..next] });
        }
    })
}

fn end_of_word(text: &str, mut at: usize, limit: usize) -> usize {
    let bytes = &text.as_bytes()[..limit];
    while at < limit && (bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_') {
        at += 1;
    }
    if at == limit || bytes[at].is_ascii() {
        return at;
    }
    text[at..limit].find(|c| !is_word(c)).map_or(limit, |length| at + length)
}

fn is_layout(character: char, following: &str) -> bool {
    match character {
        ';' | '\'' | '"' | '`' | '‘' | '’' | '“' | '”' => true,
        ',' => following.trim_ascii_start().starts_with([')', ']', '}', '>']),
        '\\' => following.starts_with(['\n', '\'', '"', '`']),
        _ => character.is_whitespace(),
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
