//! What the commands that review or take back changes start with: finding the tree, and logging what has changed in it unseen.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};

use super::invocation::{Invocation, now};
use super::note;
use super::observe::{self, Disk, Observed};
use crate::host::{env, os, path};
use crate::model::call::{Caller, Snapshot};
use crate::model::decision::Decision;
use crate::model::file::{FileChange, FileState, Version};
use crate::model::path::{FilePath, file_name};
use crate::model::repository::GitChange;
use crate::rules::case::Case;
use crate::rules::changes;
use crate::rules::facts::Facts;
use crate::store::history::History;
use crate::store::{calls, commit, latest, state};
use crate::undo::subject;
use crate::worktree::locate::Checkout;
use crate::worktree::{Limits, Sweeps, single};

pub fn cwd() -> Result<FilePath> {
    static CWD: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::start_folder().or_else(removed_cwd));
    Ok(path::followed(CWD.as_ref().context("cannot find the current directory")?))
}

/// The shell still has the name of a folder that was removed under it, and that may be just what is to come back.
fn removed_cwd() -> Option<PathBuf> {
    let cwd = env::folder("PWD")?;
    // Git cannot be read or started from a folder that is gone.
    cwd.ancestors().find(|folder| std::env::set_current_dir(folder).is_ok())?;
    note("this shell is in a folder that was removed. Once that is back, enter it again with: cd \"$PWD\"");
    Some(cwd)
}

/// The innermost watched tree that holds the path.
pub fn watched_tree(state: &Path, path: &FilePath) -> Option<FilePath> {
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
    let observed = observe_trees(invocation, paths);
    finish(invocation, observed, Decision::default())
}

/// Sweeps after `caller`, one of hookguard's own commands, has changed the repositories of these work trees.
pub fn sweep_after_rewind(invocation: &Invocation, roots: &[FilePath], caller: &Caller) -> io::Result<Sweeps> {
    let mut observed = observe_trees(invocation, roots);
    let own: Vec<GitChange> =
        observed.facts.git_changes.extract_if(.., |change| roots.contains(&change.root)).collect();
    let mut decision = Decision::default();
    let case = Case { facts: &observed.facts, lookup: &Disk::new(invocation, None), policy: &invocation.policy };
    own.into_iter().for_each(|change| changes::enter_rewind(&case, &mut decision, caller, change));
    finish(invocation, observed, decision)
}

fn observe_trees<'a>(invocation: &Invocation, paths: &[FilePath]) -> Observed<'a> {
    let roots = paths.iter().chain([&invocation.project]).filter_map(|path| watched_tree(&invocation.state, path));
    observe::catching_up(invocation, roots.collect())
}

fn finish(invocation: &Invocation, observed: Observed<'_>, decision: Decision) -> io::Result<Sweeps> {
    log_changes(invocation, &observed.facts, decision)?;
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

/// Logs what has become of the files at or under a path that is gone or in no watched tree, where no sweep has seen it.
pub fn look_where_unwatched(invocation: &Invocation, path: &FilePath) -> Result<()> {
    if os::stat(&path.to_path()).is_ok() && watched_tree(&invocation.state, path).is_some() {
        return Ok(());
    }
    let history = History::local(&invocation.state);
    let last_known = history.backwards(file_name(path), |records| subject::last_known(records, path))?;
    let latest = latest::load(&invocation.state, last_known.iter().map(|(path, _)| path));
    let watcher = invocation.watcher(Limits::none());
    let change = |(path, version): (FilePath, Version)| {
        let known = latest.get(&path).and_then(|latest| latest.state).filter(|state| state.version == version);
        let since = latest.get(&path).map(|latest| latest.at).unwrap_or_default();
        let change =
            single::change_since(&watcher, &Snapshot::new(path, known.or(Some(FileState::of(version)))), since)?;
        // Without the table's entry, the size by which a copy is checked is not known.
        Some(FileChange { no_copy: change.no_copy.filter(|_| known.is_some()), ..change })
    };
    let changes: Vec<FileChange> = last_known.into_iter().filter_map(change).filter(|it| !it.is_idle()).collect();
    let facts = Facts { now: now(), caller: invocation.caller.clone(), changes, latest, ..Facts::default() };
    Ok(log_changes(invocation, &facts, Decision::default())?)
}

fn log_changes(invocation: &Invocation, facts: &Facts<'_>, mut decision: Decision) -> io::Result<()> {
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
