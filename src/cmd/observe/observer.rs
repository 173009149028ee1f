//! What the steps of observing one event share.

use super::changes::{self, Search};
use crate::cmd::invocation::Invocation;
use crate::host::path;
use crate::model::call::{Pending, Reach, Stakes};
use crate::model::event::Event;
use crate::rules::facts::Facts;
use crate::worktree::{Sweeps, Watcher};

pub struct Observer<'a> {
    pub invocation: &'a Invocation,
    pub event: &'a Event<'a>,
    pub watcher: Watcher<'a>,
    /// Hears what a command puts at stake, before the slow work of keeping it begins.
    pub on_stakes: &'a dyn Fn(&Stakes),
}

impl<'a> Observer<'a> {
    /// The event's call, with nothing noted of it yet.
    pub fn blank_call(&self, reach: Reach) -> Pending {
        Pending {
            caller: self.invocation.caller.clone(),
            at: self.invocation.began,
            cwd: path::followed(&self.event.cwd),
            reach,
            overlap: self.event.call().map(|call| call.overlap.clone()).unwrap_or_default(),
            ..Pending::default()
        }
    }

    /// A search that looks nowhere yet.
    pub fn blank_search(&self) -> Search<'a> {
        Search { moment: Some(&self.event.moment), ..Search::default() }
    }

    pub fn gather_changes(&self, search: &Search<'_>, facts: &mut Facts<'_>) -> Sweeps {
        changes::gather(self.invocation, &self.watcher, search, facts)
    }
}
