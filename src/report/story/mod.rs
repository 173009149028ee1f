//! Records for people: the listing of `log`, a file's history, and the story that `show` tells.

pub mod call;
pub mod history;
pub mod listing;

use super::terminal::{Tone, count};
use crate::model::actor::Actor;
use crate::model::record::{Kind, Record, Verdict, tool};
use crate::model::repository::Step;
use crate::report::terminal::few;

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
        few(record.steps.iter().map(Step::describe))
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
