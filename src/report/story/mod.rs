//! Records for people: the listing of `log`, a file's history, and the story that `show` tells.

pub mod call;
pub mod history;
pub mod listing;
pub mod turn;

use super::git;
use super::terminal::{Tone, count, few, relative};
use crate::model::actor::Actor;
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record, Verdict, tool};
use crate::undo::marks::is_partial_undo;

/// Of more files than this, there is only a list.
const MOST_TOLD: usize = 8;
const MOST_LISTED: usize = 20;
const MOST_QUOTED_LINES: usize = 12;
const MOST_DIFF_LINES: usize = 100;
/// In bytes.
const LONGEST_LINE: usize = 500;

/// How much a story tells.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Short,
    Full,
}

impl Length {
    /// How many of so many items it gives.
    fn of(self, items: usize, most: usize) -> usize {
        if self == Self::Full { items } else { items.min(most) }
    }

    fn line(self, line: &str) -> String {
        let start = &line[..line.floor_char_boundary(self.of(line.len(), LONGEST_LINE))];
        if start.len() < line.len() { format!("{start}…") } else { line.to_owned() }
    }

    /// The start of a diff whose lines are painted.
    fn cut(self, diff: String) -> String {
        let lines = diff.lines().count();
        let shown = self.of(lines, MOST_DIFF_LINES);
        let line = |line: &str| {
            let start = self.line(line);
            // A line that is cut has lost the end of its colour.
            let ending = if start.ends_with('…') { anstyle::Reset.render().to_string() } else { String::new() };
            format!("{start}{ending}\n")
        };
        let mut text: String = diff.lines().take(shown).map(line).collect();
        if shown < lines {
            text += &format!("{}\n", Tone::Faint.paint(rest(lines - shown)));
        }
        text
    }

    /// A prompt or a command as rows of a table, the first of which has the name.
    fn quotation(self, name: &'static str, text: &str) -> Vec<(&'static str, String)> {
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let shown = self.of(lines.len(), MOST_QUOTED_LINES);
        let mut rows: Vec<String> = lines[..shown].iter().map(|line| self.line(line).replace('\t', "    ")).collect();
        rows.extend((shown < lines.len()).then(|| rest(lines.len() - shown)));
        std::iter::once(name).chain(std::iter::repeat("")).zip(rows).collect()
    }
}

fn rest(lines: usize) -> String {
    format!("… and {}; add --all", count(lines as u64, "more line"))
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        _ if verdict.is_fault() => Tone::Bad,
        _ if verdict.is_on_disk() => Tone::Good,
        _ => Tone::Warn,
    }
}

/// In a word, what the record tells.
fn event(record: &Record<'_>) -> (Tone, &'static str) {
    match (record.kind, record.verdict) {
        (Kind::Change, Some(verdict)) => (tone(verdict), verdict.into()),
        (Kind::Change, None) => (Tone::Faint, "requested"),
        (Kind::Space, _) => (Tone::Warn, "space"),
        (Kind::Claim, _) => (Tone::Warn, "claim"),
        (Kind::Restore, _) => (Tone::Plain, "restore"),
        (Kind::Discard, _) => (Tone::Warn, "discard"),
        (Kind::Folder, _) => (Tone::Faint, "folder"),
        (Kind::Outside, _) if record.tool == tool::REVERT => (Tone::Bad, "revert"),
        (Kind::Outside, _) => (Tone::Plain, "outside"),
        (Kind::Git, _) => (Tone::Plain, "git"),
        (Kind::Unended, _) if record.tool == tool::INTERRUPT => (Tone::Warn, "stopped"),
        (Kind::Unended, _) => (Tone::Faint, "unended"),
    }
}

/// Whether it only marks a file as dealt with by an undo that did not write it.
pub fn is_marker(record: &Record<'_>) -> bool {
    record.kind == Kind::Restore && !record.replaced_something()
}

/// Whether it is of an agent's call, rather than of hookguard's own commands or of nobody.
pub fn is_of_call(record: &Record<'_>) -> bool {
    !matches!(record.actor(), Actor::Hookguard | Actor::Outside)
}

fn remarks(record: &Record<'_>) -> Vec<String> {
    let mut remarks = Vec::new();
    if !record.reason.is_empty() && record.kind != Kind::Restore {
        remarks.push(record.reason.to_string());
    }
    if !record.by.is_empty() {
        remarks.push(format!("by {}", record.by));
    }
    if is_partial_undo(record) {
        remarks.push("some lines".to_owned());
    }
    if record.kind == Kind::Unended && record.tool != tool::INTERRUPT {
        remarks.push("its changes are unsure".to_owned());
    }
    for (end, path) in [("from", &record.moved_from), ("to", &record.moved_to)] {
        if !path.is_empty() {
            remarks.push(format!(
                "moved {end} {}",
                relative(&FilePath::from_text(path), &FilePath::from_text(&record.project))
            ));
        }
    }
    if record.kind == Kind::Git {
        remarks.push(git_move(record));
    }
    if record.unsure {
        remarks.push("unsure".to_owned());
    }
    let is_news = |rule: &&String| **rule != record.reason && *rule != event(record).1;
    remarks.extend(record.rules.iter().filter(is_news).map(|rule| format!("rule {rule}")));
    remarks.extend(record.overridden.iter().map(|rule| format!("overrode {rule}")));
    remarks
}

fn git_move(record: &Record<'_>) -> String {
    let commit = |id: &str| if id.is_empty() { "no commit".to_owned() } else { format!("{id:.10}") };
    let branch = if record.branch.is_empty() { "no branch" } else { &record.branch };
    if !record.steps.is_empty() {
        few(git::steps([record]).into_iter())
    } else if record.from == record.to {
        format!("now on {branch}")
    } else {
        format!("from {} to {}, on {branch}", commit(&record.from), commit(&record.to))
    }
}

/// A sentence for each kind of line that gave no record.
pub fn skipped(damaged: u64, newer: u64) -> Vec<String> {
    let mut sentences = Vec::new();
    if damaged > 0 {
        sentences.push(format!("Skipped {} in the log.", count(damaged, "damaged line")));
    }
    if newer > 0 {
        sentences.push(format!("Skipped {} in a newer format; upgrade hookguard.", count(newer, "record")));
    }
    sentences
}
