//! Wildcards and braces, as text.

use super::MAX_TARGETS;
use super::flow::UNLISTED;

pub fn has_wildcard(pattern: &str) -> bool {
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '*' | '?' => return true,
            '[' if chars.clone().take(64).any(|c| c == ']') => return true,
            _ => {}
        }
    }
    false
}

/// Text as a pattern that matches only itself.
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
    let mut chars = pattern.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })).collect()
}

/// A shell pattern: braces, slashes and a leading `!` are ordinary.
pub struct Pattern(Vec<u8>);

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        let pattern = &pattern[..pattern.floor_char_boundary(256)];
        Self(Self::plain(pattern))
    }

    /// Swaps the bytes that only fast-glob finds special for ones that UTF-8 never has.
    fn plain(text: &str) -> Vec<u8> {
        let swap = |(at, byte)| match byte {
            b'/' => 0xff,
            b'{' => 0xfe,
            b'}' => 0xfd,
            b'!' if at == 0 => 0xfc,
            _ => byte,
        };
        text.bytes().enumerate().map(swap).collect()
    }

    pub fn matches(&self, text: &str) -> bool {
        fast_glob::glob_match(&self.0, Self::plain(text))
    }
}

/// The alternatives of the first brace group, with where it starts and ends.
pub fn brace_group(pattern: &str) -> Option<(usize, Vec<String>, usize)> {
    let (mut open, mut bytes) = (Vec::<Vec<usize>>::new(), pattern.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'{' => open.push(vec![at]),
            b',' => open.last_mut().into_iter().for_each(|marks| marks.push(at)),
            b'}' => {
                let Some(mut marks) = open.pop() else { continue };
                marks.push(at);
                let parts: Vec<_> = marks.windows(2).map(|pair| pattern[pair[0] + 1..pair[1]].to_owned()).collect();
                if let Some(parts) = if let [only] = &parts[..] { sequence(only) } else { Some(parts) } {
                    return Some((marks[0], parts, at + 1));
                }
            }
            _ => {}
        }
    }
    None
}

fn sequence(range: &str) -> Option<Vec<String>> {
    let (from, to) = range.split_once("..")?;
    match (from.parse::<u32>(), to.parse::<u32>(), from.as_bytes(), to.as_bytes()) {
        (Ok(first), Ok(last), ..) => {
            let width = if from.starts_with('0') { from.len().min(16) } else { 0 };
            Some(numbers(first.min(last), first.max(last), width))
        }
        (.., &[first], &[last]) => Some((first..=last).map(|letter| char::from(letter).into()).collect()),
        _ => None,
    }
}

pub fn numbers(first: u32, last: u32, width: usize) -> Vec<String> {
    let mut numbers: Vec<_> = (first..=last).take(MAX_TARGETS).map(|number| format!("{number:0width$}")).collect();
    if last.saturating_sub(first) as usize >= MAX_TARGETS {
        numbers.push(UNLISTED.into());
    }
    numbers
}

/// `${value%pattern}` and its three relatives.
pub fn trim(value: &str, operator: &str, pattern: &Pattern) -> String {
    let mut cuts: Vec<_> = (0..=value.len()).filter(|at| value.is_char_boundary(*at)).collect();
    if matches!(operator, "%" | "##") {
        cuts.reverse();
    }
    let halves = cuts.into_iter().map(|at| value.split_at(at));
    let mut halves = halves.map(|(head, tail)| if operator.starts_with('%') { (tail, head) } else { (head, tail) });
    halves.find(|(cut, _)| pattern.matches(cut)).map_or(value, |(_, kept)| kept).into()
}
