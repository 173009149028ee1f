//! Which changes `restore` and `redo` are about.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::goal::{Goal, Reversal, goals};
use super::marks::{Horizon, Marked, Undone, is_change_by_call, is_later_verdict, mark};
use super::moves;
use crate::model::file::{FileType, Version};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record, Verdict, tool};

/// The latest change at or under the path that `restore PATH` would take back. `records` come latest first.
///
/// What a person did is passed over, unless it undid the agent's work, removed the file, or is all that there is.
pub fn latest_change(records: impl Iterator<Item = Record<'static>>, path: &FilePath) -> Option<Record<'static>> {
    let mut last_resort = None;
    for record in records.filter(|record| is_change_within(record, path)) {
        let counts = match record.kind {
            Kind::Restore => continue,
            Kind::Folder => false,
            Kind::Outside => is_revert(&record) || is_notable_removal(&record, path),
            _ => true,
        };
        if counts {
            return Some(record);
        }
        last_resort.get_or_insert(record);
    }
    last_resort
}

/// A later verdict on an earlier call only repeats a change that has a record of its own.
fn is_change_within(record: &Record<'_>, path: &FilePath) -> bool {
    record.replaced_something() && record.by.is_empty() && record.file().is_within(path)
}

/// Whether an outside change undid the agent's work.
fn is_revert(record: &Record<'_>) -> bool {
    record.tool == tool::REVERT
}

/// Whether it removed the named path itself, or a file in that folder that git does not ignore.
fn is_notable_removal(record: &Record<'_>, named: &FilePath) -> bool {
    let is_notable_file = record.before_type != FileType::Folder && !record.ignored;
    record.after_version().is_none() && (record.file() == *named || is_notable_file)
}

/// The records of one call, undo or outside change, oldest first. `since` is a time before which it has none.
pub fn of_id(records: impl Iterator<Item = Record<'static>>, id: &str, since: Timestamp) -> Vec<Marked> {
    let mut horizon = Horizon::default();
    let within = mark(records).take_while(|marked| {
        horizon.advance(&marked.record);
        !horizon.is_past(since)
    });
    let mut own: Vec<Marked> = within.filter(|marked| marked.record.id == id).collect();
    own.reverse();
    own
}

/// What `restore ID` takes back. If some of the call's work was lost later, that loss, and none of the call's changes.
/// A call that did harm itself always stands for that, so that the command which a warning suggests does not go stale.
pub fn to_restore(mut records: Vec<Marked>) -> Vec<Marked> {
    records.retain(|marked| marked.record.replaced_something());
    let is_harm = |record: &Record<'_>| record.kind == Kind::Discard || record.verdict.is_some_and(Verdict::is_fault);
    if records.iter().any(|marked| is_harm(&marked.record) && !is_later_verdict(&marked.record)) {
        records.retain(|marked| !is_later_verdict(&marked.record));
    }
    if !records.iter().any(|marked| is_later_verdict(&marked.record)) {
        return records;
    }
    let mut known = HashSet::default();
    let mut losses: Vec<Marked> = records.into_iter().rev().filter(|marked| is_later_verdict(&marked.record)).collect();
    losses.retain(|marked| known.insert(marked.record.file()));
    losses
}

/// What `restore PATH` takes back, given the records that share an id with the path's latest change.
pub fn at_path(mut records: Vec<Marked>, latest: &Record<'_>, path: &FilePath) -> Vec<Marked> {
    records.retain(|marked| {
        marked.record.replaced_something() && is_later_verdict(&marked.record) == is_later_verdict(latest)
    });
    // A person's other changes were only found at the same time.
    let is_removal_by_nobody = latest.kind == Kind::Outside && !is_revert(latest) && latest.after_version().is_none();
    let is_inside = |record: &Record<'_>| {
        record.file().is_within(path) && (!is_removal_by_nobody || record.after_version().is_none())
    };
    moves::narrow(&mut records, is_inside);
    records
}

/// The goals for these records. A change that was taken back before is done, unless the file is again as it left it.
pub fn goals_of(records: &[Marked]) -> Vec<Goal> {
    let undone: HashSet<FilePath> =
        records.iter().filter(|marked| marked.undone != Undone::No).map(|marked| marked.record.file()).collect();
    let mut goals = goals(records.iter().map(|marked| &marked.record));
    for goal in &mut goals {
        goal.was_undone = undone.contains(&goal.path);
    }
    goals
}

pub enum Redo {
    /// The undo or restore to take back, by its id and its time.
    Of(String, Timestamp),
    /// Each has been taken back already.
    Done,
    Nothing,
}

pub fn to_redo(records: impl Iterator<Item = Record<'static>>, is_here: &dyn Fn(&Record<'_>) -> bool) -> Redo {
    let mut found = Redo::Nothing;
    for Marked { record, undone } in mark(records) {
        if record.kind != Kind::Restore || !is_here(&record) {
            continue;
        }
        if record.tool != tool::REDO && undone == Undone::No {
            return Redo::Of(record.id.to_string(), began(&record));
        }
        found = Redo::Done;
    }
    found
}

/// A time before which there is no record with this one's id.
pub fn began(record: &Record<'_>) -> Timestamp {
    let start = record.turn_at.or_else(|| time_in_id(record));
    start.unwrap_or_default().min(record.at)
}

/// hookguard's own ids end in the time at which they were made.
fn time_in_id(record: &Record<'_>) -> Option<Timestamp> {
    if !matches!(record.kind, Kind::Restore | Kind::Outside) {
        return None;
    }
    let (_, microseconds) = record.id.rsplit_once('-')?;
    Timestamp::from_microsecond(microseconds.parse().ok()?).ok()
}

#[derive(Clone, Debug)]
pub enum When {
    Time(Timestamp),
    /// As this call left it. A file that it did not change is taken as it was at the call's time.
    Call(String, Timestamp),
}

/// For each file at or under the path that has a history: the goal of having it as it was then. `records` come latest first.
pub fn as_of(records: impl Iterator<Item = Record<'static>>, path: &FilePath, when: &When) -> Vec<Goal> {
    let (id, time) = match when {
        When::Time(time) => (None, *time),
        When::Call(id, time) => (Some(id.as_str()), *time),
    };
    let mut versions: HashMap<FilePath, Option<Version>> = HashMap::default();
    // The files of which no earlier record can tell more.
    let mut settled: HashSet<FilePath> = HashSet::default();
    for record in records.filter(|record| is_change_within(record, path)) {
        let file = record.file();
        if settled.contains(&file) {
            continue;
        }
        let is_of_the_call = Some(&*record.id) == id && (is_change_by_call(&record) || record.kind != Kind::Change);
        if !is_of_the_call && record.at > time {
            versions.insert(file, record.before_version());
        } else if is_of_the_call || id.is_none() {
            versions.insert(file.clone(), record.after_version());
            settled.insert(file);
        } else {
            // The call's own record, which may be older still, tells more than one that merely precedes its time.
            versions.entry(file).or_insert(record.after_version());
        }
    }
    let goal = |(path, version)| Goal::exactly(path, Reversal { from: None, to: version, no_copy: None });
    let mut goals: Vec<Goal> = versions.into_iter().map(goal).collect();
    goals.sort_by(|one, other| one.path.cmp(&other.path));
    goals
}
