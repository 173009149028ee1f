//! Records as lines for people: the listing of `log`, and the story that `show` tells.

use std::fmt;

use jiff::tz::TimeZone;

use super::terminal::{Align, Table, Tone, count, duration};
use crate::model::diff;
use crate::model::file::size;
use crate::model::hash::Hash;
use crate::model::path::{printable, suggest};
use crate::model::record::{Kind, Record, Verdict};

pub fn tone(verdict: Verdict) -> Tone {
    match verdict {
        _ if verdict.is_fault() => Tone::Bad,
        _ if verdict.is_on_disk() => Tone::Good,
        _ => Tone::Warn,
    }
}

fn event(record: &Record<'_>) -> (Tone, &'static str) {
    match (record.kind, record.verdict) {
        (Kind::Change, Some(verdict)) => (tone(verdict), verdict.into()),
        (Kind::Change, None) => (Tone::Faint, "requested"),
        (Kind::Space, _) => (Tone::Warn, "space"),
        (Kind::Claim, _) => (Tone::Warn, "claim"),
        (Kind::Restore, _) => (Tone::Plain, "restore"),
        (Kind::Discard, _) => (Tone::Warn, "discard"),
        (Kind::Folder, _) => (Tone::Faint, "folder"),
        (Kind::Outside, _) => (Tone::Plain, "outside"),
        (Kind::Git, _) => (Tone::Plain, "git"),
    }
}

/// Whether putting back the record's `before` is possible, and would change anything.
pub fn can_restore(record: &Record<'_>) -> bool {
    record.replaced_something() && record.no_copy.is_empty()
}

/// Whether the record's hashes tell what happened to the file.
fn is_change_on_disk(record: &Record<'_>) -> bool {
    match record.verdict {
        None => matches!(record.kind, Kind::Restore | Kind::Discard | Kind::Outside),
        Some(Verdict::Blocked | Verdict::Abandoned | Verdict::Failed) => false,
        Some(Verdict::Unverified) => record.before.is_some() && record.after.is_some(),
        Some(_) => true,
    }
}

/// A sentence for each kind of line that gave no record.
pub fn skipped(damaged: u64, newer: u64) -> impl Iterator<Item = String> {
    let damaged = (damaged > 0).then(|| format!("Skipped {} in the log.", count(damaged, "damaged line")));
    let newer =
        (newer > 0).then(|| format!("Skipped {} in a newer format; upgrade hookguard.", count(newer, "record")));
    damaged.into_iter().chain(newer)
}

/// One record on one line. Its columns have fixed widths, since the lines are printed as they come:
/// those of the client's ids, and of `restore` among the tools.
pub struct Line<'a>(pub &'a Record<'a>, pub &'a TimeZone);

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(record, zone) = self;
        let ((tone, event), at) = (event(record), zone.to_datetime(record.at));
        let (style, id, tool) = (tone.style(), printable(&record.id), printable(&record.tool));
        write!(f, "{} {:.0}  {style}{event:10}{style:#}  {id:30}  {tool:7}", at.date(), at.time())?;
        if !record.path.is_empty() {
            write!(f, "  {}", printable(&record.path))?;
        }
        match remarks(record).join("; ") {
            remarks if remarks.is_empty() => Ok(()),
            remarks => write!(f, "  ({})", printable(&remarks)),
        }
    }
}

fn remarks(record: &Record<'_>) -> Vec<String> {
    let reason = (!record.reason.is_empty()).then(|| record.reason.to_string());
    let is_news = |rule: &&String| **rule != record.reason && *rule != event(record).1;
    let rules = record.rules.iter().filter(is_news).map(|rule| format!("rule {rule}"));
    reason.into_iter().chain(rules).chain(record.overridden.iter().map(|rule| format!("overrode {rule}"))).collect()
}

/// One call's records, file by file, with the diff of each change. `load` gives a copy or says why there is none.
pub fn call(records: &[Record<'_>], zone: &TimeZone, load: impl Fn(Hash) -> Result<Vec<u8>, &'static str>) -> String {
    let Some(first) = records.first() else { return String::new() };
    let mut facts = Table::new([("", Align::Left); 2]);
    let temp_free = records.iter().find_map(|record| record.temp_free).map(size).unwrap_or_default();
    let known =
        [("session", &*first.session), ("agent", &first.agent), ("project", &first.project), ("temp free", &temp_free)];
    for (name, value) in known.into_iter().filter(|(_, value)| !value.is_empty()) {
        facts.row([Tone::Faint.cell(name), value.into()]);
    }
    let title = format!("{} {}", first.tool, first.id);
    let mut text = format!("{}\n{facts}", Tone::Strong.paint(printable(title.trim())));

    let mut by_file: Vec<&Record<'_>> = records.iter().collect();
    by_file.sort_by_key(|record| (record.kind != Kind::Space, &record.path, record.at));
    let mut restorable = false;
    for records in by_file.chunk_by(|a, b| a.path == b.path) {
        let path = if records[0].path.is_empty() { "(files unknown)" } else { &records[0].path };
        text += &format!("\n{}\n{}", Tone::Strong.paint(printable(path)), steps(records, zone));
        let changes: Vec<_> = records.iter().filter(|record| is_change_on_disk(record)).collect();
        for record in &changes {
            if changes.len() > 1 {
                text += &format!("\n{}", Tone::Strong.paint(format_args!("When it was {}:", event(record).1)));
            }
            text += &format!("\n{}", difference(record, &load).unwrap_or_else(|why| format!("No diff: {why}.\n")));
        }
        let Some(last) = records.iter().rfind(|record| record.kind == Kind::Change || is_change_on_disk(record)) else {
            continue;
        };
        if changes.is_empty() {
            let why = match last.verdict {
                None => "the call has no verdict yet",
                Some(Verdict::Unverified) => "the change could not be checked",
                Some(Verdict::Failed) => "the tool failed and left the file as it was",
                Some(_) => "the call never ran",
            };
            text += &format!("\nNo diff: {why}.\n");
        }
        restorable |= can_restore(last) && last.before.is_none_or(|before| load(before).is_ok());
    }
    if restorable {
        text += &format!("\nTo put back what was replaced: {}\n", suggest("restore", &first.id));
    }
    text
}

fn steps(records: &[&Record<'_>], zone: &TimeZone) -> Table {
    let mut table = Table::new([("", Align::Left); 4]);
    for record in records {
        let short = |hash: Option<Hash>| hash.map_or("no file".to_owned(), |hash| format!("{hash:.12}"));
        let hashes = match record.before {
            None if is_change_on_disk(record) && !record.no_copy.is_empty() => {
                format!("unknown -> {}", short(record.after))
            }
            _ if is_change_on_disk(record) => format!("{} -> {}", short(record.before), short(record.after)),
            Some(_) => short(record.before),
            None => String::new(),
        };
        let mut remarks = remarks(record);
        remarks.extend(record.ms.map(|ms| format!("after {}", duration(ms))));
        let ((tone, event), at) = (event(record), zone.to_datetime(record.at).strftime("%F %T%.3f"));
        table.row([at.to_string().into(), tone.cell(event), Tone::Faint.cell(hashes), remarks.join("; ").into()]);
    }
    table
}

fn difference(record: &Record<'_>, load: impl Fn(Hash) -> Result<Vec<u8>, &'static str>) -> Result<String, String> {
    if record.before == record.after {
        let why = if record.after.is_some() { "the file is as it was before" } else { "there is no file" };
        return Err(why.to_owned());
    }
    if !record.no_copy.is_empty() {
        return Err(format!("no copy was kept ({})", printable(&record.no_copy)));
    }
    let content = |hash: Option<Hash>| hash.map_or(Ok(Vec::new()), &load);
    let diff = diff::unified(&record.path, &content(record.before)?, &content(record.after)?);
    if diff.is_empty() {
        return Err(format!("an empty file was {}", if record.after.is_some() { "created" } else { "removed" }));
    }
    let painted = diff.lines().enumerate().map(|(index, line)| {
        let tone = match line.as_bytes().first() {
            _ if index < 2 => Tone::Faint,
            Some(b'@') => Tone::Faint,
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            _ => Tone::Plain,
        };
        tone.paint(line) + "\n"
    });
    Ok(painted.collect())
}
