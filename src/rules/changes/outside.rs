//! Changes that no call made. They are logged so that history has no holes, and told only if they undo the agent's work.

use super::moves::Moves;
use crate::model::actor::Actor;
use crate::model::coverage::Gap;
use crate::model::decision::{Decision, Note, WriteFate};
use crate::model::file::FileChange;
use crate::model::finding::Rule;
use crate::model::record::{Record, Verdict, tool};
use crate::model::turn::Progress;
use crate::rules::after::receipt;
use crate::rules::case::Case;
use crate::rules::revert::{self, Harm, Revert};
use crate::rules::wording::list;
use crate::rules::{book, compare};

/// A revert that a session is to hear of.
struct Told<'a> {
    change: &'a FileChange,
    harm: Harm,
    session: String,
}

pub fn judge(case: &Case<'_>, decision: &mut Decision, changes: &[&FileChange]) {
    let moves = Moves::find(case, changes.iter().copied());
    // What cannot be stored is found again, by a later look that knows nothing of its call.
    let may_be_agents = case.gaps.iter().any(|gap| matches!(gap, Gap::Store(..)));
    let mut told = Vec::new();
    for change in changes {
        if let Some(edit) = formatted_edit(case, change) {
            add_to_edit(case, decision, &edit, change);
            continue;
        }
        let is_moved_away = moves.arrival_of(change).is_some();
        let revert = if is_moved_away || may_be_agents { None } else { heard_revert(case, change) };
        let mut record =
            book::outside_record(case, if revert.is_some() { tool::REVERT } else { tool::OUTSIDE }, change);
        record.brought = change.git.brought.filter(|_| change.git.is_committed);
        moves.note(change, &mut record);
        book::enter(case, decision, change, record.clone());

        let is_last_of_work = change.is_removal() && !is_moved_away && !change.git.was_committed && !record.ignored;
        if revert.is_some() || is_last_of_work {
            decision.lost.extend(change.before_hash());
        }
        if let Some((Revert { harm, pieces }, session)) = revert {
            book::judge_again(decision, &pieces, &record, Verdict::Reverted, harm.into());
            told.push(Told { change, harm, session });
        }
    }
    told.sort_by(|one, other| one.session.cmp(&other.session));
    for of_one_session in told.chunk_by(|one, other| one.session == other.session) {
        tell(case, decision, of_one_session);
    }
}

/// The revert, with the session that was at work when it happened. Between turns, the user may do anything.
fn heard_revert(case: &Case<'_>, change: &FileChange) -> Option<(Revert, String)> {
    if change.git.was_committed && change.git.is_committed {
        return None;
    }
    let was_at_work = |progress: &Progress| {
        let since = progress.watched_since;
        // A removal has only its folder's time, which any later change there moves on.
        change.since >= since || (!change.is_removal() && change.at >= since)
    };
    let is_listening = |session: &str| {
        if session == case.caller.session {
            !case.is_after_pause && case.progress.is_in_turn() && was_at_work(&case.progress)
        } else {
            case.lookup.turn_under_way(session).as_ref().is_some_and(was_at_work)
        }
    };
    let revert = revert::find(case, change)?;
    let authors = revert.pieces.iter().filter_map(|piece| piece.link.as_ref()).map(|link| &*link.session);
    // Work that an earlier session left uncommitted is watched by whichever session looks.
    let session = authors.chain([case.caller.session.as_str()]).find(|session| is_listening(session))?.to_owned();
    Some((revert, session))
}

/// The file tool's link to which the change belongs, if it is a formatter's pass before that agent's next event.
fn formatted_edit(case: &Case<'_>, change: &FileChange) -> Option<Record<'static>> {
    let is_wrecked = change.is_removal() || change.is_emptied();
    if is_wrecked || change.before?.version.mode != change.after?.version.mode {
        return None;
    }
    let edit = case.last_link(&change.path).filter(|link| link.actor() == Actor::FileTool)?;
    let is_layout_only = || case.texts(change).is_some_and(|(old, new)| compare::is_layout_only(&old, &new));
    (case.lookup.is_latest_event(&edit) && (case.lookup.has_fixer() || is_layout_only())).then_some(edit)
}

fn add_to_edit(case: &Case<'_>, decision: &mut Decision, edit: &Record<'_>, change: &FileChange) {
    let caller = edit.caller();
    let record = Record {
        verdict: Some(Verdict::Altered),
        reason: "formatted".into(),
        made_by: Some(Actor::FileTool),
        junk: edit.junk,
        ..book::record(case, &caller, change)
    };
    book::enter(case, decision, change, record);
    let Some((written, disk)) = case.texts(change).filter(|_| caller.is_same_agent(&case.caller)) else { return };
    let before = case.text(edit.source()).unwrap_or_default();
    let lines = compare::rewritten_lines(&before, &written, &disk);
    if !lines.is_empty() {
        let call = format!("an earlier {} ({})", edit.tool, edit.id);
        decision.receipt.push(receipt::trimmed(&change.path, &call, &lines));
    }
}

fn tell(case: &Case<'_>, decision: &mut Decision, reverts: &[Told<'_>]) {
    let session = &reverts[0].session;
    let is_own = *session == case.caller.session;
    decision.doubted.extend(reverts.iter().map(|revert| (revert.change.path.clone(), revert.change.after)));
    if is_own {
        for revert in reverts {
            book::note_write(case, decision, &revert.change.path, WriteFate::Discarded);
        }
    }
    if !case.is_on(Rule::Reverted) {
        return;
    }

    let what = match reverts {
        [Told { harm: Harm::Undone, .. }] => "no longer has the agent's change",
        [Told { harm: Harm::CutShort, .. }] => "has been cut short since the agent changed it",
        [Told { harm: Harm::Removed, .. }] => "has been removed since the agent changed it",
        _ => "no longer have the agent's changes",
    };
    let files = list(reverts.iter().map(|revert| &revert.change.path));
    let fact = format!("{files} {what}. No call of the agent's is known to have done that.");
    let id = case.caller.nobody(tool::REVERT, case.now).id;
    for message in revert::messages(&fact, &id, reverts.iter().map(|revert| revert.change.no_copy)) {
        if is_own {
            decision.messages.push(message);
        } else {
            decision.notes.push(Note { session: session.clone(), message });
        }
    }
}
