//! The lines that a change adds to a file, wherever they stand and however they are indented.

use foldhash::{HashMap, HashSet};
use gix::bstr::ByteSlice;

/// Like git, this takes a file for binary if it has a NUL among so many first bytes.
const SNIFFED: usize = 8000;

pub type Lines<'a> = HashSet<&'a [u8]>;

/// The content's lines that are not blank. A binary file is one line.
pub fn of(content: &[u8]) -> Lines<'_> {
    if content[..content.len().min(SNIFFED)].contains(&0) {
        return Lines::from_iter([content]);
    }
    content.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect()
}

pub fn added<'a>(base: Option<&[u8]>, content: &'a [u8]) -> Lines<'a> {
    let mut lines = of(content);
    remove(&mut lines, base.unwrap_or_default());
    lines
}

/// Takes out the lines that the content has.
pub fn remove(lines: &mut Lines<'_>, content: &[u8]) {
    let present = of(content);
    lines.retain(|line| !present.contains(line));
}

/// Whether the content has the change from `base` to `changed`.
pub fn is_applied(base: Option<&[u8]>, changed: &[u8], content: &[u8]) -> bool {
    let present = of(content);
    let (new, removed) = (added(base, changed), added(Some(changed), base.unwrap_or_default()));
    if !new.is_empty() {
        new.iter().all(|line| present.contains(line))
    } else if !removed.is_empty() {
        removed.iter().all(|line| !present.contains(line))
    } else {
        content == changed
    }
}

/// Each line that is not blank, with the one after it. An empty line stands for the file's start and its end.
fn neighbours(content: &[u8]) -> HashSet<(&[u8], &[u8])> {
    let lines = || content.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let edge: [&[u8]; 1] = [b""];
    edge.into_iter().chain(lines()).zip(lines().chain(edge)).collect()
}

/// A change that only removes, repeats or reorders lines. It is known by the lines that it made neighbours, or parted.
pub struct Rearrangement<'a> {
    joined: HashSet<(&'a [u8], &'a [u8])>,
    parted: HashSet<(&'a [u8], &'a [u8])>,
}

impl<'a> Rearrangement<'a> {
    pub fn between(base: &'a [u8], changed: &'a [u8]) -> Self {
        let (before, after) = (neighbours(base), neighbours(changed));
        Self { joined: &after - &before, parted: &before - &after }
    }

    pub fn shows_in(&self, content: &[u8]) -> bool {
        !self.joined.is_disjoint(&neighbours(content))
    }

    /// Whether the content is still as it was before the change, in all those places.
    pub fn is_absent_from(&self, content: &[u8]) -> bool {
        !self.parted.is_empty() && self.parted.is_subset(&neighbours(content)) && !self.shows_in(content)
    }
}

/// The share of the words of `lines` that `others` have too. It is 0 if there are none, as in a binary file.
pub fn share_of_words(lines: &Lines<'_>, others: &Lines<'_>) -> f64 {
    let (wanted, found) = (words(lines), words(others));
    let shared: usize = wanted.iter().map(|(word, count)| *count.min(found.get(word).unwrap_or(&0))).sum();
    shared as f64 / wanted.values().sum::<usize>().max(1) as f64
}

fn words<'a>(lines: &Lines<'a>) -> HashMap<&'a [u8], usize> {
    let is_between = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
    let mut counts = HashMap::default();
    let texts = lines.iter().filter(|line| !line.contains(&0));
    for word in texts.flat_map(|line| line.split(is_between)).filter(|word| !word.is_empty()) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}
