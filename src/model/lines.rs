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
        let (a, b) = (old.as_bytes(), new.as_bytes());
        let blocks = a.chunks_exact(256).zip(b.chunks_exact(256)).take_while(|(x, y)| x == y).count() * 256;
        let shared = blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(x, y)| x == y).count();
        let start = memrchr(b'\n', &a[..shared]).map_or(0, |at| at + 1);

        let (a, b) = (&a[start..], &b[start..]);
        let blocks = a.rchunks_exact(256).zip(b.rchunks_exact(256)).take_while(|(x, y)| x == y).count() * 256;
        let rest = a.iter().rev().skip(blocks).zip(b.iter().rev().skip(blocks));
        let shared = blocks + rest.take_while(|(x, y)| x == y).count();
        let starts_line = |side: &[u8]| side.len() == shared || side[side.len() - shared - 1] == b'\n';
        let tail = match starts_line(a) && starts_line(b) {
            true => shared,
            false => memchr(b'\n', &a[a.len() - shared..]).map_or(0, |at| shared - at - 1),
        };
        Self { old: &old[start..old.len() - tail], new: &new[start..new.len() - tail], start, head: &old[..start] }
    }

    pub fn first_line(&self) -> usize {
        line_at(self.head, self.start)
    }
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
    memchr_iter(b'\n', text.as_bytes())
        .chain(unended)
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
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
        let numbered = |side: &'a str| {
            let mut next = window.start;
            split(side).zip(first..).map(move |(text, number)| {
                let offset = next;
                next += text.len() + 1;
                Line { number, offset, text }
            })
        };
        // Lines that pair up in order need no table, and in most changes that is nearly all of them.
        let (mut dropped, mut added) = (Vec::new(), Vec::new());
        let (mut olds, mut news) = (numbered(window.old), numbered(window.new));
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
            let mut unmatched: HashMap<&str, usize> = HashMap::with_capacity(dropped.len());
            dropped.iter().for_each(|line| *unmatched.entry(line.text).or_default() += 1);
            let mut take =
                |line: &Line<'a>| unmatched.get_mut(line.text).filter(|left| **left > 0).map(|left| *left -= 1);
            added.retain(|line| take(line).is_none());
            dropped.reverse();
            dropped.retain(|line| take(line).is_some());
            dropped.reverse();
        }
        Self { dropped, added }
    }
}

/// "1 line" or "3 lines".
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The line number of each of some ascending offsets, in one pass.
pub fn lines_at(text: &str, offsets: impl IntoIterator<Item = usize>) -> impl Iterator<Item = usize> {
    offsets.into_iter().scan((0, 1), |(done, line), offset| {
        *line += memchr_iter(b'\n', &text.as_bytes()[std::mem::replace(done, offset)..offset]).count();
        Some(*line)
    })
}
