//! Line numbers, and the lines in which two texts differ.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use memchr::{memchr, memchr_iter, memrchr};

/// The number, from 1, of the line that holds this offset.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

pub fn count(text: &str) -> usize {
    line_at(text, text.len()) - usize::from(text.is_empty() || text.ends_with('\n'))
}

/// The bytes of blank space that a line starts with.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The whole lines that a range touches, without the last one's ending.
pub fn around(text: &str, range: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = memrchr(b'\n', &bytes[..range.start]).map_or(0, |at| at + 1);
    start..memchr(b'\n', &bytes[range.end..]).map_or(text.len(), |at| range.end + at)
}

/// Two texts without the whole lines that they share at the start and at the end.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a> {
    pub old: &'a str,
    pub new: &'a str,
    /// Where the window starts in both texts.
    pub start: usize,
    head: &'a str,
}

impl<'a> Window<'a> {
    pub fn between(old: &'a str, new: &'a str) -> Self {
        let shared = shared_head(old.as_bytes(), new.as_bytes());
        let start = memrchr(b'\n', &old.as_bytes()[..shared]).map_or(0, |at| at + 1);

        let (old_rest, new_rest) = (&old.as_bytes()[start..], &new.as_bytes()[start..]);
        let mut tail = shared_tail(old_rest, new_rest);
        let starts_line = |side: &[u8]| side.len() == tail || side[side.len() - tail - 1] == b'\n';
        if !starts_line(old_rest) || !starts_line(new_rest) {
            let first_break = memchr(b'\n', &old_rest[old_rest.len() - tail..]);
            tail = first_break.map_or(0, |at| tail - at - 1);
        }
        Self { old: &old[start..old.len() - tail], new: &new[start..new.len() - tail], start, head: &old[..start] }
    }

    pub fn first_line(&self) -> usize {
        line_at(self.head, self.start)
    }
}

/// Comparing this many bytes at once is many times faster than comparing each.
const BLOCK: usize = 256;

/// How many bytes two texts have in common at their start.
fn shared_head(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK));
    let whole = blocks.take_while(|(x, y)| x == y).count() * BLOCK;
    let rest = a[whole..].iter().zip(&b[whole..]);
    whole + rest.take_while(|(x, y)| x == y).count()
}

fn shared_tail(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK));
    let whole = blocks.take_while(|(x, y)| x == y).count() * BLOCK;
    let rest = a.iter().rev().skip(whole).zip(b.iter().rev().skip(whole));
    whole + rest.take_while(|(x, y)| x == y).count()
}

/// Ascending line numbers as "line 3" or "lines 3, 7-9", cut off after a dozen ranges.
pub fn describe(numbers: impl IntoIterator<Item = usize>) -> String {
    const MOST: usize = 12;
    let mut ranges: Vec<(usize, usize)> = Vec::new();
    for number in numbers {
        match ranges.last_mut() {
            Some((_, last)) if number <= *last + 1 => *last = number.max(*last),
            _ => ranges.push((number, number)),
        }
    }
    let show =
        |&(first, last): &(usize, usize)| if first == last { first.to_string() } else { format!("{first}-{last}") };
    let (named, rest) = ranges.split_at(ranges.len().min(MOST));
    let list = named.iter().map(show).collect::<Vec<_>>().join(", ");
    match (named, rest.last()) {
        ([(first, last)], None) if first == last => format!("line {list}"),
        (_, None) => format!("lines {list}"),
        (_, Some((_, end))) => {
            let more: usize = rest.iter().map(|(first, last)| last - first + 1).sum();
            format!("lines {list} and {more} more up to line {end}")
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: usize,
    pub offset: usize,
    pub text: &'a str,
}

/// The lines of a text, without their endings.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let unended = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    memchr_iter(b'\n', text.as_bytes()).chain(unended).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}

/// The lines of a text, each with its number and its place.
pub fn all(text: &str) -> impl Iterator<Item = Line<'_>> {
    starting_at(text, 1, 0)
}

/// The lines of a part of a text, given the number and the offset of its first.
fn starting_at(part: &str, first: usize, mut offset: usize) -> impl Iterator<Item = Line<'_>> {
    split(part).zip(first..).map(move |(text, number)| {
        let line = Line { number, offset, text };
        offset += text.len() + 1;
        line
    })
}

/// The lines that only one of two texts has, wherever they stand. Repeated lines count as often as they occur.
#[derive(Debug)]
pub struct Difference<'a> {
    pub dropped: Vec<Line<'a>>,
    pub added: Vec<Line<'a>>,
}

impl<'a> Difference<'a> {
    pub fn between(old: &'a str, new: &'a str) -> Self {
        let window = Window::between(old, new);
        let first = window.first_line();
        // Lines that pair up in order need no table, and in most changes that is nearly all of them.
        let (mut dropped, mut added) = (Vec::new(), Vec::new());
        let mut olds = starting_at(window.old, first, window.start);
        let mut news = starting_at(window.new, first, window.start);
        loop {
            match (olds.next(), news.next()) {
                (None, None) => break,
                (Some(old), Some(new)) if old.text == new.text => {}
                (old, new) => {
                    dropped.extend(old);
                    added.extend(new);
                }
            }
        }
        if !dropped.is_empty() && !added.is_empty() {
            cancel_moved(&mut dropped, &mut added);
        }
        Self { dropped, added }
    }
}

/// Takes the lines that both lists have out of both.
fn cancel_moved<'a>(dropped: &mut Vec<Line<'a>>, added: &mut Vec<Line<'a>>) {
    let mut unmatched: HashMap<&str, usize> = HashMap::with_capacity(dropped.len());
    for line in dropped.iter() {
        *unmatched.entry(line.text).or_default() += 1;
    }
    let mut take = |line: &Line<'a>| match unmatched.get_mut(line.text) {
        Some(0) | None => false,
        Some(left) => {
            *left -= 1;
            true
        }
    };
    added.retain(|line| !take(line));
    // Of equal lines, the last ones count as dropped.
    dropped.reverse();
    dropped.retain(take);
    dropped.reverse();
}

/// "1 line" or "3 lines".
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The line number of each of some ascending offsets, in one pass.
pub fn lines_at(text: &str, offsets: impl IntoIterator<Item = usize>) -> impl Iterator<Item = usize> {
    let mut counted = 0;
    let mut line = 1;
    offsets.into_iter().map(move |offset| {
        line += memchr_iter(b'\n', &text.as_bytes()[counted..offset]).count();
        counted = offset;
        line
    })
}
