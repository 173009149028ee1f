//! Changes that other sweeps found while a call ran, and left for it to judge.

use foldhash::HashMap;

use super::names::Names;
use super::owner::{Owned, is_discarded_by};
use crate::model::call::Pending;
use crate::model::decision::Decision;
use crate::model::file::{FileChange, GitView, is_same};
use crate::model::tracked::Tracked;
use crate::rules::book;
use crate::rules::case::Case;

/// For a call that was seen to end.
pub fn all(call: &Pending) -> Vec<Owned> {
    call.handed.iter().map(|change| Owned { change: change.clone(), is_shared: false }).collect()
}

/// For a call that was not: those that it names, or has git discard.
pub fn evident(case: &Case<'_>, call: &Pending) -> Vec<Owned> {
    let names = Names::of(call);
    // A person who refused the command may have made the change by hand.
    let may_be_refused = case.is_after_pause && !call.may_overlap;
    let claim = |change: &FileChange| {
        if is_discarded_by(call, change) {
            return Some(Owned { change: change.clone(), is_shared: false });
        }
        names.targeting(change).map(|_| Owned { change: change.clone(), is_shared: may_be_refused })
    };
    call.handed.iter().filter_map(claim).collect()
}

/// Joins them to what the call's own sweep found, so that each file's net change is judged.
pub fn join(case: &Case<'_>, decision: &mut Decision, handed: Vec<Owned>, own: Vec<Owned>) -> Vec<Owned> {
    for owned in handed.iter().rev() {
        rewind(case, decision, &owned.change);
    }
    let mut net = net_changes(handed.into_iter().chain(own));
    // What another call has changed since stays in the log as an outside change.
    net.retain(|owned| {
        let known = decision.tracked.get(&owned.change.path);
        known.is_none_or(|tracked| is_same(tracked.state, owned.change.before))
    });
    net
}

/// Makes one change of those to a file that follow on from each other.
fn net_changes(changes: impl Iterator<Item = Owned>) -> Vec<Owned> {
    let mut net: Vec<Owned> = Vec::new();
    let mut latest: HashMap<_, usize> = HashMap::default();
    for Owned { change, is_shared } in changes {
        match latest.get(&change.path).map(|position| &mut net[*position]) {
            Some(earlier) if is_same(earlier.change.after, change.before) => {
                earlier.change.after = change.after;
                earlier.change.at = change.at;
                earlier.change.git = GitView { was_committed: earlier.change.git.was_committed, ..change.git };
                earlier.is_shared |= is_shared;
            }
            _ => {
                latest.insert(change.path.clone(), net.len());
                net.push(Owned { change, is_shared });
            }
        }
    }
    net
}

/// The other sweep remembered the file as the change left it, with the layers that it had before.
fn rewind(case: &Case<'_>, decision: &mut Decision, change: &FileChange) {
    let Some(tracked) = book::remembered(case, decision, &change.path) else { return };
    if is_same(tracked.state, change.after) {
        let rewound = Tracked { state: change.before, ..tracked.clone() };
        decision.tracked.insert(change.path.clone(), rewound);
    }
}
