//! Whether a session is in a turn, by what its hook last noted, by its client's process and by its transcript.

use std::path::Path;

use crate::agent;
use crate::host::process;
use crate::model::path::FilePath;
use crate::model::turn::{Progress, SessionState};
use crate::store::session::Session;
use crate::worktree::locate::Checkout;

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Quick,
    /// The transcript is read too. Under some clients, nothing else tells of an interruption.
    Thorough,
}

pub fn of(state: &Path, session: &str, effort: Effort) -> SessionState {
    match Session::new(state, session).progress() {
        None => SessionState::Unknown,
        Some(progress) => by_progress(&progress, effort),
    }
}

/// Where the session stands, if it is in a turn.
pub fn turn_under_way(state: &Path, session: &str) -> Option<Progress> {
    let progress = Session::new(state, session).progress()?;
    matches!(by_progress(&progress, Effort::Thorough), SessionState::InTurn(_)).then_some(progress)
}

/// Whether a session is in a turn in this work tree.
pub fn is_any_at_work(state: &Path, root: &FilePath) -> bool {
    let is_there = |progress: &Progress| {
        let is_in_own_worktree =
            || Checkout::holding(&progress.project).is_some_and(|it| it.root != *root && it.is_linked_worktree());
        progress.project.is_within(root) && !is_in_own_worktree()
    };
    let mut there =
        Session::all(state).filter_map(|session| session.progress()).filter(Progress::is_in_turn).filter(is_there);
    there.any(|progress| matches!(by_progress(&progress, Effort::Thorough), SessionState::InTurn(_)))
}

fn by_progress(progress: &Progress, effort: Effort) -> SessionState {
    let was_interrupted = || progress.transcript.as_ref().is_some_and(|path| agent::ends_interrupted(&path.to_path()));
    if !process::is_running(progress.client.process) {
        SessionState::Gone
    } else if !progress.is_in_turn() || (effort == Effort::Thorough && was_interrupted()) {
        SessionState::Idle
    } else {
        SessionState::InTurn(progress.turn.clone())
    }
}
