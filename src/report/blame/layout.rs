//! Seeing through a change of layout: a line that has only the words of earlier lines is as old as they are.

use std::ops::Range;

use crate::model::diff::{equal_runs, hunks_of};
use crate::rules::compare::words;

/// If more words than this lie between a passage's first and last difference, all of them count as changed.
const MOST_COMPARED: usize = 20_000;
/// Which quote is used is layout. Whether there is one is not.
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Some lines in a row. What follows them in the text tells whether their last comma matters.
pub struct Passage<'a> {
    text: &'a str,
    /// Without their endings.
    lines: Vec<Range<usize>>,
}

/// A word, and which of a passage's lines has it.
struct Placed<'a> {
    line: usize,
    text: &'a str,
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str, part: Range<usize>) -> Self {
        let mut start = part.start;
        let place = |line: &str| {
            let range = start..start + line.len();
            start = range.end + 1;
            range
        };
        Self { text, lines: text[part].split_terminator('\n').map(place).collect() }
    }

    pub fn part(&self, lines: &Range<usize>) -> Self {
        Self { text: self.text, lines: self.lines[lines.clone()].to_vec() }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn lines(&self) -> Vec<&'a str> {
        self.lines.iter().map(|line| &self.text[line.clone()]).collect()
    }

    fn words(&self) -> Vec<Placed<'a>> {
        let mut all = Vec::new();
        for (line, range) in self.lines.iter().enumerate() {
            let words = words::within(self.text, range.clone()).map(|word| (word.start, word.text));
            let quotes = self.text[range.clone()].match_indices(QUOTES).map(|(at, _)| (range.start + at, "\""));
            let mut of_line: Vec<(usize, &str)> = words.chain(quotes).collect();
            of_line.sort();
            all.extend(of_line.into_iter().map(|(_, text)| Placed { line, text }));
        }
        all
    }
}

/// For each line of `new` that only lays out words of `old` anew, the latest of their `origins`.
pub fn inherited<Origin: Copy + Ord>(old: &Passage<'_>, origins: &[Origin], new: &Passage<'_>) -> Vec<Option<Origin>> {
    let mut inherited = vec![None; new.len()];
    if old.len() == 0 || new.len() == 0 {
        return inherited;
    }
    let (old_words, new_words) = (old.words(), new.words());
    let [old_texts, new_texts] = [&old_words, &new_words].map(|all| all.iter().map(|it| it.text).collect::<Vec<_>>());
    let hunks = hunks_of(&old_texts, &new_texts, MOST_COMPARED);
    for run in equal_runs(&hunks, old_words.len()) {
        for (was, is) in old_words[run.old].iter().zip(&new_words[run.new]) {
            inherited[is.line] = inherited[is.line].max(Some(origins[was.line]));
        }
    }
    for hunk in &hunks {
        for added in &new_words[hunk.new.clone()] {
            inherited[added.line] = None;
        }
        // A line from which words were only taken away has changed too.
        let removed = &old_words[hunk.old.clone()];
        let (Some(first), Some(last)) = (removed.first(), removed.last()) else { continue };
        if old_words[..hunk.old.start].last().is_some_and(|before| before.line == first.line) {
            inherited[new_words[hunk.new.start - 1].line] = None;
        }
        if old_words.get(hunk.old.end).is_some_and(|after| after.line == last.line) {
            inherited[new_words[hunk.new.end].line] = None;
        }
    }
    inherited
}
