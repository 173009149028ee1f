//! A call whose closing event never came: it was refused or interrupted, failed without a word, or its hook was killed.

use super::owner::Owned;
use super::{call, handed};
use crate::model::call::{Pending, Prediction, Reach, Snapshot, Stage};
use crate::model::coverage::Gap;
use crate::model::decision::{Decision, Voice, WriteFate};
use crate::model::finding::Rule;
use crate::model::hints::Intent;
use crate::model::record::{Record, Verdict};
use crate::rules::book;
use crate::rules::case::Case;
use crate::rules::wording::{list, way_back};

/// `changes` are those that can be shown to be the call's.
pub fn settle(case: &Case<'_>, decision: &mut Decision, call: &Pending, changes: Vec<Owned>) {
    // It has been seen to end only if its closing event came.
    let handed = match call.stage {
        Stage::Unfinished(_) => handed::all(call),
        _ => handed::evident(case, call),
    };
    let changes = handed::join(case, decision, handed, changes);
    let is_changed = |snapshot: &&Snapshot| changes.iter().any(|owned| owned.change.path == snapshot.path);
    let (done, undone): (Vec<&Snapshot>, Vec<&Snapshot>) = call.targets().partition(is_changed);
    let is_half_done = call.reach == Reach::Targets && !done.is_empty() && !undone.is_empty();
    let is_own_session = call.caller.session == case.caller.session;

    let was_turned_down = call.targets().any(|snapshot| snapshot.prediction == Some(Prediction::Misfit));
    let verdict = if is_half_done || was_turned_down { Verdict::Failed } else { Verdict::Abandoned };
    let record = |path: &str| Record { verdict: Some(verdict), ..call.caller.record(path, case.now) };
    if call.stage == Stage::Open {
        for snapshot in &undone {
            let hash = snapshot.state.and_then(|state| state.hash());
            decision.records.push(Record { before: hash, after: hash, ..record(&snapshot.path) });
            if is_own_session {
                book::note_write(case, decision, &snapshot.path, WriteFate::Failed);
            }
        }
        let did_nothing = changes.is_empty() && undone.is_empty();
        if did_nothing && let Some(name) = call.names.iter().find(|name| name.intent != Intent::Mention) {
            decision.records.push(record(&name.path));
        }
    }
    if is_half_done && is_own_session {
        let finding = Rule::Corrupt.says(format!(
            "an earlier {} call ({}) failed half-way. It changed {}, and not {}. Finish it, or undo the part that was done. {}",
            call.caller.tool,
            call.caller.id,
            list(done.iter().map(|snapshot| &snapshot.path)),
            list(undone.iter().map(|snapshot| &snapshot.path)),
            way_back(&call.caller.id, changes.iter().map(|owned| owned.change.no_copy)),
        ));
        case.say(decision, Voice::Warn, &finding);
    }
    call::judge(case, decision, call, None, changes);
    if !case.gaps.iter().any(|gap| matches!(gap, Gap::Unfinished(_))) {
        decision.settled.push(call.caller.clone());
    }
}
