//! A call whose closing event has not come, and that moves on to another stage: it was refused or interrupted, failed
//! without a word, outlived its turn, or its hook was killed.

use super::call::{self, Course, Share};
use crate::model::call::{Caller, News, Pending, Prediction, Reach, Snapshot, Stage};
use crate::model::decision::{Decision, Voice, WriteFate};
use crate::model::finding::Rule;
use crate::model::record::{Kind, Record, Verdict, tool};
use crate::rules::book;
use crate::rules::case::Case;
use crate::rules::facts::Awaited;
use crate::rules::wording::{list, way_back};

pub fn move_on(case: &Case<'_>, decision: &mut Decision, Awaited { call, next }: &Awaited, share: &Share<'_>) {
    if call.stage == Stage::Open {
        note_what_was_not_done(case, decision, call, share);
        if call.has_links {
            decision.records.push(doubt(case, call, "not seen to end"));
        }
    }
    call::enter(case, decision, call, share, Course::Unended);
    if !case.is_unfinished() {
        decision.news.push((call.caller.clone(), News::Became(*next)));
    }
}

/// Other looks gave the call links while it seemed to run. This note makes those links unsure.
pub fn doubt(case: &Case<'_>, call: &Pending, reason: &'static str) -> Record<'static> {
    Record { kind: Kind::Unended, reason: reason.into(), ..call.caller.record("", case.now) }
}

/// The note that the caller's turn ended without an answer.
pub fn interruption(case: &Case<'_>, caller: &Caller) -> Record<'static> {
    let of_turn = Caller { turn: caller.turn.clone(), ..caller.nobody(tool::INTERRUPT, case.now) };
    Record { kind: Kind::Unended, ..of_turn.record("", case.now) }
}

fn note_what_was_not_done(case: &Case<'_>, decision: &mut Decision, call: &Pending, share: &Share<'_>) {
    let is_changed = |snapshot: &&Snapshot| share.changes.iter().any(|(change, _)| change.path == snapshot.path);
    let (done, undone): (Vec<&Snapshot>, Vec<&Snapshot>) = call.targets().partition(is_changed);
    let is_half_done = call.reach == Reach::Targets && !done.is_empty() && !undone.is_empty();
    let is_own_session = call.caller.session == case.caller.session;
    let was_turned_down = call.targets().any(|snapshot| snapshot.prediction == Some(Prediction::Misfit));
    let verdict = if is_half_done || was_turned_down { Verdict::Failed } else { Verdict::Abandoned };
    let record = |path: &str| Record { verdict: Some(verdict), ..call.caller.record(path, case.now) };

    for snapshot in undone.iter().filter(|_| !call.has_links) {
        let hash = snapshot.state.and_then(|state| state.hash());
        decision.records.push(Record { before: hash, after: hash, ..record(&snapshot.path) });
        if is_own_session {
            book::note_write(case, decision, &snapshot.path, WriteFate::Failed);
        }
    }
    let did_nothing = share.is_empty() && !call.has_links && undone.is_empty();
    if did_nothing && let Some(name) = call.names.iter().find(|name| name.intent.names_file()) {
        decision.records.push(record(&name.path));
    }
    if is_half_done && is_own_session {
        let finding = Rule::Corrupt.says(format!(
            "an earlier {} call ({}) failed half-way. It changed {}, and not {}. Finish it, or undo the part that was done. {}",
            call.caller.tool,
            call.caller.id,
            list(done.iter().map(|snapshot| &snapshot.path)),
            list(undone.iter().map(|snapshot| &snapshot.path)),
            way_back(&call.caller.id, share.changes.iter().map(|(change, _)| change.no_copy)),
        ));
        case.say(decision, Voice::Warn, &finding);
    }
}
