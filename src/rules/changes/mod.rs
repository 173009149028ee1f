//! The changes that a look at the disk found: whose each one is, and what comes of it.

mod call;
mod discard;
mod emptied;
mod harm;
mod idle;
mod moves;
mod names;
mod outside;
mod owner;
mod ran;
mod summary;
#[cfg(test)]
mod tests;
mod unanswered;

use self::call::Owned;
pub use self::owner::standing;
use self::owner::{Owner, Owners};
use self::ran::Ran;
use super::book::{self, Effect};
use super::case::Case;
use super::facts::Standing;
use crate::model::coverage::GitMove;
use crate::model::decision::{Decision, WriteFate, Written};
use crate::model::event::{Action, Moment};
use crate::model::file::FileChange;
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};

/// `moment` is `None` for one of hookguard's own commands.
pub fn judge(case: &Case<'_>, decision: &mut Decision, moment: Option<&Moment<'_>>) {
    let (closing, ran) = match moment {
        Some(Moment::After(call, ending)) => {
            let text = if let Action::Shell(text, _) = &call.action { text } else { "" };
            (
                case.call.as_ref().map(|call| (call, ending)),
                Some(Ran { text, output: &ending.output, failed: ending.failed }),
            )
        }
        _ => (None, None),
    };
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
            // The file itself has not changed, and a person may drop any stash.
            _ if change.git.was_stashed => {}
            Owner::Running(position) => {
                decision.handed.push((case.others[position].0.caller.clone(), change.clone()));
                let record = outside::record(case, "outside", change);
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
        let own = call::with_handed(case, decision, call, own);
        call::judge(case, decision, call, ran.as_ref(), own);
    }
    for git_move in &case.git_moves {
        note_git_move(case, decision, git_move, closing.is_some());
    }
    keep_watching(case, decision);
}

/// A file that had to be read again is as it was, and its new stamp spares the next look.
fn restamp(case: &Case<'_>, decision: &mut Decision, change: &FileChange) {
    let known =
        case.tracked.get(&change.path).filter(|tracked| crate::model::file::is_same(tracked.state, change.after));
    if let Some(tracked) = known.filter(|tracked| tracked.has_agents_work() && tracked.state != change.after) {
        decision
            .tracked
            .insert(change.path.clone(), crate::model::tracked::Tracked { state: change.after, ..tracked.clone() });
    }
}

fn note_git_move(case: &Case<'_>, decision: &mut Decision, git_move: &GitMove, is_own: bool) {
    let caller = if is_own { case.caller.clone() } else { case.caller.nobody("outside", case.now) };
    let in_tree = FilePath::of(&git_move.root.to_path().join(".git"));
    decision.records.push(Record {
        kind: Kind::Git,
        from: git_move.from.clone().into(),
        to: git_move.to.clone().into(),
        branch: case.lookup.branch(&in_tree).unwrap_or_default().into(),
        ..caller.record(&git_move.root, case.now)
    });
    decision.forgotten.extend(git_move.files.iter().filter(|path| case.tracked.contains_key(*path)).cloned());
    if is_own {
        book::note_write(case, decision, &git_move.root, WriteFate::Landed);
    }
}

/// Brings the stamps of the session's rechecked files up to date, and lets go of those that hold no work any more.
fn keep_watching(case: &Case<'_>, decision: &mut Decision) {
    let noted: foldhash::HashSet<_> = decision.writes.iter().map(|write| write.path.clone()).collect();
    let forgotten: foldhash::HashSet<_> = decision.forgotten.iter().cloned().collect();
    for write in case.writes.iter().filter(|write| !noted.contains(&write.path)) {
        let tracked = decision.tracked.get(&write.path).or(case.tracked.get(&write.path));
        let with_work = tracked.filter(|tracked| tracked.has_agents_work() && !forgotten.contains(&write.path));
        let stamp = with_work.and_then(|tracked| tracked.state).map(|state| state.stamp);
        if stamp != write.stamp {
            decision.writes.push(Written { stamp, ..write.clone() });
        }
    }
}
