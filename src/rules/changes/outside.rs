//! Changes that no call made. They are logged so that history has no holes, and told only if they undo the agent's work.

use jiff::SignedDuration;

use super::moves;
use crate::model::call::Caller;
use crate::model::decision::{Decision, Message, Note, Voice, WriteFate};
use crate::model::file::{FileChange, Holder};
use crate::model::finding::Rule;
use crate::model::record::{Kind, Record, Verdict, tool};
use crate::model::tracked::{Author, Layer, Tracked};
use crate::model::turn::Progress;
use crate::rules::after::receipt;
use crate::rules::book::{self, Effect};
use crate::rules::case::Case;
use crate::rules::compare;
use crate::rules::wording::{list, way_back};
use crate::rules::work::{self, Fate, Loss};

/// How long after an edit a formatter's pass is still part of it.
const FORMATTER_TIME: SignedDuration = SignedDuration::from_secs(30);
/// A session that has been in one turn for longer was killed.
const LONGEST_TURN: SignedDuration = SignedDuration::from_hours(24);

struct Revert<'a> {
    change: &'a FileChange,
    loss: Loss,
    /// The session that is to hear of it.
    session: String,
}

/// `name` starts the id that the changes of one look share.
pub fn record(case: &Case<'_>, name: &str, change: &FileChange) -> Record<'static> {
    Record { kind: Kind::Outside, ..book::record(case, &case.caller.nobody(name, case.now), change) }
}

/// With each change comes whether a call of the agent's may have made it after all.
pub fn judge(case: &Case<'_>, decision: &mut Decision, changes: &[(&FileChange, bool)]) {
    let moves = moves::find(case, &changes.iter().map(|(change, _)| *change).collect::<Vec<_>>());
    let mut reverts = Vec::new();
    for (position, (change, may_be_agents)) in changes.iter().enumerate() {
        let tracked = book::tracked(case, decision, change);
        let is_moved_away = moves.contains_key(&position);
        let fate =
            if is_moved_away { Fate::Kept } else { work::fate(case, &tracked, change, || case.lookup.has_fixer()) };
        let (name, effect) = match fate {
            Fate::Lost(loss, first) => {
                let is_excused = *may_be_agents || is_put_away(case, change);
                let session = if is_excused { None } else { listener(case, &tracked.layers[first..], change) };
                match session {
                    Some(session) => {
                        reverts.push(Revert { change, loss, session });
                        (tool::REVERT, Effect::Takes { first, fault: Some((Verdict::Reverted, loss.into())) })
                    }
                    None => (tool::OUTSIDE, Effect::Takes { first, fault: None }),
                }
            }
            fate => match formatted_edit(case, &tracked, change, &fate) {
                Some(edit) => {
                    add_to_edit(case, decision, edit, change, &fate);
                    continue;
                }
                None => (tool::OUTSIDE, Effect::Adds(Author::Person)),
            },
        };
        book::enter(case, decision, None, change, record(case, name, change), effect);
    }
    reverts.sort_by(|one, other| one.session.cmp(&other.session));
    for of_one_session in reverts.chunk_by(|one, other| one.session == other.session) {
        tell(case, decision, of_one_session);
    }
}

/// Whether git has the work, and the file is as a switch or a stash leaves it.
fn is_put_away(case: &Case<'_>, change: &FileChange) -> bool {
    let holder = || change.before_hash().and_then(|hash| case.lookup.holder(&change.path, hash));
    let is_as_committed = || match change.after_hash() {
        Some(hash) => case.lookup.holder(&change.path, hash) == Some(Holder::Head),
        None => case.lookup.committed(&change.path).is_none(),
    };
    let is_held = || change.git.saved_in.is_some() || holder().is_some_and(|holder| holder != Holder::FormerHead);
    is_held() && (change.git.is_committed || is_as_committed())
}

/// The session that was at work when these layers went. Between turns, the user may do anything.
fn listener(case: &Case<'_>, lost: &[Layer], change: &FileChange) -> Option<String> {
    let was_at_work = |progress: &Progress| {
        let since = progress.watched_since;
        // A removal has only its folder's time, which any later change there moves on.
        let is_during = change.since >= since || (!change.is_removal() && change.at >= since);
        progress.is_in_turn() && is_during && case.now.duration_since(since) < LONGEST_TURN
    };
    let is_listening = |session: &str| {
        if session == case.caller.session {
            !case.is_after_pause && was_at_work(&case.progress)
        } else {
            case.lookup.progress(session).as_ref().is_some_and(was_at_work)
        }
    };
    let owners = lost.iter().rev().filter_map(Layer::caller).map(|caller| &caller.session);
    // Work that an earlier session left uncommitted is watched by whichever session looks.
    let observer = if change.git.was_committed { None } else { Some(&case.caller.session) };
    owners.chain(observer).find(|session| is_listening(session)).cloned()
}

/// The file tool's call to which the change belongs, if it is a formatter's pass straight after that.
fn formatted_edit<'a>(case: &Case<'_>, tracked: &'a Tracked, change: &FileChange, fate: &Fate) -> Option<&'a Caller> {
    let edit = tracked.layers.last().filter(|layer| layer.author == Author::FileTool)?.caller()?;
    let is_same_mode = change.before?.version.mode == change.after?.version.mode;
    let is_soon = change.at.duration_since(tracked.at) < FORMATTER_TIME;
    let is_formatting = || {
        let is_fixers = matches!(fate, Fate::Trimmed(_)) && case.lookup.has_fixer();
        is_fixers || case.texts(change).is_some_and(|(old, new)| compare::is_layout_only(&old, &new))
    };
    (is_same_mode && is_soon && is_formatting()).then_some(edit)
}

fn add_to_edit(case: &Case<'_>, decision: &mut Decision, edit: &Caller, change: &FileChange, fate: &Fate) {
    let record =
        Record { verdict: Some(Verdict::Altered), reason: "formatted".into(), ..book::record(case, edit, change) };
    book::enter(case, decision, Some(edit), change, record, Effect::Undecided);
    if let Fate::Trimmed(lines) = fate
        && edit.is_same_agent(&case.caller)
    {
        let call = format!("an earlier {} ({})", edit.tool, edit.id);
        decision.receipt.push(receipt::trimmed(&change.path, &call, lines));
    }
}

/// The fact alone for the model, since the user may have meant it, and the fact with the way back for the user.
fn tell(case: &Case<'_>, decision: &mut Decision, reverts: &[Revert<'_>]) {
    let is_own = reverts[0].session == case.caller.session;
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
        [Revert { loss: Loss::Undone, .. }] => "no longer has the agent's change",
        [Revert { loss: Loss::CutShort, .. }] => "has been cut short since the agent changed it",
        [Revert { loss: Loss::Removed, .. }] => "has been removed since the agent changed it",
        _ => "no longer have the agent's changes",
    };
    let files = list(reverts.iter().map(|revert| &revert.change.path));
    let fact = format!("{files} {what}. No call of the agent's is known to have done that.");
    let no_copy = reverts.iter().map(|revert| revert.change.no_copy);
    let way_back = way_back(&case.caller.nobody(tool::REVERT, case.now).id, no_copy);
    for (voice, text) in [(Voice::User, format!("{fact} {way_back}")), (Voice::Model, fact)] {
        let message = Message { voice, text: Rule::Reverted.says(text).to_string() };
        if is_own {
            decision.messages.push(message);
        } else {
            decision.notes.push(Note { session: reverts[0].session.clone(), message });
        }
    }
}
