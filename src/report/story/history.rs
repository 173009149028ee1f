//! The history of a file or a folder: one line for each change.

use foldhash::HashMap;

use super::is_marker;
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};
use crate::report::patch::FileDiff;

pub struct Entry {
    pub record: Record<'static>,
    /// For a shell call, if it may be printed.
    pub command: Option<String>,
}

/// Whether the record has a line. A later verdict has none, since the change that caused it does.
pub fn is_listed(record: &Record<'_>) -> bool {
    match record.kind {
        Kind::Change => record.verdict.is_some() && record.by.is_empty(),
        Kind::Restore => !is_marker(record) && !FileDiff::of_record(record).is_of_no_file(),
        Kind::Outside => !FileDiff::of_record(record).is_of_no_file(),
        Kind::Discard | Kind::Git => true,
        Kind::Folder | Kind::Space | Kind::Claim | Kind::Unended => false,
    }
}

/// Leaves one entry for each change, where the log has several. `entries` come oldest first.
pub fn merged(entries: Vec<Entry>) -> Vec<Entry> {
    let mut by_file: HashMap<FilePath, Vec<Entry>> = HashMap::default();
    for entry in entries {
        add(by_file.entry(entry.record.file()).or_default(), entry);
    }
    let mut entries: Vec<Entry> = by_file.into_values().flatten().collect();
    entries.sort_by(|one, other| (one.record.at, &one.record.path).cmp(&(other.record.at, &other.record.path)));
    entries
}

fn add(earlier: &mut Vec<Entry>, mut entry: Entry) {
    let record = &entry.record;
    let last = match earlier.last() {
        Some(last) if record.replaced_something() => &last.record,
        _ => return earlier.push(entry),
    };
    let follows = last.after_version() == record.before_version();
    if last.before_version() == record.before_version() && last.after_version() == record.after_version() {
        // A hook that was killed logged it already.
        earlier.pop();
    } else if last.id == record.id && follows && !record.is_later_verdict() {
        // A formatter's pass belongs to the edit.
        entry.record = record.clone().with_versions(last.before_version(), record.after_version());
        earlier.pop();
    }
    earlier.push(entry);
}
