//! Logging what was put back, also for a run that was killed before it could.

use std::fs::{self, File};
use std::io;

use anyhow::Result;
use foldhash::HashSet;

use super::current::{CurrentFiles, Purpose};
use super::order::Order;
use super::write;
use crate::cmd::catch_up;
use crate::cmd::invocation::{Invocation, now};
use crate::cmd::observe::Disk;
use crate::host::{os, parallel};
use crate::model::actor::Actor;
use crate::model::call::Caller;
use crate::model::decision::Decision;
use crate::model::file::{FileChange, FileState, Version};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};
use crate::model::repository::Step;
use crate::rules::book;
use crate::rules::case::Case;
use crate::rules::facts::Facts;
use crate::store::history::History;
use crate::store::undoing::{Intention, Undoing};
use crate::store::{latest, log};
use crate::undo::goal::{Claim, Goal, Source};
use crate::undo::marks::Undone;
use crate::undo::plan::{Action, Planned};
use crate::undo::subject;

/// What the changes that go back count as afterwards.
fn mark_of(order: &Order, planned: &Planned) -> Undone {
    if planned.goal.is_in_part { Undone::InPart } else { order.mark }
}

/// What one of a file's links counts as afterwards.
fn fate(order: &Order, planned: &Planned, source: &Source) -> Undone {
    match (&planned.action, source.claim) {
        (Action::Conflict(_), _) => Undone::No,
        (Action::Leave(why), _) if why.is_failure() => Undone::No,
        (_, Claim::Gits) if order.git.is_left_by_wish() => Undone::Left,
        (_, Claim::Gits) => mark_of(order, planned),
        (Action::Leave(_), _) => Undone::Left,
        (_, Claim::Unsure) if planned.has_unsure_left => Undone::Left,
        (Action::Put(..) | Action::Done, _) => mark_of(order, planned),
    }
}

/// The file's link. One that is not written gets a record too, which marks its changes as dealt with.
pub fn record(caller: &Caller, order: &Order, planned: &Planned, files: &CurrentFiles) -> Record<'static> {
    let path = &planned.goal.path;
    let (after, no_copy) = match planned.action {
        Action::Put(to, _) => (to, files.no_copy(path)),
        _ => (planned.now, None),
    };
    // A partial undo names all that it is about, so that a later one knows whose rest it leads to.
    let is_taken = |source: &&Source| {
        (source.path == *path || planned.goal.is_in_part) && fate(order, planned, source) == mark_of(order, planned)
    };
    Record {
        kind: Kind::Restore,
        undoes: planned.goal.sources.iter().filter(is_taken).map(|source| source.cause.clone()).collect(),
        reason: mark_of(order, planned).reason().into(),
        ignored: planned.goal.is_ignored,
        no_copy: no_copy.map_or("", <&str>::from).into(),
        ..caller.record(path, now()).with_versions(planned.now, after)
    }
}

/// The marks for the links that stay, and for those from before the file was moved.
pub fn further_marks(caller: &Caller, order: &Order, planned: &Planned) -> Vec<Record<'static>> {
    let mark = |source: &Source| {
        let undone = fate(order, planned, source);
        let is_marked = undone == Undone::No || (undone == mark_of(order, planned) && source.path == planned.goal.path);
        (!is_marked).then(|| Record {
            kind: Kind::Restore,
            undoes: vec![source.cause.clone()],
            reason: undone.reason().into(),
            unsure: source.claim == Claim::Unsure,
            ..caller.record(&source.path, now())
        })
    };
    planned.goal.sources.iter().filter_map(mark).collect()
}

/// Also notes the files' latest versions, so that no sweep takes them for a call's.
pub fn append(invocation: &Invocation, records: Vec<Record<'static>>) -> io::Result<()> {
    let paths: Vec<FilePath> = records.iter().map(Record::file).collect();
    let stats = parallel::map(&paths, paths.len() * 2, |path| os::stat(&path.to_path()).ok());
    let facts = Facts {
        now: now(),
        caller: invocation.caller.clone(),
        latest: latest::load(&invocation.state, &paths),
        ..Facts::default()
    };
    let case = Case { facts: &facts, lookup: &Disk::new(invocation, None), policy: &invocation.policy };

    let mut decision = Decision::default();
    for ((record, path), stat) in records.into_iter().zip(paths).zip(stats) {
        let record = Record { at: facts.now, ..record };
        if !record.is_link() {
            decision.records.push(record);
            continue;
        }
        let before = record.before_version().map(FileState::of);
        // The file may have been saved again already, so its stamp proves nothing.
        let state = |version: Version| match stat.map(|stat| stat.state(None, facts.now)) {
            Some(found) => FileState { version, stamp: found.stamp.distrusted(), ..found },
            None => FileState::of(version),
        };
        let change = FileChange::new(path, before, record.after_version().map(state), facts.now);
        book::enter(&case, &mut decision, &change, record);
    }
    invocation.copies.settle_tally();
    catch_up::commit(invocation, decision)
}

pub fn sync(invocation: &Invocation) -> io::Result<()> {
    let opened = File::options().append(true).open(log::month(&invocation.state, now()));
    opened.map_or(Ok(()), |file| os::sync(&file))
}

/// Clears up after an operation that was cut short, and logs what it had done. That happens once.
pub fn finish(invocation: &Invocation, unfinished: &mut Intention<'static>, undoing: &Undoing) -> Result<()> {
    let Intention { caller, records, rewinds, .. } = &*unfinished;
    let history = History::local(&invocation.state);
    let since = subject::time_in(&caller.id).unwrap_or_default();
    let logged = history.backwards_since(&caller.id, since, |log| subject::of_id(log, &caller.id, since))?;
    let key = |record: &Record<'_>| (record.file(), record.after_version());
    let logged: HashSet<_> = logged.chosen.iter().map(|marked| key(&marked.record)).collect();

    let goals: Vec<Goal> = records.iter().map(|record| Goal::exactly(record.file(), None)).collect();
    for (position, goal) in goals.iter().enumerate() {
        // Only the files that were being written have a temp file.
        let _ = fs::remove_file(write::temp_path(&goal.path, &caller.id, position));
    }
    let files = CurrentFiles::read(invocation, &invocation.project, &goals, Purpose::Looking);
    let as_far_as_it_came = |record: &Record<'static>| {
        let (before, after) = (record.before_version(), record.after_version());
        let now = files.version(&record.file());
        let is_folder = |version: Option<Version>| version.is_some_and(Version::is_folder);
        // A folder is made before it gets its mode, and changes places with a file in two steps.
        let is_half_way =
            (is_folder(now) && is_folder(after)) || (now.is_none() && is_folder(before) != is_folder(after));
        match now {
            _ if now == before || before == after => None,
            _ if now == after => Some(record.clone()),
            _ => is_half_way.then(|| Record { undoes: Vec::new(), ..record.clone().with_versions(before, now) }),
        }
    };
    append(invocation, records.iter().filter_map(as_far_as_it_came).filter(|it| !logged.contains(&key(it))).collect())?;
    if !rewinds.is_empty() {
        catch_up::sweep_after_rewind(invocation, &roots(rewinds), caller)?;
        let in_git: Vec<Record<'_>> =
            history.backwards_since("", since, |log| log.filter(|it| it.kind == Kind::Git).collect())?;
        append(invocation, rewinds.iter().flat_map(|(root, taken)| for_redo(caller, root, taken, &in_git)).collect())?;
    }

    // What changes from here on is not its doing. Only its folders still have to be finished.
    unfinished.rewinds.clear();
    unfinished.records.retain(|record| record.after_version().is_some_and(Version::is_folder));
    Ok(undoing.begin(unfinished)?)
}

pub fn roots(rewinds: &[(FilePath, Vec<Step>)]) -> Vec<FilePath> {
    rewinds.iter().map(|(root, _)| root.clone()).collect()
}

/// The records by which a redo finds what a killed operation did to a repository, where it was to take back `taken`.
/// If another look has come since, that logged those steps as an outside change, and they are logged again as the
/// operation's own. `in_git` are the latest records of repositories, latest first.
fn for_redo(caller: &Caller, root: &FilePath, taken: &[Step], in_git: &[Record<'static>]) -> Vec<Record<'static>> {
    let began = subject::time_in(&caller.id).unwrap_or_default();
    let Some(first) = in_git.iter().rfind(|record| record.at > began && record.file() == *root) else {
        return Vec::new();
    };
    let is_intended = |step: &&Step| taken.iter().any(|it| it.part == step.part && it.before == step.after);
    let steps: Vec<Step> = first.steps.iter().filter(is_intended).cloned().collect();
    let mark = Record { kind: Kind::Restore, ..caller.record(&root.join(".git"), now()) };
    if first.id == caller.id {
        vec![mark]
    } else if first.actor() == Actor::Outside && !steps.is_empty() {
        let (from, to) = (first.from.clone(), first.to.clone());
        vec![Record { kind: Kind::Git, from, to, steps, ..caller.record(root, now()) }, mark]
    } else {
        Vec::new()
    }
}
