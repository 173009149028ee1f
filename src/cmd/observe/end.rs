//! At a stop or a session's end: a last look at the turn's work, and at what the closing message says of it.

use super::claims;
use super::observer::Observer;
use super::recheck::Extent;
use crate::agent;
use crate::cmd::invocation::Invocation;
use crate::host::{file, path};
use crate::model::decision::{Voice, Written};
use crate::model::event::Moment;
use crate::model::file::MAX_FILE;
use crate::model::path::FilePath;
use crate::model::text::Text;
use crate::rules::end::conflict;
use crate::rules::facts::Facts;
use crate::worktree::{Sweeps, locate};

const MOST_CONFLICTED: usize = 200;

pub fn observe(observer: &Observer<'_>, facts: &mut Facts<'_>) -> Sweeps {
    let Observer { invocation, event, .. } = observer;
    let mut search = observer.blank_search();
    search.settles = true;
    // A session's end right after its last turn's has nothing new to find.
    if invocation.progress.is_in_turn() && !event.is_of_subagent() {
        search.recheck = Some(Extent::All);
        search.known_roots.extend(locate::tree_for(&path::followed(&event.cwd), &invocation.project));
    }
    let sweeps = observer.gather_changes(&search, facts);
    if let Moment::Stop(closing) = &event.moment {
        facts.claims = claims::gather(invocation, event, || agent::closing_message(event, closing));
        if !event.is_of_subagent() {
            facts.conflicted = conflicted(invocation);
            facts.notes = invocation.session.notes();
            facts.notes.retain(|note| note.voice != Voice::Model);
        }
    }
    sweeps
}

/// The files that the turn has changed, with their text, if it has changed any that had conflict markers.
fn conflicted(invocation: &Invocation) -> Vec<(FilePath, String)> {
    let turn = &invocation.progress.turn.id;
    if !invocation.session.has_mark(&conflict::mark(turn)) {
        return Vec::new();
    }
    let writes = invocation.session.writes().into_iter();
    let of_turn = writes.filter(|write| write.turn == *turn && write.stamp.is_some());
    let with_text = |write: Written| {
        let text = Text::decode(&file::read(&write.path.to_path(), MAX_FILE).ok()?).body.into_owned();
        Some((write.path, text))
    };
    of_turn.take(MOST_CONFLICTED).filter_map(with_text).collect()
}
