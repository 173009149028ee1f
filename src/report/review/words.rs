//! Which words differ between the removed and the added lines of a hunk.

use std::ops::Range;

use crate::model::diff::hunks_of;
use crate::rules::syntax::is_word;

/// If more words than this lie between the first difference and the last, all of them count as changed.
const MOST_COMPARED: usize = 1_000;

/// For each line, the bytes to mark.
type Marks = Vec<Vec<Range<usize>>>;

/// A name or a number, a run of blanks, or any other character.
struct Word<'a> {
    line: usize,
    start: usize,
    text: &'a str,
}

pub fn changed(old: &[&str], new: &[&str]) -> [Marks; 2] {
    if old.is_empty() || new.is_empty() {
        return [Marks::new(), Marks::new()];
    }
    let (old_words, new_words) = (words(old), words(new));
    let [old_texts, new_texts] = [&old_words, &new_words].map(|all| all.iter().map(|it| it.text).collect::<Vec<_>>());
    let hunks = hunks_of(&old_texts, &new_texts, MOST_COMPARED);
    [
        marks(old, hunks.iter().flat_map(|hunk| &old_words[hunk.old.clone()])),
        marks(new, hunks.iter().flat_map(|hunk| &new_words[hunk.new.clone()])),
    ]
}

fn words<'a>(lines: &[&'a str]) -> Vec<Word<'a>> {
    let mut words = Vec::new();
    for (line, text) in lines.iter().enumerate() {
        let mut start = 0;
        while let Some(first) = text[start..].chars().next() {
            let goes_on = |c: char| (is_word(first) && is_word(c)) || (first.is_whitespace() && c.is_whitespace());
            let rest = text[start + first.len_utf8()..].trim_start_matches(goes_on);
            let end = text.len() - rest.len();
            words.push(Word { line, start, text: &text[start..end] });
            start = end;
        }
    }
    words
}

/// Words with only blanks between them share a mark. A line that is nearly all new has none, since its colour says so.
fn marks<'a>(lines: &[&str], changed: impl Iterator<Item = &'a Word<'a>>) -> Marks {
    let mut marks: Marks = vec![Vec::new(); lines.len()];
    for word in changed {
        let end = word.start + word.text.len();
        match marks[word.line].last_mut() {
            Some(last) if lines[word.line][last.end..word.start].trim().is_empty() => last.end = end,
            _ => marks[word.line].push(word.start..end),
        }
    }
    for (marks, line) in marks.iter_mut().zip(lines) {
        let marked: usize = marks.iter().map(|range| line[range.clone()].trim().len()).sum();
        if marked * 5 > line.trim().len() * 4 {
            marks.clear();
        }
    }
    marks
}
