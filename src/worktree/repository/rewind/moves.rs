//! The moves of a repository's parts, and making them through git.

use anyhow::{Result, bail};

use super::program::{self, Program};
use super::staging::StagingMove;
use super::stash::StashMove;
use crate::host::file;
use crate::model::path::printable;
use crate::model::repository::{Step, part, title};
use crate::store;
use crate::worktree::git::{ObjectId, STASH};
use crate::worktree::locate::Checkout;
use crate::worktree::names;
use crate::worktree::repository::capture::glance;
use crate::worktree::repository::parts::{self, Operation, Parts};
use crate::worktree::repository::snapshot::Snapshot;

/// With reftables, git keeps these among the refs.
const IN_TABLES: [&str; 5] = ["CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "MERGE_AUTOSTASH", "BISECT_HEAD"];

#[derive(Default)]
pub struct Moves {
    /// HEAD is among them. Each goes from `after` to `before`.
    pub refs: Vec<Step>,
    pub stash: Option<StashMove>,
    pub staging: StagingMove,
    pub operation: Option<Operation>,
}

impl Moves {
    pub fn is_empty(&self) -> bool {
        self.refs.is_empty() && self.stash.is_none() && self.staging.paths.is_empty() && self.operation.is_none()
    }

    /// `is_there` says that the repository need not be put back first.
    pub fn check(&self, checkout: &Checkout, is_there: bool) -> Result<()> {
        let git = Program::find(checkout)?;
        let refs = self.refs.iter().map(|step| step.part.as_str()).filter(|name| *name != part::HEAD);
        program::check_unlocked(checkout, refs.chain([STASH]))?;
        // This fails if git is too old for the repository, or cannot read its index.
        if is_there { git.run(&["ls-files", "--unmerged"], b"") } else { Ok(()) }
    }

    pub fn apply(&self, checkout: &Checkout, message: &str) -> Result<()> {
        let mut git = Program::find(checkout)?;
        let present = glance(checkout);
        let parts = Parts::of(&present);
        self.move_refs(&git, &parts, message)?;
        if let Some(stash) = &self.stash {
            stash.apply(&git, &parts.stash)?;
        }
        self.staging.apply(&mut git, &present)?;
        match &self.operation {
            Some(operation) => set_operation(&git, &present, &parts.operation, operation),
            None => Ok(()),
        }
    }

    /// HEAD moves while both of its branches are there, so that its reflog has both commits.
    fn move_refs(&self, git: &Program<'_>, present: &Parts, message: &str) -> Result<()> {
        // Another worktree's rewind may have moved a ref that they share.
        let due: Vec<&Step> = self.refs.iter().filter(|step| present.value(&step.part) != step.before).collect();
        if let Some(step) = due.iter().find(|step| present.value(&step.part) != step.after) {
            bail!("{} has just moved", printable(&title(&step.part)));
        }
        let (head, refs): (Vec<&Step>, Vec<&Step>) = due.into_iter().partition(|step| step.part == part::HEAD);
        let (removed, set): (Vec<&Step>, Vec<&Step>) = refs.into_iter().partition(|step| step.before.is_empty());
        // Git cannot have both `a` and `a/b`.
        let is_within =
            |inner: &Step, outer: &Step| inner.part.strip_prefix(&outer.part).is_some_and(|it| it.starts_with('/'));
        let is_blocked = |step: &&Step| {
            step.after.is_empty() && removed.iter().any(|other| is_within(step, other) || is_within(other, step))
        };
        let (blocked, free): (Vec<&Step>, Vec<&Step>) = set.into_iter().partition(is_blocked);
        [free, head, removed, blocked].iter().try_for_each(|steps| set_refs(git, steps, message))
    }
}

fn set_refs(git: &Program<'_>, steps: &[&Step], message: &str) -> Result<()> {
    let mut input = Vec::new();
    for Step { part, before, after } in steps {
        if let Some(target) = before.strip_prefix("ref: ") {
            git.run(&["symbolic-ref", "-m", message, "--", part, target], b"")?;
            continue;
        }
        let name = names::unescaped(part);
        let name = name.as_os_str().as_encoded_bytes();
        let expected = if ObjectId::parse(after).is_some() { after.as_bytes() } else { b"" };
        input.extend(match before.as_bytes() {
            b"" => [b"option no-deref\0delete ", name, b"\0", expected, b"\0"].concat(),
            wanted => [b"option no-deref\0update ", name, b"\0", wanted, b"\0", expected, b"\0"].concat(),
        });
    }
    if input.is_empty() { Ok(()) } else { git.run(&["update-ref", "-m", message, "-z", "--stdin"], &input) }
}

/// Git has no command that resumes an operation at a given point, so its files are written as they were.
fn set_operation(git: &Program<'_>, present: &Snapshot, found: &Operation, wanted: &Operation) -> Result<()> {
    let is_in_tables = |name: &str| present.has_reftable() && IN_TABLES.contains(&name);
    for name in found.0.keys().filter(|name| is_in_tables(name)) {
        git.run(&["update-ref", "--no-deref", "-d", name], b"")?;
    }
    for entry in present.checkout.git_dir.to_path().read_dir()? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(parts::is_of_operation) {
            store::remove_all(&entry.path())?;
        }
    }
    for (name, content) in &wanted.0 {
        match ObjectId::parse(content).filter(|_| is_in_tables(name)) {
            Some(id) => git.run(&["update-ref", "--no-deref", name, &id.to_string()], b"")?,
            None => file::replace(&present.location(&present.own(name)), content, Some(0o644))?,
        }
    }
    Ok(())
}
