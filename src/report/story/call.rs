//! All that the log has on one call, undo or outside change, with the diff of each file.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;

use super::{Length, MOST_LISTED, MOST_TOLD, event, git_move, is_marker, is_of_call, remarks};
use crate::model::file::size;
use crate::model::hash::Hash;
use crate::model::path::{FilePath, printable, shell_word, suggest};
use crate::model::record::{Kind, Record, Verdict};
use crate::report::git;
use crate::report::patch::{FileDiff, Source, readable};
use crate::report::terminal::Align::Left;
use crate::report::terminal::{Table, Tone, count, duration, few, number, relative};
use crate::report::turns::{client_name, short_id};

pub struct Story<'a> {
    /// In log order. There is at least one.
    pub records: &'a [Record<'static>],
    /// The later verdicts that it caused for other calls.
    pub caused: &'a [Record<'static>],
    pub prompt: Option<&'a str>,
    pub command: Option<&'a str>,
    /// If there are any, only the files at and under these are told.
    pub paths: &'a [FilePath],
    pub length: Length,
    pub zone: &'a TimeZone,
}

type Files<'a> = BTreeMap<&'a str, Vec<&'a Record<'static>>>;

impl Story<'_> {
    /// In pieces, so that only one file's diff is held at a time.
    pub fn tell<E>(&self, source: &impl Source, mut write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        let first = &self.records[0];
        let root = FilePath::from_text(&first.project);
        let files = self.files();
        write(&format!("{}\n{}", Tone::Strong.paint(printable(&title(first))), self.facts()))?;
        if files.len() > MOST_TOLD {
            write(&format!("\n{}\n", Tone::Strong.paint(sum(&files))))?;
        }
        if files.len() > MOST_TOLD && self.length == Length::Short {
            write(&list(&files, &root))?;
            let id = shell_word(&first.id);
            write(&format!("\nFor their diffs: hookguard show {id} PATH, or hookguard show {id} --all\n"))?;
        } else {
            files.values().try_for_each(|records| write(&self.file(records, &root, source)))?;
        }
        if files.is_empty() && !self.paths.is_empty() {
            write("\nIt changed no file there.\n")?;
        }
        write(&self.ways_back(source))
    }

    fn files(&self) -> Files<'_> {
        let is_wanted = |path: FilePath| self.paths.is_empty() || self.paths.iter().any(|it| path.is_within(it));
        let mut files = Files::new();
        for record in self.records.iter().filter(|record| !is_of_folder(record) && is_wanted(record.file())) {
            if !matches!(record.kind, Kind::Git | Kind::Unended) && record.commits.is_empty() && !is_marker(record) {
                files.entry(&record.path).or_default().push(record);
            }
        }
        files
    }

    fn facts(&self) -> Table {
        let first = &self.records[0];
        let mut table = Table::new([("", Left); 2]);
        let mut fact = |name: &str, value: &str| {
            if !value.is_empty() {
                table.row([Tone::Faint.cell(name), value.into()]);
            }
        };
        fact("time", &self.zone.to_datetime(first.at).strftime("%F %T").to_string());
        if is_of_call(first) {
            fact("session", &format!("{} ({})", first.session, client_name(first.client)));
            fact("agent", &first.agent);
            fact("turn", short_id(&first.turn));
        }
        fact("project", &first.project);
        fact("temp free", &self.records.iter().find_map(|record| record.temp_free).map(size).unwrap_or_default());
        for (name, text) in [("prompt", self.prompt), ("command", self.command)] {
            for (name, line) in self.length.quotation(name, text.unwrap_or_default()) {
                fact(name, &line);
            }
        }
        if self.records.iter().any(|record| record.kind == Kind::Unended) {
            fact("note", "It was not seen to end, so the changes that it did not name are unsure.");
        }
        for record in self.records.iter().filter(|record| record.kind == Kind::Git) {
            match git::steps([record]).as_slice() {
                [] if record.files.is_empty() => fact("git", &git_move(record)),
                steps => {
                    let (shown, rest) = steps.split_at(self.length.of(steps.len(), MOST_LISTED));
                    for step in shown {
                        fact("git", step);
                    }
                    if !rest.is_empty() {
                        fact("git", &format!("… and {}; add --all", count(rest.len() as u64, "more step")));
                    }
                }
            }
            fact("checked out", &few(record.files.iter().cloned()));
            if !record.steps.is_empty() {
                fact("lost commits", &record.commits.join(", "));
            }
        }
        let folders = self.records.iter().filter(|record| is_of_folder(record)).count();
        if folders > 0 {
            fact("folders", &format!("{} made, removed or changed in mode", number(folders as u64)));
        }
        let undone = self.records.iter().flat_map(|record| &record.undoes);
        fact("took back", &distinct(undone.map(String::as_str)));
        let (harmed, mended): (Vec<_>, Vec<_>) = self.caused.iter().partition(|record| is_fault(record));
        fact("lost work of", &distinct(harmed.iter().map(|record| &*record.id)));
        fact("mended", &distinct(mended.iter().map(|record| &*record.id)));
        table
    }

    fn file(&self, records: &[&Record<'_>], root: &FilePath, source: &impl Source) -> String {
        let path = &records[0].path;
        let name = if path.is_empty() { "(files unknown)".to_owned() } else { relative(&records[0].file(), root) };
        let mut text = format!("\n{}\n{}", Tone::Strong.paint(name), steps(records, self.zone));
        // What another call did to the file is in that call's story.
        let changes: Vec<_> = records.iter().filter(|it| it.replaced_something() && it.by.is_empty()).collect();
        for record in &changes {
            if changes.len() > 1 {
                text += &format!("\n{}", Tone::Strong.paint(format_args!("When it was {}:", event(record).1)));
            }
            text += &format!("\n{}", self.length.cut(readable::body(&FileDiff::of_record(record), source)));
        }
        if changes.is_empty()
            && let Some(last) = records.iter().rfind(|record| record.kind == Kind::Change)
        {
            let why = match last.verdict {
                None => "the call has no verdict yet",
                Some(Verdict::Unverified) => "the change could not be checked",
                Some(Verdict::Failed) => "the tool failed and left the file as it was",
                Some(Verdict::Blocked | Verdict::Abandoned) => "the call never ran",
                Some(_) if last.after.is_none() => "there is no file",
                Some(_) => "the file is as it was before",
            };
            text += &format!("\nNo diff: {why}.\n");
        }
        text
    }

    /// For each file, its latest record says whether there is something to put back, and whose doing that is.
    fn ways_back(&self, source: &impl Source) -> String {
        let mut ways: BTreeMap<&str, bool> = BTreeMap::new();
        for records in self.files().values() {
            let Some(last) = records.iter().rfind(|record| record.replaced_something() || !record.by.is_empty()) else {
                continue;
            };
            let has_copy = || last.before.is_none_or(|hash| source.content(&last.file(), hash).is_ok());
            if !ways.contains_key(last.cause()) && last.replaced_something() && last.no_copy.is_empty() && has_copy() {
                ways.insert(last.cause(), last.is_later_verdict());
            }
        }
        let way = |(id, is_loss): (&&str, &bool)| {
            let aim = if *is_loss { "To bring back its work" } else { "To put back what was replaced" };
            format!("{aim}: {}\n", suggest("restore", id))
        };
        if ways.is_empty() { String::new() } else { format!("\n{}", ways.iter().map(way).collect::<String>()) }
    }
}

fn title(record: &Record<'_>) -> String {
    match record.kind {
        Kind::Restore => format!("hookguard {}, {}", record.tool, record.id),
        _ if is_of_call(record) => format!("{} {}", record.tool, record.id).trim().to_owned(),
        _ => format!("Changes that no call made, {}", record.id),
    }
}

fn is_fault(record: &Record<'_>) -> bool {
    record.verdict.is_some_and(Verdict::is_fault)
}

fn is_of_folder(record: &Record<'_>) -> bool {
    record.replaced_something() && FileDiff::of_record(record).is_of_no_file()
}

fn distinct<'a>(ids: impl Iterator<Item = &'a str>) -> String {
    few(ids.collect::<indexmap::IndexSet<_>>().into_iter().map(str::to_owned))
}

/// What the call itself did to the file, or "untouched".
fn deed(records: &[&Record<'_>]) -> &'static str {
    let own = records.iter().find(|record| record.replaced_something() && !record.is_later_verdict());
    own.map_or("untouched", |record| FileDiff::of_record(record).deed())
}

/// As in "3,000 files: 2,990 removed, 10 changed".
fn sum(files: &Files<'_>) -> String {
    let mut deeds: BTreeMap<&str, u64> = BTreeMap::new();
    for records in files.values() {
        *deeds.entry(deed(records)).or_default() += 1;
    }
    let parts: Vec<String> = deeds.iter().map(|(deed, files)| format!("{} {deed}", number(*files))).collect();
    format!("{}: {}", count(files.len() as u64, "file"), parts.join(", "))
}

/// What went wrong comes first.
fn list(files: &Files<'_>, root: &FilePath) -> String {
    let mut latest: Vec<_> = files.values().filter_map(|records| Some((*records.last()?, deed(records)))).collect();
    latest.sort_by_key(|(record, _)| (!is_fault(record), record.kind != Kind::Discard));
    let mut table = Table::new([("", Left); 4]);
    for (record, deed) in latest.iter().take(MOST_LISTED) {
        let (tone, event) = event(record);
        table.row([
            tone.cell(event),
            deed.into(),
            relative(&record.file(), root).into(),
            remarks(record).join("; ").into(),
        ]);
    }
    match latest.len().saturating_sub(MOST_LISTED) {
        0 => table.to_string(),
        more => format!("{table}  and {} more\n", number(more as u64)),
    }
}

fn steps(records: &[&Record<'_>], zone: &TimeZone) -> Table {
    let mut table = Table::new([("", Left); 4]);
    for record in records {
        let short = |hash: Option<Hash>, exists: bool| match hash {
            Some(hash) => format!("{hash:.12}"),
            None if exists => "unknown".to_owned(),
            None => "no file".to_owned(),
        };
        let before = short(record.before, record.before_version().is_some());
        let hashes = match record.before {
            _ if record.replaced_something() || is_fault(record) => {
                format!("{before} -> {}", short(record.after, record.after_version().is_some()))
            }
            Some(_) => before,
            None => String::new(),
        };
        let mut remarks = remarks(record);
        remarks.extend(record.ms.map(|ms| format!("after {}", duration(ms))));
        let (tone, event) = event(record);
        let at = zone.to_datetime(record.at).strftime("%F %T%.3f").to_string();
        table.row([at.into(), tone.cell(event), Tone::Faint.cell(hashes), remarks.join("; ").into()]);
    }
    table
}
