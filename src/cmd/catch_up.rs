//! What the commands that review or take back changes start with: finding the tree, and logging what has changed in it unseen.

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::invocation::{Invocation, now};
use super::observe::{self, Disk};
use crate::host::{os, path};
use crate::model::call::{Pending, Stage};
use crate::model::decision::Decision;
use crate::model::file::{FileChange, FileState};
use crate::model::path::{FilePath, file_name};
use crate::rules::case::Case;
use crate::rules::changes;
use crate::rules::facts::{Facts, Standing};
use crate::store::calls::{self, CallFile};
use crate::store::history::History;
use crate::store::{commit, state, tracked};
use crate::undo::goal::Goal;
use crate::undo::subject::{self, When};
use crate::worktree::Sweeps;
use crate::worktree::locate::Checkout;

pub fn cwd() -> Result<FilePath> {
    Ok(path::followed(&std::env::current_dir().context("cannot find the current directory")?))
}

/// The innermost watched tree that holds the path.
fn watched_tree(state: &Path, path: &FilePath) -> Option<FilePath> {
    path.ancestors().map(FilePath::from_text).find(|root| Sweeps::is_known(state, root))
}

/// The state and config for a command that was run in this folder.
pub fn invocation(cwd: &FilePath) -> Result<Invocation> {
    let state = super::state_dir()?;
    let project = Checkout::holding(cwd).map(|checkout| checkout.root).or_else(|| watched_tree(&state, cwd));
    Ok(Invocation::of_command(state, project.unwrap_or_else(|| cwd.clone())))
}

/// Sweeps the watched trees that hold these paths. They stay locked while the result lives.
pub fn sweep(invocation: &Invocation, paths: &[FilePath]) -> io::Result<Sweeps> {
    let roots = paths.iter().chain([&invocation.project]).filter_map(|path| watched_tree(&invocation.state, path));
    let observed = observe::catching_up(invocation, roots.collect());
    log_changes(invocation, &observed.facts)?;
    observed.sweeps.finish()?;
    invocation.copies.settle_tally();
    Ok(observed.sweeps)
}

/// Logs the last commands of turns that were interrupted or killed, unless the state directory takes no writes.
pub fn settle_calls() -> Result<()> {
    let state = super::state_dir()?;
    if !calls::all(&state).is_empty() && state::refusal(&state).is_none() {
        sweep(&invocation(&cwd()?)?, &[])?;
    }
    Ok(())
}

/// Logs the removal of the files at or under a path that is gone, where no sweep has seen them go.
pub fn note_missing(invocation: &Invocation, path: &FilePath) -> Result<()> {
    if os::stat(&path.to_path()).is_ok() {
        return Ok(());
    }
    let now = now();
    let history = History::local(&invocation.state);
    let last_known = history.backwards(file_name(path), |records| subject::as_of(records, path, &When::Time(now)))?;
    let removal = |goal: Goal| {
        let before = FileState::of(goal.before()?);
        Some(FileChange { since: Timestamp::default(), ..FileChange::new(goal.path, Some(before), None, now) })
    };
    let changes: Vec<FileChange> = last_known.into_iter().filter_map(removal).collect();
    let tracked = tracked::load(&invocation.state, changes.iter().map(|change| &change.path));
    let facts = Facts { now, caller: invocation.caller.clone(), changes, tracked, ..Facts::default() };
    Ok(log_changes(invocation, &facts)?)
}

/// The calls that have changed files in this work tree and have not been seen to end, each with those changes.
/// One that may itself be running hookguard is left out.
pub fn unended_calls(invocation: &Invocation) -> Vec<Pending> {
    let mut calls = calls::all(&invocation.state);
    calls.retain(|call| call.stage == Stage::Open && !call.may_run_hookguard);
    for call in &mut calls {
        call.handed = CallFile::of(&invocation.state, &call.caller).handed();
    }
    calls.retain(|call| call.handed.iter().any(|change| change.path.is_within(&invocation.project)));
    calls
}

/// Takes the calls to be over, and logs what can be shown to be theirs.
pub fn end_calls(invocation: &Invocation, calls: Vec<Pending>) -> io::Result<()> {
    let paths = calls.iter().flat_map(|call| &call.handed).map(|change| &change.path);
    let tracked = tracked::load(&invocation.state, paths);
    let others = calls.into_iter().map(|call| (call, Standing::Over)).collect();
    let facts = Facts { now: now(), caller: invocation.caller.clone(), others, tracked, ..Facts::default() };
    log_changes(invocation, &facts)
}

fn log_changes(invocation: &Invocation, facts: &Facts<'_>) -> io::Result<()> {
    let mut decision = Decision::default();
    let lookup = Disk::new(invocation, None);
    changes::judge(&Case { facts, lookup: &lookup, policy: &invocation.policy }, &mut decision, None);
    commit(invocation, decision)
}

/// Stores what one of hookguard's own commands found or did.
pub fn commit(invocation: &Invocation, mut decision: Decision) -> io::Result<()> {
    for records in decision.records.chunk_by_mut(|one, other| one.project == other.project) {
        let checkout = Checkout::holding(&FilePath::from_text(&records[0].project));
        if let Some(main_tree) = checkout.and_then(|checkout| checkout.main_tree()) {
            for record in records {
                record.main_tree = main_tree.as_str().to_owned().into();
            }
        }
    }
    commit::changes(&invocation.state, &invocation.copies, &decision)
}
