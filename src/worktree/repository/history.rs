//! What commands ask of commits, which git may no longer have.

use std::path::Path;

use gix::objs::tree::EntryKind;

use super::capture::glance;
use super::kept::Shelf;
use super::parts::{self, Parts};
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::repository::{Step, part};
use crate::store::copies::Copies;
use crate::worktree::git::{Bound, Commits, Node, ObjectId, Objects};
use crate::worktree::locate::Checkout;
use crate::worktree::names;

/// The mode with which whoever may read may also run, or enter.
fn runnable(mode: u32) -> u32 {
    mode | (mode & 0o444) >> 2
}

/// The kind and the mode of a blob's file, where an ordinary file has `mode`.
pub fn mode_of(node: Node, mode: u32) -> (FileType, u32) {
    match node.kind {
        EntryKind::Link => (FileType::Link, 0o777),
        EntryKind::BlobExecutable if !cfg!(windows) => (FileType::File, runnable(mode)),
        _ => (FileType::File, mode),
    }
}

/// The commits of the repository that is at the root, and of all that were.
pub(super) fn all_commits(shelf: &Shelf, root: &FilePath) -> Option<Commits> {
    let earlier: Vec<Checkout> = shelf.snapshots().into_iter().map(|snapshot| snapshot.checkout).collect();
    let present = Checkout::of_tree(&root.to_path()).or(earlier.first().cloned())?;
    Some(shelf.commits(&present, &earlier))
}

/// What the commit has at each path, with the content put among the copies. An empty commit has nothing.
pub fn versions(
    state: &Path,
    copies: &Copies,
    root: &FilePath,
    commit: &str,
    mode: u32,
    files: &[FilePath],
) -> Vec<Result<Option<Version>, NoCopy>> {
    let history = CommitHistory::of(state, root);
    let version = |path: &FilePath| {
        let Some((bytes, node)) = history.content(commit, path)? else { return Ok(None) };
        let hash = Hash::of(&bytes);
        copies.keep(hash, &bytes)?;
        let (kind, mode) = mode_of(node, mode);
        Ok(Some(Version { kind, hash: Some(hash), mode }))
    };
    files.iter().map(version).collect()
}

/// All commits that a work tree has had.
pub struct CommitHistory {
    root: FilePath,
    commits: Option<Commits>,
}

impl CommitHistory {
    pub fn of(state: &Path, root: &FilePath) -> Self {
        Self { root: root.clone(), commits: all_commits(&Shelf::of(state, root), root) }
    }

    /// `None` if the commit has no file there.
    pub fn node(&self, commit: &str, path: &FilePath) -> Result<Option<Node>, NoCopy> {
        if commit.is_empty() {
            return Ok(None);
        }
        let commits = self.commits.as_ref().ok_or(NoCopy::GoneFromGit)?;
        let inside = names::inside(&self.root, path).ok_or(NoCopy::Unknown)?;
        find(commits, commit, &inside).ok_or(NoCopy::GoneFromGit)
    }

    /// `None` if the commit has no file there.
    pub fn content(&self, commit: &str, path: &FilePath) -> Result<Option<(Vec<u8>, Node)>, NoCopy> {
        let Some(node) = self.node(commit, path)? else { return Ok(None) };
        let bytes = self.commits.as_ref().and_then(|commits| commits.objects.blob(node.id));
        let bytes = bytes.ok_or(NoCopy::GoneFromGit)?;
        if node.id.names(&bytes) { Ok(Some((bytes, node))) } else { Err(NoCopy::Damaged) }
    }
}

/// `Some(None)` if the commit has no file there, and `None` if a tree on the way cannot be read.
fn find(commits: &Commits, commit: &str, path: &[u8]) -> Option<Option<Node>> {
    let mut node = Node { id: commits.top(ObjectId::parse(commit))?, kind: EntryKind::Tree };
    for name in path.split(|byte| *byte == b'/') {
        let inner = if node.is_folder() { commits.tree(node.id)?.node(name) } else { None };
        let Some(inner) = inner else { return Some(None) };
        node = inner;
    }
    Some(node.is_blob().then_some(node))
}

/// Whether the repository that is now at the root shares a root commit with this commit.
pub fn shares_root(state: &Path, root: &FilePath, commit: &str) -> bool {
    let present = Checkout::of_tree(&root.to_path()).map(|checkout| Parts::of(&glance(&checkout)));
    match (present, all_commits(&Shelf::of(state, root), root), ObjectId::parse(commit)) {
        (Some(present), Some(commits), Some(commit)) => is_related(&commits, &present, commit),
        _ => false,
    }
}

/// Whether the steps are of a repository that has gone, and the one in this folder has all that its refs led to.
pub fn has_all_of_gone(folder: &FilePath, steps: &[Step]) -> bool {
    let has_gone = steps.iter().any(|step| step.part == part::REPOSITORY && step.after.is_empty());
    let tips: Vec<ObjectId> = steps.iter().flat_map(|step| parts::ids(&step.before)).collect();
    let objects = Objects::new(&folder.to_path(), Vec::new());
    let is_repository = folder.to_path().join("HEAD").exists();
    has_gone && is_repository && !tips.is_empty() && tips.into_iter().all(|tip| objects.is_in_git(tip))
}

/// Two histories have a root commit in common exactly if they have any commit in common.
pub(super) fn is_related(commits: &Commits, present: &Parts, commit: ObjectId) -> bool {
    let Some(commit) = commits.commit(commit) else { return false };
    let apart = commits.range(&[commit.id], &present.holders(), Bound::NONE).commits;
    let ids: foldhash::HashSet<ObjectId> = apart.iter().map(|commit| commit.id).collect();
    let is_shared = |parent: &ObjectId| !ids.contains(parent) && commits.commit(*parent).is_some();
    apart.is_empty() || apart.iter().any(|commit| commit.parents.iter().any(is_shared))
}

/// The work tree whose kept repository has the file or folder, at a tip or in one of its latest commits.
pub fn holder(state: &Path, path: &FilePath) -> Option<FilePath> {
    const RECENT: Bound = Bound { commits: 2000, deadline: None };
    let is_held_at = |root: FilePath| {
        let shelf = Shelf::of(state, &root);
        let commits = shelf.exists().then(|| all_commits(&shelf, &root))??;
        let inside = names::inside(&root, path)?;
        let snapshots = shelf.snapshots().into_iter().filter(|snapshot| snapshot.has_objects);
        let mut tips = Vec::new();
        for snapshot in snapshots {
            tips.extend(Parts::of(&snapshot).holders());
            tips.extend(snapshot.log_while("HEAD", |_| true).iter().filter_map(|it| ObjectId::unless_null(it.to)));
        }
        let recent = commits.range(&tips, &[], RECENT).commits;
        let mut all = tips.into_iter().chain(recent.iter().map(|commit| commit.id));
        Some(all.any(|commit| inside.is_empty() || commits.node(commit, &inside).is_some()))
    };
    path.ancestors().map(FilePath::from_text).find(|root| is_held_at(root.clone()) == Some(true))
}
