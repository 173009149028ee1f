//! A repository's refs, for a few questions outside a sweep. Unlike a snapshot, this reads only what is asked for.

use std::collections::BTreeMap;

use super::id::ObjectId;
use crate::host::file;
use crate::model::file::MAX_FILE;
use crate::worktree::locate::Checkout;
use crate::worktree::reflog::LogEntry;
use crate::worktree::reftable::{Stack, Target};

pub const STASH: &str = "refs/stash";
/// Git's files and refs that name a commit which an operation still needs.
pub const OPERATION_HEADS: [&str; 6] = [
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "REBASE_HEAD",
    "rebase-merge/orig-head",
    "rebase-apply/orig-head",
];
/// Git's files and refs that name a stash entry which an operation will apply at its end.
pub const AUTOSTASHES: [&str; 3] = ["MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"];
/// Only so many refs are read. They are sorted by name, which puts branches before remotes and tags.
const MOST_REFS: usize = 2000;

pub struct Refs {
    checkout: Checkout,
    repository: gix::Repository,
    /// `None` for refs in files.
    tables: Option<BTreeMap<Vec<u8>, Target>>,
}

impl Refs {
    pub fn new(checkout: &Checkout, repository: gix::Repository) -> Self {
        let read = || {
            let mut refs = Stack::read(&checkout.repository.to_path()).refs();
            if checkout.is_linked_worktree() {
                // The others belong to the first work tree.
                refs.retain(|name, _| name.starts_with(b"refs/"));
                refs.extend(Stack::read(&checkout.git_dir.to_path()).refs());
            }
            refs
        };
        Self { checkout: checkout.clone(), repository, tables: checkout.has_reftable().then(read) }
    }

    /// The commit that is checked out: `Some(None)` before the first, and `None` if that cannot be told.
    pub fn head(&self) -> Option<Option<ObjectId>> {
        match &self.tables {
            Some(tables) => Some(match tables.get(b"HEAD".as_slice())? {
                Target::Symbolic(branch) => self.in_tables(branch),
                Target::Object(id) => Some(ObjectId(*id)),
            }),
            None => Some(self.repository.head().ok()?.id().map(|id| ObjectId(id.detach()))),
        }
    }

    pub fn in_tables(&self, name: &str) -> Option<ObjectId> {
        self.tables.as_ref()?.get(name.as_bytes()).and_then(object)
    }

    /// The commit that one of git's own files or refs names, such as `MERGE_HEAD`.
    pub fn special(&self, name: &str) -> Option<ObjectId> {
        let in_file = || ObjectId::parse(file::read(&self.checkout.git_file(name), 1 << 16).ok()?);
        self.in_tables(name).or_else(in_file)
    }

    /// What the branches, tags and other refs name, apart from the stash.
    pub fn tips(&self) -> Vec<ObjectId> {
        if let Some(tables) = &self.tables {
            let others = tables.iter().filter(|(name, _)| name.starts_with(b"refs/") && *name != STASH.as_bytes());
            return others.filter_map(|(_, target)| object(target)).take(MOST_REFS).collect();
        }
        let Ok(platform) = self.repository.references() else { return Vec::new() };
        let Ok(all) = platform.all() else { return Vec::new() };
        let others = all.flatten().filter(|found| found.name().as_bstr() != STASH);
        others.filter_map(|found| found.try_id().map(|id| ObjectId(id.detach()))).take(MOST_REFS).collect()
    }

    /// The stash's entries, oldest first.
    pub fn stashes(&self) -> Vec<ObjectId> {
        let log = if self.tables.is_some() {
            Stack::read(&self.checkout.repository.to_path()).log(STASH)
        } else {
            let bytes = file::read(&self.checkout.shared_file("logs/refs/stash"), MAX_FILE).unwrap_or_default();
            bytes.split(|byte| *byte == b'\n').filter_map(LogEntry::parse).collect()
        };
        log.into_iter().filter_map(|entry| ObjectId::unless_null(entry.to)).collect()
    }
}

fn object(target: &Target) -> Option<ObjectId> {
    match target {
        Target::Object(id) => Some(ObjectId(*id)),
        Target::Symbolic(_) => None,
    }
}
