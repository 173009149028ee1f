//! The changes that a look at the disk found: whose each one is, and what comes of it.

mod call;
mod discard;
mod edit;
mod emptied;
mod handed;
mod harm;
mod idle;
mod item;
mod loss;
mod moves;
mod names;
mod outside;
mod owner;
mod ran;
mod standing;
mod summary;
#[cfg(test)]
mod tests;
mod unanswered;

use self::owner::{Owned, Owner, Owners};
use self::ran::Ran;
pub use self::standing::standing;
use super::book::{self, Effect};
use super::case::Case;
use super::facts::Standing;
use crate::model::coverage::GitMove;
use crate::model::decision::{Decision, WriteFate, Written};
use crate::model::event::{Action, Moment};
use crate::model::file::{FileChange, is_same};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record, tool};
use crate::model::tracked::Tracked;

/// `moment` is `None` for one of hookguard's own commands.
pub fn judge(case: &Case<'_>, decision: &mut Decision, moment: Option<&Moment<'_>>) {
    let mut closing = None;
    let mut ran = None;
    if let Some(Moment::After(call, ending)) = moment {
        let text = if let Action::Shell(text, _) = &call.action { text } else { "" };
        closing = case.call.as_ref().map(|pending| (pending, ending));
        ran = Some(Ran { text, output: &ending.output, failed: ending.failed });
    }
    let owners = Owners::new(case, closing);
    let mut own = Vec::new();
    let mut of_others: Vec<Vec<Owned>> = case.others.iter().map(|_| Vec::new()).collect();
    let mut nobodys = Vec::new();
    for change in &case.changes {
        match owners.of(change) {
            Owner::Closing { is_shared } => own.push(Owned { change: change.clone(), is_shared }),
            _ if change.is_idle() => restamp(case, decision, change),
            Owner::Other { position, is_shared } => {
                of_others[position].push(Owned { change: change.clone(), is_shared })
            }
            // The file itself has not changed, and a person may drop any stash or branch.
            _ if change.git.was_only_in_git => {}
            Owner::Running(position) => {
                let (running, _) = &case.others[position];
                decision.handed.push((running.caller.clone(), change.clone()));
                let record = outside::record(case, tool::OUTSIDE, change);
                book::enter(case, decision, None, change, record, Effect::Undecided);
            }
            Owner::FileTool => {}
            Owner::Nobody { may_be_agents } => nobodys.push((change, may_be_agents)),
        }
    }

    outside::judge(case, decision, &nobodys);
    for ((other, standing), changes) in case.others.iter().zip(of_others) {
        if *standing == Standing::Over {
            unanswered::settle(case, decision, other, changes);
        } else {
            call::judge(case, decision, other, None, changes);
        }
    }
    if let Some((call, _)) = closing {
        let own = handed::join(case, decision, handed::all(call), own);
        call::judge(case, decision, call, ran.as_ref(), own);
    }
    for git_move in &case.git_moves {
        note_git_move(case, decision, git_move, closing.is_some());
    }
    keep_watching(case, decision);
}

/// A file that had to be read again is as it was, and its new stamp spares the next look.
fn restamp(case: &Case<'_>, decision: &mut Decision, change: &FileChange) {
    let Some(tracked) = case.tracked.get(&change.path) else { return };
    let has_only_a_new_stamp = is_same(tracked.state, change.after) && tracked.state != change.after;
    if has_only_a_new_stamp && tracked.has_agents_work() {
        decision.tracked.insert(change.path.clone(), Tracked { state: change.after, ..tracked.clone() });
    }
}

fn note_git_move(case: &Case<'_>, decision: &mut Decision, git_move: &GitMove, is_own: bool) {
    let caller = if is_own { case.caller.clone() } else { case.caller.nobody(tool::OUTSIDE, case.now) };
    let in_tree = FilePath::of(&git_move.root.to_path().join(".git"));
    decision.records.push(Record {
        kind: Kind::Git,
        from: git_move.from.clone().into(),
        to: git_move.to.clone().into(),
        branch: case.lookup.branch(&in_tree).unwrap_or_default().into(),
        ..caller.record(&git_move.root, case.now)
    });
    for path in &git_move.files {
        if let Some(tracked) = case.tracked.get(path) {
            decision.tracked.insert(path.clone(), tracked.clone().put_away());
        }
    }
    if is_own {
        book::note_write(case, decision, &git_move.root, WriteFate::Landed);
    }
}

/// Brings the stamps of the session's rechecked files up to date, and lets go of those that hold no work any more.
fn keep_watching(case: &Case<'_>, decision: &mut Decision) {
    let noted: foldhash::HashSet<_> = decision.writes.iter().map(|write| write.path.clone()).collect();
    for write in case.writes.iter().filter(|write| !noted.contains(&write.path)) {
        let stamp = book::remembered(case, decision, &write.path).and_then(book::stamp_to_recheck);
        if stamp != write.stamp {
            decision.writes.push(Written { stamp, ..write.clone() });
        }
    }
}
