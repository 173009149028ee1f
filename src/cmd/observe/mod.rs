//! Looking at the disk for the rules. Nothing is decided here, and nothing is stored but copies.

mod after;
mod before;
mod changes;
mod claims;
mod command;
mod end;
mod lookup;
mod observer;
mod others;
mod recheck;
mod registration;
pub mod space;
mod stakes;
mod targets;
mod unlogged;

use std::fs::File;

use self::changes::Search;
pub use self::lookup::Disk;
use self::observer::Observer;
use super::invocation::{Invocation, now};
use crate::model::call::{Pending, Stakes};
use crate::model::coverage::Gap;
use crate::model::event::{Event, Moment};
use crate::model::file::NoCopy;
use crate::model::path::FilePath;
use crate::rules::facts::Facts;
use crate::worktree::{Limits, Sweeps};

pub struct Observed<'a> {
    pub facts: Facts<'a>,
    pub sweeps: Sweeps,
    /// Keeps a second hook on the same event from finding the same changes.
    _session_lock: Option<File>,
}

/// `pending` is what was noted before a call that has ended. `allow_time` lifts the process's short deadline.
pub fn event<'a>(
    invocation: &'a Invocation,
    event: &'a Event<'a>,
    pending: Option<&Pending>,
    allow_time: fn(),
    on_stakes: &'a dyn Fn(&Stakes),
) -> Observed<'a> {
    let observer = Observer { invocation, event, watcher: invocation.watcher(Limits::of_hook(allow_time)), on_stakes };
    let mut facts = Facts {
        caller: invocation.caller.clone(),
        progress: invocation.progress.clone(),
        is_after_pause: invocation.is_after_pause(),
        interrupted: invocation.interrupted(event),
        ..Facts::default()
    };
    let begins_or_ends_turn =
        facts.is_after_pause || matches!(event.moment, Moment::Stop(_) | Moment::Interrupted | Moment::SessionEnd);
    let session_lock = if begins_or_ends_turn { invocation.session.lock() } else { None };
    let sweeps = match &event.moment {
        Moment::Before(call) => before::observe(&observer, call, &mut facts),
        Moment::After(call, ending) => after::observe(&observer, call, ending, pending.cloned(), &mut facts),
        Moment::Stop(_) | Moment::Interrupted | Moment::SessionEnd => end::observe(&observer, &mut facts),
        Moment::Compacted => Sweeps::default(),
    };
    if let Some(why) = facts.call.as_ref().and_then(refusal_by_store) {
        facts.gaps.push(Gap::Store(FilePath::of(&invocation.state), why.to_string()));
    }
    facts.now = now();
    Observed { facts, sweeps, _session_lock: session_lock }
}

/// Why one of the call's files was not kept, if the state directory is to blame.
fn refusal_by_store(call: &Pending) -> Option<NoCopy> {
    let mut reasons = call.snapshots.iter().filter_map(|snapshot| snapshot.no_copy);
    reasons.find(|why| matches!(why, NoCopy::LowSpace | NoCopy::Unwritable))
}

/// For one of hookguard's own commands: all that has changed in these trees, and in any pending call's snapshots.
pub fn catching_up<'a>(invocation: &Invocation, known_roots: Vec<FilePath>) -> Observed<'a> {
    let mut facts = Facts { caller: invocation.caller.clone(), ..Facts::default() };
    let search = Search { known_roots, settles: true, ..Search::default() };
    let sweeps = changes::gather(invocation, &invocation.watcher(Limits::none()), &search, &mut facts);
    facts.now = now();
    Observed { facts, sweeps, _session_lock: None }
}
