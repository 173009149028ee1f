//! Overwriting content that the agent has not seen.
//!
//! What an agent has seen of a file is a set of line marks, so pages, `cat`, its own writes and later changes all add up.

use foldhash::HashSet;

use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Difference};
use crate::model::path::printable;
use crate::model::text::numbered;

pub type Mark = u32;

/// Ignores what formatters change. `None` for a line that says nothing.
pub fn mark(line: &str) -> Option<Mark> {
    let mut bytes = line.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).peekable();
    bytes.peek()?;
    // FNV-1a: marks are stored, so the function has to stay the same from run to run.
    Some(bytes.fold(0x811c_9dc5, |hash: Mark, byte| (hash ^ Mark::from(byte)).wrapping_mul(0x0100_0193)))
}

/// The marks of text that was shown, perhaps with line numbers.
pub fn marks_shown(text: &str) -> impl Iterator<Item = Mark> {
    lines::split(text).flat_map(|line| [Some(line), unlabelled(line)]).flatten().filter_map(mark)
}

/// The line without what Read, `cat -n` or grep put before it: a number, perhaps after a file's name.
fn unlabelled(line: &str) -> Option<&str> {
    fn after_number(text: &str) -> Option<&str> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        // grep puts a dash after the number of a context line.
        rest.strip_prefix([':', '-']).filter(|_| rest.len() < text.len())
    }
    let after_name = || after_number(line.split_once(':')?.1);
    numbered(line).map(|(_, rest)| rest).or_else(|| after_number(line.trim_start())).or_else(after_name)
}

/// The lines that an overwrite would lose and that are not yet known to have been seen.
#[derive(Debug)]
pub struct Unseen(Vec<Unit>);

#[derive(Debug)]
struct Unit {
    number: usize,
    mark: Mark,
    bytes: usize,
}

impl Unseen {
    pub fn dropped_by(before: &str, after: &str) -> Self {
        let Difference { dropped, added } = Difference::between(before, after);
        let units = dropped.iter().filter_map(|line| {
            Some(Unit { number: line.number, mark: mark(line.text)?, bytes: line.text.trim().len() })
        });
        let mut unseen = Self(units.collect());
        unseen.forget(added.iter().filter_map(|line| mark(line.text)));
        unseen
    }

    pub fn forget(&mut self, seen: impl IntoIterator<Item = Mark>) {
        if !self.is_substantial() {
            return;
        }
        let mut wanted: HashSet<Mark> = self.0.iter().map(|unit| unit.mark).collect();
        for mark in seen {
            wanted.remove(&mark);
        }
        self.0.retain(|unit| wanted.contains(&unit.mark));
    }

    pub fn is_substantial(&self) -> bool {
        self.0.len() >= 10 || self.0.iter().map(|unit| unit.bytes).sum::<usize>() >= 400
    }

    pub fn finding(&self, path: &str) -> Option<Finding> {
        let (first, last) = (self.0.first()?.number, self.0.last()?.number);
        self.is_substantial().then(|| {
            Rule::UnreadOverwrite.says(format!(
                "this Write would replace {} of {} that you have not seen, from line {first} to line {last}. Read the file \
                 first (offset {first}, limit {}), then use Edit, or Write with what should be kept.",
                lines::plural(self.0.len(), "line"),
                printable(path),
                last - first + 1,
            ))
        })
    }
}
