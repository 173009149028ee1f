//! Entering a change as the next link of its file's chain. Every source of change comes through here.

use super::case::Case;
use super::work::{self, Piece};
use crate::model::actor::Actor;
use crate::model::call::Caller;
use crate::model::decision::{Decision, WriteFate, Written};
use crate::model::file::{FileChange, FileState, Version, is_same};
use crate::model::file_types::{has_rebuildable_name, is_by_product, is_junk};
use crate::model::latest::Latest;
use crate::model::path::{FilePath, file_name};
use crate::model::record::{Kind, Record, Verdict, tool};
use crate::model::repository::GitChange;
use crate::rules::facts::Repository;

/// A file's latest version, with all that has been decided so far.
pub fn latest(case: &Case<'_>, decision: &Decision, path: &FilePath) -> Option<Latest> {
    decision.latest.get(path).or(case.latest.get(path)).copied()
}

fn version(state: Option<FileState>) -> Option<Version> {
    state.map(|state| state.version)
}

/// The record of a change, with nothing judged yet.
pub fn record(case: &Case<'_>, caller: &Caller, change: &FileChange) -> Record<'static> {
    Record {
        kind: if change.is_of_folder() { Kind::Folder } else { Kind::Change },
        branch: case.lookup.branch(&change.path).unwrap_or_default().into(),
        ignored: change.git.is_ignored && !change.is_ignored_file_overwritten(),
        no_copy: change.no_copy.map_or("", <&str>::from).into(),
        ..caller.record(&change.path, case.now).with_versions(version(change.before), version(change.after))
    }
}

/// The record of a change that no call made. `name` starts the id that the changes of one look share.
pub fn outside_record(case: &Case<'_>, name: &str, change: &FileChange) -> Record<'static> {
    Record {
        kind: Kind::Outside,
        changed_at: Some(change.at.max(change.since).min(case.now)),
        ..record(case, &case.caller.nobody(name, case.now), change)
    }
}

/// Whether a command's change is to something that nobody would miss.
pub fn is_of_junk(case: &Case<'_>, change: &FileChange) -> bool {
    let path = &change.path;
    let has_no_git = || case.lookup.repository(path) == Repository::None;
    let is_in_git = change.git.was_committed || (change.git.is_committed && !change.is_removal());
    let is_unwanted = || change.git.is_ignored || is_by_product(path) || has_no_git();
    let is_junk_file = is_junk(path) && !is_in_git && is_unwanted();
    let is_rebuildable = |folder: &FilePath| path.is_within(folder) && has_rebuildable_name(file_name(folder), true);
    is_junk_file || case.left_out.iter().any(is_rebuildable) || is_temporary(case, path)
}

/// A work tree in a temp directory was watched like any other, even if nothing on disk shows that any more.
fn is_temporary(case: &Case<'_>, path: &FilePath) -> bool {
    let has_chain = || case.latest.contains_key(path);
    let was_watched = |git: &GitChange| path.is_within(&git.root) && (!git.is_transient || has_chain());
    case.lookup.is_temporary(path) && !case.git_changes.iter().any(was_watched)
}

/// Logs the change by its `record`, so that the chain has no gap and no overlap.
pub fn enter(case: &Case<'_>, decision: &mut Decision, change: &FileChange, mut record: Record<'static>) {
    let known = latest(case, decision, &change.path).unwrap_or(Latest { state: change.before, ..Latest::default() });
    let is_read = |state: Option<FileState>| !version(state).is_some_and(Version::is_unread);
    let is_comparable = !known.is_moved_by_git && is_read(known.state) && is_read(change.before);
    if is_comparable && !is_same(known.state, change.before) {
        if known.at > change.since {
            // Another look has logged the first part of this change.
            record = record.with_versions(version(known.state), version(change.after));
        } else {
            let missed = FileChange::new(change.path.clone(), known.state, change.before, change.since);
            decision.records.push(outside_record(case, tool::OUTSIDE, &missed));
        }
    }
    decision.records.push(record.clone());

    let has_come_back = known.lost.is_some() && known.lost == change.after_hash();
    if has_come_back {
        lift_faults(case, decision, change, &record);
    }
    let lost = if has_come_back { None } else { known.lost };
    let entry = Latest { at: case.now, state: change.after, link: known.link, is_moved_by_git: false, lost };
    decision.latest.insert(change.path.clone(), entry);
    if !record.moved_from.is_empty() {
        // The log joins the link to the chain of the place that the file has left.
        let origin = FilePath::from_text(&record.moved_from);
        if let Some(latest) = latest(case, decision, &origin) {
            decision.latest.insert(origin, latest);
        }
    }
}

/// Gives the calls whose work has come back, by the change that `cause` records, their earlier verdicts again.
fn lift_faults(case: &Case<'_>, decision: &mut Decision, change: &FileChange, cause: &Record<'static>) {
    let Some(content) = change.after_hash() else { return };
    let came_back =
        Record { no_copy: "".into(), ..cause.clone().with_versions(cause.after_version(), cause.after_version()) };
    for piece in work::pieces(case, &change.path, content) {
        if let Some((link, verdict)) = judged_link(&piece) {
            decision.records.push(later_verdict(link, &came_back, verdict, "came back"));
        }
    }
}

/// Gives the calls that wrote the pieces a later verdict, because of the change that `cause` records.
pub fn judge_again<'a>(
    decision: &mut Decision,
    pieces: impl IntoIterator<Item = &'a Piece>,
    cause: &Record<'static>,
    verdict: Verdict,
    reason: &'static str,
) {
    for (link, _) in pieces.into_iter().filter_map(judged_link) {
        decision.records.push(later_verdict(link, cause, verdict, reason));
        if let Some(latest) = decision.latest.get_mut(&*cause.path) {
            latest.lost = cause.before;
        }
    }
}

/// The link and its verdict, if a call wrote the piece and it landed.
fn judged_link(piece: &Piece) -> Option<(&Record<'static>, Verdict)> {
    let link = piece.link.as_ref().filter(|link| link.actor().is_agents_hand())?;
    Some((link, link.verdict.filter(|verdict| verdict.is_on_disk())?))
}

fn later_verdict(
    link: &Record<'_>,
    cause: &Record<'static>,
    verdict: Verdict,
    reason: &'static str,
) -> Record<'static> {
    let record = link.caller().record(&link.path, cause.at);
    Record {
        verdict: Some(verdict),
        reason: reason.into(),
        no_copy: cause.no_copy.clone(),
        by: cause.id.clone(),
        ..record.with_versions(cause.before_version(), cause.after_version())
    }
}

/// Notes what became of a write of this session's. One that did not land leaves a landed one of this turn standing.
pub fn note_write(case: &Case<'_>, decision: &mut Decision, path: &FilePath, fate: WriteFate) {
    let turn = &case.progress.turn.id;
    let is_landed = |link: &Record<'_>| {
        link.turn == **turn && link.actor() != Actor::Unsure && link.verdict.is_some_and(Verdict::is_on_disk)
    };
    let stands = matches!(fate, WriteFate::Blocked | WriteFate::Failed | WriteFate::Lost)
        && !decision.latest.contains_key(path)
        && case.last_link(path).as_ref().is_some_and(is_landed);
    let fate = if stands { WriteFate::Landed } else { fate };
    let stamp = latest(case, decision, path).and_then(|latest| latest.stamp());
    decision.writes.push(Written { path: path.clone(), fate, turn: turn.clone(), stamp });
}
