//! Which changes `restore` and `redo` are about.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::marks::{Marked, Reading, Undone, mark};
use super::selection::{Selection, is_named_by, may_bear};
use crate::model::actor::Actor;
use crate::model::file::{FileType, Version};
use crate::model::file_types::database_of;
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record, Verdict, tool};
use crate::model::repository::part;

/// The latest change at or under the path that `restore PATH` would take back. `records` come latest first.
///
/// What a person did is passed over, unless it undid the agent's work, removed the file, or is all that there is.
pub fn latest_change(records: impl Iterator<Item = Record<'static>>, path: &FilePath) -> Option<Record<'static>> {
    let mut last_resort = None;
    for record in records.filter(|record| record.is_link() && is_named_by(&record.file(), path)) {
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

/// Whether an outside change undid the agent's work.
fn is_revert(record: &Record<'_>) -> bool {
    record.tool == tool::REVERT
}

/// Whether it removed the named path itself, or a file in that folder that git does not ignore. The files beside a
/// database go whenever it is closed.
fn is_notable_removal(record: &Record<'_>, named: &FilePath) -> bool {
    let is_notable_file =
        record.before_type != FileType::Folder && !record.ignored && database_of(&record.path).is_none();
    record.after_version().is_none() && (record.file() == *named || is_notable_file)
}

/// Whether it tells of a repository being removed or replaced, or losing work in its commits.
pub fn is_loss_in_git(record: &Record<'_>) -> bool {
    let took_repository = record.steps.iter().any(|step| step.part == part::REPOSITORY && !step.before.is_empty());
    record.kind == Kind::Git && record.actor() != Actor::Hookguard && (took_repository || !record.commits.is_empty())
}

/// All records of one call, undo or outside change. `since` is a time before which it has none.
pub fn of_id(records: impl Iterator<Item = Record<'static>>, id: &str, since: Timestamp) -> Selection {
    let mut reading = Reading::default();
    let (mut chosen, mut context) = (Vec::new(), Vec::new());
    for marked in mark(records) {
        reading.advance(&marked.record);
        if reading.is_past(since) {
            break;
        } else if marked.record.id == id {
            chosen.push(marked);
        } else if may_bear(&marked.record) {
            context.push(marked);
        }
    }
    Selection::new(chosen, context)
}

/// Leaves what `restore ID` takes back. If some of the call's work was lost later, that is the loss, and none of the
/// call's changes. A call that did harm itself always stands for that, so that the command which a warning suggests
/// does not go stale. Git goes back only if it lost something.
pub fn keep_for_call(selection: &mut Selection) {
    let records = || selection.chosen.iter().map(|marked| &marked.record);
    let has_git_lost = records().any(is_loss_in_git);
    let is_later_loss =
        |record: &Record<'_>| record.is_later_verdict() && record.by != record.id && record.replaced_something();
    let is_harm = |record: &Record<'_>| {
        let was_told = record.kind == Kind::Discard || record.is_removal_of_work();
        !is_later_loss(record) && (was_told || record.verdict.is_some_and(Verdict::is_fault))
    };
    if has_git_lost || records().any(is_harm) || !records().any(is_later_loss) {
        return selection
            .chosen
            .retain(|marked| marked.record.is_link() || (has_git_lost && marked.record.kind == Kind::Git));
    }
    let mut known = HashSet::default();
    selection.chosen.reverse();
    selection.chosen.retain(|marked| is_later_loss(&marked.record) && known.insert(marked.record.file()));
    selection.chosen.reverse();
    selection.context.clear();
}

/// Leaves what `restore PATH` takes back of the records that share an id with the path's latest change.
pub fn keep_for_path(selection: &mut Selection, latest: &Record<'_>, path: &FilePath) {
    // A repository goes with its folder, and any other part of git stays.
    let takes_repository = |record: &&Record<'_>| {
        record.file().is_within(path) && record.steps.iter().any(|step| step.part == part::REPOSITORY)
    };
    let records = selection.chosen.iter().map(|marked| &marked.record);
    let roots: HashSet<FilePath> = records.filter(takes_repository).map(Record::file).collect();
    selection.chosen.retain(|marked| marked.record.is_link() || roots.contains(&marked.record.file()));
    // A person's other changes were only found at the same time.
    let is_removal_by_nobody = latest.kind == Kind::Outside && !is_revert(latest) && latest.after_version().is_none();
    selection.narrow(|Marked { record, .. }| {
        is_named_by(&record.file(), path) && (!is_removal_by_nobody || record.after_version().is_none())
    });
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
    for Marked { record, undone, .. } in mark(records) {
        if record.actor() != Actor::Hookguard || !is_here(&record) {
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
    let has_own_id = matches!(record.actor(), Actor::Hookguard | Actor::Outside);
    let start = record.turn_at.or_else(|| time_in(&record.id).filter(|_| has_own_id));
    start.unwrap_or_default().min(record.at)
}

/// hookguard's own ids end in the time at which they were made.
pub fn time_in(id: &str) -> Option<Timestamp> {
    let (_, microseconds) = id.rsplit_once('-')?;
    Timestamp::from_microsecond(microseconds.parse().ok()?).ok()
}

/// A point in history.
#[derive(Clone, Debug)]
pub struct When {
    pub time: Timestamp,
    /// The call or turn whose last record has that time, and marks the point more surely than the clock does.
    pub id: Option<String>,
}

/// What has happened at and under the path since then, oldest first: links, and changes to repositories with only the
/// files that are there. `records` come latest first.
pub fn since(records: impl Iterator<Item = Record<'static>>, path: &FilePath, when: &When) -> Vec<Record<'static>> {
    let is_wanted = |file: &FilePath| is_named_by(file, path);
    let is_the_point = |record: &Record<'_>| {
        let has_the_id = when.id.as_deref().is_some_and(|id| record.id == id || record.turn == id);
        has_the_id && record.by.is_empty()
    };
    let mut reading = Reading::default();
    let mut later = Vec::new();
    for mut record in records {
        reading.advance(&record);
        if is_the_point(&record) || (when.id.is_none() && reading.is_past(when.time)) {
            break;
        }
        let is_later = match record.changed_at {
            // One whose time is not known bears that of the last look at its file, which it followed.
            Some(changed_at) => changed_at >= when.time,
            None => when.id.is_some() || record.at > when.time,
        };
        let root = record.file();
        record.files.retain(|file| is_wanted(&root.join(file)));
        if is_later && (!record.files.is_empty() || (record.is_link() && is_wanted(&root))) {
            later.push(record);
        }
    }
    later.reverse();
    later
}

/// What the latest link of each file at or under the path left, unless git has moved the file since.
pub fn last_known(records: impl Iterator<Item = Record<'static>>, path: &FilePath) -> Vec<(FilePath, Version)> {
    let mut versions: HashMap<FilePath, Option<Version>> = HashMap::default();
    for record in records {
        if record.is_link() {
            versions.entry(record.file()).or_insert(record.after_version());
        }
        for file in &record.files {
            versions.entry(record.file().join(file)).or_insert(None);
        }
    }
    let within = versions.into_iter().filter(|(file, _)| file.is_within(path));
    within.filter_map(|(file, version)| Some((file, version?))).collect()
}
