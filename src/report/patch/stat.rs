//! Differences in sum. A count is no content, so a secret file has one too.

use std::fmt;

use serde::Serialize;

use super::hunks::LineDiff;
use super::{FileDiff, Gap, Source, is_binary};
use crate::model::path::FilePath;
use crate::report::terminal::Align::{Left, Right};
use crate::report::terminal::{Cell, Table, Tone, count, number};

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Lines {
    pub added: u64,
    pub removed: u64,
    /// The files whose lines are not among these.
    pub uncounted_files: u64,
}

/// `None` for a binary file.
pub fn lines(diff: &FileDiff, source: &impl Source) -> Result<Option<(u64, u64)>, Gap> {
    let sides = diff.sides(source)?;
    let is_text = !is_binary(&sides.old) && !is_binary(&sides.new);
    Ok(is_text.then(|| LineDiff::new(&sides.old, &sides.new).counts()))
}

impl Lines {
    pub fn add(&mut self, of_file: &Result<Option<(u64, u64)>, Gap>) {
        match of_file {
            Ok(Some((added, removed))) => {
                self.added += added;
                self.removed += removed;
            }
            Ok(None) => {}
            Err(_) => self.uncounted_files += 1,
        }
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "+{} -{}", number(self.added), number(self.removed))
    }
}

/// A line for each file, and one for all.
pub fn table(diffs: &[FileDiff], root: &FilePath, source: &impl Source) -> String {
    let (table, total) = rows(diffs, root, source);
    let files = diffs.chunk_by(|one, other| one.path == other.path).count();
    format!("{table}{}, {total}\n", count(files as u64, "file"))
}

pub fn rows(diffs: &[FileDiff], root: &FilePath, source: &impl Source) -> (Table, Lines) {
    let mut table = Table::new([("", Left), ("", Right), ("", Right), ("", Left)]);
    let mut total = Lines::default();
    for diff in diffs {
        let lines = lines(diff, source);
        total.add(&lines);
        let figure = |tone: Tone, sign, lines| {
            if lines > 0 { tone.cell(format!("{sign}{}", number(lines))) } else { Cell::default() }
        };
        let (added, removed) = lines.clone().ok().flatten().unwrap_or_default();
        let name = match lines {
            Ok(Some(_)) => diff.name(root),
            Ok(None) => format!("{} (binary)", diff.name(root)),
            Err(gap) => format!("{}: not counted, since {gap}", diff.name(root)),
        };
        table.row([diff.deed().into(), figure(Tone::Good, '+', added), figure(Tone::Bad, '-', removed), name.into()]);
    }
    (table, total)
}
