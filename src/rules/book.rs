//! Entering a change: its record, what is remembered of its file, and the verdicts of earlier calls that it bears on.
//! Every source of change comes through here.

use super::case::Case;
use crate::model::call::Caller;
use crate::model::decision::{Decision, WriteFate, Written};
use crate::model::file::{FileChange, FileState, Stamp};
use crate::model::file_types::is_scratch;
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record, Verdict};
use crate::model::tracked::{Author, Layer, Shelved, Tracked};

/// What a change does to the work in its file.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Adds(Author),
    /// The layers from `first` on are lost, and their calls get the fault if there is one.
    Takes {
        first: usize,
        fault: Option<(Verdict, &'static str)>,
    },
    /// The file was moved here, with these layers.
    Arrives(Vec<Layer>),
    /// One of hookguard's own commands put an earlier version back.
    Restores,
    /// Its call has yet to judge it.
    Undecided,
}

/// What is remembered of a file, with all that has been decided so far.
pub fn remembered<'a>(case: &'a Case<'_>, decision: &'a Decision, path: &FilePath) -> Option<&'a Tracked> {
    decision.tracked.get(path).or(case.tracked.get(path))
}

/// What is remembered of a file as the change found it.
pub fn tracked(case: &Case<'_>, decision: &Decision, change: &FileChange) -> Tracked {
    remembered(case, decision, &change.path).cloned().unwrap_or_default().starting_from(change.before)
}

/// The file's stamp, as long as it holds work of the agent's and is therefore rechecked.
pub fn stamp_to_recheck(tracked: &Tracked) -> Option<Stamp> {
    if tracked.has_agents_work() { Some(tracked.state?.stamp) } else { None }
}

/// The record of a change, with nothing judged yet.
pub fn record(case: &Case<'_>, caller: &Caller, change: &FileChange) -> Record<'static> {
    let version = |state: Option<FileState>| state.map(|state| state.version);
    Record {
        kind: if change.is_of_folder() { Kind::Folder } else { Kind::Change },
        branch: case.lookup.branch(&change.path).unwrap_or_default().into(),
        ignored: change.git.is_ignored && !change.is_ignored_file_overwritten(),
        no_copy: change.no_copy.map_or("", <&str>::from).into(),
        ..caller.record(&change.path, case.now).with_versions(version(change.before), version(change.after))
    }
}

/// `record` is the change's own. `caller` is the call that made it, if one did.
pub fn enter(
    case: &Case<'_>,
    decision: &mut Decision,
    caller: Option<&Caller>,
    change: &FileChange,
    record: Record<'static>,
    effect: Effect,
) {
    let mut tracked = tracked(case, decision, change);
    let returning = if effect == Effect::Undecided { None } else { tracked.unshelve(change.after_hash()) };
    let is_precious = !change.git.was_committed && !change.git.is_ignored && !is_scratch(&change.path);
    if is_precious && (change.is_removal() || matches!(effect, Effect::Takes { .. })) {
        decision.lost.extend(change.before_hash());
    }

    decision.records.push(record.clone());
    match &effect {
        Effect::Undecided => {}
        Effect::Takes { first, fault } => {
            if let Some((verdict, reason)) = *fault {
                fault_layers(decision, tracked.layers.get(*first..).unwrap_or_default(), &record, verdict, reason);
            }
            tracked.shelve(*first, fault.is_some());
        }
        Effect::Restores => {
            let restored =
                tracked.layers.iter().rposition(|layer| layer.before.is_some() && layer.before == change.after_hash());
            tracked.shelve(restored.unwrap_or(0), false);
        }
        _ if change.is_removal() => tracked.shelve(0, false),
        _ if change.git.was_committed => tracked.layers.clear(),
        Effect::Adds(_) | Effect::Arrives(_) => {}
    }
    let is_returning = returning.is_some();
    if let Some(shelved) = returning {
        lift_faults(decision, &shelved, &record);
        let is_built_again = effect == Effect::Adds(Author::Program) && record.unnamed && shelved.is_taken_for_users();
        let as_output = Layer { before: None, author: Author::Program, call: None };
        tracked.layers = if is_built_again { vec![as_output] } else { shelved.layers };
    }
    let before = change.before_hash();
    match effect {
        Effect::Undecided => {}
        _ if change.is_removal() => tracked.layers.clear(),
        Effect::Adds(author) if !is_returning || author == Author::FileTool => {
            let call = caller.cloned().zip(record.verdict.filter(|verdict| verdict.is_on_disk()));
            tracked.push(Layer { before, author, call });
        }
        Effect::Arrives(layers) => tracked.layers = layers,
        Effect::Restores | Effect::Takes { .. } if tracked.layers.is_empty() && !change.git.is_committed => {
            tracked.push(Layer::by_person(None));
        }
        _ => {}
    }
    tracked.state = change.after;
    tracked.at = case.now;
    decision.tracked.insert(change.path.clone(), tracked);
}

/// Gives the calls whose work has come back, by the change that `cause` records, their earlier verdicts again.
fn lift_faults(decision: &mut Decision, shelved: &Shelved, cause: &Record<'static>) {
    let came_back = Record {
        reason: "came back".into(),
        no_copy: "".into(),
        ..cause.clone().with_versions(cause.after_version(), cause.after_version())
    };
    let faulted = &shelved.layers[shelved.layers.len().saturating_sub(shelved.faulted)..];
    for (caller, verdict) in faulted.iter().filter_map(|layer| layer.call.as_ref()) {
        decision.records.push(later_verdict(caller, &Record { verdict: Some(*verdict), ..came_back.clone() }));
    }
}

/// Gives the calls that made these layers a fault, because of the change that `cause` records.
pub fn fault_layers(
    decision: &mut Decision,
    layers: &[Layer],
    cause: &Record<'static>,
    verdict: Verdict,
    reason: &'static str,
) {
    let fault = Record { verdict: Some(verdict), reason: reason.into(), ..cause.clone() };
    decision.records.extend(layers.iter().filter_map(Layer::caller).map(|caller| later_verdict(caller, &fault)));
}

/// A verdict for an earlier call, because of the change that `cause` records.
fn later_verdict(earlier: &Caller, cause: &Record<'static>) -> Record<'static> {
    let record = earlier.record(&cause.path, cause.at).with_versions(cause.before_version(), cause.after_version());
    Record {
        verdict: cause.verdict,
        reason: cause.reason.clone(),
        no_copy: cause.no_copy.clone(),
        by: cause.id.clone(),
        ..record
    }
}

/// Notes what became of a write of this session's. A landed write of this turn outweighs one that did not land.
pub fn note_write(case: &Case<'_>, decision: &mut Decision, path: &FilePath, fate: WriteFate) {
    let tracked = remembered(case, decision, path);
    let turn = &case.progress.turn.id;
    let is_of_this_turn = |layer: &Layer| layer.caller().is_some_and(|caller| caller.turn.id == *turn);
    let has_landed = tracked.is_some_and(|tracked| tracked.layers.iter().any(is_of_this_turn));
    let stamp = tracked.and_then(stamp_to_recheck);
    let fate = if has_landed { WriteFate::Landed } else { fate };
    decision.writes.push(Written { path: path.clone(), fate, turn: turn.clone(), stamp });
}
