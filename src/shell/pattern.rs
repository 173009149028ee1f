//! Wildcards and braces. In a pattern, a backslash makes the next character ordinary.

use std::ops::Range;

use super::budget::Budget;

/// What a longer pattern stands for is unknown.
pub const MAX_PATTERN: usize = 1024;
const MAX_ALTERNATIVES: usize = 1000;
const ALTERNATIVE_COST: usize = 256;

pub fn escape(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, '\\' | '*' | '?' | '[' | ']' | '{' | '}' | ',') {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

pub fn unescape(pattern: &str) -> String {
    let mut text = String::with_capacity(pattern.len());
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        text.extend(if c == '\\' { chars.next() } else { Some(c) });
    }
    text
}

/// The bytes that are not escaped, with their offsets.
fn active_bytes(pattern: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut bytes = pattern.bytes().enumerate();
    std::iter::from_fn(move || {
        loop {
            match bytes.next()? {
                (_, b'\\') => bytes.next(),
                active => return Some(active),
            };
        }
    })
}

pub fn has_wildcard(pattern: &str) -> bool {
    let has_class = pattern.contains(']');
    active_bytes(pattern).any(|(_, byte)| matches!(byte, b'*' | b'?') || (has_class && byte == b'['))
}

pub fn has_wildcard_or_brace(pattern: &str) -> bool {
    active_bytes(pattern).any(|(_, byte)| matches!(byte, b'*' | b'?' | b'[' | b'{'))
}

/// Whether one part of a pattern, between slashes, matches the name of a folder's entry.
pub fn matches(part: &str, name: &str) -> bool {
    let is_hidden = name.starts_with('.') && !part.starts_with('.');
    !is_hidden && fits(part, name)
}

/// As [`matches()`], but a wildcard may stand for a leading dot.
pub fn fits(part: &str, name: &str) -> bool {
    gix_glob::wildmatch(part.into(), name.into(), gix_glob::wildmatch::Mode::empty())
}

/// The patterns that `{a,b}` and `{1..3}` stand for. None if they are too many.
pub fn expand_braces(pattern: &str, work: &Budget) -> Option<Vec<String>> {
    let mut finished = Vec::new();
    let mut waiting = vec![pattern.to_owned()];
    while let Some(pattern) = waiting.pop() {
        match first_group(&pattern) {
            Some((group, alternatives)) => {
                work.spend(alternatives.len() * (ALTERNATIVE_COST + pattern.len()));
                let with = |middle: &String| [&pattern[..group.start], middle, &pattern[group.end..]].concat();
                waiting.extend(alternatives.iter().rev().map(with));
            }
            None => finished.push(pattern),
        }
        if finished.len() + waiting.len() > MAX_ALTERNATIVES || work.is_spent() {
            return None;
        }
    }
    Some(finished)
}

/// Where the first group without another inside it stands, and its alternatives.
fn first_group(pattern: &str) -> Option<(Range<usize>, Vec<String>)> {
    // The offsets of the latest opening brace and of the commas after it.
    let mut marks = Vec::new();
    for (at, byte) in active_bytes(pattern) {
        match byte {
            b'{' => marks = vec![at],
            b',' if !marks.is_empty() => marks.push(at),
            b'}' if !marks.is_empty() => {
                marks.push(at);
                let parts: Vec<_> = marks.windows(2).map(|pair| pattern[pair[0] + 1..pair[1]].to_owned()).collect();
                let alternatives = if let [only] = &parts[..] { numbers(only) } else { Some(parts) };
                if let Some(alternatives) = alternatives {
                    return Some((marks[0]..at + 1, alternatives));
                }
                marks.clear();
            }
            _ => {}
        }
    }
    None
}

fn numbers(range: &str) -> Option<Vec<String>> {
    let (from, to) = range.split_once("..")?;
    let width = if from.starts_with('0') { from.len() } else { 0 };
    let from: u32 = from.parse().ok()?;
    let to: u32 = to.parse().ok()?;
    let all = from.min(to)..=from.max(to);
    Some(all.take(MAX_ALTERNATIVES + 1).map(|number| format!("{number:0width$}")).collect())
}
