//! Logging what was put back, also for a run that was killed before it could.

use std::{fs, io};

use anyhow::Result;
use foldhash::HashSet;

use super::current::CurrentFiles;
use super::write;
use crate::cmd::catch_up;
use crate::cmd::invocation::{Invocation, now};
use crate::cmd::observe::Disk;
use crate::host::{os, parallel};
use crate::model::call::Caller;
use crate::model::decision::Decision;
use crate::model::file::{FileChange, FileState};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};
use crate::rules::book::{self, Effect};
use crate::rules::case::Case;
use crate::rules::facts::Facts;
use crate::store::history::History;
use crate::store::tracked;
use crate::store::undoing::Intention;
use crate::undo::goal::Goal;
use crate::undo::plan::{Action, Files, Planned};
use crate::undo::subject;

/// A file that is not written gets a record too, which marks its change as dealt with.
pub fn record(caller: &Caller, reason: &'static str, planned: &Planned, files: &CurrentFiles<'_>) -> Record<'static> {
    let (after, no_copy) = match planned.action {
        Action::Put(to, _) => (to, files.no_copy(&planned.goal.path)),
        _ => (planned.now, None),
    };
    Record {
        kind: Kind::Restore,
        undoes: planned.goal.calls.clone(),
        reason: reason.into(),
        no_copy: no_copy.map_or("", <&str>::from).into(),
        ..caller.record(&planned.goal.path, now()).with_versions(planned.now, after)
    }
}

/// Also tracks the files as they now are, so that no sweep takes them for a call's.
pub fn append(invocation: &Invocation, records: &[&Record<'static>]) -> io::Result<()> {
    let paths: Vec<FilePath> = records.iter().map(|record| record.file()).collect();
    let stats = parallel::map(&paths, paths.len() * 2, |path| os::stat(&path.to_path()).ok());
    let facts = Facts { now: now(), tracked: tracked::load(&invocation.state, &paths), ..Facts::default() };
    let case = Case { facts: &facts, lookup: &Disk::new(invocation, None), policy: &invocation.policy };
    let mut decision = Decision::default();
    for ((&record, path), stat) in records.iter().zip(paths).zip(stats) {
        let record = Record { at: facts.now, ..record.clone() };
        if record.before_version() == record.after_version() {
            decision.records.push(record);
            continue;
        }
        let before = record.before_version().map(FileState::of);
        let after = match (record.after_version(), stat) {
            (Some(version), Some(stat)) => Some(FileState { version, ..stat.state(None, facts.now) }),
            _ => None,
        };
        let change = FileChange::new(path, before, after, facts.now);
        book::enter(&case, &mut decision, None, &change, record, Effect::Restores);
    }
    invocation.copies.settle_tally();
    catch_up::commit(invocation, decision)
}

/// Clears up after an operation that was cut short, and logs what it had done.
pub fn finish(invocation: &Invocation, unfinished: &Intention<'static>) -> Result<()> {
    let Intention { id, records, .. } = unfinished;
    let Some(first) = records.first() else { return Ok(()) };
    let history = History::local(&invocation.state);
    let logged = history.backwards(id, |log| subject::of_id(log, id, subject::began(first)))?;
    let key = |record: &Record<'_>| (record.file(), record.after_version());
    let logged: HashSet<_> = logged.iter().map(|marked| key(&marked.record)).collect();

    let goals: Vec<Goal> = records.iter().map(|record| Goal { path: record.file(), ..Goal::default() }).collect();
    for (position, goal) in goals.iter().enumerate() {
        // Most never had one.
        let _ = fs::remove_file(write::temp_path(&goal.path, id, position));
    }
    let files = CurrentFiles::read(invocation, &invocation.project, &goals, false);
    let is_unlogged_write = |record: &&Record<'static>| {
        let was_to_be_written = record.before_version() != record.after_version();
        let is_written = files.current(&record.file()).version == record.after_version();
        was_to_be_written && is_written && !logged.contains(&key(record))
    };
    Ok(append(invocation, &records.iter().filter(is_unlogged_write).collect::<Vec<_>>())?)
}
