//! The history of a file or a folder: one line for each change.

use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::{event, is_marker, is_of_call, remarks};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};
use crate::report::patch::FileDiff;
use crate::report::terminal::Align::Left;
use crate::report::terminal::{Table, Tone, opening, relative};

const COMMAND_WIDTH: usize = 72;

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

/// Paths are given from `root`.
pub fn table(entries: &[Entry], root: &FilePath, zone: &TimeZone) -> Table {
    let mut table = Table::new([("", Left); 7]);
    for Entry { record, command } in entries {
        let (tone, event) = event(record);
        let deed = if record.replaced_something() { FileDiff::of_record(record).deed() } else { "" };
        let who = match record.kind {
            Kind::Restore => format!("hookguard {}", record.tool),
            _ if is_of_call(record) => format!("{} {}", record.client, record.tool),
            _ => "no call".to_owned(),
        };
        let mut notes = Vec::new();
        let remarks = remarks(record);
        if !remarks.is_empty() {
            notes.push(format!("({})", remarks.join("; ")));
        }
        notes.extend(command.as_deref().map(|command| format!("$ {}", opening(command, COMMAND_WIDTH))));
        table.row([
            zone.to_datetime(record.at).strftime("%F %T").to_string().into(),
            tone.cell(event),
            deed.into(),
            relative(&record.file(), root).into(),
            who.into(),
            Tone::Faint.cell(&record.id),
            notes.join(" ").into(),
        ]);
    }
    table
}
