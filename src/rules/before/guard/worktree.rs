//! A change to another checkout of the repository than the one in which the agent works.

use std::path::Path;

use crate::model::finding::{Finding, Rule};
use crate::model::path::FilePath;

/// The agent works in the worktree `own`, and `path` lies in `other`, another checkout of the same repository.
pub fn wrong_worktree(path: &FilePath, own: &FilePath, other: &FilePath) -> Option<Finding> {
    let meant = counterpart(path, own, other)?;
    Some(Rule::WrongWorktree.says(format!(
        "{path} is in the checkout {other}, but you are working in the worktree {own}. Read {meant} and make the same call on that file."
    )))
}

/// As [`wrong_worktree`], for a file that a command has changed already.
pub fn changed_elsewhere(path: &FilePath, own: &FilePath, other: &FilePath) -> Option<Finding> {
    let meant = counterpart(path, own, other)?;
    Some(Rule::WrongWorktree.says(format!(
        "this command changed {path}, which is in the checkout {other}, but you are working in the worktree {own}, where the file is {meant}."
    )))
}

fn counterpart(path: &FilePath, own: &FilePath, other: &FilePath) -> Option<FilePath> {
    let inside = Path::new(path.below(other)?);
    // These are shared by design.
    let is_shared = [".git", ".claude", ".codex"].iter().any(|folder| inside.starts_with(folder));
    (!is_shared).then(|| FilePath::of(&own.to_path().join(inside)))
}
