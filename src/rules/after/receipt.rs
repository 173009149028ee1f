//! Which lines a bulk change touched, so that the model need not read the file again.

use foldhash::HashSet;

use crate::model::change::{Replaced, Surprise};
use crate::model::diff;
use crate::model::lines::{self, Window, describe, plural};
use crate::model::path::printable;

/// Past this many lines to pair up, a receipt names more lines than changed, never fewer.
const MOST_PAIRED: usize = 20_000;

pub fn of_replace_all(path: &str, step: &Replaced<'_>) -> Option<String> {
    // The client's habit of taking the line ending makes it pass over matches in mid-line.
    let skipped = if step.asked.all && step.took_newline { step.after.matches(&*step.asked.old).count() } else { 0 };
    if step.hits.len() < 2 && skipped == 0 {
        return None;
    }
    let height = lines::line_at(step.new, step.new.trim_end_matches('\n').len());
    let numbers =
        lines::lines_at(step.after, step.placed().map(|placed| placed.start)).flat_map(|first| first..first + height);
    let mut text =
        format!("{}: changed {} ({})", printable(path), describe(numbers), plural(step.hits.len(), "replacement"));
    if skipped > 0 {
        text += &format!("; left {} that did not end a line", plural(skipped, "occurrence"));
    }
    Some(text)
}

/// The hunks that may have landed in another place than was meant.
pub fn of_hunks(path: &str, surprises: &[Surprise]) -> Option<String> {
    const MOST: usize = 3;
    let describe = |surprise: &Surprise| match surprise {
        Surprise::FirstMatch { line, other } => {
            Some(format!("a hunk was applied at line {line}, its first match, and also fits at line {other}"))
        }
        Surprise::AtEnd { line } => {
            Some(format!("a hunk of only added lines went to the end (line {line}), not below its @@ line"))
        }
        Surprise::Misindented { .. } => None,
    };
    let parts: Vec<String> = surprises.iter().filter_map(describe).take(MOST).collect();
    (!parts.is_empty()).then(|| format!("{}: {}", printable(path), parts.join("; ")))
}

const IF_NEEDED: &str = "A fixer drops what is not used yet, such as an import: add that together with its first use.";

/// `lines` are those of the file as it is that no longer read as they were written. With none, only layout differs.
pub fn trimmed(path: &str, write: &str, lines: &[usize]) -> String {
    let what = match lines {
        [] => "put the earlier layout back.".to_owned(),
        _ => format!("rewrote or removed part of the new text at {}. {IF_NEEDED}", describe(lines.iter().copied())),
    };
    format!("{}: after {write}, another program {what}", printable(path))
}

/// Nothing tells a change that a fixer took back from one that never landed before the fixer ran.
pub fn taken_back(path: &str, lines: &[usize]) -> String {
    format!(
        "{}: the change is not in the file (see {}); another hook follows edits, and may have taken it back. {IF_NEEDED}",
        printable(path),
        describe(lines.iter().copied())
    )
}

/// How a text was rewritten, in the line numbers of the result.
pub struct Rewrite {
    changed: Vec<usize>,
    /// The line after which others were removed with nothing in their place, and how many.
    removed: Vec<(usize, usize)>,
    /// At least half of the earlier lines are still there.
    pub keeps_much: bool,
}

impl Rewrite {
    pub fn between(before: &str, after: &str) -> Self {
        let window = Window::between(before, after);
        let old: Vec<&str> = lines::split(window.old).collect();
        let new: Vec<&str> = lines::split(window.new).collect();
        let pairs = pair_up(&old, &new);
        let first = window.first_line();
        let mut changed = Vec::new();
        let mut removed = Vec::new();
        let mut next_old = 0;
        let mut next_new = 0;
        for (in_old, in_new) in pairs.iter().copied().chain([(old.len(), new.len())]) {
            changed.extend(first + next_new..first + in_new);
            if in_new == next_new && in_old > next_old {
                removed.push((first + in_new - 1, in_old - next_old));
            }
            next_old = in_old + 1;
            next_new = in_new + 1;
        }
        let total = lines::count(before);
        Self { changed, removed, keeps_much: total > 0 && (old.len() - pairs.len()) * 2 <= total }
    }

    /// How many separate places were changed.
    pub fn places(&self) -> usize {
        self.changed.chunk_by(|one, next| one + 1 == *next).count() + self.removed.len()
    }

    /// Whether a rewrite of the whole text may have changed a place unasked. One place is the place that was meant.
    pub fn is_worth_telling(&self) -> bool {
        self.keeps_much && self.places() > 1
    }

    pub fn receipt(&self, path: &str) -> Option<String> {
        let mut parts = Vec::new();
        if !self.changed.is_empty() {
            parts.push(format!("changed {}", describe(self.changed.iter().copied())));
        }
        let count = plural(self.removed.iter().map(|(_, count)| count).sum(), "line");
        match self.removed[..] {
            [] => {}
            [(0, _)] => parts.push(format!("removed {count} at the top")),
            _ => {
                parts.push(format!("removed {count} after {}", describe(self.removed.iter().map(|(after, _)| *after))))
            }
        }
        (!parts.is_empty()).then(|| format!("{}: {}", printable(path), parts.join("; ")))
    }
}

/// The indices of the lines that both sides share, in order.
fn pair_up(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    // A line that one side lacks cannot pair. Without those the rest is mostly equal, which the diff passes at once.
    fn shared<'a>(side: &[&'a str], other: &[&str]) -> (Vec<usize>, Vec<&'a str>) {
        let other: HashSet<&str> = other.iter().copied().collect();
        side.iter().copied().enumerate().filter(|(_, line)| other.contains(line)).unzip()
    }
    let (old_index, old_lines) = shared(old, new);
    let (new_index, new_lines) = shared(new, old);
    let hunks = diff::hunks_of(&old_lines, &new_lines, MOST_PAIRED);
    let equal = diff::equal_runs(&hunks, old_lines.len()).flat_map(|run| run.old.zip(run.new));
    equal.map(|(in_old, in_new)| (old_index[in_old], new_index[in_new])).collect()
}
